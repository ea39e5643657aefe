"""Reads a system's output, M2 or corrected text, into edits that can be matched with the gold's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from evalsite.common.arrays import Bools, Ints
from evalsite.common.errors import counted
from evalsite.scoring import segments
from evalsite.scoring.files.kinds import NOT_TEXT, likeness_warnings
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.grammar import matching
from evalsite.scoring.technologies.grammar.arcs import GoldEdit
from evalsite.scoring.technologies.grammar.corrected_text import corrected_readings
from evalsite.scoring.technologies.grammar.m2 import (
    M2,
    NO_CORRECTION,
    Edits,
    read_m2,
    with_unknown_as_untyped,
)
from evalsite.scoring.technologies.grammar.matching import Match
from evalsite.scoring.technologies.grammar.maxmatch import best_edits
from evalsite.scoring.technologies.grammar.paths import Change, Edit

MAX_EDITS_PER_TOKEN = 10
_EDIT_LINE = re.compile(rb"\n[ \t]*A[ \t]+-?\d+[ \t]+-?\d+[ \t]*\|\|\|")
_OTHER_LINE = re.compile(r"^(?!S\s|S$|#).*\S", re.MULTILINE)
_NEARBY_LINES = 10
_GLUED_PUNCTUATION = re.compile(r"\w[.,?!]$")

# A reading, the start and end of a span, and the words that replace it.
_Row = tuple[int, int, int, str]


@dataclass(frozen=True)
class Output:
    # By span and correction, against each sentence's best annotator.
    corrections: Match
    # Everything that the system marked, against every reading.
    flags: Edits
    # The file's line for each sentence.
    lines: Ints
    warnings: list[str]


def is_m2(gold: M2, source: Source) -> bool:
    if _EDIT_LINE.search(source.with_line_feeds):
        # With an edit, M2 has more lines than sentences.
        return source.with_line_feeds.rstrip().count(b"\n") + 1 != len(gold.sentences)
    only_sentences = not _OTHER_LINE.search(source.text())
    return only_sentences and not all(tokens[:1] in (["S"], ["#"]) for tokens in gold.tokens)


def _read_m2_output(source: Source, expected: str) -> M2:
    return with_unknown_as_untyped(read_m2(source, expected))


def read_annotated(gold: M2, source: Source, expected: str) -> Output:
    system = _read_m2_output(source, expected)
    differing = [
        index
        for index, (wanted, given) in enumerate(zip(gold.sentences, system.sentences, strict=False))
        if wanted != given and wanted.split() != given.split()
    ]
    if len(system.sentences) != len(gold.sentences):
        given = counted(len(system.sentences), "sentence")
        cause = f"It has {given}, but the test set has {len(gold.sentences):,}."
        index = min([*differing[:1], len(gold.sentences), len(system.sentences) - 1])
        fix = "They part here. Give an `S` line for every sentence, also for one without edits."
        raise source.error(cause, fix, system.sentence_lines[index])

    if len(system.edits) > MAX_EDITS_PER_TOKEN * (gold.lengths.sum() + len(gold.lengths)):
        cause = f"It has more than {MAX_EDITS_PER_TOKEN} edits for each token of the input."
        raise source.error(cause, "Give each edit once.")

    own = system.in_first_reading
    edits = system.edits.pick(own)
    flags = matching.for_each_reading(gold, edits, system.sentence_of[edits.reading])
    unset = np.array([texts[0] == NO_CORRECTION for texts in system.edits.corrections], bool)
    retokenised = system.sentence_lines[differing]
    left_out = system.edit_lines[~own]
    past_end = system.edit_lines[own & system.past_the_end(gold.lengths)]
    uncorrected = system.edit_lines[own & unset[system.edits.correction]]
    out_of_step = "whose tokens differ from the input's, so that spans may be out of step"
    no_correction = f"with {NO_CORRECTION}, read as giving no correction (an empty field deletes)"
    warnings = [
        *_about("sentence", retokenised, out_of_step),
        *_about("edit", left_out, "left out, since only a sentence's first annotator is scored"),
        *_about("edit", past_end, "past the end of the sentence (offsets count tokens from 0)"),
        *_about("edit", uncorrected, no_correction),
    ]
    corrections = matching.match_corrections(gold.edits, flags).with_best_annotators(gold, matching.as_errant)
    return Output(corrections, flags, system.sentence_lines, warnings)


def read_corrected(
    gold: M2, readings: Sequence[dict[int, GoldEdit]], source: Source, expected: str, max_unchanged: int
) -> Output:
    lines = segments.read_exactly(source, len(gold.sentences), expected)
    found = np.zeros(len(gold.edits), bool)
    wrong: list[_Row] = []
    flags: list[_Row] = []
    unsearched = []
    for sentence, (first, stop) in enumerate(pairwise(gold.first_readings.tolist())):
        tokens = gold.tokens[sentence]
        output = lines[sentence].split()
        if tokens == output:
            continue
        golds = [list(edits.values()) for edits in readings[first:stop]]
        best = best_edits(tokens, output, golds, max_unchanged)
        if best is None:
            unsearched.append(sentence + 1)
            best = [[Edit([Change(0, len(tokens), 0, len(output))])]] * (stop - first)
        for reading, edits in enumerate(best, first):
            own_wrong, own_flags = _judge(tokens, output, edits, readings[reading], found)
            wrong += _rows(reading, output, own_wrong)
            flags += _rows(reading, output, own_flags)

    missed = ~found & ~gold.past_the_end(gold.lengths)
    match = Match(found, missed, _as_edits(wrong), np.ones(len(wrong), bool))
    warnings = [
        *segments.empty_line_warnings([n + 1 for n, line in enumerate(lines) if gold.tokens[n] and not line]),
        *_about("line", unsearched, "too long and too unlike the input to align, counted as one wrong edit"),
        *likeness_warnings(source, NOT_TEXT),
        *_drift_warnings(gold.tokens, lines),
        *_tokenisation_warnings(gold.sentences, lines),
    ]
    corrections = match.with_best_annotators(gold, matching.as_m2scorer)
    return Output(corrections, _as_edits(flags), np.arange(1, len(lines) + 1), warnings)


def output_tokens(gold: M2, source: Source, expected: str) -> list[list[str]]:
    """The corrected sentences of an output in either form, which is known to fit the gold."""
    if is_m2(gold, source):
        return [readings[0] for readings in corrected_readings(_read_m2_output(source, expected))]
    return [line.split() for line in segments.read_exactly(source, len(gold.sentences), expected)]


def gold_readings(gold: M2) -> list[dict[int, GoldEdit]]:
    """Each reading's edits by their row, as MaxMatch takes them. m2scorer drops spans past the end."""
    edits = gold.edits
    corrections = [
        tuple(tuple(matching.correction_tokens(text)) for text in texts) for texts in edits.corrections
    ]
    rows = np.flatnonzero(~gold.past_the_end(gold.lengths))
    columns = (rows, edits.reading[rows], edits.start[rows], edits.end[rows], edits.correction[rows])
    readings: list[dict[int, GoldEdit]] = [{} for _ in gold.sentence_of]
    for row, reading, start, end, correction in zip(*(column.tolist() for column in columns), strict=True):
        readings[reading][row] = GoldEdit(start, end, corrections[correction])
    return readings


