"""The candidate variables of a unit, each in a form that does not depend on the unit's size."""

from dataclasses import dataclass, field

import numpy as np

from evalsite.common.arrays import Floats, Ints
from evalsite.reliability.sampling.units import Units
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Tally
from evalsite.scoring.metrics import ratio

# These two depend on the system. The others describe the gold alone.
QUALITY = "quality"
DENSITY = "target_density"
WORD_WINDOW = 100
ANSWER_WINDOW = 20
MAX_DOMAINS = 50
DESCRIPTIONS = {
    QUALITY: "Quality: the logit of the score, or its log where it has no upper bound",
    DENSITY: "Target density: the log of the targets over the unit's size",
    "document_length": "Document length: the log of the mean length, with longer documents weighing more",
    "type_token_ratio": f"Type-token ratio, in windows of {WORD_WINDOW} words",
    "heterogeneity": "Heterogeneity: the chance that text from two documents differs in domain",
    "tag_set_size": f"Tag-set size: distinct labels for each label, in windows of {ANSWER_WINDOW}",
    "error_type_token_ratio": f"Error type-token ratio, in windows of {ANSWER_WINDOW} errors",
}


@dataclass(frozen=True, eq=False)
class Variables:
    """Most variables are a part over a whole, and both add up over documents."""

    names: tuple[str, ...]
    # Documents by (part, whole) by variable; document length comes first.
    fractions: Floats
    # Tokens in documents by domains, where there are several.
    domains: Floats | None
    _known: dict[Units, dict[str, Floats]] = field(default_factory=dict)

    @classmethod
    def measure(cls, corpus: Corpus, document: Ints, unmerged_document: Ints) -> "Variables":
        tokens = corpus.tokens
        length = np.bincount(unmerged_document, tokens)[unmerged_document]
        fractions: dict[str, tuple[Floats | Ints, Floats | Ints]] = {
            "document_length": (tokens * length, tokens)
        }
        if (words := corpus.word_types) is not None:
            fractions["type_token_ratio"] = _distinct(words, tokens, WORD_WINDOW)
        for name, tally in (("tag_set_size", corpus.answers), ("error_type_token_ratio", corpus.error_words)):
            if tally:
                fractions[name] = _distinct(tally.label, _each_sentence(tally, corpus), ANSWER_WINDOW)
        fractions.update(corpus.shares)
        summed = [
            (np.bincount(document, part), np.bincount(document, whole)) for part, whole in fractions.values()
        ]
        return cls(tuple(fractions), np.array(summed).T.copy(), _domain_tokens(corpus, document))

    def of(self, units: Units) -> dict[str, Floats]:
        """Each variable for each unit, and last for all their documents together."""
        if units not in self._known:
            sums = units.sum(self.fractions)
            values = _or_overall(sums[:, 0], sums[:, 1])
            values[:, 0] = np.log(np.maximum(values[:, 0], 1))
            found = dict(zip(self.names, values.T, strict=True))
            if self.domains is not None:
                found["heterogeneity"] = _heterogeneity(self.domains, units)
            self._known[units] = found
        return self._known[units]


def _or_overall(part: Floats, whole: Floats) -> Floats:
    """A unit that has none of the whole, such as no errors, takes the value of all the units."""
    values = ratio(part, whole)
    return np.where(whole > 0, values, values[-1])


def _each_sentence(tally: Tally, corpus: Corpus) -> Ints:
    return np.bincount(tally.sentence, minlength=corpus.sentences)


def _distinct(items: Ints, in_sentence: Ints, window: int) -> tuple[Floats, Floats]:
    """Each sentence's share of the distinct items of the windows that it lies in, and of all their items."""
    windows = np.sort(items[: len(items) // window * window].reshape(-1, window), axis=1)
    distinct = np.count_nonzero(windows[:, 1:] != windows[:, :-1], axis=1) + 1
    edges = np.minimum(np.concatenate([[0], np.cumsum(in_sentence)]), windows.size)
    running = np.interp(edges, np.arange(len(windows) + 1) * window, np.concatenate([[0], distinct.cumsum()]))
    return np.diff(running), np.diff(edges).astype(np.float64)


def _domain_tokens(corpus: Corpus, document: Ints) -> Floats | None:
    domain = corpus.marks.domain
    if domain is None or len(corpus.marks.domains) < 2:
        return None
    # The smallest domains count as one, which bounds the matrix.
    rank = np.argsort(np.argsort(-np.bincount(domain, corpus.tokens), kind="stable"))
    width = min(len(rank), MAX_DOMAINS)
    cells = document * width + np.minimum(rank, width - 1)[domain]
    matrix = np.bincount(cells, corpus.tokens, minlength=(document.max() + 1) * width)
    return matrix.reshape(-1, width).astype(np.float64)


def _heterogeneity(domains: Floats, units: Units) -> Floats:
    def pairs(tokens: Floats) -> Floats:
        """Pairs of tokens from two documents."""
        return units.sum(tokens) ** 2 - units.sum(tokens**2)

    every = pairs(domains.sum(axis=1))
    return _or_overall(every - pairs(domains).sum(axis=1), every)
