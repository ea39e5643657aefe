"""Entering a task, teams and invitations."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from tasks.api.common.endpoints import BaseView, PageOf, SignedInView, endpoint
from tasks.api.common.shapes import Shape
from tasks.disclosure import Actor, Viewer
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
    @endpoint(PageOf(ParticipantSerializer))
    def get(self, viewer: Viewer) -> object:
        """For organisers: everyone who has entered."""
        return registration.list_participants(viewer)

    @endpoint(ParticipantSerializer, status=201, body=EnteringSerializer)
    def post(self, viewer: Viewer, **sent: Any) -> object:
        """Enter the task. Where it is open and has no terms, a first submission does this."""
        return registration.enter_task(viewer, **sent)


class ParticipantView(BaseView):
    @endpoint(ParticipantSerializer, body=ReviewSerializer)
    def put(self, viewer: Viewer, username: str, **sent: Any) -> object:
        """For organisers: approve or decline someone."""
        return registration.review_participant(viewer, username, **sent)


class OwnTeamView(SignedInView):
    @endpoint(OwnTeamSerializer)
    def get(self, viewer: Viewer) -> object:
        """The caller's team."""
        if (team := teams.my_team(viewer)) is None:
            raise NotFound("You are in no team in this task. Enter it first.")
        return team

    @endpoint(OwnTeamSerializer, body=TeamSerializer)
    def patch(self, viewer: Viewer, **sent: Any) -> object:
        """Rename the team, or make it anonymous."""
        teams.update_team(viewer, **sent)
        return teams.my_team(self.viewer(viewer.task.slug))

    @endpoint(query=LeavingSerializer)
    def delete(self, viewer: Viewer, **asked: Any) -> None:
        """Leave the team. It keeps its scores."""
        teams.leave_team(viewer, **asked)


class OwnMemberView(BaseView):
    @endpoint()
    def delete(self, viewer: Viewer, username: str) -> None:
        """Remove someone who joined the caller's team after the caller."""
        teams.remove_member(viewer, username)


class InviteView(BaseView):
    @endpoint(InvitationSerializer, status=201, body=InvitationSerializer)
    def post(self, viewer: Viewer, user: str) -> object:
        """Invite a user to the caller's team."""
        return teams.invite(viewer, user)


class InvitationsView(SignedInView):
    @endpoint(PageOf(InvitationSerializer))
    def get(self, user: Actor) -> object:
        """The invitations sent to the caller."""
        return teams.my_invitations(user)


class InvitationView(BaseView):
    @endpoint(body=JoiningSerializer)
    def post(self, user: Actor, invitation: int, **sent: Any) -> None:
        """Accept it, leaving one's own team."""
        teams.accept_invitation(user, invitation, **sent)

    @endpoint()
    def delete(self, user: Actor, invitation: int) -> None:
        """Decline it, or cancel one that the caller's team sent."""
        teams.drop_invitation(user, invitation)


class TeamsView(SignedInView):
    @endpoint(PageOf(TeamSerializer))
    def get(self, viewer: Viewer) -> object:
        """For organisers: all teams."""
        return teams.list_teams(viewer)

    @endpoint(TeamSerializer, body=PersonSerializer)
    def post(self, viewer: Viewer, **sent: Any) -> object:
        """For organisers: a person's team, formed if they have none."""
        team = placements.team_for(viewer, **sent)
        return teams.list_teams(viewer).get(pk=team.pk)


class MemberView(SignedInView):
    @endpoint(placements.Move)
    def get(self, viewer: Viewer, team: int, username: str) -> object:
        """For organisers: what moving a person to this team would do to entries, quota and anonymity."""
        return placements.preview_move(viewer, team, username)

    @endpoint(body=LeavingSerializer)
    def put(self, viewer: Viewer, team: int, username: str, **sent: Any) -> None:
        """For organisers: move a person to this team."""
        placements.move_person(viewer, team, username, **sent)


class DisqualificationView(BaseView):
    @endpoint(body=ReasonSerializer)
    def put(self, viewer: Viewer, team: int, **sent: Any) -> None:
        """For organisers: disqualify a team."""
        teams.disqualify_team(viewer, team, **sent)

    @endpoint()
    def delete(self, viewer: Viewer, team: int) -> None:
        """For organisers: reinstate a team."""
        teams.reinstate_team(viewer, team)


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
