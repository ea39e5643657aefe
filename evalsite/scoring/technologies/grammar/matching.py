"""Matches a system's edits with each annotator's, and chooses an annotator for each sentence."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import add

import numpy as np

from evalsite.common.arrays import Bools, Ints
from evalsite.scoring.technologies.grammar.m2 import M2, NO_CORRECTION, UNCORRECTED, Edits

# From a corpus's right, wrong and missed edits, a key that is highest for the best annotator.
Preference = Callable[[int, int, int], tuple[float, ...]]


@dataclass(frozen=True)
class Match:
    """Which gold edits were found or missed, and which of the system's were wrong."""

    found: Bools
    missed: Bools
    system: Edits
    wrong: Bools

    def with_best_annotators(self, gold: M2, prefer: Preference) -> "Match":
        """Keeps, in corpus order, the reading of each sentence that serves the score so far best."""
        readings = len(gold.sentence_of)
        parts = (
            gold.edits.reading[self.found],
            self.system.reading[self.wrong],
            gold.edits.reading[self.missed],
        )
        counts = np.column_stack([np.bincount(part, minlength=readings) for part in parts])
        is_best = _marked(readings, _best_readings(gold, counts, prefer))
        in_gold = is_best[gold.edits.reading]
        in_system = is_best[self.system.reading]
        return Match(self.found & in_gold, self.missed & in_gold, self.system, self.wrong & in_system)


def _best_readings(gold: M2, counts: Ints, prefer: Preference) -> Ints:
    """Each sentence's reading. `counts` has the right, wrong and missed edits of every reading."""
    firsts = gold.first_readings
    # Where one reading is as good as any in all three counts, there is no score to work out.
    merits = counts * [1, -1, -1]
    is_ideal = (merits == np.maximum.reduceat(merits, firsts[:-1])[gold.sentence_of]).all(axis=1)
    none = len(counts)
    best = np.minimum.reduceat(np.where(is_ideal, np.arange(none), none), firsts[:-1])
    is_hidden = _marked(len(best), np.fromiter(gold.hidden, np.intp))
    for part in (np.flatnonzero(~is_hidden), np.flatnonzero(is_hidden)):
        is_open = best[part] == none
        settled = np.vstack([counts, [0, 0, 0]])[best[part]]
        settled_before = np.cumsum(settled, axis=0)[is_open].tolist()
        # The counts of the readings that were chosen by their score.
        chosen = [0, 0, 0]
        for sentence, before in zip(part[is_open].tolist(), settled_before, strict=True):
            right, wrong, missed = map(add, before, chosen)
            first = firsts[sentence]
            rivals = counts[first : firsts[sentence + 1]].tolist()
            scores = [prefer(right + hits, wrong + errs, missed + misses) for hits, errs, misses in rivals]
            choice = scores.index(max(scores))
            best[sentence] = first + choice
            chosen = list(map(add, chosen, rivals[choice]))
    return best


def as_errant(right: int, wrong: int, missed: int) -> tuple[float, ...]:
    """The preference of errant_compare, which rounds F0.5 to four decimals before it compares."""
    precision = right / (right + wrong) if wrong else 1.0
    recall = right / (right + missed) if missed else 1.0
    score = 1.25 * precision * recall / (0.25 * precision + recall) if precision + recall else 0.0
    return round(score, 4), right, -wrong, -missed


def as_m2scorer(right: int, wrong: int, missed: int) -> tuple[float, ...]:
    weight = right + wrong + 0.25 * (right + missed)
    return 1.25 * right / weight if weight else 1.0, right, -weight


def for_each_reading(gold: M2, edits: Edits, sentence: Ints) -> Edits:
    """A system's edits, in these sentences, once for each of the gold's annotators."""
    readings, rows = _pairs(gold.sentence_of, sentence)
    return edits.pick(rows, readings)


def match_corrections(gold: Edits, system: Edits) -> Match:
    """The match by span and correction. Like errant_compare, it leaves out errors marked as uncorrected."""
    counted = ~gold.has_type(UNCORRECTED)
    proposed = ~system.has_type(UNCORRECTED)
    errors, edits = _same_spans(gold, system)
    right = counted[errors] & proposed[edits] & _same_corrections(gold, system, errors, edits)
    found = _marked(len(gold), errors[right])
    return Match(found, counted & ~found, system, proposed & ~_marked(len(system), edits[right]))


