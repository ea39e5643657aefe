"""Two results of one leaderboard, side by side."""

from typing import Annotated, Any

from django.urls import path
from msgspec import Meta, Struct
from rest_framework import serializers

from evalsite.reliability.comparison.paired import DomainDifference
from evalsite.reliability.comparison.verdicts import Difference
from evalsite.reports.scores import Score
from tasks.api.common.endpoints import BaseView, endpoint
from tasks.api.common.shapes import Shape
from tasks.disclosure import Viewer
from tasks.services.comparisons import head_to_head as service
from tasks.services.comparisons.head_to_head import MAX_ID
from tasks.services.comparisons.matchups import Matchups


class HeadToHeadQuery(Shape):
    a = serializers.IntegerField(min_value=1, max_value=MAX_ID, help_text="A submission's id.")
    b = serializers.IntegerField(min_value=1, max_value=MAX_ID, help_text="Another, on the same leaderboard.")
    metric = serializers.CharField(required=False, help_text="By default, the one that ranks.")
    track = serializers.CharField(
        required=False, help_text="`overall` or `overall:NAME` compares the rows that they are part of."
    )
    phase = serializers.CharField(required=False, help_text="For an overall ranking: its slug.")


class Side(Struct):
    submission: int | None
    team: str
    name: str
    score: Score


class HeadToHead(Difference, frozen=True):
    a: Side
    b: Side
    metric: str
    explanation: str
    domains: Annotated[list[DomainDifference] | None, Meta(description="Null while the gold is live.")]


def describe_head_to_head(found: service.HeadToHead) -> HeadToHead:
    key = found.metric.key
    a, b = (Side(row.submission_id, row.team, row.name, row.metrics[key]) for row in (found.a, found.b))
    figures = {name: getattr(found, name) for name in Difference.__struct_fields__}
    return HeadToHead(a, b, key, " ".join(found.explanation), found.domains, **figures)


class HeadToHeadView(BaseView):
    @endpoint(HeadToHead, query=HeadToHeadQuery)
    def get(self, viewer: Viewer, a: int, b: int, metric: str | None = None, **place: Any) -> object:
        """The paired difference between two results, judged by itself at 95%."""
        return describe_head_to_head(Matchups(viewer, **place).compare(a, b, metric))


urlpatterns = [path("tasks/<slug:slug>/head-to-head/", HeadToHeadView.as_view(), name="head-to-head")]
