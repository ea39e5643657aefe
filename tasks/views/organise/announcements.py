"""Where organisers write a task's announcements."""

from functools import partial

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import path

from tasks.forms.tasks import AnnouncementForm
from tasks.services.setup import announcements
from tasks.views.buttons import task_button
from tasks.views.organise.editing import form_page
from tasks.views.requests import as_organiser, bind


def announce(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    return form_page(
        request,
        viewer,
        bind(AnnouncementForm, request),
        partial(announcements.announce, viewer),
        back="announce",
        done="The announcement is on the task’s page.",
        template="organise/announcements.html",
        announcements=announcements.list_announcements(viewer),
        is_mailed=settings.MAIL_CONFIGURED and not viewer.task.draft,
    )


remove = task_button(announcements.remove_announcement, "The announcement is removed.", back="announce")

urlpatterns = [
    path("announcements/", announce, name="announce"),
    path("announcements/<int:announcement_id>/remove/", remove, name="remove-announcement"),
]
