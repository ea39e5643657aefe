"""Results, submissions and whole tasks as files."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers

from tasks.api.common.endpoints import FILE, BaseView, SignedInView, endpoint
from tasks.api.common.shapes import PlaceQuery, Shape, Upload
from tasks.api.organising.tasks import TaskWithNoticesSerializer
from tasks.disclosure import Actor, Viewer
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


class ResultsView(BaseView):
    @endpoint(
        FILE,
        query=ResultsQuery,
        parameters=[OpenApiParameter("kind", location="path", enum=exports.ALL_FORMATS)],
    )
    def get(self, viewer: Viewer, kind: str, **asked: Any) -> object:
        """A leaderboard or the matrix as a table, a figure or the method, for whoever may see its scores."""
        return exports.export_results(viewer, kind, **asked)


class SubmissionFilesView(SignedInView):
    @endpoint(FILE, query=PlaceQuery)
    def get(self, viewer: Viewer, **asked: Any) -> object:
        """For organisers: every submitted file, as a zip with an index."""
        return export_submissions(viewer, **asked)


class ArchiveView(SignedInView):
    @endpoint(FILE)
    def get(self, viewer: Viewer) -> object:
        """For organisers: the whole task, its gold included."""
        return archives.export_task(viewer)


class ImportView(BaseView):
    @endpoint(TaskWithNoticesSerializer, status=201, body=ArchiveSerializer)
    def post(self, user: Actor, archive: Any, slug: str) -> object:
        """Create a task from another instance's archive."""
        return archives.import_task(user, archive, slug=slug)


urlpatterns = [
    path("tasks/<slug:slug>/results/<slug:kind>/", ResultsView.as_view(), name="results"),
    path("tasks/<slug:slug>/submission-files/", SubmissionFilesView.as_view(), name="submission-files"),
    path("tasks/<slug:slug>/archive/", ArchiveView.as_view(), name="archive"),
    path("task-archives/", ImportView.as_view(), name="task-archives"),
]
