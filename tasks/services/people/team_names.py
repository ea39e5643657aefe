"""Which names a team may take, and what a change of name does."""

import re
from itertools import count

from django.db.models import QuerySet

from evalsite.common.errors import quote
from tasks.disclosure import Viewer
from tasks.models import ChangeNote, Task, Team
from tasks.services.common import audit
from tasks.services.common.errors import Conflict
from tasks.services.common.same_names import name_key, namesakes
from tasks.services.common.validation import FieldError, check, values_of
from tasks.services.leaderboards.change_notes import note_if_published

# What leaderboards and lists call rows that are no named team's.
_RESERVED = re.compile(r"baselines?|(the )?organi[sz]ers|anonymous [0-9a-f]{6}")
_GAVE_WAY = "anonymous team renamed"


def change_team(viewer: Viewer, team: Team, name: str | None, anonymous: bool | None) -> None:
    """None leaves a value as it is. The caller holds the task's lock."""
    before = values_of(team, ("name", "anonymous"))
    if anonymous is not None:
        team.anonymous = anonymous
    if name is not None:
        team.name = name
    check(team)
    if team.name != before["name"]:
        take_name(viewer, team)
        _note_new_name(viewer, team, before["name"])
    team.save()
    audit.record_changes(viewer, "team changed", team, before)


def take_name(viewer: Viewer, team: Team) -> None:
    """Save a team under a name that is new to it.

    A refusal would confirm the name of an anonymous rival, so that rival's name gets a number instead.
    """
    check(team)
    if _is_reserved(team.name):
        cause = f"The name {quote(team.name)} is kept for the site's own rows."
        raise FieldError("name", cause, "Choose another name.")
    rival = _namesakes(team).first()
    if rival and _has_secret_name(rival):
        rival.name = free_name(viewer.task, rival.name[:150], first=2)
        rival.save()
        audit.record(viewer, _GAVE_WAY, _gave_way(rival))
    if _namesakes(team).exists():
        raise FieldError("name", f"There is already a team {quote(team.name)}.", "Choose another name.")
    team.save()


def free_name(task: Task, wanted: str, first: int = 1) -> str:
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(first))
    allowed = (name for name in names if not _is_reserved(name))
    taken = {name_key(name) for name in task.teams.values_list("name", flat=True)}
    return next(name for name in allowed if name_key(name) not in taken)


def lost_its_name(team: Team) -> bool:
    """Whether its present name is one that `take_name` gave it."""
    return team.task.events.filter(action=_GAVE_WAY, detail=_gave_way(team)).exists()


def _gave_way(team: Team) -> str:
    return f"Another team took its name, so it is now called {team.name}."


def _is_reserved(name: str) -> bool:
    return bool(_RESERVED.fullmatch(name_key(name)))


def _namesakes(team: Team) -> QuerySet[Team]:
    return namesakes(Team.objects.filter(task=team.task_id).exclude(pk=team.pk), "name", team.name)


def _has_secret_name(team: Team) -> bool:
    published = team.submissions.filter(leaderboard__phase__results_published_at__isnull=False)
    return team.anonymous and not published.exists()


def _note_new_name(viewer: Viewer, team: Team, old_name: str) -> None:
    """A name in published results changes once at most, so that no team can fill them with notes."""
    for leaderboard in viewer.leaderboards:
        if (
            not leaderboard.phase.results_published_at
            or not leaderboard.submissions.filter(team=team).exists()
        ):
            continue
        renamings = ChangeNote.objects.filter(leaderboard=leaderboard, kind=ChangeNote.Kind.RESULTS)
        if renamings.filter(reason__endswith=f" is now called {old_name}.").exists():
            raise Conflict("Your team has changed its name since its results were published, so it stays.")
        note_if_published(leaderboard, f"The team {old_name} is now called {team.name}.")
