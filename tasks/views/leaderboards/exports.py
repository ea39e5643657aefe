"""Results, submissions and whole tasks as files."""

from django.http import FileResponse, HttpRequest
from django.urls import path

from tasks.attachments import attachment
from tasks.disclosure import Viewer
from tasks.services import archives
from tasks.services.paper import exports
from tasks.services.submissions.zip_export import export_submissions
from tasks.views.requests import chosen_place


def results(request: HttpRequest, slug: str, file_format: str) -> FileResponse:
    viewer = Viewer.of(request.user, slug)
    content = request.GET.get("content")
    return attachment(exports.export_results(viewer, file_format, content=content, **chosen_place(request)))


def submissions(request: HttpRequest, slug: str) -> FileResponse:
    return attachment(export_submissions(Viewer.of(request.user, slug), **chosen_place(request)))


def archive(request: HttpRequest, slug: str) -> FileResponse:
    return attachment(archives.export_task(Viewer.of(request.user, slug)))


urlpatterns = [
    path("tasks/<slug:slug>/results.<slug:file_format>", results, name="export-results"),
    path("tasks/<slug:slug>/organise/submissions.zip", submissions, name="export-submissions"),
    path("tasks/<slug:slug>/organise/archive.zip", archive, name="export-task"),
]
