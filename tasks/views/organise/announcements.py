"""Where organisers write a task's announcements."""

from functools import partial

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from tasks.disclosure import Viewer
from tasks.forms.tasks import AnnouncementForm
from tasks.services.common.access import require_organiser
from tasks.services.setup import announcements
from tasks.views.errors import reporting
from tasks.views.organise.editing import form_page
from tasks.views.requests import bind


def announce(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = require_organiser(Viewer.of(request.user, slug))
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


@require_POST
def remove(request: HttpRequest, slug: str, announcement_id: int) -> HttpResponse:
    with reporting(request, "The announcement is removed."):
        announcements.remove_announcement(Viewer.of(request.user, slug), announcement_id)
    return redirect("announce", slug)


urlpatterns = [
    path("announcements/", announce, name="announce"),
    path("announcements/<int:announcement_id>/remove/", remove, name="remove-announcement"),
]
