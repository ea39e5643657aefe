"""Reads entities from tags in IOB1, IOB2, BIOES or BILOU, by conlleval's rules."""

from dataclasses import dataclass

import numpy as np

from evalsite.common.errors import MAX_PROBLEMS, counted, quote, refuse_any
from evalsite.scoring.arrays import Bools, Ints, matches
from evalsite.scoring.columns import Column, ColumnFile

TAG = r"(?i)^(O|[BIESLUM]([-_].+)?)$"
UNTYPED = "_"
_MOST_COLUMNS = 20
_OUTSIDE, _BEGIN, _INSIDE, _END, _SINGLE = range(5)
_ROLES = {
    "O": _OUTSIDE,
    "B": _BEGIN,
    "I": _INSIDE,
    "M": _INSIDE,
    "E": _END,
    "L": _END,
    "S": _SINGLE,
    "U": _SINGLE,
}
_FIX = "Put the tag last on the line: O, or B-, I-, E-, S-, L- or U- with a type, as in B-TYPE."


@dataclass(frozen=True)
class Spans:
    """Entities in order: the first and last token of each, and its type."""

    first: Ints
    last: Ints
    type: Ints
    types: tuple[str, ...]
    repairs: tuple[str, ...]


def tag_column(file: ColumnFile, *, nested: bool = False) -> Column:
    """The last column that holds tags. Others may follow it, such as a confidence or an annotator.

    With `nested`, the column before it if that holds tags too: the outer of two levels.
    """
    index = next((index for index in _after_token(file) if _holds_tags(file.column(index))), -1)
    tags = file.column(index)
    is_short = file.widths < file.width
    if nested and _tags_precede(file, index):
        tags = file.column(index - 1)
    elif is_short.any() and not _tags_precede(file, index):
        # A line may lack a column in the middle, unless another column of tags could then stand in.
        is_short = file.widths < 2
    is_tag = tags.matches(TAG)

    def cause(token: int) -> str:
        if not is_short[token]:
            return f"{quote(tags[token])} is not an entity tag."
        return "The line has too few columns." if is_tag[token] else "The line has no tag."

    refuse_any(
        file.problem(cause(token), _FIX, token)
        for token in np.flatnonzero(~is_tag | is_short)[:MAX_PROBLEMS].tolist()
    )
    return tags


def has_inner_level(file: ColumnFile) -> bool:
    """Whether a gold's last column marks entities within those of the column before, as GermEval's does."""
    if not file.numbered or not _tags_precede(file, -1) or not _holds_tags(file.column(-1)):
        return False
    outer, inner = (~file.column(index).matches("^O$") for index in (-2, -1))
    outer_types, inner_types = ({tag[2:] for tag in file.labels(file.column(index))} for index in (-2, -1))
    share_types = not inner.any() or bool((inner_types & outer_types) - {""})
    return share_types and bool(inner.sum() < outer.sum() / 2)


def _after_token(file: ColumnFile) -> range:
    """The columns that may hold tags, counted from the end."""
    return range(-1, -min(file.width - file.numbered, _MOST_COLUMNS), -1)


def _holds_tags(column: Column) -> bool:
    return bool(matches(column.values, TAG).all() or column.matches(TAG).mean() > 0.5)


def _tags_precede(file: ColumnFile, index: int) -> bool:
    return index - 1 in _after_token(file) and _holds_tags(file.column(index - 1))


def read_spans(file: ColumnFile, tags: Column, starts_sentence: Bools) -> Spans:
    names = file.labels(tags)
    roles = np.array([_ROLES[name[0].upper()] for name in names], np.int8)
    numbers: dict[str, int] = {}
    types = np.full(len(names), -1, np.int32)
    for index in np.flatnonzero(roles != _OUTSIDE):
        type_name = names[index][2:].strip() or UNTYPED
        types[index] = numbers.setdefault(type_name, len(numbers))
    inside = np.flatnonzero((roles != _OUTSIDE).take(tags.code))
    role = roles[tags.code[inside]]
    kind = types[tags.code[inside]]
    follows_same_type = np.zeros(len(inside), np.bool_)
    follows_same_type[1:] = (np.diff(inside) == 1) & (np.diff(kind) == 0)
    follows_same_type &= ~starts_sentence[inside]
    opens = (role == _BEGIN) | (role == _SINGLE)
    closes = (role == _END) | (role == _SINGLE)
    starts = opens | ~follows_same_type | np.roll(closes, 1)
    ends = np.roll(starts, -1)

    repairs = []
    # IOB1 opens entities with I, and keeps B for one that touches another of its type.
    if closes.any() or (opens & ~follows_same_type).any():
        repairs += _repair(file, inside[starts & ~opens], "opened by a stray I- or E- tag")
    if closes.any():
        repairs += _repair(file, inside[ends & ~closes], "without a closing tag")
    return Spans(inside[starts], inside[ends], kind[starts], tuple(numbers), tuple(repairs))


def _repair(file: ColumnFile, tokens: Ints, fault: str) -> list[str]:
    if not len(tokens):
        return []
    return [f"Repaired {counted(len(tokens), 'span')} {fault}, first at line {file.line[tokens[0]]}."]
