"""What a checker said of each token, from columns of flags, corrected tokens or a list of flagged words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pyarrow.compute as pc

from evalsite.common.arrays import Bools, bools, matches, positions_in, strings
from evalsite.common.errors import counted, quote, refuse_any
from evalsite.scoring.columns import ColumnFile
from evalsite.scoring.columns.alignment import check_alignment

EXPECTED = (
    "Give `token<TAB>0|1<TAB>first|second|…` on each line, the output of `hunspell -a` or `aspell -a`, "
    "every token as corrected, or a list of flagged words."
)
FLAG = r"(?i)^([01](\.0+)?(e\+0+)?|true|false)$"
_RAISED = "(?i)^[1t]"
_MAX_PIECES = 8
_COMPARED_TOKENS = 30


@dataclass(frozen=True)
class Verdicts:
    """What a checker said of each token of the input."""

    flagged: Bools
    # The suggestions for a flagged token, best first. A function, since only errors need theirs.
    suggestions: Callable[[int], Sequence[str]]
    # The line of the system's file that speaks of a token.
    line: Callable[[int], int]
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Flag:
    """A word that a checker rejected. It may be a piece of a token: `knwn` in `well-knwn`."""

    word: str
    line: int
    suggestions: str = ""

    def suggestions_for(self, token: str) -> list[str]:
        before, found, after = token.partition(self.word)
        if not found:
            before = ""
        return [before + suggestion + after for suggestion in self.suggestions.split(", ") if suggestion]


def from_columns(tokens: ColumnFile, file: ColumnFile) -> Verdicts:
    has_tokens = file.width > 1 or not file.tokens.matches(FLAG).all()
    flags = file.column(int(has_tokens))
    suggestions = file.column(2)
    is_flag = flags.matches(FLAG)
    if is_flag.mean() < 0.5:
        raise file.error("The second column does not hold flags, 0 or 1.", EXPECTED, int(is_flag.argmin()))
    refuse_any(
        file.problem(f"The flag is {quote(flags[token])}.", "Write 1 if flagged and 0 if accepted.", token)
        for token in np.flatnonzero(~is_flag).tolist()
    )
    warnings = check_alignment(tokens, file, has_tokens=has_tokens)
    lists = suggestions.values
    if np.count_nonzero(matches(lists, r"\pL[,;] ?\pL")) > len(lists) / 4 and not matches(lists, r"\|").any():
        cause = "Suggestions are separated by commas or semicolons."
        raise file.error(cause, "Write them as `first|second`.", int(suggestions.matches("[,;]").argmax()))
    return Verdicts(
        flags.matches(_RAISED),
        lambda token: list(filter(None, map(str.strip, suggestions[token].split("|")))),
        lambda token: int(file.line[token]),
        warnings,
    )


def is_corrected_text(tokens: ColumnFile, file: ColumnFile) -> bool:
    """Whether one word a line follows the input token by token, which no list of flagged words does."""
    if len(file) <= len(tokens) / 2:
        return False
    compared = len(file) if len(file) == len(tokens) else min(len(tokens), len(file), _COMPARED_TOKENS)
    word = positions_in(file.tokens.values, tokens.tokens.values)[file.tokens.code[:compared]]
    is_same = word == tokens.tokens.code[:compared]
    has_the_breaks = len(tokens.lengths) > 1 and np.array_equal(tokens.starts_sentence, file.starts_sentence)
    if has_the_breaks:
        return bool(is_same.mean() > 0.2)
    # Unchanged and without its sentence breaks, the input is a list that flags everything.
    return bool(is_same.mean() > 0.5 and not (is_same.all() and len(file) == len(tokens)))


def from_corrected_text(tokens: ColumnFile, file: ColumnFile) -> Verdicts:
    """A changed token is a flag, with its new spelling as the one suggestion."""
    check_alignment(tokens, file, has_tokens=False)
    word = positions_in(file.tokens.values, tokens.tokens.values)[file.tokens.code]
    changed = word != tokens.tokens.code
    warning = f"The file is read as the corrected input, with {counted(int(changed.sum()), 'token')} changed."
    return Verdicts(
        changed, lambda token: [file.tokens[token]], lambda token: int(file.line[token]), [warning]
    )


def from_word_list(tokens: ColumnFile, file: ColumnFile) -> Verdicts:
    words = file.tokens
    _, first, times = np.unique(words.code, return_index=True, return_counts=True)
    flags = {Flag(words[at], int(file.line[at])): n for at, n in zip(first, times.tolist(), strict=True)}
    verdicts, unknown = flag_everywhere(tokens, flags)
    warnings = []
    if unknown:
        if len(unknown) > len(flags) / 2:
            cause = f"Most lines, such as {quote(unknown[0].word)}, are not words of the input."
            raise file.error(cause, EXPECTED, int(np.searchsorted(file.line, unknown[0].line)))
        warnings.append(
            f"The list has {counted(len(unknown), 'word')} that the input has not, first "
            f"{quote(unknown[0].word)} at line {unknown[0].line}. They are ignored."
        )
    if verdicts.flagged.all():
        warnings.append("The file is read as a list of flagged words, and it flags every token of the input.")
    return replace(verdicts, warnings=warnings)


def flag_everywhere(tokens: ColumnFile, flags: Mapping[Flag, int]) -> tuple[Verdicts, list[Flag]]:
    """Flag each word wherever it occurs, given how often it was listed. Also, the words that never do."""
    vocabulary = tokens.tokens.values
    code = tokens.tokens.code
    listed: Counter[str] = Counter()
    by_word: dict[str, Flag] = {}
    for flag, times in flags.items():
        listed[flag.word] += times
        by_word.setdefault(flag.word, flag)
    whole = np.flatnonzero(bools(pc.is_in(vocabulary, strings(list(by_word))))).tolist()
    flag_of = {index: by_word[vocabulary[index].as_py()] for index in whole}
    occurrences = np.bincount(code)
    listed.subtract({flag.word: int(occurrences[index]) for index, flag in flag_of.items()})
    # A word that is listed more often than it stands alone was cut out of longer tokens.
    if cut_out := {word for word, surplus in listed.items() if surplus > 0}:
        for index in np.flatnonzero(matches(vocabulary, r"[^\pL\pM]")).tolist():
            for piece in cut_out.intersection(_pieces(vocabulary[index].as_py())):
                if index not in flag_of or by_word[piece].line < flag_of[index].line:
                    flag_of[index] = by_word[piece]
                listed[piece] = 0
    is_flagged = np.zeros(len(vocabulary), np.bool_)
    is_flagged[list(flag_of)] = True
    found = {flag.word for flag in flag_of.values()}
    unknown = [flag for word, flag in by_word.items() if listed[word] > 0 and word not in found]
    verdicts = Verdicts(
        is_flagged[code],
        lambda token: flag_of[code[token]].suggestions_for(tokens.tokens[token]),
        lambda token: flag_of[code[token]].line if is_flagged[code[token]] else 0,
    )
    return verdicts, unknown


def _pieces(token: str) -> Iterator[str]:
    """The stretches of a token that a checker may take for a word."""
    shape = "".join("a" if unicodedata.category(character)[0] in "LM" else " " for character in token[:200])
    edges = sorted({0, len(token)}.union(*(run.span() for run in re.finditer("a+", shape))))
    return (token[start:end] for start, end in combinations(edges[: 2 * _MAX_PIECES], 2))
