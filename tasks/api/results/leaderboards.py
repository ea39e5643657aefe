"""Leaderboards."""

import msgspec
from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.views import APIView

from tasks.api.common.base import PlaceQuery, query
from tasks.disclosure import Viewer
from tasks.page_cache import cached
from tasks.services.leaderboards import reading
from tasks.services.leaderboards.standings import Standings


class LeaderboardQuery(PlaceQuery):
    sort = serializers.CharField(
        required=False, help_text="A metric's key. Ranks stay those of the ranking metric."
    )
    domain = serializers.CharField(
        required=False, help_text="Only organisers may ask while the gold is live."
    )


class LeaderboardView(APIView):
    @extend_schema(parameters=[LeaderboardQuery], responses=Standings)
    def get(self, request: Request, slug: str) -> HttpResponse:
        """By default, the first track of the phase that began last. `track=overall` ranks across tracks."""
        asked = query(LeaderboardQuery, request)
        viewer = Viewer.of(request.user, slug)
        found = cached(
            viewer,
            ("api", sorted(asked.items())),
            lambda: msgspec.json.encode(reading.leaderboard(viewer, **asked)),
        )
        return HttpResponse(found, content_type="application/json")


urlpatterns = [path("tasks/<slug:slug>/leaderboard/", LeaderboardView.as_view(), name="leaderboard")]
