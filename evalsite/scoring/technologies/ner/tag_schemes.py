"""Reads entities from tags in IOB1, IOB2, IOE, BIOES or BILOU, by conlleval's rules."""

from dataclasses import dataclass

import numpy as np

from evalsite.common.arrays import Bools, Ints
from evalsite.common.errors import counted
from evalsite.scoring.columns import Column, ColumnFile

TAG = r"(?i)^(O|[BIESLUM]([-_].+)?)$"
UNTYPED = "_"
# A file means to mark the start or the end of every entity if it marks this share of them.
_MARKED_SHARE = 0.25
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


@dataclass(frozen=True)
class Spans:
    """Entities in order: the first and last token of each, and its type."""

    first: Ints
    last: Ints
    type: Ints
    types: tuple[str, ...]
    repairs: tuple[str, ...]


def read_spans(file: ColumnFile, tags: Column, starts_sentence: Bools) -> Spans:
    names = file.labels(tags)
    roles = np.array([_ROLES[name[0].upper()] for name in names], np.int8)
    numbers: dict[str, int] = {}
    types = np.full(len(names), -1, np.int32)
    for index in np.flatnonzero(roles != _OUTSIDE):
        type_name = names[index][2:].strip().replace("\N{NO-BREAK SPACE}", " ") or UNTYPED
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
    # IOB1 and IOE open entities with I, and IOB1 keeps B for one that touches another of its type.
    if _is_usual(opens, ~follows_same_type):
        repairs += _repair(file, inside[starts & ~opens], "opened by a stray I- or E- tag")
    if _is_usual(closes, ~np.roll(follows_same_type, -1)):
        repairs += _repair(file, inside[ends & ~closes], "without a closing tag")
    return Spans(inside[starts], inside[ends], kind[starts], tuple(numbers), tuple(repairs))


def _is_usual(marked: Bools, edges: Bools) -> bool:
    return bool(edges.any() and marked[edges].mean() >= _MARKED_SHARE)


def _repair(file: ColumnFile, tokens: Ints, fault: str) -> list[str]:
    if not len(tokens):
        return []
    return [f"Repaired {counted(len(tokens), 'span')} {fault}, first at line {file.line[tokens[0]]}."]
