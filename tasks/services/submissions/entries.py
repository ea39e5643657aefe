"""Changes how a submission stands: a team's choices, and the organisers' rulings."""

from collections.abc import Iterator
from contextlib import contextmanager

from tasks.disclosure import Actor, Viewer
from tasks.models import Entry, Evaluation, Leaderboard, Submission
from tasks.services.common import audit
from tasks.services.common.access import changing, organising
from tasks.services.common.errors import Barred, Conflict, Forbidden
from tasks.services.common.validation import required_reason
from tasks.services.leaderboards.change_notes import note_if_published
from tasks.services.leaderboards.ranked_runs import make_room_for_choice
from tasks.services.leaderboards.shown_entries import settle
from tasks.services.setup.schedule import phase_state
from tasks.services.submissions.history import find_submission
from tasks.services.submissions.limits.quotas import SPENDING

MAX_CONTRASTIVE = 5


def choose_primary(user: Actor, submission_id: int, chosen: bool = True) -> None:
    """Keep this as a ranked row of the team, whatever it sends later. With False, the latest is again."""
    with _team_choice(user, submission_id, "primary chosen" if chosen else "primary released") as entry:
        if chosen:
            _require_scored(entry)
            make_room_for_choice(entry.submission)
            entry.contrastive = False
        entry.chosen = chosen


def mark_contrastive(user: Actor, submission_id: int, contrastive: bool = True) -> None:
    """Show this entry beside the ranking, without a rank."""
    action = "marked contrastive" if contrastive else "unmarked contrastive"
    with _team_choice(user, submission_id, action) as entry:
        if contrastive and not entry.contrastive:
            _require_scored(entry)
            require_room_for_contrastive(entry.submission.leaderboard, entry.submission.team_id)
            entry.chosen = False
        entry.contrastive = contrastive


def withdraw(user: Actor, submission_id: int) -> None:
    """Take an entry off the leaderboard for good. Its quota stays spent. Organisers withdraw baselines."""
    with _team_choice(user, submission_id, "withdrawn") as entry:
        entry.withdrawn = True
        entry.chosen = False


def hide_entry(user: Actor, submission_id: int, reason: str) -> None:
    """Only its team learns why, and the team's previous entry takes its place."""
    _rule(user, submission_id, Entry.Moderation.HIDDEN, required_reason(reason))


def disqualify_entry(user: Actor, submission_id: int, reason: str) -> None:
    """It is listed with the reason, without a score or a rank, and no earlier entry takes its place."""
    _rule(user, submission_id, Entry.Moderation.DISQUALIFIED, required_reason(reason))


def restore_entry(user: Actor, submission_id: int) -> None:
    _rule(user, submission_id, "", "")


def why_no_choice(viewer: Viewer, submission: Submission) -> str | None:
    """Why this user cannot choose, mark or withdraw a team's entry."""
    team = viewer.team
    if team is None or team.pk != submission.team_id:
        return "That is the team's own choice. Organisers can hide or disqualify an entry."
    if team.disqualified_for:
        return "Your team is disqualified, so its entries stand."
    if phase_state(submission.leaderboard.phase, viewer.now, team) != "open":
        return "The phase has closed, so its entries stand. Ask the organisers to hide one."
    return None


def require_room_for_contrastive(leaderboard: Leaderboard, team_id: int | None) -> None:
    own = Entry.objects.filter(submission__leaderboard=leaderboard, submission__team=team_id)
    marked = own.filter(contrastive=True, withdrawn=False, evaluation__status__in=SPENDING)
    if marked.count() >= MAX_CONTRASTIVE:
        raise Conflict(f"A team shows at most {MAX_CONTRASTIVE} contrastive entries. Unmark one first.")


def _rule(user: Actor, submission_id: int, moderation: str, reason: str) -> None:
    with organising(find_submission(user, submission_id)[0]) as viewer:
        entry = Entry.objects.get(pk=submission_id)
        entry.moderation = moderation
        entry.reason = reason
        _save(viewer, entry, f"entry {moderation or 'restored'}", reason)


@contextmanager
def _team_choice(user: Actor, submission_id: int, action: str) -> Iterator[Entry]:
    with changing(find_submission(user, submission_id)[0]) as viewer:
        entry = Entry.objects.get(pk=submission_id)
        if entry.submission.team_id is None:
            if action != "withdrawn":
                raise Conflict("A baseline always has a row of its own.")
        elif reason := why_no_choice(viewer, entry.submission):
            is_own = viewer.team == entry.submission.team
            raise Barred(reason) if is_own else Forbidden(reason)
        elif entry.moderation:
            raise Conflict(f"The organisers have marked this entry as {entry.moderation}.")
        yield entry
        _save(viewer, entry, action)


def _save(viewer: Viewer, entry: Entry, action: str, reason: str = "") -> None:
    entry.save()
    submission = entry.submission
    settle(submission.leaderboard, submission.team_id)
    whose = submission.team or "baseline"
    audit.record(viewer, action, f"Submission {submission.pk} ({whose}, {submission.name}). {reason}".strip())
    # The reason for hiding an entry is for its team alone.
    subject = f"An entry of {submission.team}" if submission.team else f"The baseline {submission.name}"
    note_if_published(submission.leaderboard, f"{subject} was {action.removeprefix('entry ')}.")


def _require_scored(entry: Entry) -> None:
    if entry.withdrawn:
        raise Conflict("This submission was withdrawn.")
    if entry.evaluation.status != Evaluation.Status.SCORED:
        raise Conflict("Only a scored submission can be shown on the leaderboard.")
