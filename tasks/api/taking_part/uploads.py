"""Whole uploads: following one, changing how all of it stands, and finding outputs that teams share."""

from typing import Any

from django.db import transaction
from django.urls import path

from tasks.api.common.endpoints import PageOf, SignedInView, endpoint
from tasks.api.taking_part.submissions import ChoiceSerializer
from tasks.disclosure import Actor, Viewer
from tasks.services.submissions.history import find_submission
from tasks.services.submissions.retries import Retried
from tasks.services.submissions.same_outputs import SameOutput, same_outputs
from tasks.services.submissions.uploads import whole_uploads
from tasks.services.submissions.uploads.whole_uploads import UploadReport


class UploadView(SignedInView):
    @endpoint(UploadReport)
    def get(self, user: Actor, id: int) -> object:
        """A line for each track. The id of any of its submissions finds it too."""
        return whole_uploads.upload_report(*find_submission(user, id))

    @endpoint(UploadReport, body=ChoiceSerializer)
    def patch(self, user: Actor, id: int, **choice: Any) -> object:
        """Choose it as the primary entry, or mark it contrastive, in each track where it has a score."""
        with transaction.atomic():
            if "contrastive" in choice:
                whole_uploads.mark_upload_contrastive(user, id, choice["contrastive"])
            if "primary" in choice:
                whole_uploads.choose_upload(user, id, choice["primary"])
        return whole_uploads.upload_report(*find_submission(user, id))

    @endpoint()
    def delete(self, user: Actor, id: int) -> None:
        """Withdraw all of its submissions for good. Their quota stays spent."""
        whole_uploads.withdraw_upload(user, id)


class UploadRetryView(SignedInView):
    @endpoint(Retried)
    def post(self, user: Actor, id: int) -> object:
        """For organisers: score its failed submissions again."""
        return whole_uploads.retry_upload(user, id)


class SameOutputsView(SignedInView):
    @endpoint(PageOf(SameOutput))
    def get(self, viewer: Viewer) -> object:
        """For organisers: the outputs that several teams have sent."""
        return same_outputs(viewer)


urlpatterns = [
    path("tasks/<slug:slug>/same-outputs/", SameOutputsView.as_view(), name="same-outputs"),
    path("uploads/<int:id>/", UploadView.as_view(), name="upload"),
    path("uploads/<int:id>/retry/", UploadRetryView.as_view(), name="upload-retry"),
]
