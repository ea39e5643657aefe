"""A task as a whole: how far it is set up, its settings, who organises it, and its log."""

from functools import partial

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from tasks.disclosure import Viewer
from tasks.forms.tasks import SettingsForm, UpdateFileForm
from tasks.forms.teams import PersonForm
from tasks.services.common import audit
from tasks.services.common.validation import values_of
from tasks.services.people import registration
from tasks.services.scorers.status import scorer_statuses
from tasks.services.setup import notices, tasks
from tasks.services.setup.from_file import task_files
from tasks.services.submissions import history
from tasks.views.errors import errors_on, reporting
from tasks.views.organise.editing import form_page
from tasks.views.organise.structure import gold_grid
from tasks.views.requests import as_organiser, bind, page_of, site_address, task_page


def dashboard(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    participants = registration.list_participants(viewer)
    return task_page(
        request,
        viewer,
        "organise/dashboard.html",
        **gold_grid(viewer),
        without_input=[leaderboard for leaderboard in viewer.leaderboards if not leaderboard.gold.has_input],
        notices=notices.task_notices(viewer),
        scorers=scorer_statuses(viewer),
        address=site_address(request),
        participants=participants.filter(status="approved").count(),
        pending=participants.filter(status="pending").count(),
        teams=viewer.task.teams.count(),
        submissions=len(history.list_submissions(viewer, everyone=True)),
    )


@require_POST
def publish(request: HttpRequest, slug: str) -> HttpResponse:
    published = "draft" not in request.POST
    with reporting(request, "The task is published." if published else "The task is a draft again."):
        tasks.publish_task(Viewer.of(request.user, slug), published)
    return redirect("organise", slug)


@require_POST
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    with reporting(request, "The task is deleted."):
        tasks.delete_task(Viewer.of(request.user, slug))
    return redirect("home")


def settings(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    form = bind(SettingsForm, request, initial=values_of(viewer.task, tasks.SETTINGS))
    save = partial(tasks.update_task, viewer)
    return form_page(request, viewer, form, save, back="organise", template="organise/settings.html")


def update_from_file(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    form = bind(UpdateFileForm, request)
    dry_run = "dry_run" in request.POST
    outcome = None
    if form.is_valid():
        options = form.cleaned_data.copy()
        with errors_on(form):
            sent = task_files.sort_uploads(request.user, options.pop("uploads"))
            outcome = task_files.update_task_from_file(viewer, *sent, dry_run=dry_run, **options)
            if not dry_run:
                done = "Saved." if outcome.changes else "The file changes nothing."
                changes = [f"Changed {each}." for each in outcome.changes]
                kept = [f"Kept the change to {each}." for each in outcome.kept]
                messages.success(request, "\n".join([done, *changes, *kept]))
                return redirect("organise", slug)
    return task_page(request, viewer, "organise/update.html", form=form, outcome=outcome)


def organisers(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    if name := request.POST.get("remove"):
        with reporting(request, f"{name} no longer organises this task."):
            tasks.remove_organiser(viewer, name)
        return redirect("home") if name == request.user.get_username() else redirect("organisers", slug)
    form = bind(PersonForm, request)
    save = partial(tasks.add_organiser, viewer)
    return form_page(
        request, viewer, form, save, back="organisers", done="Added.", template="organise/organisers.html"
    )


def log(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    return task_page(request, viewer, "organise/log.html", page=page_of(audit.audit_log(viewer), request))


urlpatterns = [
    path("", dashboard, name="organise"),
    path("publish/", publish, name="publish-task"),
    path("delete/", delete, name="delete-task"),
    path("settings/", settings, name="task-settings"),
    path("settings/from-file/", update_from_file, name="update-task-from-file"),
    path("organisers/", organisers, name="organisers"),
    path("log/", log, name="audit-log"),
]
