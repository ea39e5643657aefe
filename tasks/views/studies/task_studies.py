"""A task's reliability studies, their public summary, and its planner."""

from typing import Any
from urllib.parse import urlencode

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.safestring import mark_safe
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from evalsite.reliability.study.report import plan_html, sections_html, study_files
from tasks.attachments import attachment
from tasks.disclosure import Viewer
from tasks.forms.studies import StudyForm, TaskPlanForm
from tasks.models import Leaderboard
from tasks.services.common.access import find_leaderboard
from tasks.services.studies import pilot_systems
from tasks.services.studies import task_studies as studies
from tasks.services.studies.library import library_models, publish_model, withdraw_model
from tasks.views.buttons import task_button
from tasks.views.errors import errors_on, reporting
from tasks.views.live import from_script, nothing_new
from tasks.views.requests import as_organiser, bind, chosen_place, task_page

UNFINISHED = ("queued", "running")


def task_studies(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    leaderboard = _chosen_leaderboard(viewer, request)
    form = leaderboard and bind(StudyForm, request, leaderboard=leaderboard)
    if leaderboard and form and form.is_valid():
        with errors_on(form):
            started = studies.start_study(viewer, **_place(leaderboard), **form.cleaned_data)
            return redirect("task-study", slug, started.id)
    found = studies.list_studies(viewer)
    return _leaderboard_page(request, viewer, "studies/list.html", leaderboard, form=form, studies=found)


@never_cache
def task_study(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    viewer = as_organiser(request, slug)
    facts = studies.get_study(viewer, study_id)
    if from_script(request):
        return nothing_new() if facts.status in UNFINISHED else redirect("task-study", slug, study_id)
    context: dict[str, object] = {"facts": facts, "waiting": facts.status in UNFINISHED}
    if facts.status == "done":
        study = studies.read_study(viewer, study_id)
        # The report's own template has escaped everything in it.
        sections = mark_safe(sections_html(study.sections, study.scale))
        context |= {"study": study, "sections": sections, "files": list(study_files(study))}
    leaderboard = find_leaderboard(viewer, facts.phase, facts.track)
    return _leaderboard_page(request, viewer, "studies/study.html", leaderboard, **context)


def study_file(request: HttpRequest, slug: str, study_id: int, name: str) -> FileResponse:
    return attachment(studies.study_file(Viewer.of(request.user, slug), study_id, name))


@require_POST
def study_publication(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    if "withdraw" in request.POST:
        with reporting(request, "The model is no longer in the library."):
            withdraw_model(Viewer.of(request.user, slug), study_id)
    else:
        with reporting(request, "The model is now in the library."):
            publish_model(Viewer.of(request.user, slug), study_id)
    return redirect("task-study", slug, study_id)


def task_reliability(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer.of(request.user, slug)
    leaderboard = _chosen_leaderboard(viewer, request)
    found = leaderboard and studies.reliability(viewer, **_place(leaderboard))
    return _leaderboard_page(request, viewer, "studies/reliability.html", leaderboard, reliability=found)


def task_plan(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    leaderboard = _chosen_leaderboard(viewer, request)
    technologies = {track.technology for track in viewer.task.tracks.all()}
    models = [entry for entry in library_models() if entry.technology in technologies and entry.offered]
    context: dict[str, object] = {"models": models}
    if leaderboard:
        context["form"] = form = TaskPlanForm(request.GET, leaderboard=leaderboard)
        if form.is_valid():
            with errors_on(form):
                plan = pilot_systems.plan_task(viewer, **_place(leaderboard), **form.cleaned_data)
                context |= {"plan": mark_safe(plan_html(plan)), "notes": plan.notes}
    return _leaderboard_page(request, viewer, "studies/plan.html", leaderboard, **context)


def _leaderboard_page(
    request: HttpRequest, viewer: Viewer, template: str, leaderboard: Leaderboard | None, **context: Any
) -> HttpResponse:
    """A page whose links to studies and plans end in `leaderboard_query`, and so keep the leaderboard."""
    leaderboard_query = f"?{urlencode(_place(leaderboard))}" if leaderboard else ""
    return task_page(
        request, viewer, template, leaderboard=leaderboard, leaderboard_query=leaderboard_query, **context
    )


def _chosen_leaderboard(viewer: Viewer, request: HttpRequest) -> Leaderboard | None:
    """The leaderboard that the address names, or None for a draft that has no gold yet."""
    return find_leaderboard(viewer, **chosen_place(request)) if viewer.leaderboards else None


def _place(leaderboard: Leaderboard) -> dict[str, Any]:
    return {"phase": leaderboard.phase.slug, "track": leaderboard.track.slug}


delete_study = task_button(studies.delete_study, "The study is deleted.", back="task-studies")

_STUDY = "tasks/<slug:slug>/organise/studies/<int:study_id>/"
urlpatterns = [
    path("tasks/<slug:slug>/organise/studies/", task_studies, name="task-studies"),
    path(_STUDY, task_study, name="task-study"),
    path(f"{_STUDY}files/<str:name>", study_file, name="study-file"),
    path(f"{_STUDY}delete/", delete_study, name="delete-study"),
    path(f"{_STUDY}publication/", study_publication, name="study-publication"),
    path("tasks/<slug:slug>/reliability/", task_reliability, name="task-reliability"),
    path("tasks/<slug:slug>/organise/plan/", task_plan, name="task-plan"),
]
