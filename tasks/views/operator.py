"""The operator's page, and the endpoints that probes and Prometheus read."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from prometheus_client import CONTENT_TYPE_LATEST

from evalsite.common.errors import counted
from tasks.jobs import queue
from tasks.models.jobs import Job
from tasks.operations import health, mail, metrics
from tasks.operations.job_subjects import job_subjects
from tasks.services.people import accounts

SHOWN_JOBS = 50


@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """Whether a submission can be taken. That needs neither the broker nor a worker."""
    healthy = health.passes(health.database_answers)
    return JsonResponse({"status": "ok" if healthy else "unavailable"}, status=200 if healthy else 503)


@require_safe
@never_cache
def readyz(request: HttpRequest) -> HttpResponse:
    parts = health.readiness()
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)


@require_safe
@never_cache
def prometheus(request: HttpRequest) -> HttpResponse:
    given = request.headers.get("Authorization", "")
    has_token = settings.METRICS_TOKEN and constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}")
    if not (has_token or request.user.is_staff or _from_this_machine(request)):
        return HttpResponse("Send EVALSITE_METRICS_TOKEN as a bearer token.\n", "text/plain", status=403)
    return HttpResponse(metrics.prometheus_text(), content_type=CONTENT_TYPE_LATEST)


def _from_this_machine(request: HttpRequest) -> bool:
    """A proxy also connects from this machine, so it counts only on a site that no proxy serves."""
    return settings.LOCAL_ONLY and request.META.get("REMOTE_ADDR") in ("127.0.0.1", "::1")


@require_safe
@never_cache
def operator(request: HttpRequest) -> HttpResponse:
    accounts.require_operator(request.user)
    failed = Job.objects.filter(state=Job.State.FAILED).order_by("-finished_at")
    unfinished = queue.unfinished().order_by("state", "turn", "id")
    context = {
        "parts": health.readiness(),
        "queues": metrics.queue_figures(),
        "failed": job_subjects(request.user, failed[:SHOWN_JOBS]),
        "jobs": job_subjects(request.user, unfinished[:SHOWN_JOBS]),
        "mail_days": mail.KEEP_FAILED.days,
    }
    return render(request, "operator/queue.html", context)


@require_POST
def retry(request: HttpRequest, job_id: int | None = None) -> HttpResponse:
    accounts.require_operator(request.user)
    messages.success(
        request,
        f"{counted(queue.retry_failed(job_id), 'job')} queued again. A submission stays failed if its "
        "team's quota is spent, or if its results are published: only organisers change those.",
    )
    return redirect("operator")


@require_POST
def discard_mail(request: HttpRequest, job_id: int) -> HttpResponse:
    accounts.require_operator(request.user)
    if mail.discard_failed_mail(job_id):
        messages.success(request, "The mail is deleted, and will not be sent.")
    else:
        messages.info(request, "That mail has been retried or deleted already.")
    return redirect("operator")


urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("readyz", readyz, name="readyz"),
    path("metrics", prometheus, name="metrics"),
    path("operator/", operator, name="operator"),
    path("operator/retry/", retry, name="operator-retry-all"),
    path("operator/retry/<int:job_id>/", retry, name="operator-retry"),
    path("operator/discard/<int:job_id>/", discard_mail, name="operator-discard"),
]
