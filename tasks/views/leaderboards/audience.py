"""What the leaderboard and the matrix share: the choice in the address, and a drawing for an audience."""

from dataclasses import asdict, dataclass, fields
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest
from django.utils.html import format_html

from tasks.disclosure import Viewer
from tasks.services.leaderboards.paging import Listing, ListingT, matching, one_page, pages_of_teams

# Text, address, and whether it is the present choice.
Link = tuple[str, str, bool]
# The page that has the viewer's own row.
OWN_PAGE = "own"
_OWN_ROW_LINK = "<!-- own row -->"
_LONGEST_PAGE_NUMBER = 9


@dataclass(frozen=True)
class Choice:
    """What the address asks for."""

    phase: str | None
    track: str | None = None
    sort: str | None = None
    domain: str | None = None
    search: str | None = None
    page: str | None = None

    @classmethod
    def of(cls, request: HttpRequest) -> "Choice":
        return cls(*(request.GET.get(field.name) or None for field in fields(cls)))

    @property
    def page_number(self) -> int:
        page = self.page or ""
        return max(int(page[:_LONGEST_PAGE_NUMBER]), 1) if page.isdecimal() else 1

    def query(self, **changes: str | int | None) -> str:
        return "?" + urlencode({name: value for name, value in (asdict(self) | changes).items() if value})

    def part_of(self, whole: ListingT) -> ListingT:
        return one_page(matching(whole, self.search), self.page_number)

    def to_own_row(self, viewer: Viewer, whole: Listing) -> str:
        """The query of the page that has the viewer's row now, or else of the first page."""
        page = pages_of_teams(whole).get(viewer.team.pk) if viewer.team else None
        return self.query(search=None, page=page) + "#own"


@dataclass(frozen=True)
class Drawing:
    """The part of a page that is the same for a whole audience."""

    html: str
    # Changes with the content. A poll sends it back, and gets nothing while it still holds.
    mark: str = ""
    # Where some rows are left out: the teams that have a row, and the query that leads each to its own.
    teams: tuple[int, ...] = ()
    own_query: str = ""

    @classmethod
    def of(cls, html: str, choice: Choice, whole: Listing, mark: str = "") -> "Drawing":
        if _OWN_ROW_LINK not in html:
            return cls(html, mark)
        return cls(html, mark, tuple(pages_of_teams(whole)), choice.query(search=None, page=OWN_PAGE))

    def seen_by(self, viewer: Viewer) -> str:
        if viewer.team is None:
            return self.html
        html = self.html
        if viewer.team.pk in self.teams:
            link = format_html('<a class="button small" href="{}">Go to your row</a>', self.own_query)
            html = html.replace(_OWN_ROW_LINK, link)
        own = f'data-team="{viewer.team.pk}"'
        return html.replace(own, 'id="own" data-own', 1).replace(own, "data-own")


def paging_of(part: Listing, choice: Choice) -> dict[str, Any] | None:
    """The context of `find_rows.html` and `pages.html`, or None where the page has every row."""
    page = part.page
    if page is None or (page.pages == 1 and not choice.search):
        return None
    near = {1, page.number - 1, page.number, page.number + 1, page.pages}
    numbers = sorted(number for number in near if 1 <= number <= page.pages)
    kept = asdict(choice) | {"search": None, "page": None}
    return {
        "page": page,
        "first": (page.number - 1) * page.size + 1,
        "last": min(page.number * page.size, page.count),
        "links": [(number, choice.query(page=number), number - 1 not in (0, *numbers)) for number in numbers],
        "previous": page.number > 1 and choice.query(page=page.number - 1),
        "next": page.number < page.pages and choice.query(page=page.number + 1),
        "search": choice.search or "",
        "kept": [(name, value) for name, value in kept.items() if value],
        "all_rows": choice.query(search=None, page=None),
    }
