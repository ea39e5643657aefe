"""Cuts a long leaderboard or matrix into pages. Ranks and ranges stay those of the whole."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, Protocol, TypeVar

import msgspec
from msgspec.structs import replace

from tasks.services.common.same_names import name_key

# On the site, and for a program that names a page and no size.
PAGE_ROWS = 250


class Page(msgspec.Struct, frozen=True):
    number: int
    pages: int
    size: int
    # The rows on all the pages together.
    count: int


class Listing(Protocol):
    # The fields that hold rows, in the order in which pages run through them.
    ROW_LISTS: ClassVar[tuple[str, ...]]
    page: Page | None


ListingT = TypeVar("ListingT", bound=Listing)


def all_rows(listing: Listing) -> list[Any]:
    rows = []
    for name in listing.ROW_LISTS:
        rows += getattr(listing, name)
    return rows


def matching(listing: ListingT, search: str | None) -> ListingT:
    """The rows whose team or system, as shown, holds this text."""
    wanted = name_key((search or "").strip())
    if not wanted:
        return listing

    def found_in(rows: Sequence[Any]) -> list[Any]:
        return [row for row in rows if wanted in name_key(row.team) or wanted in name_key(row.name)]

    return _with(listing, {name: found_in(getattr(listing, name)) for name in listing.ROW_LISTS})


def one_page(listing: ListingT, number: int, size: int | None = None) -> ListingT:
    """A number past the end gives the last page, since rows may go while someone reads."""
    size = size or PAGE_ROWS
    count = len(all_rows(listing))
    pages = max(math.ceil(count / size), 1)
    number = min(number, pages)
    fields: dict[str, Any] = {"page": Page(number, pages, size, count)}
    start = (number - 1) * size
    for name in listing.ROW_LISTS:
        rows = getattr(listing, name)
        fields[name] = rows[max(start, 0) : max(start + size, 0)]
        start -= len(rows)
    return _with(listing, fields)


def pages_of_teams(listing: Listing) -> dict[int, int]:
    """By the id of each team that the viewer may know: the page of the site that has its first row."""
    pages: dict[int, int] = {}
    for at, row in enumerate(all_rows(listing)):
        if row.team_id:
            pages.setdefault(row.team_id, at // PAGE_ROWS + 1)
    return pages


def _with(listing: ListingT, fields: dict[str, Any]) -> ListingT:
    return replace(listing, **fields)  # type: ignore[type-var]
