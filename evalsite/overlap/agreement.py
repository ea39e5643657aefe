"""Decides whether a column holds a gold's answers, or agrees with them only as other data would."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalsite.common.arrays import Bools, Floats, Ints
from evalsite.overlap.hashes import Hashes, look_up, row_hashes

# Agreement is Cohen's kappa over items. A system's output stays below this unless it is all but right.
COPY_AGREEMENT = 0.9
# Evidence is in nats: the log of the odds against so much agreement by chance. Items that were matched by
# their text need little, since ids and positions are the only keys that other data shares.
_EVIDENCE_FOR_TEXTS = 6
_EVIDENCE_FOR_IDS = 16
_EVIDENCE_FOR_A_STRETCH = 24
_COST_OF_A_MISS = 2
# A stretch goes on while fewer than about one in so many items differ.
_STRETCH_PATIENCE = 12
_MAX_LABELS = 1_000
_ANSWERS_A_LABEL = 5


@dataclass(frozen=True)
class Pairs:
    """Items of the gold that a file names, in the file's order, with what one of its columns says of each."""

    item: Ints
    # A row for each pair, and a column for each token of the item.
    given: Hashes


@dataclass(frozen=True)
class Judge:
    """Holds a gold's answers: a row for each item."""

    answers: Hashes
    # How items were matched.
    by_text: bool
    by_position: bool
    # Whether the answers are a few labels that come again and again.
    has_labels: bool

    def copied_items(self, pairs: Pairs, agreement: float, fewest: int) -> Ints:
        """The items whose answers the column holds. None of them, if it is no copy.

        A stretch of fewer than `fewest` items does not matter.
        """
        truth = self._rows[pairs.item]
        given = row_hashes(pairs.given)
        agrees = truth == given
        needed = _EVIDENCE_FOR_TEXTS if self.by_text else _EVIDENCE_FOR_IDS
        # Kappa is at most the share that agrees, so a count rules out most columns.
        least_agreeing = agreement * np.count_nonzero(np.bincount(pairs.item))
        if np.count_nonzero(agrees) >= least_agreeing:
            whole = self._compare(pairs.item, truth, given, by_changes=self.by_position)
            is_exact = whole.kappa == 1 and len(whole.items) == len(self.answers) and not self.by_position
            if is_exact or (whole.kappa >= agreement and whole.evidence >= needed):
                return whole.items
        recoding = self._recode(pairs)
        if recoding and np.count_nonzero(truth == recoding[0]) >= least_agreeing:
            recoded, freedom = recoding
            renamed = self._compare(pairs.item, truth, recoded, by_changes=not self.by_text)
            if renamed.kappa >= agreement and renamed.evidence - freedom >= needed:
                return renamed.items
        if not _may_have_stretch(agrees, fewest):
            return pairs.item[:0]
        return self._copied_stretch(pairs.item, truth, given)

    @cached_property
    def _rows(self) -> Hashes:
        return row_hashes(self.answers)

    @cached_property
    def _labels(self) -> tuple[Hashes, Ints]:
        """The distinct answers, and the position among them of each answer."""
        labels, label = np.unique(self.answers.ravel(), return_inverse=True)
        return labels, label.reshape(self.answers.shape)

    def _compare(self, item: Ints, truth: Hashes, given: Hashes, *, by_changes: bool) -> "_Comparison":
        """With `by_changes`, only an answer unlike the one before is evidence: sorted files look alike."""
        if self.has_labels:
            # Train and test in one file may name an id twice. One right label among them gives it away.
            items, first, slot = np.unique(item, return_index=True, return_inverse=True)
            agrees = np.bincount(slot, truth == given) > 0
            statements = row_hashes(np.stack([item.astype(np.uint64), given], 1))
            _, distinct = np.unique(statements, return_index=True)
            chance = _shares(truth[first], given[distinct]) * len(distinct) / len(items)
            item = items
            truth = truth[first]
        else:
            agrees = truth == given
            chance = _shares(truth, given)
        telling = agrees & _changes(truth) if by_changes else agrees
        evidence = -np.log(chance[telling]).sum() - _COST_OF_A_MISS * (~agrees).sum()
        return _Comparison(np.unique(item[agrees]), _kappa(agrees, chance), evidence)

    def _recode(self, pairs: Pairs) -> tuple[Hashes, float] | None:
        """The column with each value as its commonest label, and the evidence that this choice can fake."""
        if not self.has_labels:
            return None
        labels, all_label = self._labels
        given = pairs.given.ravel()
        # A column of text shows what it is in its first cells.
        if len(set(given[: 6 * len(labels)].tolist())) > 3 * len(labels):
            return None
        label = all_label[pairs.item].ravel()
        labels_named = np.count_nonzero(np.bincount(label))
        values = np.unique(given)
        if not 1 < len(values) <= 3 * labels_named:
            return None
        value = np.searchsorted(values, given)
        together = np.bincount(value * len(labels) + label, minlength=len(values) * len(labels))
        likeliest = labels[together.reshape(len(values), -1).argmax(axis=1)]
        return row_hashes(likeliest[value].reshape(pairs.given.shape)), len(values) * np.log(labels_named)

    def _copied_stretch(self, item: Ints, truth: Hashes, given: Hashes) -> Ints:
        """A run of the gold's rows among other rows that have the same ids."""
        agrees = truth == given
        surprise = -np.log(_shares(truth, truth))
        gains = np.where(agrees, surprise, -_STRETCH_PATIENCE * surprise.mean())
        inside = _best_stretch(gains)
        chance = _shares(truth, given)
        if not inside.any() or _kappa(agrees[inside], chance[inside]) < COPY_AGREEMENT:
            return item[:0]
        # A good system has long right runs too. The rest of the file shows how good it is.
        skill = max(_kappa(agrees[~inside], chance[~inside]), 0) if not inside.all() else 0
        expected = chance + (1 - chance) * skill
        telling = inside & agrees & _changes(truth)
        evidence = -np.log(expected[telling]).sum() - _COST_OF_A_MISS * (inside & ~agrees).sum()
        return np.unique(item[inside & agrees]) if evidence >= _EVIDENCE_FOR_A_STRETCH else item[:0]


