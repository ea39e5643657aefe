"""Entering a task, teams and invitations."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tasks.api.common.base import NOTHING, PageQuery, Shape, SignedInView, body, done, page_of, paged, query
from tasks.disclosure import Viewer
from tasks.models import Invitation, Team
from tasks.services.common.errors import NotFound
from tasks.services.people import placements, registration, teams


class EnteringSerializer(Shape):
    accept_terms = serializers.BooleanField(default=False)
    team_name = serializers.CharField(default="", allow_blank=True)
    anonymous = serializers.BooleanField(
        default=None, allow_null=True, help_text="By default, as the team that the caller last left."
    )


class ParticipantSerializer(Shape):
    username = serializers.CharField(source="user.username")
    status = serializers.CharField(help_text="pending, approved or rejected.")
    reason = serializers.CharField()
    registered_at = serializers.DateTimeField()
    team = serializers.CharField(source="team_name", required=False, allow_null=True)


class ReviewSerializer(Shape):
    approve = serializers.BooleanField()
    reason = serializers.CharField(default="", allow_blank=True, help_text="Needed to decline.")


class TeamSerializer(Shape):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField()
    anonymous = serializers.BooleanField(help_text="Until a phase's results are published.")
    members = serializers.SerializerMethodField()
    disqualified_for = serializers.CharField(read_only=True)

    def get_members(self, team: Team) -> list[str]:
        return [membership.user.username for membership in team.members]  # type: ignore[attr-defined]


class InvitationSerializer(Shape):
    id = serializers.IntegerField(read_only=True)
    task = serializers.CharField(source="team.task.slug", read_only=True)
    team = serializers.CharField(source="team.name", read_only=True)
    username = serializers.CharField(source="user")
    outcome = serializers.SerializerMethodField(help_text="What accepting does to entries and quota.")

    def get_outcome(self, invitation: Invitation) -> list[str]:
        return teams.invitation_outcome(self.context["user"], invitation)


class OwnTeamSerializer(TeamSerializer):
    invitations = InvitationSerializer(many=True, read_only=True)


class LeavingSerializer(Shape):
    withdraw_entries = serializers.BooleanField(
        default=False,
        help_text="The last member of a team must agree to withdraw its entries in open phases.",
    )


class JoiningSerializer(LeavingSerializer):
    accept_terms = serializers.BooleanField(default=False)


class PersonSerializer(Shape):
    username = serializers.CharField()


class ReasonSerializer(Shape):
    reason = serializers.CharField()


class ParticipantsView(SignedInView):
    @extend_schema(parameters=[PageQuery], responses=page_of(ParticipantSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """For organisers: everyone who has entered."""
        return paged(
            request, registration.list_participants(Viewer.of(request.user, slug)), ParticipantSerializer
        )

    @extend_schema(request=EnteringSerializer, responses={201: ParticipantSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Enter the task. Where it is open and has no terms, a first submission does this."""
        participant = registration.enter_task(
            Viewer.of(request.user, slug), **body(EnteringSerializer, request)
        )
        return Response(ParticipantSerializer(participant).data, 201)


class ParticipantView(APIView):
    @extend_schema(request=ReviewSerializer, responses=ParticipantSerializer)
    def put(self, request: Request, slug: str, username: str) -> Response:
        """For organisers: approve or decline someone."""
        participant = registration.review_participant(
            Viewer.of(request.user, slug), username, **body(ReviewSerializer, request)
        )
        return Response(ParticipantSerializer(participant).data)


