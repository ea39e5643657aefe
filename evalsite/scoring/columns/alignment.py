"""Checks that a system's column file lines up with the gold's tokens. It never reads the answers."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from evalsite.common.arrays import Bools, Ints, bools, matches, positions_in, take
from evalsite.common.errors import Problem, counted, quote, refuse_any
from evalsite.scoring.columns import NO_TOKEN, ColumnFile

_FIX = "Keep every token of the input, in order, one a line, with a blank line after each sentence."
# So many changed tokens in a row that equal their neighbours in the input are a shift, and no coincidence.
_SHIFTED_RUN = 3
_FURTHEST_SHIFT = 5


def check_alignment(gold: ColumnFile, system: ColumnFile, *, has_tokens: bool = True) -> list[str]:
    """Refuse a cut, shifted or reordered file. Return warnings for one that can be scored by position."""
    shared = min(len(gold), len(system))
    has_tokens = has_tokens and holds_tokens(gold) and holds_tokens(system)
    word = _in_gold_vocabulary(gold, system) if has_tokens else gold.tokens.code
    changed = word[:shared] != gold.tokens.code[:shared]
    same_breaks = np.array_equal(gold.starts_sentence, system.starts_sentence)
    # Other sentence breaks are harmless where the tokens prove the alignment, and so is having none.
    proven = len(gold) == len(system) and ((has_tokens and not changed.any()) or len(system.lengths) == 1)
    if not same_breaks and not proven:
        refuse_any(_partings(gold, system, changed))

    warnings = []
    if not same_breaks:
        line = system.line[np.argmax(gold.starts_sentence != system.starts_sentence)]
        warnings.append(
            f"Sentence breaks differ from the input's, first at line {line}. The input's are used."
        )
    if changed.any():
        moved = _shifted(gold.tokens.code, word, changed) | _reordered(gold, word, changed)
        refuse_any(
            system.problem(f"The file is out of step here: {_difference(gold, system, token)}.", _FIX, token)
            for token in np.flatnonzero(np.diff(moved, prepend=False) & moved).tolist()
        )
        first = int(changed.argmax())
        warnings.append(
            f"{counted(int(changed.sum()), 'token')} changed from the input, "
            f"first at line {system.line[first]}: {_difference(gold, system, first)}. "
            "They are scored by position."
        )
    return warnings


def holds_tokens(file: ColumnFile) -> bool:
    """Whether the file has real tokens. Labels held in memory have a placeholder for each."""
    return len(file.tokens.values) > 1 or not matches(file.tokens.values, f"^{NO_TOKEN}?$")[0]


def _in_gold_vocabulary(gold: ColumnFile, system: ColumnFile) -> Ints:
    return positions_in(system.tokens.values, gold.tokens.values).take(system.tokens.code)


def _difference(gold: ColumnFile, system: ColumnFile, token: int) -> str:
    return f"it has {quote(system.tokens[token])} where the input has {quote(gold.tokens[token])}"


def _partings(gold: ColumnFile, system: ColumnFile, changed: Bools) -> Iterator[Problem]:
    """Where the file parts from the input. After a lost or added sentence, only the first place is sure."""
    shared = min(len(gold.lengths), len(system.lengths))
    uneven = np.flatnonzero(gold.lengths[:shared] != system.lengths[:shared])
    sentence = int(uneven[0]) if len(uneven) else shared
    start = int(gold.sentence_offsets[sentence])
    # A lost sentence shows late when the next happens to be as long, so go back over changed tokens.
    parted = start - int(np.argmin(np.append(changed[:start][::-1], False)))
    sizes = f"It has {_size(system)}; the input has {_size(gold)}."
    if start - parted >= _SHIFTED_RUN:
        cause = f"The file parts from the input here: {_difference(gold, system, parted)}. {sizes}"
        yield system.problem(cause, _FIX, parted)
    elif len(gold.lengths) == len(system.lengths):
        yield from (_uneven_sentence(gold, system, int(sentence), "") for sentence in uneven)
    elif len(uneven):
        yield _uneven_sentence(gold, system, sentence, f" {sizes}")
    elif len(system) < len(gold):
        yield Problem(f"The file ends early. {sizes}", _FIX, system.name, int(system.line[-1]) + 1)
    else:
        yield system.problem(f"The file goes on past the end of the input. {sizes}", _FIX, len(gold))


def _uneven_sentence(gold: ColumnFile, system: ColumnFile, sentence: int, sizes: str) -> Problem:
    wanted = range(*gold.sentence_offsets[sentence : sentence + 2])
    found = range(*system.sentence_offsets[sentence : sentence + 2])
    cause = f"Sentence {sentence + 1} has {counted(len(found), 'token')}, but {len(wanted):,} in the input"
    if system.width > 1 and holds_tokens(gold) and holds_tokens(system):
        shared = min(len(found), len(wanted))
        given = take(system.tokens.values, system.tokens.code[found.start : found.start + shared])
        expected = take(gold.tokens.values, gold.tokens.code[wanted.start : wanted.start + shared])
        differs = bools(pc.not_equal(given, expected))
        if differs.any():
            at = int(differs.argmax())
            cause += f": it has {quote(given[at].as_py())} where the input has {quote(expected[at].as_py())}"
            return system.problem(f"{cause}.{sizes}", _FIX, found[at])
    if len(found) > len(wanted):
        return system.problem(f"{cause}: it should end here.{sizes}", _FIX, found[len(wanted)])
    if holds_tokens(gold):
        cause += f": {quote(gold.tokens[wanted[len(found)]])} is missing"
    return Problem(f"{cause}.{sizes}", _FIX, system.name, int(system.line[found[-1]]) + 1)


def _size(file: ColumnFile) -> str:
    return f"{counted(len(file), 'token')} in {counted(len(file.lengths), 'sentence')}"


def _shifted(expected: Ints, word: Ints, changed: Bools) -> Bools:
    """Runs of changed tokens that the input has a few places earlier or later."""
    shifted = np.zeros(len(word), np.bool_)
    places = np.flatnonzero(changed & (word >= 0))
    for shift in range(-_FURTHEST_SHIFT, _FURTHEST_SHIFT + 1):
        found = places[word[places] == expected[np.clip(places + shift, 0, len(word) - 1)]]
        firsts = found[: 1 - _SHIFTED_RUN]
        lasts = found[_SHIFTED_RUN - 1 :]
        starts = firsts[lasts - firsts == _SHIFTED_RUN - 1]
        shifted[starts[:, None] + np.arange(_SHIFTED_RUN)] = True
    return shifted


def _reordered(gold: ColumnFile, word: Ints, changed: Bools) -> Bools:
    """The changed tokens of sentences that have changed places with others of the same length."""
    sentence_changed = np.logical_or.reduceat(changed, gold.sentence_offsets[:-1])
    places = np.flatnonzero(sentence_changed[gold.sentence])
    starts = np.flatnonzero(gold.starts_sentence[places])
    position = places - gold.sentence_offsets[gold.sentence[places]]
    # A random weight for each position makes the sum over a sentence's words a hash of the sentence.
    weight = np.random.default_rng(0).integers(2**62, size=position.max() + 1)[position]
    given = np.add.reduceat((word[places] + 2) * weight, starts)
    expected = np.add.reduceat((gold.tokens.code[places] + 2) * weight, starts)
    moved = np.zeros(len(gold.lengths), np.bool_)
    moved[gold.sentence[places[starts]]] = np.isin(given, expected) & np.isin(expected, given)
    return moved[gold.sentence] & changed
