"""Entering a task, and a participant's team."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from tasks.disclosure import Viewer
from tasks.forms.teams import TERMS_CHANGED, EnterForm, PersonForm, TeamForm, terms_digest
from tasks.services.people import registration, team_changes, team_names, teams
from tasks.services.people.accounts import signed_in
from tasks.views.errors import errors_on, reporting, warn_of_outdated
from tasks.views.requests import bind, task_page


def enter(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer.of(request.user, slug)
    signed_in(request.user)
    form = bind(EnterForm, request, viewer=viewer)
    if form.is_valid():
        with errors_on(form):
            participant = registration.enter_task(viewer, **form.cleaned_data)
            if participant.status == participant.Status.APPROVED:
                messages.success(request, "You have entered the task.")
            return redirect("team", slug)
    return task_page(request, viewer, "people/enter.html", form=form)


def team(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer.of(request.user, slug)
    invitations = teams.my_invitations(request.user, viewer.task)
    own = teams.my_team(viewer)
    form = bind(TeamForm, request, initial=own and {"name": own.name, "anonymous": own.anonymous})
    if form.is_valid():
        with errors_on(form):
            teams.update_team(viewer, **form.cleaned_data)
            messages.success(request, "Your team is saved.")
            warn_of_outdated(request, form)
            return redirect("team", slug)
    received = []
    for each in invitations:
        outcome = teams.invitation_outcome(request.user, each)
        received.append((each, outcome, team_changes.loses_entries(viewer, each.team)))
    sent = own.invitations.all() if own else []
    return task_page(
        request,
        viewer,
        "people/team.html",
        team=own,
        invitations=received,
        invited=[(each, teams.invitation_outcome(request.user, each)) for each in sent],
        terms_digest=terms_digest(viewer.task),
        may_join=teams.may_join(viewer),
        removable=teams.removable_members(viewer),
        leaving_loses_entries=team_changes.loses_entries(viewer, None),
        lost_its_name=own and team_names.lost_its_name(own),
        form=form,
        invite_form=PersonForm(),
    )


@require_POST
def invite(request: HttpRequest, slug: str) -> HttpResponse:
    with reporting(request, "They will find the invitation on this site’s front page when they sign in."):
        teams.invite(Viewer.of(request.user, slug), request.POST.get("username", ""))
    return redirect("team", slug)


def answer_invitation(request: HttpRequest, slug: str, invitation_id: int) -> HttpResponse:
    """Opened as a link, it leads to the page that shows the invitation."""
    viewer = Viewer.of(request.user, slug)
    if news := teams.already_joined(request.user, invitation_id):
        messages.info(request, news)
    elif "accept" in request.POST:
        _accept(request, viewer, invitation_id)
    elif request.method == "POST":
        with reporting(request, "The invitation is gone."):
            teams.drop_invitation(request.user, invitation_id)
    return redirect("team", slug)


def _accept(request: HttpRequest, viewer: Viewer, invitation_id: int) -> None:
    terms_shown = request.POST.get("terms_shown")
    if terms_shown and terms_shown != terms_digest(viewer.task):
        messages.error(request, TERMS_CHANGED)
        return
    agreed = {name: name in request.POST for name in ("accept_terms", "withdraw_entries")}
    with reporting(request, "You have joined the team."):
        teams.accept_invitation(request.user, invitation_id, **agreed)


@require_POST
def leave(request: HttpRequest, slug: str) -> HttpResponse:
    with reporting(request, "You have left the team."):
        teams.leave_team(
            Viewer.of(request.user, slug),
            withdraw_entries="withdraw_entries" in request.POST,
            seen=request.POST.get("seen"),
        )
    return redirect("team", slug)


@require_POST
def remove_member(request: HttpRequest, slug: str) -> HttpResponse:
    with reporting(request, "They are no longer in your team."):
        teams.remove_member(Viewer.of(request.user, slug), request.POST.get("username", ""))
    return redirect("team", slug)


urlpatterns = [
    path("tasks/<slug:slug>/enter/", enter, name="enter"),
    path("tasks/<slug:slug>/team/", team, name="team"),
    path("tasks/<slug:slug>/team/invite/", invite, name="invite"),
    path("tasks/<slug:slug>/team/invitations/<int:invitation_id>/", answer_invitation, name="invitation"),
    path("tasks/<slug:slug>/team/leave/", leave, name="leave-team"),
    path("tasks/<slug:slug>/team/remove/", remove_member, name="remove-member"),
]
