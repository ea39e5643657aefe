"""Why a service refuses. Each message is fit to show. Bad input raises `InputError` instead."""

from datetime import datetime
from typing import TypeVar

from django.db.models import Model, QuerySet

RowT = TypeVar("RowT", bound=Model)


class Refusal(Exception):
    status = 400
    code = "refused"


class NotFound(Refusal):
    """Also for what exists but is not this user's to know of."""

    status = 404
    code = "not_found"


class Forbidden(Refusal):
    status = 403
    code = "forbidden"


class Barred(Forbidden):
    """The user is in the right place, but a deadline or their standing in the task is in the way."""


class NoLeaderboard(NotFound):
    """The phase and the track both exist, but have no ranking together."""


class Conflict(Refusal):
    """The request is sound, but does not fit how things now stand."""

    status = 409
    code = "conflict"


class Unavailable(Refusal):
    """The same request may succeed in a moment."""

    status = 503
    code = "unavailable"


class QuotaExceeded(Refusal):
    status = 429
    code = "quota_exceeded"

    def __init__(self, message: str, retry_at: datetime | None = None) -> None:
        super().__init__(message)
        # None where waiting does not help.
        self.retry_at = retry_at


def first_or_not_found(rows: QuerySet[RowT], message: str) -> RowT:
    row = rows.first()
    if row is None:
        raise NotFound(message)
    return row
