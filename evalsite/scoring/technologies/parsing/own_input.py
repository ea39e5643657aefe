"""Checks that an organiser's own input has the gold's characters, which every submission must keep."""

import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate

from rapidfuzz.distance import Prefix

from evalsite.common.errors import quote
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.parsing.treebank import FORM, SPACES

QUOTED = 30
_SPACE = re.compile(f"[{SPACES}\t]")
_CONLLU_ROW = re.compile(r"(\d+)(?:([-.])(\d+))?(?:\t[^\t]*){9}")
_FIX = "Give the text of this gold, as raw text or CoNLL-U, or leave the input out to have it made."


def check_own_input(source: Source, gold_text: str) -> tuple[str, ...]:
    """Refuses an input that lacks some of the text. One with more, such as ids, gets a warning."""
    wanted = unicodedata.normalize("NFC", gold_text)
    lines = [unicodedata.normalize("NFC", _SPACE.sub("", text)) for text in _text_by_line(source)]
    given = "".join(lines)
    if given == wanted:
        return ()
    offset = Prefix.similarity(given, wanted)
    line = bisect_right(list(accumulate(map(len, lines))), min(offset, len(given) - 1)) + 1
    in_input = quote(given[offset : offset + QUOTED])
    remaining = iter(given)
    if all(character in remaining for character in wanted):
        return (
            f"The input has characters that the gold lacks, first on line {line}: {in_input}. "
            "Tell participants what to leave out, since a submission that keeps them is refused.",
        )
    in_gold = quote(wanted[offset : offset + QUOTED])
    cause = f"Without spaces, the input reads {in_input} where the gold reads {in_gold}."
    if offset == len(given):
        cause = f"The input ends here, but the gold goes on with {in_gold}."
    raise source.error(cause, _FIX, line)


def _text_by_line(source: Source) -> list[str]:
    """Raw text as it is, and of CoNLL-U only the tokens."""
    lines = source.text().replace("\r\n", "\n").split("\n")
    rows = [_CONLLU_ROW.fullmatch(line) for line in lines]
    if not any(rows):
        return lines
    tokens = [""] * len(lines)
    covered = 0
    for position, row in enumerate(rows):
        if row is None:
            covered = 0
        elif row[2] != "." and int(row[1]) > covered:
            tokens[position] = lines[position].split("\t")[FORM]
            covered = int(row[3] or row[1])
    return tokens
