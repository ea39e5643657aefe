"""A task's dated announcements."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tasks.api.common.base import NOTHING, PageQuery, Shape, body, done, page_of, paged
from tasks.disclosure import Viewer
from tasks.services.setup import announcements


class AnnouncementSerializer(Shape):
    id = serializers.IntegerField(read_only=True)
    at = serializers.DateTimeField(read_only=True)
    title = serializers.CharField()
    text = serializers.CharField(default="", allow_blank=True, help_text="In Markdown.")


class NewAnnouncementSerializer(AnnouncementSerializer):
    mails = serializers.IntegerField(read_only=True, help_text="How many were queued.")


class AnnouncementsView(APIView):
    @extend_schema(parameters=[PageQuery], responses=page_of(AnnouncementSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """Newest first."""
        found = announcements.list_announcements(Viewer.of(request.user, slug))
        return paged(request, found, AnnouncementSerializer)

    @extend_schema(request=AnnouncementSerializer, responses={201: NewAnnouncementSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """For organisers: announce something on the task's page and, with a mail server, by mail."""
        sent = body(AnnouncementSerializer, request)
        announcement, mails = announcements.announce(Viewer.of(request.user, slug), **sent)
        return Response({**AnnouncementSerializer(announcement).data, "mails": mails}, 201)


class AnnouncementView(APIView):
    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, slug: str, announcement: int) -> Response:
        """For organisers: take it off the task's page."""
        announcements.remove_announcement(Viewer.of(request.user, slug), announcement)
        return done()


urlpatterns = [
    path("tasks/<slug:slug>/announcements/", AnnouncementsView.as_view(), name="announcements"),
    path(
        "tasks/<slug:slug>/announcements/<int:announcement>/", AnnouncementView.as_view(), name="announcement"
    ),
]