@dataclass(frozen=True)
class _Comparison:
    # Those that agree.
    items: Ints
    kappa: float
    evidence: float


def are_labels(answers: Hashes) -> bool:
    return len(np.unique(answers)) <= min(_MAX_LABELS, answers.size / _ANSWERS_A_LABEL)


def _shares(wanted: Hashes, among: Hashes) -> Floats:
    values, times = np.unique(among, return_counts=True)
    is_known, position = look_up(wanted, values)
    shares = np.zeros(len(wanted))
    shares[is_known] = times[position] / len(among)
    return shares


def _kappa(agrees: Bools, chance: Floats) -> float:
    expected = chance.mean()
    if expected > 1 - 1e-9:
        return 0
    return float((agrees.mean() - expected) / (1 - expected))


def _changes(answers: Hashes) -> Bools:
    return np.append(True, answers[1:] != answers[:-1])


def _may_have_stretch(agrees: Bools, fewest: int) -> bool:
    """A copied stretch of so many rows or more has a window with at most twice its rate of misses."""
    if fewest < 1:
        return True
    sums = np.concatenate([[0], np.cumsum(agrees)])
    misses = fewest - (sums[fewest:] - sums[:-fewest]).max(initial=0)
    return bool(misses <= np.ceil(2 * (1 - COPY_AGREEMENT) * fewest))


def _best_stretch(gains: Floats) -> Bools:
    """The run with the largest sum."""
    sums = np.append(0, np.cumsum(gains))
    end = int(np.argmax(sums - np.minimum.accumulate(sums)))
    start = int(np.argmin(sums[: end + 1]))
    inside = np.zeros(len(gains), np.bool_)
    inside[start:end] = True
    return inside
