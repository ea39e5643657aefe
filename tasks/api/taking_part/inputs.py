"""What a participant gets before submitting: the input, a sample, a format check and the state of play."""

import msgspec
from django.http import FileResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.common.errors import Problem
from tasks.api.common.base import (
    FILE,
    FILES_HELP,
    PageQuery,
    PlaceQuery,
    Shape,
    SignedInView,
    Upload,
    body,
    page_of,
    paged,
    query,
    respond,
)
from tasks.attachments import attachment
from tasks.disclosure import Viewer
from tasks.services.golds import all_tracks, inputs
from tasks.services.submissions.uploads import uploading


class FormatCheck(msgspec.Struct):
    valid: bool
    problems: list[Problem]
    warnings: list[str]


class FileToCheckSerializer(PlaceQuery):
    file = serializers.ListField(child=Upload(), min_length=1, help_text=FILES_HELP)


class AllInputsQuery(Shape):
    phase = serializers.CharField(required=False, help_text="Its slug. Needed only where there is a choice.")
    sample = serializers.BooleanField(default=False, help_text="The sample submissions instead.")


class QuotaSerializer(Shape):
    daily = serializers.IntegerField(allow_null=True)
    total = serializers.IntegerField(allow_null=True)
    remaining = serializers.IntegerField(allow_null=True)
    resets_at = serializers.DateTimeField()


class OpeningSerializer(Shape):
    phase = serializers.CharField(source="phase.slug")
    track = serializers.CharField(source="track.slug")
    state = serializers.CharField(help_text="upcoming, open, closed or published.")
    deadline = serializers.DateTimeField(allow_null=True)
    closed = serializers.CharField(allow_null=True, help_text="Why a submission would be refused now.")
    has_input = serializers.BooleanField()
    labels = serializers.ListField(child=serializers.CharField())
    quota = QuotaSerializer(allow_null=True)


class OpeningsView(APIView):
    @extend_schema(parameters=[PageQuery], responses=page_of(OpeningSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """Each track in each phase, with the caller's deadline and quota."""
        return paged(request, inputs.openings(Viewer.of(request.user, slug)), OpeningSerializer)


class InputView(SignedInView):
    @extend_schema(parameters=[PlaceQuery], responses=FILE)
    def get(self, request: Request, slug: str) -> FileResponse:
        """The test text without its answers."""
        return attachment(inputs.input_file(Viewer.of(request.user, slug), **query(PlaceQuery, request)))


class AllInputsView(SignedInView):
    rate_scopes = {"GET": "format_check"}

    @extend_schema(parameters=[AllInputsQuery], responses=FILE)
    def get(self, request: Request, slug: str) -> FileResponse:
        """A zip with the input of each track."""
        return attachment(
            all_tracks.all_inputs(Viewer.of(request.user, slug), **query(AllInputsQuery, request))
        )


class SampleView(SignedInView):
    @extend_schema(parameters=[PlaceQuery], responses=FILE)
    def get(self, request: Request, slug: str) -> FileResponse:
        """A valid submission, made from the input alone."""
        return attachment(
            inputs.sample_submission(Viewer.of(request.user, slug), **query(PlaceQuery, request))
        )


class FormatCheckView(APIView):
    rate_scopes = {"POST": "format_check"}

    @extend_schema(request={"multipart/form-data": FileToCheckSerializer}, responses=FormatCheck)
    def post(self, request: Request, slug: str) -> Response:
        """List a file's problems without scoring it. It costs no quota.

        For an upload of several tracks, the answer has `valid`, `tracks` and `unplaced`.
        """
        sent = query(PlaceQuery, request) | body(FileToCheckSerializer, request)
        viewer = Viewer.of(request.user, slug)
        files = sent.pop("file")
        if uploading.has_several_tracks(viewer, sent.get("phase"), sent.get("track")):
            return respond(all_tracks.check_upload(viewer, files, phase=sent.get("phase")))
        check = inputs.check_format(viewer, uploading.only_file(files), **sent)
        return respond(FormatCheck(check.valid, check.problems, check.warnings))


urlpatterns = [
    path("tasks/<slug:slug>/openings/", OpeningsView.as_view(), name="openings"),
    path("tasks/<slug:slug>/input/", InputView.as_view(), name="input"),
    path("tasks/<slug:slug>/inputs/", AllInputsView.as_view(), name="inputs"),
    path("tasks/<slug:slug>/sample/", SampleView.as_view(), name="sample"),
    path("tasks/<slug:slug>/format-checks/", FormatCheckView.as_view(), name="format-checks"),
]
