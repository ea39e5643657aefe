"""Leaderboards, and results across a phase's tracks."""

from collections.abc import Callable
from typing import Any

import msgspec
from django.http import HttpResponse
from django.urls import path
from rest_framework import serializers

from tasks.api.common.endpoints import BaseView, SignedInView, endpoint
from tasks.api.common.shapes import MAX_PAGE_SIZE, PlaceQuery, Shape
from tasks.disclosure import Viewer
from tasks.page_cache import cached
from tasks.services.common.errors import NotFound
from tasks.services.leaderboards import reading
from tasks.services.leaderboards.paging import PAGE_ROWS, Listing, matching, one_page
from tasks.services.leaderboards.standings import Standings
from tasks.services.overall.matrix import Matrix, matrix
from tasks.services.overall.progress import Progress, progress


class RowsQuery(Shape):
    page = serializers.IntegerField(
        required=False, min_value=1, help_text="Without this and `page_size`, all rows come at once."
    )
    page_size = serializers.IntegerField(
        required=False, min_value=1, max_value=MAX_PAGE_SIZE, help_text=f"By default, {PAGE_ROWS}."
    )
    search = serializers.CharField(required=False, help_text="Part of the name of a team or a system.")


class LeaderboardQuery(PlaceQuery, RowsQuery):
    sort = serializers.CharField(
        required=False, help_text="A metric's key. Ranks stay those of the ranking metric."
    )
    domain = serializers.CharField(
        required=False, help_text="Only organisers may ask while the gold is live."
    )


class SubsetQuery(PlaceQuery):
    track = serializers.CharField(required=False, help_text="`overall:NAME` for a subset of the tracks.")


class MatrixQuery(SubsetQuery, RowsQuery):
    pass


class LeaderboardView(BaseView):
    @endpoint(Standings, query=LeaderboardQuery)
    def get(self, viewer: Viewer, **asked: Any) -> object:
        """By default, the first track of the phase that began last. `track=overall` ranks across tracks."""
        return _cached_json(reading.leaderboard, viewer, asked)


class MatrixView(BaseView):
    @endpoint(Matrix, query=MatrixQuery)
    def get(self, viewer: Viewer, **asked: Any) -> object:
        """Every team's score in every track, and who could be first in each."""
        return _cached_json(matrix, viewer, asked)


class ProgressView(SignedInView):
    @endpoint(Progress, query=SubsetQuery)
    def get(self, viewer: Viewer, **asked: Any) -> object:
        """Your team's scores after each of its uploads."""
        return progress(viewer, **asked)


def _cached_json(read: Callable[..., Listing], viewer: Viewer, asked: dict[str, Any]) -> HttpResponse:
    variant = ("api", read.__name__, sorted(asked.items()))
    found = cached(viewer, variant, lambda: msgspec.json.encode(_asked_rows(read, viewer, **asked)))
    return HttpResponse(found, content_type="application/json")


def _asked_rows(
    read: Callable[..., Listing],
    viewer: Viewer,
    page: int | None = None,
    page_size: int | None = None,
    search: str | None = None,
    **view: str,
) -> Listing:
    if not (page or page_size or search):
        return read(viewer, **view)
    whole = cached(viewer, ("whole", read.__name__, sorted(view.items())), lambda: read(viewer, **view))
    found = matching(whole, search)
    if not (page or page_size):
        return found
    part = one_page(found, page or 1, page_size)
    if page and part.page and page > part.page.pages:
        raise NotFound(f"There is no page {page}. The last is page {part.page.pages}.")
    return part


urlpatterns = [
    path("tasks/<slug:slug>/leaderboard/", LeaderboardView.as_view(), name="leaderboard"),
    path("tasks/<slug:slug>/matrix/", MatrixView.as_view(), name="matrix"),
    path("tasks/<slug:slug>/progress/", ProgressView.as_view(), name="progress"),
]
