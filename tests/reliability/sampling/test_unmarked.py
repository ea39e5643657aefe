from dataclasses import replace

import numpy as np
import pytest
from scipy.fft import dct

import evalsite
from benchmarks import coverage_clusters, coverage_unmarked
from evalsite.common.arrays import strings
from evalsite.reliability.intervals.dependence import waves_by_band
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.sampling.design import Design
from evalsite.reliability.sampling.parts import corpus_part
from evalsite.reliability.test_set import Sampling, TestSet
from evalsite.scoring.corpus import Corpus, Marks
from evalsite.scoring.counts import Counts, Tally
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles
from tests.reliability.synthetic import ACCURACY, classified, counts_of
from tests.shared_data import shared

DOCUMENT = np.repeat(np.arange(30), np.tile([12, 20, 28], 10))
STARTS = np.flatnonzero(np.diff(DOCUMENT, prepend=-1)).tolist()


def sentences(seed=0, space=" "):
    """Synthetic words of two Chinese characters. A third of them are the document's own."""
    random = np.random.default_rng(seed)
    own = 100 + 12 * DOCUMENT[:, None] + random.integers(12, size=(len(DOCUMENT), 18))
    words = np.where(random.random(own.shape) < 1 / 3, own, random.integers(100, size=own.shape))
    spelled = ["".join(map(chr, 0x4E00 + random.integers(2_000, size=2))) for _ in range(words.max() + 1)]
    return [space.join(spelled[word] for word in row) for row in words]


def text_corpus(lines):
    words = strings(" ".join(lines).split())
    return Corpus(np.array([len(line.split()) for line in lines]), read_words=lambda: words)


def finds_documents(design, starts=STARTS):
    """It may join a few short ones, but cuts none in two."""
    (found,) = design.passage_starts
    return set(found) <= set(starts) and len(found) >= 0.9 * len(starts)


def half_width(corpus, counts, **cut):
    design = Design.cut(corpus, **cut)
    return estimate(design, ACCURACY, design.sum_documents(counts, ACCURACY.columns)).half_width


def test_documents_are_found_from_their_words_and_the_owner_is_told():
    design = Design.cut(text_corpus(sentences()))
    assert finds_documents(design)
    assert f"{design.documents} passages found from the vocabulary, of 12 to " in design.notes[0]


def test_documents_are_found_in_text_without_spaces():
    (starts,) = Design.cut(text_corpus(sentences(space=""))).passage_starts
    assert 20 <= len(starts) <= 36
    assert np.mean([np.abs(np.subtract(STARTS, start)).min() <= 2 for start in starts]) > 0.8


def test_shuffled_sentences_stand_each_for_itself():
    design = Design.cut(text_corpus(np.random.default_rng(0).permutation(sentences())))
    assert (design.grouping, design.scored_documents) == ("sentences", len(DOCUMENT))


def test_stored_passages_are_used_as_they_are():
    design = Design.cut(text_corpus(sentences()), passage_starts=[[0, 100, 250]])
    assert sorted(np.bincount(design.document)) == [100, 150, 350]


def test_a_holdout_scores_a_fifth_of_the_passages_or_of_the_rows():
    assert Design.cut(text_corpus(sentences()), validation="holdout").scored_documents in (6, 7, 8)
    rows = Design.cut(Corpus(np.ones(500, int)), validation="holdout")
    assert rows.scored_sentence_count == 100
    assert (np.diff(rows.document[rows.scored_sentences]) == 1).all()


@pytest.mark.parametrize("where", ["gold", "input table", "input lines", "nowhere"])
def test_a_table_has_the_text_of_its_column_or_of_its_input(where):
    lines = sentences()
    rows = [(str(at), line, "ab"[at * 7 % 3 == 0]) for at, line in enumerate(lines)]
    gold = "id,label\n" + "".join(f"{at},{label}\n" for at, _, label in rows)
    if where == "gold":
        gold = "id,text,label\n" + "".join(",".join(row) + "\n" for row in rows)
    inputs = {
        "input table": "id,text\n" + "".join(f"{at},{line}\n" for at, line, _ in rows[::-1]),
        "input lines": "\n".join(lines) + "\n",
    }
    side = SideFiles(input=Source("input.txt", inputs[where].encode()) if where in inputs else None)
    test_set = TestSet(load_technology("classification"), Source("gold.csv", gold.encode()), side, Sampling())
    assert finds_documents(test_set.design) == (where != "nowhere")


