"""An organiser's own scorer: its tokens, its state, and the jobs that it claims."""

from typing import Any, TypeVar
from uuid import UUID

import msgspec
from django.urls import path
from rest_framework import serializers
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.response import Response

from evalsite.common.errors import InputError
from evalsite.common.limits import MEGABYTE
from evalsite.scoring.scorers.figures import Subsets
from evalsite.scoring.scorers.messages import MAX_RESULT_BYTES, Claim, ClaimAnswer, ScorerResult, Verdict
from tasks.api.common.access import BearerToken, BearerTokenScheme
from tasks.api.common.endpoints import FILE, PageOf, SignedInView, endpoint
from tasks.api.common.shapes import Shape
from tasks.disclosure import Actor, Viewer
from tasks.models import ScorerToken
from tasks.services.common.access import require_organiser
from tasks.services.common.errors import Forbidden
from tasks.services.files import stored_files
from tasks.services.scorers import claiming, logs, results, status, tokens
from tasks.services.submissions import history

Message = TypeVar("Message")


class ScorerOrUserToken(BearerToken):
    """Only the views of a job take a scorer's token. To all others it is no token at all."""

    def authenticate_credentials(self, token: bytes) -> Any:
        if not (token.isalnum() and token.startswith(tokens.PREFIX.encode())):
            return super().authenticate_credentials(token)
        found = tokens.find_token(token.decode())
        if found is None:
            raise AuthenticationFailed("This scorer token is unknown, or has been revoked.")
        return found.maker, found


class ScorerTokenScheme(BearerTokenScheme):
    target_class = "tasks.api.organising.scorers.ScorerOrUserToken"
    name = "scorerToken"


class ScorerTokenSerializer(Shape):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField()
    maker = serializers.CharField(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)


class NewScorerTokenSerializer(ScorerTokenSerializer):
    token = serializers.CharField(help_text="Shown this once.")


class ScorerLogSerializer(Shape):
    log = serializers.CharField()


class ScorersView(SignedInView):
    @endpoint(PageOf(status.ScorerStatus))
    def get(self, viewer: Viewer) -> object:
        """For organisers: whether each track's scorer is running, and what waits for it."""
        return status.scorer_statuses(viewer)


class ScorerTokensView(SignedInView):
    @endpoint(PageOf(ScorerTokenSerializer))
    def get(self, viewer: Viewer) -> object:
        """For organisers: the task's scorer tokens."""
        return tokens.list_tokens(viewer)

    @endpoint(NewScorerTokenSerializer, status=201, body=ScorerTokenSerializer)
    def post(self, viewer: Viewer, **sent: Any) -> object:
        """For organisers: make a token that can only score this task's submissions."""
        token, secret = tokens.create_token(viewer, **sent)
        return Response({**ScorerTokenSerializer(token).data, "token": secret}, 201)


class ScorerTokenView(SignedInView):
    @endpoint()
    def delete(self, viewer: Viewer, token: int) -> None:
        """For organisers: revoke a scorer token."""
        tokens.revoke_token(viewer, token)


class ScorerLogView(SignedInView):
    @endpoint(ScorerLogSerializer)
    def get(self, user: Actor, id: int) -> object:
        """For organisers: what the task's scorer printed when it last ran on this submission."""
        return {"log": logs.read_log(*history.find_submission(user, id))}


class _ForScorers(SignedInView):
    authentication_classes = [ScorerOrUserToken]

    def viewer(self, slug: str) -> Viewer:
        token = self.request.auth
        if isinstance(token, ScorerToken) and token.task.slug != slug:
            raise Forbidden("This scorer token is for another task.")
        return require_organiser(super().viewer(slug))

    def message(self, kind: type[Message], max_bytes: int) -> Message:
        sent = self.request.read(max_bytes + 1)
        if len(sent) > max_bytes:
            raise InputError(f"The JSON is larger than {max_bytes // MEGABYTE} MB.")
        try:
            return msgspec.json.decode(sent, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise InputError(f"Bad JSON: {error}.") from None


class ScorerJobsView(_ForScorers):
    @endpoint(ClaimAnswer, request={"application/json": Claim})
    def post(self, viewer: Viewer) -> object:
        """For a scorer: claim the next job, if there is one for this version."""
        return claiming.claim_job(viewer, self.message(Claim, 4 * MEGABYTE))


class ScorerJobView(_ForScorers):
    @endpoint()
    def put(self, viewer: Viewer, lease: UUID) -> None:
        """For a scorer: renew the lease."""
        claiming.renew_job(viewer, lease)

    @endpoint()
    def delete(self, viewer: Viewer, lease: UUID) -> None:
        """For a scorer: hand the job back unscored."""
        claiming.hand_back_job(viewer, lease)


class ScorerGoldView(_ForScorers):
    @endpoint(FILE)
    def get(self, viewer: Viewer, lease: UUID) -> object:
        """For a scorer: the job's gold."""
        _, evaluation = claiming.held_job(viewer, lease)
        return stored_files.open_file(evaluation.gold.gold_file())


class ScorerOutputView(_ForScorers):
    @endpoint(FILE)
    def get(self, viewer: Viewer, lease: UUID) -> object:
        """For a scorer: the submitted file."""
        _, evaluation = claiming.held_job(viewer, lease)
        return stored_files.open_file(evaluation.submission.file)


class ScorerSubsetsView(_ForScorers):
    @endpoint(Subsets)
    def get(self, viewer: Viewer, lease: UUID) -> object:
        """For a scorer: the subsets of the gold's items that it has to score."""
        return results.job_subsets(viewer, lease)


class ScorerResultView(_ForScorers):
    @endpoint(Verdict, request={"application/json": ScorerResult})
    def post(self, viewer: Viewer, lease: UUID) -> object:
        """For a scorer: post the figures, or say that the file is invalid or that scoring failed."""
        result = self.message(ScorerResult, MAX_RESULT_BYTES)
        return results.post_outcome(viewer, lease, result.outcome)


_JOB = "tasks/<slug:slug>/scorer-jobs/<uuid:lease>/"
urlpatterns = [
    path("tasks/<slug:slug>/scorers/", ScorersView.as_view(), name="scorers"),
    path("tasks/<slug:slug>/scorer-tokens/", ScorerTokensView.as_view(), name="scorer-tokens"),
    path("tasks/<slug:slug>/scorer-tokens/<int:token>/", ScorerTokenView.as_view(), name="scorer-token"),
    path("tasks/<slug:slug>/scorer-jobs/", ScorerJobsView.as_view(), name="scorer-jobs"),
    path(_JOB, ScorerJobView.as_view(), name="scorer-job"),
    path(f"{_JOB}gold/", ScorerGoldView.as_view(), name="scorer-gold"),
    path(f"{_JOB}output/", ScorerOutputView.as_view(), name="scorer-output"),
    path(f"{_JOB}subsets/", ScorerSubsetsView.as_view(), name="scorer-subsets"),
    path(f"{_JOB}result/", ScorerResultView.as_view(), name="scorer-result"),
    path("submissions/<int:id>/scorer-log/", ScorerLogView.as_view(), name="scorer-log"),
]
