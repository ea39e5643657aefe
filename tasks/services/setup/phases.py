"""A task's phases: their deadlines and quotas, extensions, and the publishing of results."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from evalsite.common.errors import counted, quote
from evalsite.task_file.dates import read_moment, show_moment
from tasks.disclosure import Viewer
from tasks.models import Evaluation, Extension, Phase, Task
from tasks.services.common import audit
from tasks.services.common.access import find_phase, organising, require_organiser
from tasks.services.common.errors import Conflict
from tasks.services.common.validation import FieldError, about, assign, save_checked, values_of
from tasks.services.files.apart import for_each, reads_files
from tasks.services.golds.gold_versions import refuse_shown_blind_gold
from tasks.services.golds.parsing import load_gold
from tasks.services.golds.takeovers import why_not_refitted
from tasks.services.leaderboards.hidden_parts import rank_on_hidden_parts
from tasks.services.leaderboards.ranked_runs import apply_ranked_runs
from tasks.services.leaderboards.refits import finish_refits
from tasks.services.people.teams import find_team
from tasks.services.setup.hidden_shares import apply_share, check_share, default_share
from tasks.services.setup.schedule import is_over
from tasks.services.setup.tasks import delete_part
from tasks.services.submissions.retries import leave_out, refuse_failed

SETTINGS = (
    "title",
    "opens_at",
    "closes_at",
    "blind",
    "hidden_share",
    "daily_quota",
    "total_quota",
    "ranked_runs",
    "position",
)
MAX_PHASES = 20


def add_phase(viewer: Viewer, slug: str, **settings: Any) -> Phase:
    """A moment is a datetime or text, in the task's time zone unless it names its own."""
    with organising(viewer) as viewer:
        phase = Phase(task=viewer.task, slug=slug, title=slug, position=len(viewer.phases))
        share = settings.pop("hidden_share", None)
        _assign(viewer, phase, settings | {"hidden_share": share or 0})
        if share is None:
            phase.hidden_share = default_share(phase, viewer.phases)
        if any(other.slug == phase.slug for other in viewer.phases):
            raise FieldError("slug", f"The slug {quote(slug)} is taken.", "Choose another.")
        if len(viewer.phases) >= MAX_PHASES:
            raise Conflict(f"A task has at most {MAX_PHASES} phases.")
        phase.save()
        audit.record(viewer, "phase added", phase.title)
        return phase


@reads_files
def update_phase(viewer: Viewer, slug: str, **settings: Any) -> Phase:
    with organising(viewer) as viewer:
        before = store_settings(viewer, slug, settings)
        return follow_settings(viewer, slug, before)


def store_settings(viewer: Viewer, slug: str, settings: dict[str, Any]) -> dict[str, Any]:
    """The first half of a change. It gives the earlier settings, for `follow_settings`."""
    with organising(viewer) as viewer:
        phase = find_phase(viewer, slug)
        before = values_of(phase, SETTINGS)
        _assign(viewer, phase, settings)
        if phase.results_published_at:
            if phase.closes_at is None or phase.closes_at > phase.results_published_at:
                raise Conflict(
                    f"The results of {quote(phase)} are published, so it cannot reopen. Add a phase."
                )
        elif before["blind"] and not phase.blind and phase.has_team_submissions():
            raise Conflict(
                f"Teams have submitted blind to {quote(phase)}. Publish its results to show the scores."
            )
        phase.save()
        return before


def follow_settings(viewer: Viewer, slug: str, before: dict[str, Any]) -> Phase:
    """The half that looks at other phases. Where several change together, all are stored first."""
    with organising(viewer) as viewer:
        phase = find_phase(viewer, slug)
        if phase.blind != before["blind"]:
            with about("blind"):
                refuse_shown_blind_gold(phase)
        if phase.hidden_share != before["hidden_share"]:
            apply_share(viewer, phase)
        if phase.ranked_runs != before["ranked_runs"]:
            apply_ranked_runs(phase)
        audit.record_changes(viewer, "phase changed", phase, before)
        return phase


def remove_phase(viewer: Viewer, slug: str) -> None:
    with organising(viewer) as viewer:
        phase = find_phase(viewer, slug)
        delete_part(viewer.task, phase, list(phase.leaderboards.all()))
        audit.record(viewer, "phase removed", phase.title)


