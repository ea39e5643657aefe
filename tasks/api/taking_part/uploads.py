"""Whole uploads: following one, changing how all of it stands, and finding outputs that teams share."""

from django.db import transaction
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from tasks.api.common.base import NOTHING, PageQuery, SignedInView, body, done, page_of, paged, respond
from tasks.api.taking_part.submissions import ChoiceSerializer
from tasks.disclosure import Viewer
from tasks.services.submissions.retries import Retried
from tasks.services.submissions.same_outputs import SameOutput, same_outputs
from tasks.services.submissions.uploads import whole_uploads
from tasks.services.submissions.uploads.whole_uploads import UploadReport


class UploadView(SignedInView):
    @extend_schema(responses=UploadReport)
    def get(self, request: Request, id: int) -> Response:
        """A line for each track. The id of any of its submissions finds it too."""
        return respond(whole_uploads.upload_report(request.user, id))

    @extend_schema(request=ChoiceSerializer, responses=UploadReport)
    def patch(self, request: Request, id: int) -> Response:
        """Choose it as the primary entry, or mark it contrastive, in each track where it has a score."""
        choice = body(ChoiceSerializer, request, partial=True)
        with transaction.atomic():
            if "contrastive" in choice:
                whole_uploads.mark_upload_contrastive(request.user, id, choice["contrastive"])
            if "primary" in choice:
                whole_uploads.choose_upload(request.user, id, choice["primary"])
        return self.get(request, id)

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, id: int) -> Response:
        """Withdraw all of its submissions for good. Their quota stays spent."""
        whole_uploads.withdraw_upload(request.user, id)
        return done()


class UploadRetryView(SignedInView):
    @extend_schema(request=None, responses=Retried)
    def post(self, request: Request, id: int) -> Response:
        """For organisers: score its failed submissions again."""
        return respond(whole_uploads.retry_upload(request.user, id))


class SameOutputsView(SignedInView):
    @extend_schema(parameters=[PageQuery], responses=page_of(SameOutput))
    def get(self, request: Request, slug: str) -> Response:
        """For organisers: the outputs that several teams have sent."""
        return paged(request, same_outputs(Viewer.of(request.user, slug)), SameOutput)


urlpatterns = [
    path("tasks/<slug:slug>/same-outputs/", SameOutputsView.as_view(), name="same-outputs"),
    path("uploads/<int:id>/", UploadView.as_view(), name="upload"),
    path("uploads/<int:id>/retry/", UploadRetryView.as_view(), name="upload-retry"),
]
