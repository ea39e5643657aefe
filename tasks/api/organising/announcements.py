"""A task's dated announcements."""

from typing import Any

from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response

from tasks.api.common.endpoints import BaseView, PageOf, endpoint
from tasks.api.common.shapes import Shape
from tasks.disclosure import Viewer
from tasks.services.setup import announcements


class AnnouncementSerializer(Shape):
    id = serializers.IntegerField(read_only=True)
    at = serializers.DateTimeField(read_only=True)
    title = serializers.CharField()
    text = serializers.CharField(default="", allow_blank=True, help_text="In Markdown.")


class NewAnnouncementSerializer(AnnouncementSerializer):
    mails = serializers.IntegerField(read_only=True, help_text="How many were queued.")


class AnnouncementsView(BaseView):
    @endpoint(PageOf(AnnouncementSerializer))
    def get(self, viewer: Viewer) -> object:
        """Newest first."""
        return announcements.list_announcements(viewer)

    @endpoint(NewAnnouncementSerializer, status=201, body=AnnouncementSerializer)
    def post(self, viewer: Viewer, **sent: Any) -> object:
        """For organisers: announce something on the task's page and, with a mail server, by mail."""
        announcement, mails = announcements.announce(viewer, **sent)
        return Response({**AnnouncementSerializer(announcement).data, "mails": mails}, 201)


class AnnouncementView(BaseView):
    @endpoint()
    def delete(self, viewer: Viewer, announcement: int) -> None:
        """For organisers: take it off the task's page."""
        announcements.remove_announcement(viewer, announcement)


urlpatterns = [
    path("tasks/<slug:slug>/announcements/", AnnouncementsView.as_view(), name="announcements"),
    path(
        "tasks/<slug:slug>/announcements/<int:announcement>/", AnnouncementView.as_view(), name="announcement"
    ),
]
