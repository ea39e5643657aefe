"""The situations that the coverage benchmark simulates."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from benchmarks.corpora import DATA, Dataset, corpus_names
from evalsite.local.inputs import read_inputs
from evalsite.scoring.corpus import Marks
from evalsite.scoring.counts import Counts, Tally

TOKENS = (5_000, 20_000, 50_000)
ROWS = (500, 2_000, 8_000)
NER, TAGS, SPELLING = "ner-uner-en", "pos-en-ewt", "spell-en-ewt"
GRAMMAR, TRANSLATION, EMOTION = "gec-conll14", "mt-wmt22-de-en", "cls-tweeteval-emotion"
Draw = Callable[[Dataset, np.random.Generator, int], Dataset]


@dataclass(frozen=True)
class Case:
    """Test sets of one kind. It gives a cell for each of its metrics."""

    corpus: str
    size: int
    # Empty for the plain case: the real systems, on documents as the gold marks them.
    situation: str = ""
    # None stands for all the headline metrics.
    metrics: tuple[str, ...] | None = None
    # Turns the real corpus into the population that test sets are drawn from.
    population: Callable[[Dataset], Dataset] = lambda data: data
    draw: Draw = Dataset.draw
    # The systems that the model is fitted on, and those whose intervals are checked.
    fitted: slice = field(default_factory=lambda: slice(None))
    checked: slice = field(default_factory=lambda: slice(None))
    design: dict = field(default_factory=dict)


def all_cases() -> list[Case]:
    names = corpus_names()
    plain = [Case(name, size) for name in names for size in (ROWS if name.startswith("cls") else TOKENS)]
    return plain + [case for case in _special_cases() if case.corpus in names]


def _special_cases() -> Iterator[Case]:
    first, last, all_but_last = slice(1), slice(-1, None), slice(-1)
    for base in (Case(NER, 50_000, metrics=("f1",)), Case(TAGS, 20_000, metrics=("accuracy",))):

        def case(situation: str, base: Case = base, **changes) -> Case:
            return replace(base, situation=situation, **changes)

        yield case("1 system", fitted=first, checked=first)
        yield case("16 systems", population=_sixteen_systems)
        yield case("system outside the fit", fitted=all_but_last, checked=last)
        for kind, make in (("near-perfect", _near_perfect), ("near-zero", _near_zero)):
            for rate in (0.02, 0.002):
                extreme = {"population": _with_system(make, rate), "checked": last}
                yield case(f"{kind} system ({rate:.1%} kept), in the fit", **extreme)
                yield case(
                    f"{kind} system ({rate:.1%} kept), outside the fit", fitted=all_but_last, **extreme
                )
        broken = _with_system(_near_zero, 0.02)
        yield case("fitted on a near-zero system alone", population=broken, fitted=last, checked=all_but_last)
        yield case("one document has half of every test set", draw=_with_huge_document)
        yield case("one document has a tenth of the corpus", population=_with_tenth_as_one_document)
        yield case("holdout: a fifth is scored", size=base.size * 2, design={"validation": "holdout"})
        yield case("marks removed, domains in order", draw=_unmarked_in_order)
    for tag in ("X", "INTJ", "NUM"):
        situation = f"always answers {tag}, outside the fit"
        yield Case(
            TAGS,
            20_000,
            situation,
            ("accuracy",),
            _with_system(_always, tag),
            fitted=all_but_last,
            checked=last,
        )
    for size in TOKENS[:2]:
        yield Case(TRANSLATION, size, "copies its source", ("chrf",), _with_source_copy, checked=last)
        for name, metrics in (
            (NER, ("f1",)),
            (TAGS, ("accuracy",)),
            (SPELLING, ("error_f1", "lexical_recall")),
            (GRAMMAR, ("f05",)),
            (TRANSLATION, ("chrf",)),
        ):
            yield Case(name, size, "marks removed", metrics, draw=_unmarked)
    rows = Case(EMOTION, 2_000, metrics=("macro_f1", "accuracy"))
    yield replace(rows, situation="rows sorted by label", draw=_sorted_by_label)
    yield replace(rows, situation="rows declared independent", design={"independent": True})


def _unmarked(data: Dataset, random: np.random.Generator, size: int) -> Dataset:
    return data.draw(random, size, marks=False)


def _unmarked_in_order(data: Dataset, random: np.random.Generator, size: int) -> Dataset:
    return data.select(np.sort(data.draw_documents(random, size)), marks=False)


def _sorted_by_label(data: Dataset, random: np.random.Generator, size: int) -> Dataset:
    rows = data.draw_documents(random, size)
    return data.select(rows[np.argsort(data.corpus.answers.label[rows], kind="stable")])


def _with_huge_document(data: Dataset, random: np.random.Generator, size: int) -> Dataset:
    """The huge document joins documents of one domain, so it has a difficulty of its own."""
    domain_of = np.zeros(len(data.document_tokens), int)
    domain_of[data.document] = data.corpus.marks.domain
    domain = random.choice(domain_of, p=data.document_tokens / data.tokens)
    members = np.flatnonzero(domain_of == domain)
    joined = random.choice(members, round(size / 2 / data.document_tokens[members].mean()))
    drawn = data.select(np.concatenate([joined, data.draw_documents(random, size // 2)]))
    return _remarked(drawn, np.maximum(drawn.document - len(joined) + 1, 0))


def _with_tenth_as_one_document(data: Dataset) -> Dataset:
    """The tenth in the middle of the file."""
    place = np.cumsum(data.document_tokens)[data.document] / data.tokens
    inside = np.abs(place - 0.5) < 0.05
    return _remarked(data, np.where(inside, data.document[inside][0], data.document))


def _remarked(data: Dataset, document: np.ndarray) -> Dataset:
    marks = Marks(document, data.corpus.marks.domain, data.corpus.marks.domains)
    corpus = replace(data.corpus, marks=marks)
    vars(corpus)["word_types"] = data.corpus.word_types
    return replace(data, corpus=corpus)


def _plain_columns(counts: Counts) -> dict[str, np.ndarray]:
    return {name: counts.columns[name] for name in ("correct", "predicted", "gold")}


def _sixteen_systems(data: Dataset) -> Dataset:
    """Each takes each document's answers from one of the real systems, with its own odds."""
    random = np.random.default_rng(0)
    real = [_plain_columns(counts) for counts in data.counts.values()]
    mixed = {}
    for number in range(16):
        odds = random.dirichlet(np.full(len(real), 0.5))
        choice = random.choice(len(real), len(data.document_tokens), p=odds)[data.document]
        columns = {name: np.choose(choice, [one[name] for one in real]) for name in real[0]}
        mixed[f"mixed-{number}"] = Counts(data.corpus.sentences, columns)
    return replace(data, counts=mixed)


