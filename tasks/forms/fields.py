"""The fields that several forms have, and those that Django lacks."""

from collections.abc import Callable
from typing import Any

from django import forms

from evalsite.common.errors import InputError
from evalsite.common.user_values import read_fraction, read_whole_count
from evalsite.scoring.files.sources import Source
from evalsite.task_file.nodes import read_nodes
from evalsite.task_file.values import Reader


def slug_field(example: str) -> forms.SlugField:
    words = f"For addresses and commands, such as “{example}”. It cannot be changed later."
    return forms.SlugField(label="Short name", max_length=50, help_text=words)


def position_field() -> forms.IntegerField:
    return forms.IntegerField(min_value=0, max_value=999, help_text="Lower numbers come first.")


def gold_reason_field(label: str) -> forms.CharField:
    warning = "Everyone can read this on the leaderboard, so give away no answer."
    return forms.CharField(label=label, max_length=500, required=False, help_text=warning)


def code_field(rows: int, help_text: str) -> forms.CharField:
    """A field for text of several lines, in a fixed-width font."""
    widget = forms.Textarea({"rows": rows, "class": "code"})
    return forms.CharField(required=False, widget=widget, help_text=help_text)


def typed_number_field(*, required: bool = False, **options: Any) -> forms.CharField:
    """Kept as text, since how it is read depends on its metric."""
    return forms.CharField(required=required, max_length=50, empty_value=None, **options)


class CountField(forms.IntegerField):
    """In a text box, since a browser's box for numbers drops the k of 100k unseen."""

    widget = forms.TextInput

    def __init__(self, noun: str, **options: Any) -> None:
        super().__init__(required=False, **options)
        self.noun = noun

    def to_python(self, value: Any) -> Any:
        return _read_typed(value, lambda text: read_whole_count(text, self.noun))


class ShareField(forms.FloatField):
    """A share, rounded so that 70% and 0.7 are the same."""

    widget = forms.TextInput

    def to_python(self, value: Any) -> Any:
        return _read_typed(value, lambda text: round(read_fraction(text, "share"), 10))


def _read_typed(value: Any, read: Callable[[str], float]) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return read(value) if value.strip() else None
    except InputError as error:
        raise forms.ValidationError(str(error)) from None


class _SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFilesField(forms.FileField):
    widget = _SeveralFilesInput

    def clean(self, data: Any, initial: Any = None) -> tuple[Any, ...]:
        clean_one = super().clean
        return tuple(filter(None, (clean_one(file) for file in data or [None])))


class MappingField(forms.Field):
    """A small mapping, typed as in a task file: one `name: value` on each line."""

    def __init__(self, read: Reader, **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea({"rows": 3, "class": "code"}), **options)
        self.read = read

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return "\n".join(f"{name}: {_typed(item)}" for name, item in sorted(value.items()))

    def to_python(self, value: Any) -> Any:
        if not (value and value.strip()):
            return {}
        try:
            return self.read(read_nodes(Source("", value.encode(errors="replace"))))
        except InputError as error:
            problem = error.problems[0]
            place = f"Line {problem.line}: " if problem.line else ""
            raise forms.ValidationError(f"{place}{problem.cause} {problem.fix}") from None


def _typed(value: list[str] | float) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return str(value).removesuffix(".0")
