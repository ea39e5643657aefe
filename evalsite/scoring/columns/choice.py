"""Chooses the column of tags in a file of tokens, by the rule in `column_choice`.

A system's column is chosen from its own file and the layout of the gold, never from the gold's tags.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from evalsite.common.arrays import bools
from evalsite.common.errors import InputError, quote
from evalsite.scoring.columns import Column, ColumnFile
from evalsite.scoring.columns.layouts import DOCUMENT_HEADING, SENTENCE_HEADING
from evalsite.scoring.files.column_choice import (
    GOLD_HEADING,
    PREDICTION,
    SHOWN_ITEMS,
    answer_option,
    reading_note,
    several_fit,
)
from evalsite.scoring.tables.headings import plain_heading

MOST_COLUMNS = 30
SAMPLED_TOKENS = 2_000
_ANY_TAGS = re.compile(r"(y_)?(tags?|labels?|gold|true|pred(s|icted|ictions?)?)(_(tags?|labels?))?")


@dataclass(frozen=True)
class Place:
    """A column, counted from 0, or a feature such as `name=…` within it."""

    position: int
    heading: str = ""
    is_feature: bool = False

    def __str__(self) -> str:
        return quote(self.heading) if self.heading else str(self.position + 1)

    def is_headed(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(plain_heading(self.heading)))


@dataclass(frozen=True)
class Chosen:
    place: Place
    # All the places that could hold such tags, the chosen one among them.
    levels: tuple[Place, ...]


@dataclass(frozen=True)
class TagKind:
    """How one technology tells its tags from a file's other columns."""

    # Headings of its own tags, and of other annotation.
    own: re.Pattern[str]
    foreign: re.Pattern[str]
    # From the file's start and the places to look at, those whose cells could be its tags.
    fitting: Callable[[ColumnFile, Sequence[Place]], list[Place]]
    # Of several places that no heading tells apart, those that remain by the conventions of its field.
    by_convention: Callable[[ColumnFile, list[Place], Chosen | None], list[Place]]


def choose_tags(
    file: ColumnFile, kind: TagKind, option: str, gold: Chosen | None, features: Sequence[Place] = ()
) -> Chosen:
    """The place of the tags. `gold` is None for a gold's own file. `features` are further places that fit."""
    places = _beside_tokens(file)
    if len(places) == 1 and not features:
        return Chosen(places[0], tuple(places))
    sample = file.start(SAMPLED_TOKENS)
    fitting = kind.fitting(sample, places)
    found = [place for place in places if place in fitting or _is_declared(sample, place, kind)]
    found = _preferring([*found, *features], lambda place: not place.is_headed(kind.foreign))
    levels = tuple(found)
    if option:
        named = _named([*places, *features], option, file.width)
        # Systems differ in layout, so the option binds only those that have something to choose.
        if named and (gold is None or named in found or len(found) != 1):
            return Chosen(named, levels)
        if gold is None or len(found) != 1:
            listed = ", ".join(map(str, found or places))
            cause = f"The option {answer_option(is_gold=gold is None)} names no column of tags in this file."
            raise file.error(cause, f"Choose from: {listed}.", 0)
    if len(found) > 1:
        found = _by_heading(sample, found, kind, gold)
    if len(found) > 1:
        found = kind.by_convention(file, found, gold)
    if len(found) > 1 and all(_are_equal(file, found[0], other) for other in found[1:]):
        found = found[:1]
    if len(found) > 1:
        raise refuse_several(file, found, is_gold=gold is None)
    return Chosen(found[0] if found else places[-1], levels)


def refuse_several(file: ColumnFile, places: Sequence[Place], *, is_gold: bool) -> InputError:
    option = answer_option(is_gold=is_gold)
    return several_fit(list(map(str, places)), "tags", option, file.name, int(file.line[0]))


def cells_at(file: ColumnFile, place: Place) -> Column:
    """Where spaces part the cells, a longer line has a space in its token, so columns count from the end."""
    return file.column(place.position if file.tabbed else place.position - file.width)


def same_tag_set(file: ColumnFile, first: Place, second: Place) -> bool:
    """Whether most cells of the second place hold something that the first has too."""
    known = cells_at(file, first)
    given = cells_at(file, second)
    return bool(bools(pc.is_in(given.values, known.values))[given.code].mean() > 0.5)