def _judge(
    tokens: list[str], output: list[str], edits: list[Edit], gold: dict[int, GoldEdit], found: Bools
) -> tuple[list[Change], list[Change]]:
    """Marks the gold edits that are made, and returns the wrong edits and all the spans flagged."""
    spans = {(edit.start, edit.end) for edit in gold.values()}
    wrong = []
    flags = []
    passed = -1
    proposed = 0
    right = 0
    for edit in edits:
        start, end, first, last = whole = edit.whole
        words = output[first:last]
        if edit.is_gold and words == tokens[start:end]:
            continue
        # As in m2scorer, an edit matches only gold edits that the file lists after the last one matched.
        rows = []
        if edit.is_gold:
            for row, wanted in gold.items():
                same_span = (wanted.start, wanted.end) == (start, end)
                if row > passed and same_span and tuple(words) in wanted.corrections:
                    rows.append(row)
        for row in rows:
            found[row] = True
            passed = row
        proposed += 1
        right += len(rows)
        if not rows:
            wrong.append(whole)
        # Joining wrong changes into one edit must not hide that each was at the right place.
        apart = (start, end) not in spans and any(change[:2] in spans for change in edit.changes)
        flags += edit.changes if apart else [whole]
    # An edit that the gold lists twice is right twice, but proposed once.
    return wrong[: max(0, proposed - right)], flags


def _rows(reading: int, output: list[str], changes: list[Change]) -> list[_Row]:
    return [(reading, start, end, " ".join(output[first:last])) for start, end, first, last in changes]


def _as_edits(rows: list[_Row]) -> Edits:
    reading, start, end = np.array([row[:3] for row in rows], np.int64).reshape(-1, 3).T
    corrections: list[tuple[str, ...]] = [(words,) for *_, words in rows]
    return Edits(reading, start, end, np.zeros_like(start), np.arange(len(rows)), [""], corrections)


def _about(noun: str, lines: Sequence[int] | Ints, what: str) -> list[str]:
    if not len(lines):
        return []
    return [f"The file has {counted(len(lines), noun)} {what}. The first is on line {min(lines)}."]


def _drift_warnings(sentences: list[list[str]], lines: list[str]) -> list[str]:
    """Looks for a line that is a nearby sentence rather than its own, or a run of lines unlike theirs."""

    def likeness(words: set[str], sentence: list[str]) -> float:
        return 2 * len(words.intersection(sentence)) / max(len(words) + len(set(sentence)), 1)

    run = 0
    for index, line in enumerate(lines):
        words = set(line.split())
        run = run + 1 if len(words) > 3 and likeness(words, sentences[index]) < 0.4 else 0
        nearby = sentences[max(0, index - _NEARBY_LINES) : index + _NEARBY_LINES + 1] if run else []
        if run == _NEARBY_LINES or any(likeness(words, sentence) > 0.7 for sentence in nearby):
            return [segments.drift_warning(index + 2 - run)]
    return []


def _tokenisation_warnings(sentences: list[str], lines: list[str]) -> list[str]:
    glued = [
        number
        for number, (sentence, line) in enumerate(zip(sentences, lines, strict=True), 1)
        if _GLUED_PUNCTUATION.search(line[-2:]) and not _GLUED_PUNCTUATION.search(sentence[-2:])
    ]
    what = "with the last punctuation mark joined to a word, which counts as an edit: tokenise like the input"
    return _about("line", glued, what) if len(glued) > len(lines) / 4 else []
