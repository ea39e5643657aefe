"""A task's Markdown pages and public downloads."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from tasks.api.common.endpoints import FILE, BaseView, PageOf, endpoint
from tasks.api.common.shapes import Shape, Upload
from tasks.disclosure import Viewer
from tasks.models import Page
from tasks.services.setup import content


class TaskPageSerializer(serializers.ModelSerializer[Page]):
    class Meta:
        model = Page
        fields = ("slug", *content.PAGE_SETTINGS)
        read_only_fields = ("slug",)


class DownloadSerializer(Shape):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(source="file.name", read_only=True)
    size = serializers.IntegerField(source="file.size", read_only=True)
    file = Upload(write_only=True)
    description = serializers.CharField(default="", allow_blank=True)


class TaskPagesView(BaseView):
    @endpoint(PageOf(TaskPageSerializer))
    def get(self, viewer: Viewer) -> object:
        """The task's pages, in Markdown."""
        return content.list_pages(viewer)


class TaskPageView(BaseView):
    @endpoint(TaskPageSerializer, body=TaskPageSerializer)
    def put(self, viewer: Viewer, page: str, **sent: Any) -> object:
        """Add or change a page."""
        return content.save_page(viewer, page, **sent)

    @endpoint()
    def delete(self, viewer: Viewer, page: str) -> None:
        """Remove a page."""
        content.remove_page(viewer, page)


class DownloadsView(BaseView):
    @endpoint(PageOf(DownloadSerializer))
    def get(self, viewer: Viewer) -> object:
        """The files that the organisers hand out."""
        return content.list_downloads(viewer)

    @endpoint(DownloadSerializer, status=201, body=DownloadSerializer)
    def post(self, viewer: Viewer, file: Any, description: str) -> object:
        """Hand out a file. It replaces one of the same name."""
        return content.add_download(viewer, file, description)


class DownloadView(BaseView):
    @endpoint(FILE)
    def get(self, viewer: Viewer, download: int) -> object:
        """The file itself."""
        return content.open_download(viewer, download)

    @endpoint()
    def delete(self, viewer: Viewer, download: int) -> None:
        """Stop handing out a file."""
        content.remove_download(viewer, download)


urlpatterns = [
    path("tasks/<slug:slug>/pages/", TaskPagesView.as_view(), name="pages"),
    path("tasks/<slug:slug>/pages/<slug:page>/", TaskPageView.as_view(), name="page"),
    path("tasks/<slug:slug>/downloads/", DownloadsView.as_view(), name="downloads"),
    path("tasks/<slug:slug>/downloads/<int:download>/", DownloadView.as_view(), name="download"),
]
