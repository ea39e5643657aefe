"""The three ways to make a task: a form, a task file, or another instance's archive."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from tasks.forms.tasks import ImportForm, NewTaskForm, TaskFileForm, technologies
from tasks.models import Task
from tasks.services import archives
from tasks.services.golds.parsing import GoldFiles
from tasks.services.people.accounts import require_approved_organiser
from tasks.services.setup import creations
from tasks.services.setup.from_file import task_files
from tasks.views.errors import errors_on
from tasks.views.requests import bind


def new_task(request: HttpRequest) -> HttpResponse:
    def create(slug: str, title: str, technology: str, gold: Any) -> Task:
        if gold is None:
            return creations.create_draft(request.user, slug, title)
        return task_files.start_task(request.user, slug, title, technology, GoldFiles(gold))

    return _creating(request, NewTaskForm, create)


def from_file(request: HttpRequest) -> HttpResponse:
    def create(uploads: list[Any]) -> Task:
        return task_files.create_task_from_file(request.user, *task_files.sort_uploads(request.user, uploads))

    return _creating(request, TaskFileForm, create)


def from_archive(request: HttpRequest) -> HttpResponse:
    def create(archive: Any, slug: str) -> Task:
        return archives.import_task(request.user, archive, slug=slug)

    return _creating(request, ImportForm, create)


def _creating(request: HttpRequest, form_class: type[Form], create: Callable[..., Task]) -> HttpResponse:
    require_approved_organiser(request.user)
    form = bind(form_class, request)
    if form.is_valid():
        with errors_on(form):
            task = create(**form.cleaned_data)
            messages.success(request, "The task is created.")
            return redirect("organise", task.slug)
    return render(request, "organise/new.html", {"form": form, "technologies": technologies})


urlpatterns = [
    path("new/", new_task, name="new-task"),
    path("new/from-file/", from_file, name="new-task-from-file"),
    path("new/from-archive/", from_archive, name="import-task"),
]
