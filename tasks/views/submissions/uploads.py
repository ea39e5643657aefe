"""One upload for several tracks, with a line for each."""

from django.http import HttpRequest, HttpResponse
from django.urls import path

from tasks.services.submissions import entries, history
from tasks.services.submissions.uploads import whole_uploads
from tasks.views.live import has_seen, nothing_new
from tasks.views.requests import task_page


def upload(request: HttpRequest, submission_id: int) -> HttpResponse:
    viewer, sent = history.find_submission(request.user, submission_id)
    report = whole_uploads.upload_report(viewer, sent)
    waiting = sum(line.status in ("queued", "running") for line in report.tracks)
    if has_seen(request, str(waiting)):
        return nothing_new()
    scored = [line.submission for line in report.tracks if line.submission and line.status == "scored"]
    kept = [line.submission for line in report.tracks if line.submission]
    standing = [each for each in scored if not each.withdrawn and not each.moderation]
    return task_page(
        request,
        viewer,
        "submissions/upload.html",
        upload=report,
        waiting=waiting,
        waiting_for=next((each.waiting_for for each in kept if each.waiting_for), None),
        scored=scored,
        has_problems=any(line.problems for line in report.tracks),
        is_chosen=all(each.chosen for each in standing),
        may_choose=standing and not entries.why_no_choice(viewer, sent),
    )


urlpatterns = [path("uploads/<int:submission_id>/", upload, name="upload")]
