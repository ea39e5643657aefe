"""The log of what was done to a task, and by whom."""

from collections.abc import Mapping
from datetime import datetime, tzinfo

from django.db import models
from django.db.models import QuerySet

from evalsite.common.errors import quote
from evalsite.task_file.dates import show_moment
from tasks.disclosure import Viewer
from tasks.models import AuditEvent
from tasks.services.common.access import require_organiser

# Where a field's own name is not what the pages call it.
_SETTING_NAMES = {
    "opens_at": "opening",
    "closes_at": "deadline",
    "daily_quota": "submissions a day",
    "total_quota": "submissions in all",
    "ranked_runs": "ranked runs for each team",
    "max_team_size": "largest team",
    "overall_weights": "weights of tracks",
    "overall_subsets": "subsets of tracks",
    "missing_track": "rule for a missing track",
    "submission_pattern": "names of the files in an upload",
    "contact": "contact address",
    "independent": "independent sentences",
}


def audit_log(viewer: Viewer) -> QuerySet[AuditEvent]:
    """The task's events, newest first."""
    return require_organiser(viewer).task.events.all()


def record(viewer: Viewer, action: str, detail: str = "") -> None:
    AuditEvent.objects.create(
        task=viewer.task, actor=viewer.user.get_username(), action=action, detail=detail
    )


def record_changes(viewer: Viewer, action: str, row: models.Model, before: Mapping[str, object]) -> None:
    """Log the fields that differ from `before`, if any do."""
    changes = []
    for name, old in before.items():
        new = getattr(row, name)
        if new != old:
            changes.append(_change_in_words(name, old, new, viewer.task.zone))
    if changes:
        record(viewer, action, f"{row}: {'; '.join(changes)}")


def _change_in_words(name: str, old: object, new: object, zone: tzinfo) -> str:
    setting = _SETTING_NAMES.get(name) or name.replace("_", " ")
    was = _in_words(old, zone)
    now = _in_words(new, zone)
    if was == now:
        # They differ past the part that is shown.
        return f"{setting} edited"
    return f"{setting} from {was} to {now}"


def _in_words(value: object, zone: tzinfo) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,.12g}"
    if not value:
        return "none"
    if isinstance(value, datetime):
        return show_moment(value, zone)
    return quote(_listed(value))


def _listed(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_listed(item)}" for name, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_listed, value))
    return str(value)
