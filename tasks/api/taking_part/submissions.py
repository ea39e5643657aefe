"""Sending a submission, following it, and changing how it stands."""

from typing import Any

from django.db import transaction
from django.urls import path, reverse
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.response import Response

from evalsite.common.json_form import json_form
from tasks.api.common.endpoints import FILE, BaseView, PageOf, SignedInView, endpoint
from tasks.api.common.shapes import FILES_HELP, PlaceQuery, Shape, Upload
from tasks.disclosure import Actor, Viewer
from tasks.operations.requests.upload_turns import arrived_at
from tasks.services.submissions import accepting, entries, history
from tasks.services.submissions.history import Report, Scoring
from tasks.services.submissions.uploads import uploading, whole_uploads

_KEY = OpenApiParameter(
    "Idempotency-Key",
    location="header",
    description="A request with a key that the team has used makes no new one.",
)


class NewBaselineSerializer(PlaceQuery):
    file = Upload()
    name = serializers.CharField(default="", allow_blank=True, help_text="By default, the file's stem.")
    description = serializers.CharField(default="", allow_blank=True)
    link = serializers.CharField(default="", allow_blank=True)


class NewSubmissionSerializer(NewBaselineSerializer):
    file = serializers.ListField(child=Upload(), min_length=1, help_text=FILES_HELP)  # type: ignore[assignment]
    contrastive = serializers.BooleanField(default=False)


class SubmissionQuery(PlaceQuery):
    everyone = serializers.BooleanField(default=False, help_text="For organisers: all teams' submissions.")
    team_id = serializers.IntegerField(required=False, help_text="For organisers: one team's.")
    baselines = serializers.BooleanField(default=False, help_text="For organisers: the baselines.")


class ChoiceSerializer(Shape):
    primary = serializers.BooleanField(
        help_text="Keep it as the team's row. With false, the latest is again."
    )
    contrastive = serializers.BooleanField(help_text="Show it beside the ranking, without a rank.")


class RulingSerializer(Shape):
    moderation = serializers.ChoiceField(["hidden", "disqualified"])
    reason = serializers.CharField()


class DiagnosisSerializer(Shape):
    breakdowns = serializers.DictField(help_text="By breakdown, then by label: `counts` and `metrics`.")
    confusion = serializers.DictField(child=serializers.DictField(child=serializers.IntegerField()))


class SubmissionsView(SignedInView):
    rate_scopes = {"POST": "upload"}

    @endpoint(PageOf(Report), query=SubmissionQuery)
    def get(self, viewer: Viewer, **asked: Any) -> object:
        """The caller's team's submissions, newest first."""
        return history.list_submissions(viewer, **asked)

    @endpoint(Report, status=202, query=PlaceQuery, body=NewSubmissionSerializer, parameters=[_KEY])
    def post(self, viewer: Viewer, file: list[Any], track: str | None = None, **sent: Any) -> object:
        """Submit a file. Sending the same request twice makes one submission.

        Where several tracks are open and none is named, each file goes to the track that its name tells.
        The answer is then an upload, as `uploads/{id}/` gives it.
        """
        sent["idempotency_key"] = self.request.headers.get(_KEY.name, "")
        sent["arrived_at"] = arrived_at(self.request)
        if uploading.has_several_tracks(viewer, sent.get("phase"), track):
            receipt = uploading.submit_upload(viewer, file, **sent)
            return _accepted(whole_uploads.upload_report(receipt.viewer, receipt.submission), "api:upload")
        receipt = accepting.submit(viewer, uploading.only_file(file), track=track, **sent)
        return _accepted(receipt.report(), "api:submission")


class BaselinesView(BaseView):
    @endpoint(Report, status=202, body=NewBaselineSerializer)
    def post(self, viewer: Viewer, file: Any, **sent: Any) -> object:
        """For organisers: add a baseline. It replaces one of the same name."""
        baseline = accepting.add_baseline(viewer, file, **sent)
        return _accepted(history.submission_report(viewer.user, baseline.pk), "api:submission")


class SubmissionView(SignedInView):
    @endpoint(Report)
    def get(self, user: Actor, id: int) -> object:
        """Its status and, once it is scored, its metrics."""
        return history.submission_report(user, id)

    @endpoint(Report, body=ChoiceSerializer)
    def patch(self, user: Actor, id: int, **choice: Any) -> object:
        """Choose it as the primary entry, or mark it contrastive."""
        with transaction.atomic():
            if "contrastive" in choice:
                entries.mark_contrastive(user, id, choice["contrastive"])
            if "primary" in choice:
                entries.choose_primary(user, id, choice["primary"])
        return history.submission_report(user, id)

    @endpoint()
    def delete(self, user: Actor, id: int) -> None:
        """Withdraw it from the leaderboard for good. Its quota stays spent."""
        entries.withdraw(user, id)


class SubmissionFileView(SignedInView):
    @endpoint(FILE)
    def get(self, user: Actor, id: int) -> object:
        """The file as it was sent."""
        return history.submission_file(user, id)


class EvaluationsView(SignedInView):
    @endpoint(PageOf(Scoring))
    def get(self, user: Actor, id: int) -> object:
        """How it scored against each version of the gold."""
        return history.submission_scorings(*history.find_submission(user, id))


class DiagnosisView(SignedInView):
    @endpoint(DiagnosisSerializer)
    def get(self, user: Actor, id: int) -> object:
        """Scores by domain and by label. Only organisers see them while the gold is live."""
        return Response(history.submission_diagnosis(*history.find_submission(user, id)).to_dict())


class RulingView(BaseView):
    @endpoint(body=RulingSerializer)
    def put(self, user: Actor, id: int, moderation: str, reason: str) -> None:
        """For organisers: hide or disqualify an entry."""
        rule = entries.hide_entry if moderation == "hidden" else entries.disqualify_entry
        rule(user, id, reason)

    @endpoint()
    def delete(self, user: Actor, id: int) -> None:
        """For organisers: restore an entry."""
        entries.restore_entry(user, id)


def _accepted(report: Report | whole_uploads.UploadReport, route: str) -> Response:
    return Response(json_form(report), 202, headers={"Location": reverse(route, args=[report.id])})


urlpatterns = [
    path("tasks/<slug:slug>/submissions/", SubmissionsView.as_view(), name="submissions"),
    path("tasks/<slug:slug>/baselines/", BaselinesView.as_view(), name="baselines"),
    path("submissions/<int:id>/", SubmissionView.as_view(), name="submission"),
    path("submissions/<int:id>/file/", SubmissionFileView.as_view(), name="submission-file"),
    path("submissions/<int:id>/evaluations/", EvaluationsView.as_view(), name="evaluations"),
    path("submissions/<int:id>/diagnosis/", DiagnosisView.as_view(), name="diagnosis"),
    path("submissions/<int:id>/ruling/", RulingView.as_view(), name="ruling"),
]
