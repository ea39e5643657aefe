"""The real corpora in `EVALSITE_TEST_DATA`, scored once, and test sets drawn from them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from evalsite.common.arrays import Ints, take
from evalsite.local.inputs import read_inputs
from evalsite.reliability.sampling.documents import equal_parts
from evalsite.scoring.corpus import Corpus, Marks
from evalsite.scoring.counts import Counts, Tally
from evalsite.scoring.metrics import Metric
from evalsite.scoring.technology import Technology

DATA = Path(os.environ.get("EVALSITE_TEST_DATA", Path(__file__).parents[2] / "shared")).resolve() / "data"
# A corpus's folder is named for its technology, so one that is added is measured too.
TECHNOLOGIES = {
    "ner": "ner",
    "pos": "pos",
    "spell": "spelling",
    "gec": "grammar",
    "cls": "classification",
    "mt": "translation",
}
# Text without marks is drawn in runs of consecutive sentences, which keeps its local clustering.
RUN_TOKENS = 400


@dataclass(frozen=True)
class Dataset:
    """A gold's corpus with each system's counts: a whole real corpus, or a test set drawn from one."""

    name: str
    technology: Technology
    corpus: Corpus
    counts: Mapping[str, Counts]

    @property
    def tokens(self) -> int:
        return int(self.corpus.tokens.sum())

    @cached_property
    def document(self) -> Ints:
        """What is drawn whole: marked documents, or else single rows or runs of sentences."""
        if self.corpus.marks.document is not None:
            return np.unique(self.corpus.marks.document, return_inverse=True)[1]
        if self.corpus.one_answer_each:
            return np.arange(self.corpus.sentences)
        runs = equal_parts(self.corpus.tokens, max(self.tokens // RUN_TOKENS, 1))
        return np.unique(runs, return_inverse=True)[1]

    @cached_property
    def document_tokens(self) -> Ints:
        return np.bincount(self.document, self.corpus.tokens).astype(np.int64)

    def scores(self, metric: Metric) -> np.ndarray:
        """Each system's score on all of this data: the truth for the test sets drawn from it."""
        return np.array([metric.value(counts.total(metric.columns)) for counts in self.counts.values()])

    def draw_documents(self, random: np.random.Generator, tokens: int) -> Ints:
        """Documents with replacement, as many as have this many tokens on average."""
        sizes = self.document_tokens
        return random.integers(len(sizes), size=max(round(tokens / sizes.mean()), 1))

    def draw(self, random: np.random.Generator, tokens: int, *, marks: bool | None = None) -> "Dataset":
        return self.select(self.draw_documents(random, tokens), marks=marks)

    def select(self, documents: Ints, *, marks: bool | None = None) -> "Dataset":
        """These documents in this order, a repeat as a new one. By default it has marks if this data has."""
        sentences, document = self._sentences.of(documents)
        old = self.corpus
        if marks is None:
            marks = old.marks.document is not None
        domain = None if old.marks.domain is None else old.marks.domain[sentences]
        entries: dict[int, tuple[Ints, Ints]] = {}

        def picked(column):
            if not isinstance(column, Tally):
                return None if column is None else column[sentences]
            key = id(column.sentence)
            if key not in self._entries:
                self._entries[key] = _Members(column.sentence, old.sentences)
            if key not in entries:
                entries[key] = self._entries[key].of(sentences)
            positions, sentence = entries[key]
            return Tally(sentence, column.label[positions], column.labels)

        corpus = replace(
            old,
            tokens=old.tokens[sentences],
            marks=Marks(document if marks else None, domain, old.marks.domains),
            answers=picked(old.answers),
            error_words=picked(old.error_words),
            shares={name: (part[sentences], whole[sentences]) for name, (part, whole) in old.shares.items()},
        )
        if old.read_words:
            words, _ = self._words.of(sentences)
            corpus = replace(corpus, read_words=lambda: take(old.read_words(), words))
            # Fills the cached property, which spares hashing the words of every test set.
            vars(corpus)["word_types"] = old.word_types[words]
        counts = {
            name: Counts(len(sentences), _Picked(counts.columns, picked))
            for name, counts in self.counts.items()
        }
        return Dataset(self.name, self.technology, corpus, counts)

    @cached_property
    def _sentences(self) -> "_Members":
        return _Members(self.document, len(self.document_tokens))

    @cached_property
    def _words(self) -> "_Members":
        return _Members(
            np.repeat(np.arange(self.corpus.sentences), self.corpus.tokens), self.corpus.sentences
        )

    @cached_property
    def _entries(self) -> dict[int, "_Members"]:
        return {}


def corpus_names() -> list[str]:
    folders = sorted(DATA.iterdir()) if DATA.is_dir() else []
    return [folder.name for key in TECHNOLOGIES for folder in folders if folder.name.startswith(f"{key}-")]


@cache
def load(name: str) -> Dataset:
    folder = DATA / name
    inputs = read_inputs(
        next(folder.glob("gold.*")),
        sorted((folder / "systems").iterdir()),
        TECHNOLOGIES[name.split("-")[0]],
        documents=next(folder.glob("docs.*"), None),
    )
    return Dataset(name, inputs.test_set.technology, inputs.test_set.gold.corpus, inputs.counts)


class _Members:
    """Finds the items of groups, given the group of each item."""

    def __init__(self, group: Ints, groups: int) -> None:
        self.order = np.argsort(group, kind="stable")
        self.sizes = np.bincount(group, minlength=groups)
        self.starts = np.cumsum(self.sizes) - self.sizes

    def of(self, groups: Ints) -> tuple[Ints, Ints]:
        """The items, and for each the position of its group in `groups`."""
        sizes = self.sizes[groups]
        position = np.repeat(np.arange(len(groups)), sizes)
        shift = self.starts[groups] - (np.cumsum(sizes) - sizes)
        return self.order[np.arange(len(position)) + shift[position]], position


class _Picked(Mapping):
    """A test set's columns, each copied only when it is read."""

    def __init__(self, columns, pick) -> None:
        self.columns, self.pick = columns, cache(lambda name: pick(columns[name]))

    def __getitem__(self, name):
        return self.pick(name)

    def __iter__(self):
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)
