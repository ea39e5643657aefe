from typing import Any

from allauth.account.forms import ChangePasswordForm
from django import forms

from tasks.disclosure import Actor
from tasks.services.common.validation import one_line
from tasks.services.people import accounts


class TokenForm(forms.Form):
    name = forms.CharField(
        label="Name of a new token", max_length=100, help_text="Such as “laptop” or “cluster”."
    )


class OwnTokenForm(TokenForm):
    def __init__(self, *args: Any, user: Actor, **options: Any) -> None:
        super().__init__(*args, **options)
        self.user = user

    def clean_name(self) -> str:
        """A reload sends the same name again, and must make no second token."""
        name = one_line(self.cleaned_data["name"])
        if accounts.list_tokens(self.user).filter(name=name).exists():
            raise forms.ValidationError(
                "You have a token of this name already, so no new one was made. "
                "If you did not copy it, revoke it and make another."
            )
        return name


class PasswordForm(ChangePasswordForm):
    revoke_tokens = forms.BooleanField(
        label="Also revoke all my tokens",
        required=False,
        help_text="Do so if someone else knew your password. Scripts and scorers that use them will stop.",
    )

    def save(self) -> None:
        super().save()
        if self.cleaned_data["revoke_tokens"]:
            accounts.revoke_all_tokens(self.user)


class DeletionForm(forms.Form):
    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "current-password"}),
    )
