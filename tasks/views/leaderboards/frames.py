"""The rest of a leaderboard's page for those who are signed in, drawn once with gaps for what is personal."""

from types import SimpleNamespace

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import mark_safe

from tasks.disclosure import Viewer
from tasks.page_cache import cached

# Users' text is escaped, so none of it can pass for a gap.
_NAME = mark_safe("<!-- name -->")
_CSRF_TOKEN = mark_safe("<!-- token -->")
_TABLE = mark_safe("<!-- table -->")


def in_frame(request: HttpRequest, viewer: Viewer, template: str, table: str) -> HttpResponse:
    is_staff = viewer.user.is_staff
    variant = ("frame", template, request.path, is_staff)
    frame = cached(viewer, variant, lambda: _draw(viewer, template, request.path, is_staff))
    frame = frame.replace(_NAME, escape(viewer.user.get_username()))
    frame = frame.replace(_CSRF_TOKEN, get_token(request))
    return HttpResponse(frame.replace(_TABLE, table))


def _draw(viewer: Viewer, template: str, path: str, is_staff: bool) -> str:
    """It is rendered without the real request and user, so nothing of one user can enter the cache."""
    bare_request = HttpRequest()
    bare_request.path = path
    context = {
        "task": viewer.task,
        "viewer": SimpleNamespace(is_organiser=viewer.is_organiser),
        "user": SimpleNamespace(is_authenticated=True, is_staff=is_staff, get_username=_NAME),
        "csrf_token": _CSRF_TOKEN,
        "table": _TABLE,
    }
    return render_to_string(template, context, bare_request)
