"""Two results of one leaderboard, side by side."""

from typing import get_args

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.reliability.comparison.verdicts import Verdict
from tasks.api.base import ScoreField, Shape, query
from tasks.services.comparisons.head_to_head import MAX_ID, head_to_head


class HeadToHeadQuery(Shape):
    a = serializers.IntegerField(min_value=1, max_value=MAX_ID, help_text="A submission's id.")
    b = serializers.IntegerField(min_value=1, max_value=MAX_ID, help_text="Another, on the same leaderboard.")
    metric = serializers.CharField(required=False, help_text="By default, the one that ranks.")


class DifferenceSerializer(Shape):
    """The difference a minus b, with its 95% interval and the verdict on a."""

    difference = serializers.FloatField()
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    verdict = serializers.ChoiceField(get_args(Verdict))


class DomainDifferenceSerializer(DifferenceSerializer):
    domain = serializers.CharField()
    a_value = serializers.FloatField()
    b_value = serializers.FloatField()


class ContenderSerializer(Shape):
    submission = serializers.IntegerField()
    team = serializers.CharField()
    name = serializers.CharField()
    score = ScoreField()


class HeadToHeadSerializer(DifferenceSerializer):
    a = ContenderSerializer()
    b = ContenderSerializer()
    metric = serializers.CharField()
    explanation = serializers.CharField()
    domains = DomainDifferenceSerializer(many=True, allow_null=True, help_text="Null while the gold is live.")


class HeadToHeadView(APIView):
    @extend_schema(parameters=[HeadToHeadQuery], responses=HeadToHeadSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The paired difference between two results, judged by itself at 95%."""
        found = head_to_head(request.user, slug, **query(HeadToHeadQuery, request))
        return Response(HeadToHeadSerializer(found.to_dict()).data)


urlpatterns = [path("tasks/<slug:slug>/head-to-head/", HeadToHeadView.as_view(), name="head-to-head")]