def _with_system(make: Callable, setting: object) -> Callable[[Dataset], Dataset]:
    def population(data: Dataset) -> Dataset:
        synthetic = Counts(data.corpus.sentences, make(data, setting))
        return replace(data, counts={**data.counts, "synthetic": synthetic})

    return population


def _near_perfect(data: Dataset, rate: float) -> dict[str, np.ndarray]:
    """The first real system's errors in a random share of the sentences, and none in the rest."""
    real = _plain_columns(next(iter(data.counts.values())))
    kept = np.random.default_rng(0).random(data.corpus.sentences) < rate
    return {name: np.where(kept, column, real["gold"]) for name, column in real.items()}


def _near_zero(data: Dataset, rate: float) -> dict[str, np.ndarray]:
    """The first real system's hits in a random share of the sentences, and none in the rest."""
    real = _plain_columns(next(iter(data.counts.values())))
    kept = np.random.default_rng(0).random(data.corpus.sentences) < rate
    return {**real, "correct": real["correct"] * kept}


def _always(data: Dataset, tag: str) -> dict[str, np.ndarray]:
    answers: Tally = data.corpus.answers
    right = answers.sentence[answers.label == answers.labels.index(tag)]
    tokens = data.corpus.tokens
    return {"correct": np.bincount(right, minlength=len(tokens)), "predicted": tokens, "gold": tokens}


def _with_source_copy(data: Dataset) -> Dataset:
    folder = DATA / data.name
    copy = read_inputs(folder / "gold.txt", [folder / "source.txt"], "translation").counts
    return replace(data, counts={**data.counts, **copy})
