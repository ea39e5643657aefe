"""A task's Markdown pages and public downloads."""

from django.http import FileResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tasks.api.common.base import FILE, NOTHING, PageQuery, Shape, Upload, body, done, page_of, paged
from tasks.attachments import attachment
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


class TaskPagesView(APIView):
    @extend_schema(parameters=[PageQuery], responses=page_of(TaskPageSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """The task's pages, in Markdown."""
        return paged(request, content.list_pages(Viewer.of(request.user, slug)), TaskPageSerializer)


class TaskPageView(APIView):
    @extend_schema(request=TaskPageSerializer, responses=TaskPageSerializer)
    def put(self, request: Request, slug: str, page: str) -> Response:
        """Add or change a page."""
        saved = content.save_page(Viewer.of(request.user, slug), page, **body(TaskPageSerializer, request))
        return Response(TaskPageSerializer(saved).data)

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, slug: str, page: str) -> Response:
        """Remove a page."""
        content.remove_page(Viewer.of(request.user, slug), page)
        return done()


class DownloadsView(APIView):
    @extend_schema(parameters=[PageQuery], responses=page_of(DownloadSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """The files that the organisers hand out."""
        return paged(request, content.list_downloads(Viewer.of(request.user, slug)), DownloadSerializer)

    @extend_schema(request={"multipart/form-data": DownloadSerializer}, responses={201: DownloadSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Hand out a file. It replaces one of the same name."""
        sent = body(DownloadSerializer, request)
        download = content.add_download(Viewer.of(request.user, slug), sent["file"], sent["description"])
        return Response(DownloadSerializer(download).data, 201)


class DownloadView(APIView):
    @extend_schema(responses=FILE)
    def get(self, request: Request, slug: str, download: int) -> FileResponse:
        """The file itself."""
        return attachment(content.open_download(Viewer.of(request.user, slug), download))

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, slug: str, download: int) -> Response:
        """Stop handing out a file."""
        content.remove_download(Viewer.of(request.user, slug), download)
        return done()


urlpatterns = [
    path("tasks/<slug:slug>/pages/", TaskPagesView.as_view(), name="pages"),
    path("tasks/<slug:slug>/pages/<slug:page>/", TaskPageView.as_view(), name="page"),
    path("tasks/<slug:slug>/downloads/", DownloadsView.as_view(), name="downloads"),
    path("tasks/<slug:slug>/downloads/<int:download>/", DownloadView.as_view(), name="download"),
]
