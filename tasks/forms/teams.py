import hashlib
from typing import Any

from django import forms

from tasks.disclosure import Viewer
from tasks.forms.editing import EditForm
from tasks.models import Task

TERMS_CHANGED = "The terms changed after you opened this page. Read them again."


def terms_digest(task: Task) -> str:
    """A form carries it, so that nobody accepts terms that they were not shown."""
    return hashlib.sha256(task.terms.encode()).hexdigest()


def _anonymous() -> forms.BooleanField:
    return forms.BooleanField(
        label="Stay anonymous until the results are published",
        required=False,
        help_text="Others see an alias in place of your team and its systems. The organisers see your name.",
    )


class EnterForm(forms.Form):
    team_name = forms.CharField(
        max_length=160, required=False, help_text="By default, your user name. You can change it later."
    )
    anonymous = _anonymous()
    accept_terms = forms.BooleanField(label="I accept the terms of this task")
    terms_shown = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, viewer: Viewer, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial = {"anonymous": viewer.was_anonymous}
        self.terms_digest = terms_digest(viewer.task)
        self.fields["terms_shown"].initial = self.terms_digest
        if not viewer.task.terms:
            del self.fields["accept_terms"]
        if viewer.team:
            del self.fields["team_name"], self.fields["anonymous"]

    def clean(self) -> None:
        if self.cleaned_data.pop("terms_shown", "") not in ("", self.terms_digest):
            self.add_error(None, TERMS_CHANGED)
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["terms_shown"] = self.terms_digest  # type: ignore[index]


class TeamForm(EditForm):
    name = forms.CharField(label="Team name", max_length=160)
    anonymous = _anonymous()


class PersonForm(forms.Form):
    username = forms.CharField(
        label="User name", max_length=150, help_text="They need an account on this site."
    )
