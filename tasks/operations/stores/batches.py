"""Reads many large rows in little memory, without the server-side cursors that PgBouncer would break."""

from collections.abc import Iterator
from typing import Any, TypeVar

from django.db.models import QuerySet

Row = TypeVar("Row")


def in_batches(rows: QuerySet[Any, Row], size: int) -> Iterator[Row]:
    """The rows, in their order. Outside a transaction, one that is deleted meanwhile is left out."""
    keys = list(rows.values_list("pk", flat=True))
    for start in range(0, len(keys), size):
        yield from rows.filter(pk__in=keys[start : start + size])
