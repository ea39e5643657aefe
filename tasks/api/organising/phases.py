"""A task's phases: deadlines, extensions and the publishing of results."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tasks.api.common.base import (
    NOTHING,
    Moment,
    PageQuery,
    Shape,
    SignedInView,
    body,
    done,
    page_of,
    paged,
    respond,
)
from tasks.disclosure import Viewer
from tasks.models import Phase
from tasks.services.setup import phases, tasks
from tasks.services.submissions import retries

_MOMENT = "A date, or a date and time. It is in the task's time zone unless it names its own."


class PhaseChangeSerializer(serializers.ModelSerializer[Phase]):
    opens_at = Moment(required=False, allow_null=True, help_text=_MOMENT)
    closes_at = Moment(required=False, allow_null=True, help_text=_MOMENT)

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


class PhasesView(APIView):
    @extend_schema(parameters=[PageQuery], responses=page_of(PhaseSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """The task's phases."""
        return paged(request, tasks.get_task(request.user, slug).phases.all(), PhaseSerializer)

    @extend_schema(request=PhaseSerializer, responses={201: PhaseSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a phase."""
        phase = phases.add_phase(Viewer.of(request.user, slug), **body(PhaseSerializer, request))
        return Response(PhaseSerializer(phase).data, 201)


class PhaseView(APIView):
    @extend_schema(request=PhaseChangeSerializer, responses=PhaseSerializer)
    def patch(self, request: Request, slug: str, phase: str) -> Response:
        """Change a phase's dates, quotas or blindness."""
        settings = body(PhaseChangeSerializer, request, partial=True)
        return Response(
            PhaseSerializer(phases.update_phase(Viewer.of(request.user, slug), phase, **settings)).data
        )

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, slug: str, phase: str) -> Response:
        """Remove a phase that no team has submitted to."""
        phases.remove_phase(Viewer.of(request.user, slug), phase)
        return done()


class ClosePhaseView(APIView):
    @extend_schema(request=None, responses=PhaseSerializer)
    def post(self, request: Request, slug: str, phase: str) -> Response:
        """End a phase now, for teams with an extension too."""
        return Response(PhaseSerializer(phases.close_phase(Viewer.of(request.user, slug), phase)).data)


class RetryFailedView(APIView):
    @extend_schema(request=None, responses=retries.Retried)
    def post(self, request: Request, slug: str, phase: str) -> Response:
        """Score a phase's failed submissions again, as far as their teams' quotas have room."""
        return respond(retries.retry_submissions(Viewer.of(request.user, slug), phase))


class PublishResultsView(APIView):
    @extend_schema(request=PublishingSerializer, responses=PhaseSerializer)
    def post(self, request: Request, slug: str, phase: str) -> Response:
        """Show a closed phase's scores and names to everyone. It cannot be undone."""
        published = phases.publish_results(
            Viewer.of(request.user, slug), phase, **body(PublishingSerializer, request)
        )
        return Response(PhaseSerializer(published).data)


class ExtensionsView(SignedInView):
    @extend_schema(parameters=[PageQuery], responses=page_of(ExtensionSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """For organisers: the teams that have a later deadline."""
        return paged(request, phases.list_extensions(Viewer.of(request.user, slug)), ExtensionSerializer)


class ExtensionView(APIView):
    @extend_schema(request=ExtensionSerializer, responses=ExtensionSerializer)
    def put(self, request: Request, slug: str, phase: str, team: int) -> Response:
        """Give one team a later deadline."""
        extension = phases.grant_extension(
            Viewer.of(request.user, slug), team, phase=phase, **body(ExtensionSerializer, request)
        )
        return Response(ExtensionSerializer(extension).data)

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, slug: str, phase: str, team: int) -> Response:
        """Take an extension back."""
        phases.revoke_extension(Viewer.of(request.user, slug), team, phase=phase)
        return done()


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
