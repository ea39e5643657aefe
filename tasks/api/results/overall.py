"""Results across a phase's tracks."""

import msgspec
from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tasks.api.common.base import PlaceQuery, SignedInView, query, respond
from tasks.disclosure import Viewer
from tasks.page_cache import cached
from tasks.services.overall.matrix import Matrix, matrix
from tasks.services.overall.progress import Progress, progress


class SubsetQuery(PlaceQuery):
    track = serializers.CharField(required=False, help_text="`overall:NAME` for a subset of the tracks.")


class MatrixView(APIView):
    @extend_schema(parameters=[SubsetQuery], responses=Matrix)
    def get(self, request: Request, slug: str) -> HttpResponse:
        """Every team's score in every track, and who could be first in each."""
        asked = query(SubsetQuery, request)
        viewer = Viewer.of(request.user, slug)
        variant = ("api matrix", sorted(asked.items()))
        found = cached(viewer, variant, lambda: msgspec.json.encode(matrix(viewer, **asked)))
        return HttpResponse(found, content_type="application/json")


class ProgressView(SignedInView):
    @extend_schema(parameters=[SubsetQuery], responses=Progress)
    def get(self, request: Request, slug: str) -> Response:
        """Your team's scores after each of its uploads."""
        return respond(progress(Viewer.of(request.user, slug), **query(SubsetQuery, request)))


urlpatterns = [
    path("tasks/<slug:slug>/matrix/", MatrixView.as_view(), name="matrix"),
    path("tasks/<slug:slug>/progress/", ProgressView.as_view(), name="progress"),
]
