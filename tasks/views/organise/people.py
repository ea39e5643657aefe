"""Registrations and teams: approving, extending a deadline, disqualifying."""

from functools import partial

from django.contrib import messages
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from tasks.disclosure import Viewer
from tasks.forms.structure import ExtensionForm
from tasks.forms.tasks import DisqualifyForm
from tasks.forms.teams import PersonForm
from tasks.services.common.errors import Conflict
from tasks.services.common.same_names import search_names
from tasks.services.common.validation import one_line
from tasks.services.people import placements, registration, teams
from tasks.services.setup import phases
from tasks.views.buttons import task_button
from tasks.views.errors import errors_on, reporting
from tasks.views.organise.editing import form_page
from tasks.views.requests import as_organiser, bind, page_of, task_page


def participants(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    if request.method == "POST":
        approve = "approve" in request.POST
        name = request.POST.get("approve" if approve else "decline", "")
        with reporting(request, f"{name} is {'approved' if approve else 'declined'}."):
            reason = request.POST.get("reason", "")
            seen = request.POST.get("seen")
            registration.review_participant(viewer, name, approve=approve, reason=reason, seen=seen)
        return redirect(request.get_full_path())
    found = search_names(registration.list_participants(viewer), "user__username", _search(request))
    waiting_first = found.order_by(Case(When(status="pending", then=0), default=1), "id")
    return task_page(request, viewer, "organise/participants.html", page=page_of(waiting_first, request))


def all_teams(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    page = page_of(search_names(teams.list_teams(viewer), "name", _search(request)), request)
    extensions = phases.list_extensions(viewer)
    return task_page(request, viewer, "organise/teams.html", page=page, extensions=extensions)


def move_person(request: HttpRequest, slug: str, team_id: int) -> HttpResponse:
    """Naming the person shows the outcome, and a second button brings it about."""
    viewer = as_organiser(request, slug)
    team = teams.find_team(viewer, team_id)
    form = PersonForm(request.POST or request.GET or None)
    move = None
    if form.is_valid():
        username = form.cleaned_data["username"]
        with errors_on(form):
            move = placements.preview_move(viewer, team_id, username)
            if request.method == "POST":
                _require_as_shown(request, move)
                agreed = "withdraw_entries" in request.POST
                placements.move_person(viewer, team_id, username, withdraw_entries=agreed)
                messages.success(request, f"They are now in {team}.")
                return redirect("organise-teams", slug)
    return task_page(request, viewer, "organise/move.html", team=team, form=form, move=move)


def _require_as_shown(request: HttpRequest, move: placements.Move) -> None:
    shown = request.POST.getlist("shown")
    if shown and shown != move.outcome and not move.already_member:
        raise Conflict(
            "Nobody was moved, since the outcome changed after you opened the page. Read it again."
        )


def extend_for_person(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    if not phases.extendable_phases(viewer.task).exists():
        return _nothing_to_extend(request, slug)
    form = bind(PersonForm, request)
    if form.is_valid():
        with errors_on(form):
            return redirect("extend", slug, placements.team_for(viewer, **form.cleaned_data).pk)
    return task_page(
        request,
        viewer,
        "organise/form.html",
        form=form,
        back="organise-teams",
        heading="Extend a deadline for a person",
        lead="The extension is for their team. Someone who has none is entered as a team of one.",
        label="Choose the deadline",
    )


def extend(request: HttpRequest, slug: str, team_id: int) -> HttpResponse:
    viewer = as_organiser(request, slug)
    team = teams.find_team(viewer, team_id)
    if not phases.extendable_phases(viewer.task).exists():
        return _nothing_to_extend(request, slug)
    return form_page(
        request,
        viewer,
        bind(ExtensionForm, request, task=viewer.task, team=team),
        partial(phases.grant_extension, viewer, team_id),
        back="organise-teams",
        done="The extension is granted.",
        heading=f"Extend a deadline for {team}",
        lead="Any phase that has a deadline can be extended, until its results are published.",
        label="Grant extension",
    )


@require_POST
def revoke_extension(request: HttpRequest, slug: str, team_id: int) -> HttpResponse:
    with reporting(request, "The extension is revoked."):
        phases.revoke_extension(Viewer.of(request.user, slug), team_id, phase=request.POST.get("phase"))
    return redirect("organise-teams", slug)


def disqualify(request: HttpRequest, slug: str, team_id: int) -> HttpResponse:
    viewer = as_organiser(request, slug)
    team = teams.find_team(viewer, team_id)

    def save(reason: str | None = None) -> None:
        # The form leaves out a reason that this person did not change.
        if reason:
            teams.disqualify_team(viewer, team_id, reason)

    return form_page(
        request,
        viewer,
        bind(DisqualifyForm, request, initial={"reason": team.disqualified_for}),
        save,
        back="organise-teams",
        done="The team is disqualified.",
        heading=f"Disqualify {team}",
        lead="It cannot submit, and leaderboards show your reason in place of its scores. You can undo this.",
        label="Disqualify",
    )


def _nothing_to_extend(request: HttpRequest, slug: str) -> HttpResponse:
    messages.info(request, "There is nothing to extend: each phase has no deadline, or is published.")
    return redirect("organise-teams", slug)


def _search(request: HttpRequest) -> str:
    return one_line(request.GET.get("search", ""))


reinstate = task_button(teams.reinstate_team, "The team is reinstated.", back="organise-teams")

urlpatterns = [
    path("participants/", participants, name="participants"),
    path("teams/", all_teams, name="organise-teams"),
    path("teams/extend/", extend_for_person, name="extend-for-person"),
    path("teams/<int:team_id>/members/", move_person, name="move-person"),
    path("teams/<int:team_id>/extend/", extend, name="extend"),
    path("teams/<int:team_id>/revoke-extension/", revoke_extension, name="revoke-extension"),
    path("teams/<int:team_id>/disqualify/", disqualify, name="disqualify-team"),
    path("teams/<int:team_id>/reinstate/", reinstate, name="reinstate-team"),
]
