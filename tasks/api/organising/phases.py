"""A task's phases: deadlines, extensions and the publishing of results."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from tasks.api.common.endpoints import BaseView, PageOf, SignedInView, endpoint
from tasks.api.common.shapes import Moment, Quota, Shape, Share
from tasks.disclosure import Viewer
from tasks.models import Phase
from tasks.services.setup import phases
from tasks.services.submissions import retries

_MOMENT = "A date, or a date and time. It is in the task's time zone unless it names its own."


class PhaseChangeSerializer(serializers.ModelSerializer[Phase]):
    opens_at = Moment(required=False, allow_null=True, help_text=_MOMENT)
    closes_at = Moment(required=False, allow_null=True, help_text=_MOMENT)
    hidden_share = Share(required=False)
    daily_quota = Quota(required=False, allow_null=True, min_value=1)
    total_quota = Quota(required=False, allow_null=True, min_value=1)

    class Meta:
        model = Phase
        fields: tuple[str, ...] = phases.SETTINGS
        extra_kwargs = {"title": {"required": False}, "results_published_at": {"read_only": True}}


class PhaseSerializer(PhaseChangeSerializer):
    class Meta(PhaseChangeSerializer.Meta):
        fields = ("slug", *phases.SETTINGS, "results_published_at")


class ExtensionSerializer(Shape):
    phase = serializers.CharField(source="phase.slug", read_only=True)
    team = serializers.CharField(source="team.name", read_only=True)
    team_id = serializers.IntegerField(read_only=True)
    closes_at = Moment(help_text=_MOMENT)
    reason = serializers.CharField(default="", allow_blank=True)


class PublishingSerializer(Shape):
    leave_out_failed = serializers.BooleanField(
        default=False, help_text="Publish without the submissions that could not be scored."
    )


class PhasesView(BaseView):
    @endpoint(PageOf(PhaseSerializer))
    def get(self, viewer: Viewer) -> object:
        """The task's phases."""
        return viewer.task.phases.all()

    @endpoint(PhaseSerializer, status=201, body=PhaseSerializer)
    def post(self, viewer: Viewer, **sent: Any) -> object:
        """Add a phase."""
        return phases.add_phase(viewer, **sent)


class PhaseView(BaseView):
    @endpoint(PhaseSerializer, body=PhaseChangeSerializer)
    def patch(self, viewer: Viewer, phase: str, **settings: Any) -> object:
        """Change a phase's dates, quotas or blindness."""
        return phases.update_phase(viewer, phase, **settings)

    @endpoint()
    def delete(self, viewer: Viewer, phase: str) -> None:
        """Remove a phase that no team has submitted to."""
        phases.remove_phase(viewer, phase)


class ClosePhaseView(BaseView):
    @endpoint(PhaseSerializer)
    def post(self, viewer: Viewer, phase: str) -> object:
        """End a phase now, for teams with an extension too."""
        return phases.close_phase(viewer, phase)


class RetryFailedView(BaseView):
    @endpoint(retries.Retried)
    def post(self, viewer: Viewer, phase: str) -> object:
        """Score a phase's failed submissions again, as far as their teams' quotas have room."""
        return retries.retry_submissions(viewer, phase)


class PublishResultsView(BaseView):
    @endpoint(PhaseSerializer, body=PublishingSerializer)
    def post(self, viewer: Viewer, phase: str, **sent: Any) -> object:
        """Show a closed phase's scores and names to everyone. It cannot be undone."""
        return phases.publish_results(viewer, phase, **sent)


class ExtensionsView(SignedInView):
    @endpoint(PageOf(ExtensionSerializer))
    def get(self, viewer: Viewer) -> object:
        """For organisers: the teams that have a later deadline."""
        return phases.list_extensions(viewer)


class ExtensionView(BaseView):
    @endpoint(ExtensionSerializer, body=ExtensionSerializer)
    def put(self, viewer: Viewer, phase: str, team: int, **sent: Any) -> object:
        """Give one team a later deadline."""
        return phases.grant_extension(viewer, team, phase=phase, **sent)

    @endpoint()
    def delete(self, viewer: Viewer, phase: str, team: int) -> None:
        """Take an extension back."""
        phases.revoke_extension(viewer, team, phase=phase)


_PHASE = "tasks/<slug:slug>/phases/<slug:phase>/"
urlpatterns = [
    path("tasks/<slug:slug>/phases/", PhasesView.as_view(), name="phases"),
    path(_PHASE, PhaseView.as_view(), name="phase"),
    path(f"{_PHASE}close/", ClosePhaseView.as_view(), name="phase-close"),
    path(f"{_PHASE}retry/", RetryFailedView.as_view(), name="phase-retry"),
    path(f"{_PHASE}publish/", PublishResultsView.as_view(), name="phase-publish"),
    path(f"{_PHASE}extensions/<int:team>/", ExtensionView.as_view(), name="extension"),
    path("tasks/<slug:slug>/extensions/", ExtensionsView.as_view(), name="extensions"),
]