def predicted_after_gold(file: ColumnFile, places: list[Place], gold: Chosen | None) -> list[Place]:
    """The last of a system's two unnamed columns, as conlleval has them, if the gold has only one."""
    if gold is None or len(gold.levels) > 1 or len(places) != 2 or any(place.heading for place in places):
        return places
    return places[1:] if places[1].position == places[0].position + 1 else places


def describe_reading(file: ColumnFile, place: Place, tags: Column, *, outside: str = "") -> str:
    """Which column was read, with its first tags other than `outside`. Nothing if there was no choice."""
    if len(_beside_tokens(file)) == 1 and not place.is_feature:
        return ""
    telling = np.flatnonzero(~tags.matches(f"^{outside}$"))[:SHOWN_ITEMS].tolist() or [0]
    items = [tags[token] for token in telling]
    if file.has_tokens:
        items = [f"{file.tokens[token]} {tags[token]}" for token in telling]
    return reading_note("tags", f"{'the feature' if place.is_feature else 'column'} {place}", items)


def _beside_tokens(file: ColumnFile) -> list[Place]:
    headings = file.headings + ("",) * (file.width - len(file.headings))
    places = []
    for position, heading in enumerate(headings[:MOST_COLUMNS]):
        plain = plain_heading(heading)
        is_token = file.has_tokens and position == file.token_position
        is_mark = SENTENCE_HEADING.fullmatch(plain) or DOCUMENT_HEADING.fullmatch(plain) or plain == "domain"
        is_number = file.numbered and position == 0
        if not (is_token or is_mark or is_number):
            places.append(Place(position, heading))
    return places or [Place(file.width - 1)]


def _is_declared(sample: ColumnFile, place: Place, kind: TagKind) -> bool:
    """Whether its heading says that it holds such tags, or it says "tags" above whole numbers."""
    if place.is_headed(kind.own):
        return True
    is_any = _ANY_TAGS.fullmatch(plain_heading(place.heading)) or place.is_headed(PREDICTION)
    return bool(is_any and cells_at(sample, place).matches(r"^-?\d+$").all())


def _named(places: Sequence[Place], option: str, width: int) -> Place | None:
    """The place with this heading or this number. Numbers count from 1, or from -1 at the end."""
    for place in places:
        numbers = () if place.is_feature else (str(place.position + 1), str(place.position - width))
        if plain_heading(option) == plain_heading(place.heading) or option.strip() in numbers:
            return place
    return None


def _by_heading(sample: ColumnFile, places: list[Place], kind: TagKind, gold: Chosen | None) -> list[Place]:
    if gold is None:
        places = _preferring(places, lambda place: not place.is_headed(PREDICTION))
        places = _preferring(places, lambda place: place.is_headed(GOLD_HEADING))
        return _preferring(places, lambda place: place.is_headed(kind.own))
    places = _preferring(places, lambda place: place.is_headed(PREDICTION))
    places = _preferring(places, lambda place: not place.is_headed(GOLD_HEADING))
    headings = {plain_heading(place.heading) for place in places}
    if gold.place.heading and headings == {plain_heading(level.heading) for level in gold.levels}:
        # The system has the gold's own levels of tags, and nothing beside them.
        is_mark = [place.is_headed(kind.own) for place in places]
        if len(places) > 2 or not all(is_mark):
            wanted = plain_heading(gold.place.heading)
            return _preferring(places, lambda place: plain_heading(place.heading) == wanted)
    own = [place for place in places if place.is_headed(kind.own)]
    if len(own) != 1:
        return own or places
    # A column with the same tags under an unknown heading may be the prediction, beside a copy of the gold.
    return [place for place in places if place in own or same_tag_set(sample, own[0], place)]


def _preferring(places: list[Place], is_preferred: Callable[[Place], bool]) -> list[Place]:
    return [place for place in places if is_preferred(place)] or places


def _are_equal(file: ColumnFile, first: Place, second: Place) -> bool:
    if first.is_feature or second.is_feature:
        return False
    one = cells_at(file, first)
    other = cells_at(file, second)
    return bool(one.values.equals(other.values)) and np.array_equal(one.code, other.code)
