"""Saves some fields of many rows."""

from collections.abc import Sequence
from typing import Any

from django.db import connections, models


def save_fields(rows: Sequence[models.Model], names: Sequence[str]) -> None:
    """As `bulk_update`, which takes far longer to build its statement than the database takes to run it."""
    if not rows:
        return
    connection = connections["default"]
    table = rows[0]._meta
    quoted = connection.ops.quote_name
    fields: list[Any] = [table.get_field(name) for name in names]
    changes = ", ".join(f"{quoted(field.column)} = %s" for field in fields)
    statement = f"UPDATE {quoted(table.db_table)} SET {changes} WHERE {quoted(str(table.pk.column))} = %s"
    values = []
    for row in rows:
        own = [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
        values.append([*own, row.pk])
    with connection.cursor() as cursor:
        cursor.executemany(statement, values)
