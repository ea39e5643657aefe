"""The fields that several forms have, and those that Django lacks."""

from typing import Any

from django import forms

from evalsite.common.errors import InputError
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
    """For text of several lines, in a fixed-width font."""
    widget = forms.Textarea({"rows": rows, "class": "code"})
    return forms.CharField(required=False, widget=widget, help_text=help_text)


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