class OwnTeamView(SignedInView):
    @extend_schema(responses=OwnTeamSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The caller's team."""
        if (team := teams.my_team(Viewer.of(request.user, slug))) is None:
            raise NotFound("You are in no team in this task. Enter it first.")
        return Response(OwnTeamSerializer(team, context={"user": request.user}).data)

    @extend_schema(request=TeamSerializer, responses=OwnTeamSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Rename the team, or make it anonymous."""
        teams.update_team(Viewer.of(request.user, slug), **body(TeamSerializer, request, partial=True))
        return self.get(request, slug)

    @extend_schema(parameters=[LeavingSerializer], responses=NOTHING)
    def delete(self, request: Request, slug: str) -> Response:
        """Leave the team. It keeps its scores."""
        teams.leave_team(Viewer.of(request.user, slug), **query(LeavingSerializer, request))
        return done()


class OwnMemberView(APIView):
    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, slug: str, username: str) -> Response:
        """Remove someone who joined the caller's team after the caller."""
        teams.remove_member(Viewer.of(request.user, slug), username)
        return done()


class InviteView(APIView):
    @extend_schema(request=InvitationSerializer, responses={201: InvitationSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Invite a user to the caller's team."""
        invitation = teams.invite(Viewer.of(request.user, slug), body(InvitationSerializer, request)["user"])
        return Response(InvitationSerializer(invitation, context={"user": request.user}).data, 201)


class InvitationsView(SignedInView):
    @extend_schema(parameters=[PageQuery], responses=page_of(InvitationSerializer))
    def get(self, request: Request) -> Response:
        """The invitations sent to the caller."""
        return paged(request, teams.my_invitations(request.user), InvitationSerializer)


class InvitationView(APIView):
    @extend_schema(request=JoiningSerializer, responses=NOTHING)
    def post(self, request: Request, invitation: int) -> Response:
        """Accept it, leaving one's own team."""
        teams.accept_invitation(request.user, invitation, **body(JoiningSerializer, request))
        return done()

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, invitation: int) -> Response:
        """Decline it, or cancel one that the caller's team sent."""
        teams.drop_invitation(request.user, invitation)
        return done()


class TeamsView(SignedInView):
    @extend_schema(parameters=[PageQuery], responses=page_of(TeamSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """For organisers: all teams."""
        return paged(request, teams.list_teams(Viewer.of(request.user, slug)), TeamSerializer)

    @extend_schema(request=PersonSerializer, responses=TeamSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """For organisers: a person's team, formed if they have none."""
        viewer = Viewer.of(request.user, slug)
        team = placements.team_for(viewer, **body(PersonSerializer, request))
        return Response(TeamSerializer(teams.list_teams(viewer).get(pk=team.pk)).data)


class MemberView(APIView):
    @extend_schema(request=LeavingSerializer, responses=NOTHING)
    def put(self, request: Request, slug: str, team: int, username: str) -> Response:
        """For organisers: move a person to this team."""
        viewer = Viewer.of(request.user, slug)
        placements.move_person(viewer, team, username, **body(LeavingSerializer, request))
        return done()


class DisqualificationView(APIView):
    @extend_schema(request=ReasonSerializer, responses=NOTHING)
    def put(self, request: Request, slug: str, team: int) -> Response:
        """For organisers: disqualify a team."""
        teams.disqualify_team(Viewer.of(request.user, slug), team, **body(ReasonSerializer, request))
        return done()

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, slug: str, team: int) -> Response:
        """For organisers: reinstate a team."""
        teams.reinstate_team(Viewer.of(request.user, slug), team)
        return done()


urlpatterns = [
    path("tasks/<slug:slug>/participants/", ParticipantsView.as_view(), name="participants"),
    path("tasks/<slug:slug>/participants/<str:username>/", ParticipantView.as_view(), name="participant"),
    path("tasks/<slug:slug>/team/", OwnTeamView.as_view(), name="team"),
    path("tasks/<slug:slug>/team/invitations/", InviteView.as_view(), name="invite"),
    path("tasks/<slug:slug>/team/members/<str:username>/", OwnMemberView.as_view(), name="own-member"),
    path("tasks/<slug:slug>/teams/<int:team>/members/<str:username>/", MemberView.as_view(), name="member"),
    path("tasks/<slug:slug>/teams/", TeamsView.as_view(), name="teams"),
    path(
        "tasks/<slug:slug>/teams/<int:team>/disqualification/",
        DisqualificationView.as_view(),
        name="disqualification",
    ),
    path("invitations/", InvitationsView.as_view(), name="invitations"),
    path("invitations/<int:invitation>/", InvitationView.as_view(), name="invitation"),
]
