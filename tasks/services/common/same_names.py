"""When two names of users or of teams are the same. Python decides, since each database has its own rule."""

import unicodedata

from django.db.models import Q, QuerySet

from evalsite.common.errors import quote
from tasks.services.common.errors import Conflict, RowT
from tasks.services.common.validation import one_line


def name_key(name: str) -> str:
    """Equal for names that differ only in letter case, or in how their characters are encoded."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return unicodedata.normalize("NFKC", folded)


def namesakes(rows: QuerySet[RowT], field: str, name: str) -> QuerySet[RowT]:
    key = name_key(one_line(name))
    found = [pk for pk, stored in rows.values_list("pk", field) if name_key(stored) == key]
    return rows.filter(pk__in=found)


def closest_namesakes(rows: QuerySet[RowT], field: str, name: str) -> list[RowT]:
    """Stored data may hold two rows of the same name. Each is then found by its own spelling."""
    for spelling in (name, one_line(name)):
        if spelling.isprintable() and (exact := list(rows.filter(**{field: spelling}))):
            return exact
    return list(namesakes(rows, field, name))


def find_named(rows: QuerySet[RowT], field: str, name: str) -> RowT | None:
    found = closest_namesakes(rows, field, name)
    if len(found) > 1:
        spellings = namesakes(rows, field, name).order_by("pk").values_list(field, flat=True)
        choices = " or ".join(map(quote, spellings))
        raise Conflict(f"{quote(name)} could be {choices}. Write the name exactly.")
    return found[0] if found else None


def search_names(rows: QuerySet[RowT], field: str, search: str) -> QuerySet[RowT]:
    """The rows whose name holds the text."""
    key = name_key(one_line(search))
    if not key:
        return rows
    # Both databases can match plain ASCII, which keeps the list of ids short.
    names = rows.prefetch_related(None).values_list("pk", field)
    others = [pk for pk, name in names if not name.isascii() and key in name_key(name)]
    return rows.filter(Q(**{f"{field}__icontains": key}) | Q(pk__in=others))
