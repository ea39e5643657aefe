"""The log of what was done to a task, and by whom."""

from collections.abc import Mapping

from django.db import models
from django.db.models import QuerySet

from evalsite.common.errors import quote
from tasks.disclosure import Viewer
from tasks.models import AuditEvent
from tasks.services.common.access import require_organiser


def audit_log(viewer: Viewer) -> QuerySet[AuditEvent]:
    """Newest first."""
    return require_organiser(viewer).task.events.all()


def record(viewer: Viewer, action: str, detail: str = "") -> None:
    AuditEvent.objects.create(
        task=viewer.task, actor=viewer.user.get_username(), action=action, detail=detail
    )


def record_changes(viewer: Viewer, action: str, row: models.Model, before: Mapping[str, object]) -> None:
    """Log the fields that differ from `before`, if any do."""
    changes = [
        f"{name} from {quote(old)} to {quote(new)}"
        for name, old in before.items()
        if (new := getattr(row, name)) != old
    ]
    if changes:
        record(viewer, action, f"{row}: {'; '.join(changes)}")
