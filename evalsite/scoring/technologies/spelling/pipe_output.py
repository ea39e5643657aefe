"""Reads the output of `hunspell`, with or without `-a`, and of `aspell -a`, which is Ispell's pipe format.

It has a line for each word that the checker found, and then a blank line for each line of its input.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from evalsite.common.arrays import Ints, are_empty, matches, take
from evalsite.common.errors import Problem, counted, quote, refuse_any
from evalsite.scoring.columns import ColumnFile
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.spelling.verdicts import Flag, Verdicts, flag_everywhere

_BANNER = r"^\x{feff}?(@\(#\)|Hunspell \d)"
_ACCEPTED = r"^(\*|-|[-+*] \S+)$"
_REJECTED = r"^(?:[&?] (\S+) \d+ \d+:(?: (.*))?|# (\S+) \d+)$"
_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:@\(#\)|Hunspell \d|(?:(?:\*|\+ \S+)\s*\n)*[&?] \S+ \d+ \d+:|(?:\*\s*\n){5})"
)
_FIX = "Give the checker the input's tokens, one a line, each after a `^`, and send all that it prints."


@dataclass(frozen=True)
class _Output:
    source: Source
    # Lines of input that the checker finished, and the lines on which it did.
    ends: Ints
    # For each word that it reported, the line of input that held it.
    answered: Ints
    # For each rejected word: its place among the reported words, and which of `flags` it has.
    rejected: Ints
    flag: Ints
    flags: list[Flag]
    rejected_lines: Ints


def is_pipe_output(source: Source) -> bool:
    return bool(_START.match(source.data[:10_000]))


def from_pipe_output(tokens: ColumnFile, source: Source) -> Verdicts:
    output = _read(source)
    out_of_step: list[Problem] = []
    for token_of_word, line_of_token in _layouts(tokens, output):
        places = token_of_word[output.rejected]
        problem = next(_out_of_step(tokens, output, places), None)
        if problem is None:
            return _verdicts(tokens, output, places, line_of_token)
        out_of_step.append(problem)
    if len(tokens.lengths) <= len(output.ends) + 1 and _last_answered(output) < len(tokens.lengths):
        # A sentence a line. These checkers ignore context, so a word's verdict holds wherever it occurs.
        times = dict(zip(output.flags, np.bincount(output.flag).tolist(), strict=True))
        verdicts, unknown = flag_everywhere(tokens, times)
        has_every_word = len(output.answered) >= tokens.tokens.matches(r"\pL").sum()
        if has_every_word and not unknown:
            return verdicts
    refuse_any(out_of_step[:1])
    cause = (
        f"The checker answered {counted(len(output.ends), 'line')}, but the input has "
        f"{counted(len(tokens), 'token')} in {counted(len(tokens.lengths), 'sentence')}."
    )
    raise source.error(cause, _FIX, output.ends[-1] if len(output.ends) else 1)


def _read(source: Source) -> _Output:
    code, lines = source.distinct_lines()
    lines = pc.ascii_trim_whitespace(lines)
    blank = are_empty(lines)
    rejected = matches(lines, _REJECTED)
    is_word = rejected | matches(lines, _ACCEPTED)
    is_stray = ~(blank | is_word | matches(lines, _BANNER))
    refuse_any(
        Problem(f"A checker does not print {quote(lines[code[at]].as_py())}.", _FIX, source.name, int(at) + 1)
        for at in np.flatnonzero(is_stray[code])
    )
    ends = np.flatnonzero(blank[code])
    words = np.flatnonzero(is_word[code])
    first_filled = blank[code].argmin()
    if matches(take(lines, code[first_filled : first_filled + 1]), _BANNER)[0]:
        ends = ends[ends > first_filled]
    places = np.flatnonzero(rejected[code[words]])
    distinct_codes, first, flag = np.unique(code[words[places]], return_index=True, return_inverse=True)
    texts = take(lines, distinct_codes).to_pylist()
    flags = [_flag(text, line) for text, line in zip(texts, (words[places[first]] + 1).tolist(), strict=True)]
    return _Output(source, ends + 1, np.searchsorted(ends, words), places, flag, flags, words[places] + 1)


def _flag(text: str, line: int) -> Flag:
    _, word, rest = unicodedata.normalize("NFC", text).split(" ", 2)
    return Flag(word, line, rest.partition(": ")[2])


def _last_answered(output: _Output) -> int:
    return int(output.answered.max(initial=-1))


def _layouts(tokens: ColumnFile, output: _Output) -> Iterator[tuple[Ints, Ints]]:
    """For each way of feeding the checker that fits: each reported word's token, and each token's line."""
    in_order = np.arange(len(tokens))
    has_letters = np.flatnonzero(tokens.tokens.matches(r"\pL"))
    # Editors strip blank lines from the end of a file, and with them the answers to tokens without letters.
    finished = max(len(output.ends), _last_answered(output) + 1)
    line_starts = np.append([1], output.ends)
    # A token a line; then the same with the blank line after each sentence.
    for fed_as in (in_order, in_order + tokens.sentence):
        if _last_answered(output) <= fed_as[-1] and (fed_as[has_letters] < finished).all():
            token = np.searchsorted(fed_as, output.answered)
            if (fed_as[token] == output.answered).all():
                yield token, line_starts[np.minimum(fed_as, len(output.ends))] + 1
    if len(output.answered) == len(tokens):
        yield in_order, line_starts[output.answered] + 1


def _out_of_step(tokens: ColumnFile, output: _Output, places: Ints) -> Iterator[Problem]:
    pairs = tokens.tokens.code[places].astype(np.int64) * len(output.flags) + output.flag
    for at in np.sort(np.unique(pairs, return_index=True)[1]).tolist():
        word = output.flags[output.flag[at]].word
        token = tokens.tokens[places[at]]
        # Checkers recode other characters as their dictionary needs.
        if word not in token and (token.isascii() or (word.isascii() and "'" not in word)):
            cause = f"The output is out of step: it has {quote(word)} where the input has {quote(token)}."
            yield Problem(cause, _FIX, output.source.name, int(output.rejected_lines[at]))


def _verdicts(tokens: ColumnFile, output: _Output, places: Ints, line_of_token: Ints) -> Verdicts:
    flagged = np.zeros(len(tokens), np.bool_)
    flagged[places] = True

    def suggestions(token: int) -> list[str]:
        return output.flags[output.flag[np.searchsorted(places, token)]].suggestions_for(tokens.tokens[token])

    return Verdicts(flagged, suggestions, lambda token: int(line_of_token[token]))