def test_a_part_is_never_cut_by_words_that_are_answers():
    kept = DOCUMENT < 20
    references = replace(text_corpus(sentences()), words_are_answers=True)
    assert Design.cut(corpus_part(references, kept)).grouping == "sentences"
    with_input = replace(references, marks=Marks(read_text=lambda: strings(sentences(seed=1))))
    assert finds_documents(Design.cut(corpus_part(with_input, kept)), STARTS[:20])


@pytest.mark.parametrize("answers", ["label", "corrected label", "number", "label set"])
def test_sorting_rows_by_their_answers_leaves_the_interval_as_for_independent_rows(answers):
    random = np.random.default_rng(0)
    ratios = []
    for _ in range(20):
        number = np.sort(random.random(2_000))
        label = (number * 3).astype(int)
        corpus = Corpus(np.ones(2_000, int), answer_numbers=number[::-1])
        if answers == "label set":
            rows = np.repeat(np.arange(2_000), label)
            corpus = Corpus(
                corpus.tokens, answers=Tally(rows, (np.diff(rows, prepend=-1) == 0) * 1, ("a", "b"))
            )
        elif answers != "number":
            given = np.where(random.random(2_000) < 0.01 * (answers != "label"), 0, label)
            corpus = classified(given, given)[0]
        counts = counts_of(corpus, random.random(2_000) < 0.2 + 0.35 * label)
        ratios.append(half_width(corpus, counts) / half_width(corpus, counts, independent=True))
    assert 0.97 < np.mean(ratios) < 1.1


def test_clusters_of_one_label_are_not_taken_for_sorting():
    labels = np.repeat(np.random.default_rng(0).integers(3, size=60), 30)
    assert not Design.cut(classified(labels, labels)[0]).were_sorted


@pytest.mark.parametrize("length", [1, 10, 50])
def test_rows_hold_whether_or_not_their_errors_cluster(length):
    random = np.random.default_rng(length)
    design = Design.cut(Corpus(np.ones(2_000, int)))
    held = []
    for _ in range(300):
        right = random.random(2_000) < np.repeat(random.beta(7, 3, 2_000 // length), length)
        counts = Counts(2_000, {"correct": right, "gold": design.corpus.tokens})
        found = estimate(design, ACCURACY, design.sum_documents(counts, ACCURACY.columns), None, np.inf)
        held.append(found.low <= 0.7 <= found.high)
    assert 0.92 <= np.mean(held) <= (0.98 if length == 1 else 1)


def test_scores_hold_on_twenty_weak_clusters():
    scores_held, _ = coverage_clusters.measure(clusters=20, design_effect=2, test_sets=400)
    assert scores_held >= 0.92


def test_a_few_independent_rows_lose_little_to_clusters_that_they_could_hardly_show():
    random = np.random.default_rng(0)
    corpus = Corpus(np.ones(100, int))
    systems = [counts_of(corpus, random.random(100) < 0.6) for _ in range(100)]
    ratios = [half_width(corpus, each) / half_width(corpus, each, independent=True) for each in systems]
    assert np.mean(ratios) < 1.07


def test_the_waves_are_scipys_cosine_transform():
    effects = np.random.default_rng(0).normal(size=(3, 77))
    assert np.concatenate(waves_by_band(effects), axis=1) == pytest.approx(dct(effects, norm="ortho")[:, 1:])


@pytest.mark.parametrize("rows", [1, 2, 3, 9, 10, 11, 30])
def test_a_tiny_gold_still_gets_intervals_and_ranks(rows):
    gold = ["a", "b", "b"] * 10
    systems = {"one": gold[:rows], "two": ["a"] * rows}
    ranked = evalsite.compare(gold[:rows], systems, technology="classification", metric="accuracy").to_dict()
    assert ranked["systems"][0]["best_rank"] == 1


def test_a_real_gold_that_is_sorted_by_label_is_no_narrower_than_independent_rows():
    folder = shared("tasks/classification-afrisenti")
    files = (folder / "gold/pcm.tsv", folder / "systems/nb/pred_pcm.tsv")
    widths = []
    for independent in (False, True):
        scores = evalsite.score(*files, technology="classification", independent=independent).to_dict()
        score = scores["systems"][0]["metrics"]["weighted_f1"]
        widths.append(score["high"] - score["low"])
    assert widths[0] > 0.97 * widths[1]


def test_real_text_in_its_own_order_is_about_as_sharp_as_with_its_marks():
    shared("data/pos-en-ewt")
    case = next(case for case in coverage_unmarked.cases("held-out") if case.situation == "text in order")
    found, marked = coverage_unmarked.measure(case, test_sets=20)
    assert 0.9 < found.half_width / marked.half_width < 1.25
    assert found.pairs >= 0.9 * marked.pairs
