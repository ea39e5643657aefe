"""A field for a small mapping, typed as in a task file: one `name: value` on each line."""

from typing import Any

from django import forms

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.task_file.nodes import read_nodes
from evalsite.task_file.values import Reader


class MappingField(forms.Field):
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
