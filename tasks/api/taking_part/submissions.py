"""Sending a submission, following it, and changing how it stands."""

from django.db import transaction
from django.http import FileResponse
from django.urls import path, reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tasks.api.common.base import (
    FILE,
    FILES_HELP,
    NOTHING,
    PageQuery,
    PlaceQuery,
    Shape,
    SignedInView,
    Upload,
    body,
    done,
    page_of,
    paged,
    query,
    respond,
)
from tasks.attachments import attachment
from tasks.disclosure import Viewer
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

    @extend_schema(parameters=[PageQuery, SubmissionQuery], responses=page_of(Report))
    def get(self, request: Request, slug: str) -> Response:
        """The caller's team's submissions, newest first."""
        return paged(
            request,
            history.list_submissions(Viewer.of(request.user, slug), **query(SubmissionQuery, request)),
            Report,
        )

    @extend_schema(
        parameters=[_KEY], request={"multipart/form-data": NewSubmissionSerializer}, responses={202: Report}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Submit a file. Sending the same request twice makes one submission.

        Where several tracks are open and none is named, each file goes to the track that its name tells.
        The answer is then an upload, as `uploads/{id}/` gives it.
        """
        sent = query(PlaceQuery, request) | body(NewSubmissionSerializer, request)
        sent |= {"idempotency_key": request.headers.get(_KEY.name, ""), "arrived_at": arrived_at(request)}
        viewer = Viewer.of(request.user, slug)
        files = sent.pop("file")
        track = sent.pop("track", None)
        if not uploading.has_several_tracks(viewer, sent.get("phase"), track):
            return _accepted(
                accepting.submit(viewer, uploading.only_file(files), track=track, **sent).report()
            )
        receipt = uploading.submit_upload(viewer, files, **sent)
        report = whole_uploads.upload_report(request.user, receipt.submission.pk)
        response = respond(report, 202)
        response["Location"] = reverse("api:upload", args=[report.id])
        return response


class BaselinesView(APIView):
    @extend_schema(request={"multipart/form-data": NewBaselineSerializer}, responses={202: Report})
    def post(self, request: Request, slug: str) -> Response:
        """For organisers: add a baseline. It replaces one of the same name."""
        sent = body(NewBaselineSerializer, request)
        baseline = accepting.add_baseline(Viewer.of(request.user, slug), sent.pop("file"), **sent)
        return _accepted(history.submission_report(request.user, baseline.pk))


class SubmissionView(SignedInView):
    @extend_schema(responses=Report)
    def get(self, request: Request, id: int) -> Response:
        """Its status and, once it is scored, its metrics."""
        return respond(history.submission_report(request.user, id))

    @extend_schema(request=ChoiceSerializer, responses=Report)
    def patch(self, request: Request, id: int) -> Response:
        """Choose it as the primary entry, or mark it contrastive."""
        choice = body(ChoiceSerializer, request, partial=True)
        with transaction.atomic():
            if "contrastive" in choice:
                entries.mark_contrastive(request.user, id, choice["contrastive"])
            if "primary" in choice:
                entries.choose_primary(request.user, id, choice["primary"])
        return self.get(request, id)

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, id: int) -> Response:
        """Withdraw it from the leaderboard for good. Its quota stays spent."""
        entries.withdraw(request.user, id)
        return done()


class SubmissionFileView(SignedInView):
    @extend_schema(responses=FILE)
    def get(self, request: Request, id: int) -> FileResponse:
        """The file as it was sent."""
        return attachment(history.submission_file(request.user, id))


class EvaluationsView(SignedInView):
    @extend_schema(parameters=[PageQuery], responses=page_of(Scoring))
    def get(self, request: Request, id: int) -> Response:
        """How it scored against each version of the gold."""
        return paged(request, history.submission_scorings(request.user, id), Scoring)


class DiagnosisView(SignedInView):
    @extend_schema(responses=DiagnosisSerializer)
    def get(self, request: Request, id: int) -> Response:
        """Scores by domain and by label. Only organisers see them while the gold is live."""
        return Response(history.submission_diagnosis(request.user, id).to_dict())


class RulingView(APIView):
    @extend_schema(request=RulingSerializer, responses=NOTHING)
    def put(self, request: Request, id: int) -> Response:
        """For organisers: hide or disqualify an entry."""
        ruling = body(RulingSerializer, request)
        rule = entries.hide_entry if ruling["moderation"] == "hidden" else entries.disqualify_entry
        rule(request.user, id, ruling["reason"])
        return done()

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, id: int) -> Response:
        """For organisers: restore an entry."""
        entries.restore_entry(request.user, id)
        return done()


def _accepted(report: Report) -> Response:
    response = respond(report, 202)
    response["Location"] = reverse("api:submission", args=[report.id])
    return response


urlpatterns = [
    path("tasks/<slug:slug>/submissions/", SubmissionsView.as_view(), name="submissions"),
    path("tasks/<slug:slug>/baselines/", BaselinesView.as_view(), name="baselines"),
    path("submissions/<int:id>/", SubmissionView.as_view(), name="submission"),
    path("submissions/<int:id>/file/", SubmissionFileView.as_view(), name="submission-file"),
    path("submissions/<int:id>/evaluations/", EvaluationsView.as_view(), name="evaluations"),
    path("submissions/<int:id>/diagnosis/", DiagnosisView.as_view(), name="diagnosis"),
    path("submissions/<int:id>/ruling/", RulingView.as_view(), name="ruling"),
]
