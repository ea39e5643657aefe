"""Reads many large rows in little memory, without the server-side cursors that PgBouncer would break."""

from collections.abc import Iterator
from typing import Any, TypeVar

from django.db.models import QuerySet

Row = TypeVar("Row")


def in_batches(rows: QuerySet[Any, Row], size: int) -> Iterator[Row]:
    """The rows, in their order. One that is deleted meanwhile is left out. No join may repeat a row."""
    keys = list(rows.values_list("pk", flat=True))
    # The filter may list thousands of ids, which need not be sent again with each batch.
    unfiltered = rows.all()
    unfiltered.query.clear_where()
    for start in range(0, len(keys), size):
        yield from unfiltered.filter(pk__in=keys[start : start + size])
