"""The buttons that change how a submission, or a whole upload, stands on the leaderboard."""

from collections.abc import Callable
from functools import partial

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from tasks.disclosure import Actor
from tasks.services.submissions.entries import choose_primary, mark_contrastive, restore_entry, withdraw
from tasks.services.submissions.uploads.whole_uploads import choose_upload, retry_upload, withdraw_upload
from tasks.views.errors import reporting

# By page and button: the change, and what to say once it is made.
CHANGES: dict[str, dict[str, tuple[Callable[[Actor, int], object], str]]] = {
    "submission": {
        "primary": (choose_primary, "This is now your primary entry, whatever you send later."),
        "release": (partial(choose_primary, chosen=False), "Your latest submission is your primary entry."),
        "contrastive": (mark_contrastive, "This entry now shows as a contrastive run."),
        "ordinary": (partial(mark_contrastive, contrastive=False), "This entry is no longer contrastive."),
        "withdraw": (withdraw, "The entry is withdrawn."),
        "restore": (restore_entry, "The entry is restored."),
    },
    "upload": {
        "primary": (choose_upload, "This is now your primary entry in each track where it has a score."),
        "release": (partial(choose_upload, chosen=False), "Your latest submissions are primary again."),
        "withdraw": (withdraw_upload, "The upload is withdrawn."),
        "retry": (retry_upload, "The failed tracks are queued again, as far as their quotas allow."),
    },
}


@require_POST
def change(request: HttpRequest, submission_id: int, page: str) -> HttpResponse:
    button = request.POST.get("change", "")
    if button not in CHANGES[page]:
        raise Http404
    apply, done = CHANGES[page][button]
    with reporting(request, done):
        apply(request.user, submission_id)
    return redirect(page, submission_id)


urlpatterns = [
    path("submissions/<int:submission_id>/change/", change, {"page": "submission"}, name="submission-change"),
    path("uploads/<int:submission_id>/change/", change, {"page": "upload"}, name="upload-change"),
]
