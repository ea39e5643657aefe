"""Leaderboards, and results across a phase's tracks."""

from collections.abc import Callable
from typing import Any

import msgspec
from django.http import HttpResponse
from django.urls import path
from rest_framework import serializers

from tasks.api.common.endpoints import BaseView, SignedInView, endpoint
from tasks.api.common.shapes import PlaceQuery
from tasks.disclosure import Viewer
from tasks.page_cache import cached
from tasks.services.leaderboards import reading
from tasks.services.leaderboards.standings import Standings
from tasks.services.overall.matrix import Matrix, matrix
from tasks.services.overall.progress import Progress, progress


class LeaderboardQuery(PlaceQuery):
    sort = serializers.CharField(
        required=False, help_text="A metric's key. Ranks stay those of the ranking metric."
    )
    domain = serializers.CharField(
        required=False, help_text="Only organisers may ask while the gold is live."
    )


class SubsetQuery(PlaceQuery):
    track = serializers.CharField(required=False, help_text="`overall:NAME` for a subset of the tracks.")


class LeaderboardView(BaseView):
    @endpoint(Standings, query=LeaderboardQuery)
    def get(self, viewer: Viewer, **asked: Any) -> object:
        """By default, the first track of the phase that began last. `track=overall` ranks across tracks."""
        return _cached_json(reading.leaderboard, viewer, asked)


class MatrixView(BaseView):
    @endpoint(Matrix, query=SubsetQuery)
    def get(self, viewer: Viewer, **asked: Any) -> object:
        """Every team's score in every track, and who could be first in each."""
        return _cached_json(matrix, viewer, asked)


class ProgressView(SignedInView):
    @endpoint(Progress, query=SubsetQuery)
    def get(self, viewer: Viewer, **asked: Any) -> object:
        """Your team's scores after each of its uploads."""
        return progress(viewer, **asked)


def _cached_json(read: Callable[..., object], viewer: Viewer, asked: dict[str, Any]) -> HttpResponse:
    variant = ("api", read.__name__, sorted(asked.items()))
    found = cached(viewer, variant, lambda: msgspec.json.encode(read(viewer, **asked)))
    return HttpResponse(found, content_type="application/json")


urlpatterns = [
    path("tasks/<slug:slug>/leaderboard/", LeaderboardView.as_view(), name="leaderboard"),
    path("tasks/<slug:slug>/matrix/", MatrixView.as_view(), name="matrix"),
    path("tasks/<slug:slug>/progress/", ProgressView.as_view(), name="progress"),
]
