"""Synthetic corpora whose true variance is known."""

import numpy as np

from evalsite.common.scales import RATE_PER_PAGE
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.corpus import Corpus, Marks
from evalsite.scoring.counts import Counts, Tally
from evalsite.scoring.labels.label_metrics import accuracy, label_columns
from evalsite.scoring.metrics import Metric, ratio

ACCURACY = accuracy("tokens")
RATE = Metric(
    "rate", "Rate", ("correct", "gold"), ratio, lambda _, pages: pages, "pages", scale=RATE_PER_PAGE
)
SENTENCE = 20


def corpus_of(documents, sentences_each=5, marked=True):
    """`sentences_each` is one number, or one for each document."""
    document = np.repeat(np.arange(documents), sentences_each)
    return Corpus(np.full(len(document), SENTENCE), Marks(document if marked else None))


def counts_of(corpus, correct):
    correct = np.broadcast_to(correct, corpus.tokens.shape)
    return Counts(corpus.sentences, {"correct": correct, "gold": corpus.tokens})


def tagger(corpus, random, mean=0.8, correlation=0.03):
    """Beta-binomial: with m tokens in each document, its design effect is 1 + (m - 1) * correlation."""
    document = corpus.marks.document if corpus.marks.document is not None else np.arange(corpus.sentences)
    weight = 1 / correlation - 1
    chance = random.beta(mean * weight, (1 - mean) * weight, document.max() + 1)
    return counts_of(corpus, random.binomial(corpus.tokens, chance[document]))


def summed(corpus, systems, metric=ACCURACY, **cut):
    design = Design.cut(corpus, **cut)
    return design, [design.sum_documents(counts, metric.columns) for counts in systems]


def classified(gold, predicted):
    """A corpus of labelled rows, and one system's counts on it."""
    rows = np.arange(len(gold))
    labels = tuple(map(str, range(max(gold.max(), predicted.max()) + 1)))
    answers = Tally(rows, gold, labels)
    corpus = Corpus(np.ones(len(rows), int), answers=answers, one_answer_each=True)
    columns = label_columns(len(rows), answers, Tally(rows, predicted, labels), gold == predicted)
    return corpus, Counts(len(rows), columns)
