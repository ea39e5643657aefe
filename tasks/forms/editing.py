"""The base of every form that edits stored values, which someone else may change while it is open."""

import hashlib
from functools import cached_property
from typing import Any

import msgspec
from django import forms
from django.http import QueryDict

from evalsite.common.errors import quote

_OPENED = "opened_with"


class EditForm(forms.Form):
    """Its `cleaned_data` leaves out the stored values that this person did not change.

    A hidden field carries a digest of each value that the form was opened with. Where someone else has
    changed the same field since, the form is refused once, and keeps what was typed.
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        # The labels of the fields that were sent as they were shown, but are stored otherwise by now.
        self.outdated: list[str] = []
        self.fields[_OPENED] = forms.CharField(
            required=False, widget=forms.HiddenInput, initial=lambda: self._present.urlencode()
        )

    def stored_values(self) -> dict[str, Any]:
        """What the fields would hold if the form were opened now."""
        return {
            name: field.to_python(field.prepare_value(self[name].initial))
            for name, field in self.fields.items()
            if name != _OPENED
        }

    def clean(self) -> None:
        opened = self._present.copy()
        for name, digest in QueryDict(self.cleaned_data.pop(_OPENED, "")).items():
            opened[name] = str(digest)
        for name, stored in self.stored_values().items():
            if name not in self.cleaned_data:
                continue
            typed = self._digest(name, self.cleaned_data[name])
            if typed == self._present[name]:
                del self.cleaned_data[name]
            elif typed == opened[name]:
                del self.cleaned_data[name]
                self.outdated.append(str(self[name].label))
            elif opened[name] != self._present[name]:
                self.add_error(name, _changed_meanwhile(stored))
                opened[name] = self._present.get(name, "")
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data[_OPENED] = opened.urlencode()  # type: ignore[index]

    @cached_property
    def _present(self) -> QueryDict:
        digests = QueryDict(mutable=True)
        for name, value in self.stored_values().items():
            digests[name] = self._digest(name, value)
        return digests

    def _digest(self, name: str, value: Any) -> str:
        if isinstance(self.fields[name], forms.MultipleChoiceField):
            value = sorted(value)
        if isinstance(value, str):
            # A browser sends every line break as CRLF.
            value = value.splitlines()
        encoded = msgspec.json.encode(value, enc_hook=repr, order="sorted")
        return hashlib.sha256(encoded).hexdigest()[:16]


def _changed_meanwhile(stored: Any) -> str:
    if isinstance(stored, list):
        stored = ", ".join(map(str, stored))
    now = "empty" if stored in (None, "") else quote(stored)
    return (
        f"Someone changed this after you opened the form, so nothing was saved. It is now {now}. "
        "Send the form again to replace that with yours."
    )
