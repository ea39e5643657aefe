"""What views read from a request, and the answers that several of them give."""

from typing import Any, TypeVar

from django.conf import settings
from django.core.paginator import Page, Paginator
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from evalsite.common.errors import counted
from tasks.disclosure import Viewer
from tasks.operations.requests.rate_limits import seconds_to_wait
from tasks.services.common.access import require_organiser
from tasks.services.common.errors import QuotaExceeded

PAGE_SIZE = 50
FormT = TypeVar("FormT", bound=BaseForm)


def as_organiser(request: HttpRequest, slug: str) -> Viewer:
    return require_organiser(Viewer.of(request.user, slug))


def bind(form_class: type[FormT], request: HttpRequest, **options: Any) -> FormT:
    """The form with what was posted, or else blank."""
    if request.method == "POST":
        return form_class(request.POST, request.FILES, **options)
    return form_class(**options)


def page_of(items: Any, request: HttpRequest) -> Page:
    return Paginator(items, PAGE_SIZE).get_page(request.GET.get("page"))


def site_address(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def chosen_place(request: HttpRequest) -> dict[str, Any]:
    """The phase and the track that the address names, as services take them."""
    return {name: request.GET.get(name) or None for name in ("phase", "track")}


def limit_rate(scope: str, request: HttpRequest) -> None:
    if seconds := seconds_to_wait(scope, request):
        raise QuotaExceeded(f"That is too many files in a minute. Try again in {counted(seconds, 'second')}.")


def task_page(request: HttpRequest, viewer: Viewer, template: str, /, **context: Any) -> HttpResponse:
    return render(request, template, {"viewer": viewer, "task": viewer.task, **context})
