"""Ending a phase, publishing its results, and taking them away as files."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from evalsite.common.errors import counted
from tasks.disclosure import Viewer
from tasks.services.setup import phases
from tasks.services.setup.schedule import is_over
from tasks.services.submissions import retries
from tasks.views.buttons import task_button
from tasks.views.errors import reporting
from tasks.views.organise.structure import gold_grid
from tasks.views.requests import as_organiser, task_page


def results(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    over = [phase for phase in viewer.phases if is_over(phase, viewer.now)]
    context = gold_grid(viewer)
    context["grid"] = [
        (phase, state, cells, list(retries.failed_evaluations(phase)))
        for phase, state, cells in context["grid"]
    ]
    return task_page(request, viewer, "organise/results.html", over=over, **context)


@require_POST
def retry(request: HttpRequest, slug: str, phase: str) -> HttpResponse:
    retried = retries.retry_submissions(Viewer.of(request.user, slug), phase)
    messages.success(request, f"{counted(len(retried.queued), 'submission')} queued again.")
    if retried.over_quota:
        messages.error(request, f"Quotas have no room for {counted(len(retried.over_quota), 'submission')}.")
    return redirect("results", slug)


@require_POST
def publish(request: HttpRequest, slug: str, phase: str) -> HttpResponse:
    leave_out_failed = "leave_out_failed" in request.POST
    with reporting(request, "The results are published."):
        phases.publish_results(Viewer.of(request.user, slug), phase, leave_out_failed=leave_out_failed)
    return redirect("results", slug)


close = task_button(phases.close_phase, "The phase is closed.", back="results")

urlpatterns = [
    path("results/", results, name="results"),
    path("results/<slug:phase>/close/", close, name="close-phase"),
    path("results/<slug:phase>/retry/", retry, name="retry-failed"),
    path("results/<slug:phase>/publish/", publish, name="publish-results"),
]
