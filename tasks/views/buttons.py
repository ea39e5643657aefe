"""The view behind a button that makes one change to a task."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from tasks.disclosure import Viewer
from tasks.views.errors import reporting


def task_button(change: Callable[..., object], done: str, *, back: str) -> Callable[..., HttpResponse]:
    """`change` gets the viewer, then the other parts of the address. `back` names a page of the task."""

    @require_POST
    def press(request: HttpRequest, slug: str, **parts: object) -> HttpResponse:
        with reporting(request, done):
            change(Viewer.of(request.user, slug), *parts.values())
        return redirect(back, slug)

    return press
