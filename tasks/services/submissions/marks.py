"""How a submission stands, once a ruling on its whole team is taken in."""

from typing import TypedDict

from tasks.models import Entry, Submission


class Marks(TypedDict):
    primary: bool
    contrastive: bool
    withdrawn: bool
    moderation: str
    reason: str


def marks_of(submission: Submission) -> Marks:
    entry = submission.entry
    marks = Marks(
        primary=entry.primary,
        contrastive=entry.contrastive,
        withdrawn=entry.withdrawn,
        moderation=entry.moderation,
        reason=entry.reason,
    )
    if submission.team and submission.team.disqualified_for:
        marks["primary"] = False
        if not entry.moderation:
            marks["moderation"] = Entry.Moderation.DISQUALIFIED.value
            marks["reason"] = submission.team.disqualified_for
    return marks
