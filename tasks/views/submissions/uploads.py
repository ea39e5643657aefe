"""One upload for several tracks, with a line for each, and the download of all their inputs."""

from collections.abc import Callable
from functools import partial

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from tasks.attachments import attachment
from tasks.disclosure import Actor, Viewer
from tasks.services.golds.all_tracks import all_inputs
from tasks.services.submissions import entries, history
from tasks.services.submissions.uploads import whole_uploads
from tasks.views.errors import reporting
from tasks.views.live import from_script, nothing_new
from tasks.views.requests import limit_rate, task_page

CHANGES: dict[str, tuple[Callable[[Actor, int], object], str]] = {
    "primary": (
        whole_uploads.choose_upload,
        "This is now your primary entry in each track where it has a score.",
    ),
    "release": (
        partial(whole_uploads.choose_upload, chosen=False),
        "Your latest submissions are primary again.",
    ),
    "withdraw": (whole_uploads.withdraw_upload, "The upload is withdrawn."),
    "retry": (
        whole_uploads.retry_upload,
        "The failed tracks are queued again, as far as their quotas allow.",
    ),
}


def upload(request: HttpRequest, submission_id: int) -> HttpResponse:
    report = whole_uploads.upload_report(request.user, submission_id)
    waiting = sum(line.status in ("queued", "running") for line in report.tracks)
    if from_script(request) and request.GET.get("seen") == str(waiting):
        return nothing_new()
    viewer, sent = history.find_submission(request.user, submission_id)
    scored = [line.submission for line in report.tracks if line.submission and line.status == "scored"]
    standing = [each for each in scored if not each.withdrawn and not each.moderation]
    return task_page(
        request,
        viewer,
        "submissions/upload.html",
        upload=report,
        waiting=waiting,
        waiting_for=next(
            filter(None, (line.submission and line.submission.waiting_for for line in report.tracks)), None
        ),
        scored=scored,
        has_problems=any(line.problems for line in report.tracks),
        is_chosen=all(each.chosen for each in standing),
        may_choose=standing and not entries.why_no_choice(viewer, sent),
    )


@require_POST
def change(request: HttpRequest, submission_id: int) -> HttpResponse:
    if (name := request.POST.get("change")) not in CHANGES:
        raise Http404
    apply, done = CHANGES[name]
    with reporting(request, done):
        apply(request.user, submission_id)
    return redirect("upload", submission_id)


def inputs(request: HttpRequest, slug: str) -> FileResponse:
    viewer = Viewer.of(request.user, slug)
    limit_rate("format_check", request)
    return attachment(all_inputs(viewer, phase=request.GET.get("phase"), sample="sample" in request.GET))


urlpatterns = [
    path("uploads/<int:submission_id>/", upload, name="upload"),
    path("uploads/<int:submission_id>/change/", change, name="upload-change"),
    path("tasks/<slug:slug>/inputs/", inputs, name="inputs"),
]
