"""Checks rows against their fields' own rules, and words the result as bad input."""

import unicodedata
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import msgspec
from django.core.exceptions import ValidationError
from django.db import models

from evalsite.common.errors import InputError, quote
from tasks.services.common.errors import RowT

# They are part of ordinary spelling in Persian and in Indic scripts.
_JOINERS = "\u200c\u200d"


class FieldError(InputError):
    """Bad input in one setting, so that a form can mark its field and a task file can name its line."""

    def __init__(self, field: str, cause: str, fix: str = "") -> None:
        super().__init__(cause, fix)
        self.field = field


@contextmanager
def about(field: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise FieldError(field, error.problems[0].cause, error.problems[0].fix) from None


def assign(row: models.Model, values: Mapping[str, Any], allowed: Collection[str]) -> None:
    """Set and check these fields, without saving."""
    if unknown := values.keys() - set(allowed):
        raise InputError(f"There is no setting {quote(min(unknown))}.", f"Choose from: {', '.join(allowed)}.")
    set_fields(row, values)
    check(row)


def set_fields(row: models.Model, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        setattr(row, name, value)


def values_of(row: object, names: Collection[str]) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}


def check(row: models.Model) -> None:
    """Tidy a row's text, and refuse what its fields do not take. Relations are the caller's to check."""
    for field in row._meta.concrete_fields:
        if not (field.is_relation or field.primary_key or isinstance(field, models.BinaryField)):
            setattr(row, field.attname, _cleaned(field, row))


def save_checked(row: RowT) -> RowT:
    check(row)
    row.save()
    return row


def converted(value: object, kind: Any, field: str) -> Any:
    """A JSON field's value as the type that it must have."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise FieldError(field, f"Bad {field.replace('_', ' ')}: {error}.") from None


def one_line(text: str) -> str:
    """Text without control characters, nor those that hide or reorder what stands around them."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    return "".join(
        c for c in text if unicodedata.category(c) not in ("Cc", "Cf", "Cs") or c in _JOINERS
    ).strip()


def required_reason(reason: str) -> str:
    reason = one_line(reason)
    if not 0 < len(reason) <= 500:
        raise FieldError("reason", "A reason is needed.", "Say why, in at most 500 characters.")
    return reason


def _cleaned(field: "models.Field[Any, Any]", row: models.Model) -> Any:
    value = getattr(row, field.attname)
    if isinstance(field, models.TextField):
        value = (value or "").replace("\0", "").replace("\r\n", "\n").encode(errors="replace").decode()
    elif isinstance(field, models.CharField):
        value = one_line(value or "")
    if isinstance(value, str) and field.max_length and len(value) > field.max_length:
        cause = f"The {field.verbose_name} has more than {field.max_length:,} characters."
        raise FieldError(field.name, cause, "Shorten it.")
    if field.blank and value in field.empty_values:
        if field.null:
            return None
        return field.get_default() if value is None else value
    try:
        return field.clean(value, row)
    except ValidationError as error:
        choices = ", ".join(str(key) for key, _ in field.flatchoices)
        cause = f"Bad {field.verbose_name}: {error.messages[0]}"
        raise FieldError(field.name, cause, choices and f"Choose from: {choices}.") from None
