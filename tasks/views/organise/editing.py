"""The course that every organiser's form takes."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from tasks.disclosure import Viewer
from tasks.views.errors import errors_on, warn_of_outdated
from tasks.views.requests import task_page


def form_page(
    request: HttpRequest,
    viewer: Viewer,
    form: Form,
    save: Callable[..., object],
    *,
    back: str,
    done: str = "Saved.",
    template: str = "organise/form.html",
    **context: Any,
) -> HttpResponse:
    """Show the form until `save` takes its values, then go to the task's page that `back` names."""
    if form.is_valid():
        with errors_on(form):
            save(**form.cleaned_data)
            messages.success(request, done)
            warn_of_outdated(request, form)
            return redirect(back, viewer.task.slug)
    return task_page(request, viewer, template, form=form, back=back, **context)
