"""Results, submissions and whole tasks as files."""

from django.http import FileResponse
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tasks.api.common.base import FILE, PlaceQuery, Shape, SignedInView, Upload, body, query
from tasks.api.organising.tasks import TaskWithNoticesSerializer, task_with_notices
from tasks.attachments import attachment
from tasks.disclosure import Viewer
from tasks.services import archives
from tasks.services.paper import exports
from tasks.services.submissions.zip_export import export_submissions


class ArchiveSerializer(Shape):
    archive = Upload()
    slug = serializers.CharField(default="", allow_blank=True, help_text="In place of the archive's own.")


class ResultsQuery(PlaceQuery):
    content = serializers.ChoiceField(
        list(exports.CONTENTS), required=False, help_text="By default, the first that comes in this format."
    )


class ResultsView(APIView):
    @extend_schema(
        parameters=[ResultsQuery, OpenApiParameter("kind", location="path", enum=exports.ALL_FORMATS)],
        responses=FILE,
    )
    def get(self, request: Request, slug: str, kind: str) -> FileResponse:
        """A leaderboard or the matrix as a table, a figure or the method, for whoever may see its scores."""
        return attachment(
            exports.export_results(Viewer.of(request.user, slug), kind, **query(ResultsQuery, request))
        )


class SubmissionFilesView(SignedInView):
    @extend_schema(parameters=[PlaceQuery], responses=FILE)
    def get(self, request: Request, slug: str) -> FileResponse:
        """For organisers: every submitted file, as a zip with an index."""
        return attachment(export_submissions(Viewer.of(request.user, slug), **query(PlaceQuery, request)))


class ArchiveView(SignedInView):
    @extend_schema(responses=FILE)
    def get(self, request: Request, slug: str) -> FileResponse:
        """For organisers: the whole task, its gold included."""
        return attachment(archives.export_task(Viewer.of(request.user, slug)))


class ImportView(APIView):
    @extend_schema(
        request={"multipart/form-data": ArchiveSerializer}, responses={201: TaskWithNoticesSerializer}
    )
    def post(self, request: Request) -> Response:
        """Create a task from another instance's archive."""
        sent = body(ArchiveSerializer, request)
        task = archives.import_task(request.user, sent["archive"], slug=sent["slug"])
        return Response(task_with_notices(request, task), 201)


urlpatterns = [
    path("tasks/<slug:slug>/results/<slug:kind>/", ResultsView.as_view(), name="results"),
    path("tasks/<slug:slug>/submission-files/", SubmissionFilesView.as_view(), name="submission-files"),
    path("tasks/<slug:slug>/archive/", ArchiveView.as_view(), name="archive"),
    path("task-archives/", ImportView.as_view(), name="task-archives"),
]