def close_phase(viewer: Viewer, slug: str | None = None) -> Phase:
    """End a phase now, for teams with an extension too."""
    with organising(viewer) as viewer:
        phase = find_phase(viewer, slug)
        if not is_over(phase, viewer.now):
            phase.closes_at = min(phase.closes_at or viewer.now, viewer.now)
            phase.opens_at = phase.opens_at and min(phase.opens_at, phase.closes_at)
            phase.save()
            phase.extensions.filter(closes_at__gt=viewer.now).update(closes_at=viewer.now)
            audit.record(viewer, "phase closed", phase.title)
        return phase


@reads_files
def publish_results(viewer: Viewer, slug: str | None = None, *, leave_out_failed: bool = False) -> Phase:
    """Show a closed phase's scores and its anonymous teams' names to everyone. It cannot be undone."""
    with organising(viewer) as viewer:
        phase = find_phase(viewer, slug)
        if phase.results_published_at:
            return phase
        if not is_over(phase, viewer.now):
            raise Conflict(f"Teams can still submit to {quote(phase)}. Wait for its deadline, or close it.")
        if waiting := Evaluation.objects.filter(gold__phase=phase, status=Evaluation.Status.QUEUED).count():
            advice = "Let `evalsite scorer` finish." if viewer.task.uses_own_scorer else "Try again shortly."
            raise Conflict(f"Scoring has not finished for {counted(waiting, 'submission')}. {advice}")
        if corrected := phase.leaderboards.exclude(next_gold=None):
            soon = "A corrected gold is about to take over. Try again shortly."
            raise Conflict(next(why_not_refitted(corrected), soon))
        if not leave_out_failed:
            refuse_failed(phase)
        for_each(phase.leaderboards.select_related("gold"), lambda leaderboard: load_gold(leaderboard.gold))
        finish_refits(phase)
        rank_on_hidden_parts(phase)
        phase.results_published_at = viewer.now
        phase.save()
        leave_out(viewer, phase)
        audit.record(viewer, "results published", phase.title)
        return phase


def extendable_phases(task: Task) -> QuerySet[Phase]:
    return task.phases.filter(closes_at__isnull=False, results_published_at=None)


def grant_extension(
    viewer: Viewer,
    team_id: int,
    closes_at: str | datetime,
    *,
    phase: str | None = None,
    reason: str = "",
) -> Extension:
    """A later deadline for one team, in all of the phase's tracks. It replaces an earlier extension."""
    with organising(viewer) as viewer:
        found = find_phase(viewer, phase)
        team = find_team(viewer, team_id)
        if found.results_published_at:
            raise Conflict("The phase's results are published, so nobody can submit to it.")
        with about("closes_at"):
            moment = read_moment(closes_at, viewer.task.zone, deadline=True)
        if found.closes_at is None or moment <= found.closes_at:
            raise FieldError(
                "closes_at", "That is not after the phase's own deadline.", "Choose a later time."
            )
        if moment <= viewer.now:
            cause = f"{show_moment(moment, viewer.task.zone)} has passed already."
            raise FieldError("closes_at", cause, "Choose a time in the future.")
        found.extensions.filter(team=team).delete()
        extension = save_checked(Extension(phase=found, team=team, closes_at=moment, reason=reason))
        detail = f"{extension} until {show_moment(moment, viewer.task.zone)}. {extension.reason}"
        audit.record(viewer, "extension granted", detail.strip())
        return extension


def revoke_extension(viewer: Viewer, team_id: int, *, phase: str | None = None) -> None:
    with organising(viewer) as viewer:
        found = find_phase(viewer, phase)
        team = find_team(viewer, team_id)
        if found.extensions.filter(team=team).delete()[0]:
            audit.record(viewer, "extension revoked", f"{team} in {found}")


def list_extensions(viewer: Viewer) -> QuerySet[Extension]:
    require_organiser(viewer)
    return Extension.objects.filter(phase__task=viewer.task).select_related("phase", "team")


def _assign(viewer: Viewer, phase: Phase, settings: dict[str, Any]) -> None:
    for name in settings.keys() & {"opens_at", "closes_at"}:
        with about(name):
            if given := settings[name]:
                settings[name] = read_moment(given, viewer.task.zone, deadline=name == "closes_at")
            else:
                settings[name] = None
    assign(phase, settings, SETTINGS)
    check_share(phase.hidden_share)
    if phase.opens_at and phase.closes_at and phase.closes_at < phase.opens_at:
        raise FieldError("closes_at", "The phase would close before it opens.", "Check the two dates.")