def match_flags(gold: Edits, system: Edits, *, overlap: bool) -> tuple[Match, Ints]:
    """The match by span alone, and for each gold edit the system's edit that detects it, or -1."""
    errors, edits = _same_spans(gold, system)
    # Where both have several edits at one span, they pair off in order. Further guesses earn nothing.
    early = _rank_at_span(system)[edits] <= _rank_at_span(gold)[errors]
    detector = np.full(len(gold), -1)
    np.maximum.at(detector, errors[early], edits[early])
    wrong = ~_marked(len(system), edits)
    if overlap:
        _pair_overlapping(gold, system, detector, wrong)
    return Match(detector >= 0, detector < 0, system, wrong), detector


def judge_corrections(gold: M2, detection: Match, detector: Ints) -> tuple[Bools, Bools]:
    """Which of the detected errors were given a correction, and which the right one."""
    errors = np.flatnonzero(detection.found)
    wanted = gold.edits.pick(errors)
    given = detection.system.pick(detector[errors])
    rows = np.arange(len(errors))
    uncorrected = given.has_type(UNCORRECTED)
    same_span = (wanted.start == given.start) & (wanted.end == given.end)
    same_text = _same_corrections(wanted, given, rows, rows)
    right = same_span & same_text & (~uncorrected | wanted.has_type(UNCORRECTED))
    corrected = right.copy()
    rows = np.flatnonzero(~right & ~uncorrected)
    columns = (rows, gold.sentence_of[wanted.reading[rows]], given.start[rows], given.end[rows])
    for row, sentence, start, end in zip(*(column.tolist() for column in columns), strict=True):
        tokens = gold.sentences[sentence].split()
        text = given.alternatives(row)[0]
        corrected[row] = text not in (NO_CORRECTION, " ".join(tokens[start:end]))
        if corrected[row] and not same_span[row]:
            right[row] = _applied(tokens, start, end, text) in (
                _applied(tokens, wanted.start[row], wanted.end[row], correction)
                for correction in wanted.alternatives(row)
            )
    return _marked(len(gold.edits), errors[corrected]), _marked(len(gold.edits), errors[right])


def correction_tokens(text: str) -> list[str]:
    """The words of a gold correction, in which `-NONE-` deletes."""
    return [] if text == NO_CORRECTION else text.split()


def _applied(tokens: list[str], start: int, end: int, correction: str) -> list[str]:
    return [*tokens[:start], *correction_tokens(correction), *tokens[end:]]


def _marked(size: int, rows: Ints) -> Bools:
    marks = np.zeros(size, bool)
    marks[rows] = True
    return marks


def _pairs(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """The positions of all pairs of equal keys, in the order of `left` and then of `right`."""
    order = np.argsort(right, kind="stable")
    ordered = right[order]
    low = np.searchsorted(ordered, left)
    partners = np.searchsorted(ordered, left, "right") - low
    rows = np.repeat(np.arange(len(left)), partners)
    earlier_pairs = np.cumsum(partners) - partners
    return rows, order[(low - earlier_pairs)[rows] + np.arange(len(rows))]


def _same_spans(gold: Edits, system: Edits) -> tuple[Ints, Ints]:
    return _pairs(gold.span_keys(gold.reading), system.span_keys(system.reading))


def _same_corrections(gold: Edits, system: Edits, errors: Ints, edits: Ints) -> Bools:
    """Whether each system edit's first suggestion is one that its gold edit accepts."""
    same = []
    for wanted, given in zip(
        gold.correction[errors].tolist(), system.correction[edits].tolist(), strict=True
    ):
        texts = gold.corrections[wanted]
        text = system.corrections[given][0]
        same.append(text in texts or (not text and NO_CORRECTION in texts))
    return np.array(same, bool)


def _rank_at_span(edits: Edits) -> Ints:
    """How many earlier edits have the same span in the same reading."""
    keys = edits.span_keys(edits.reading)
    order = np.argsort(keys, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return ranks


def _pair_overlapping(gold: Edits, system: Edits, detector: Ints, wrong: Bools) -> None:
    """Pairs what exact spans left over, one flag with one error, so a flag on everything detects little."""
    errors = np.flatnonzero(detector < 0)
    edits = np.flatnonzero(wrong)
    left, right = _pairs(gold.reading[errors], system.reading[edits])
    errors = errors[left]
    edits = edits[right]
    last_start = np.maximum(gold.start[errors], system.start[edits])
    first_end = np.minimum(gold.end[errors], system.end[edits])
    # An insertion has no width, and overlaps what it touches.
    inserts = (gold.start == gold.end)[errors] | (system.start == system.end)[edits]
    overlapping = (first_end > last_start) | (inserts & (first_end == last_start))
    errors = errors[overlapping]
    edits = edits[overlapping]
    order = np.lexsort((system.end[edits], gold.end[errors]))
    for error, edit in zip(errors[order].tolist(), edits[order].tolist(), strict=True):
        if detector[error] < 0 and wrong[edit]:
            detector[error] = edit
            wrong[edit] = False
