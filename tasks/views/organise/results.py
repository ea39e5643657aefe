"""Ending a phase, publishing its results, and taking them away as files."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from tasks.services.access import organiser_view
from tasks.services.setup import phases
from tasks.services.setup.schedule import is_over
from tasks.views.errors import reporting
from tasks.views.organise.structure import gold_grid
from tasks.views.requests import task_page


def results(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = organiser_view(request.user, slug)
    over = [phase for phase in viewer.phases if is_over(phase, viewer.now)]
    return task_page(request, viewer, "organise/results.html", over=over, **gold_grid(viewer))


@require_POST
def close(request: HttpRequest, slug: str, phase: str) -> HttpResponse:
    with reporting(request, "The phase is closed."):
        phases.close_phase(request.user, slug, phase)
    return redirect("results", slug)


@require_POST
def publish(request: HttpRequest, slug: str, phase: str) -> HttpResponse:
    with reporting(request, "The results are published."):
        phases.publish_results(request.user, slug, phase)
    return redirect("results", slug)


urlpatterns = [
    path("results/", results, name="results"),
    path("results/<slug:phase>/close/", close, name="close-phase"),
    path("results/<slug:phase>/publish/", publish, name="publish-results"),
]
