from typing import Any

from django import forms

from tasks.forms.editing import EditForm
from tasks.models import Task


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

    def __init__(self, *args: Any, task: Task, has_team: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        if not task.terms:
            del self.fields["accept_terms"]
        if has_team:
            del self.fields["team_name"], self.fields["anonymous"]


class TeamForm(EditForm):
    name = forms.CharField(label="Team name", max_length=160)
    anonymous = _anonymous()


class PersonForm(forms.Form):
    username = forms.CharField(
        label="User name", max_length=150, help_text="They need an account on this site."
    )
