from typing import Any

from allauth.account.forms import ChangePasswordForm, ResetPasswordKeyForm
from django import forms
from django.contrib.auth.models import User
from django.db.models import QuerySet

from tasks.services.common.validation import one_line
from tasks.services.people import accounts


class TokenForm(forms.Form):
    name = forms.CharField(
        label="Name of a new token", max_length=100, help_text="Such as “laptop” or “cluster”."
    )

    def __init__(self, *args: Any, tokens: QuerySet[Any], **options: Any) -> None:
        super().__init__(*args, **options)
        self.tokens = tokens

    def clean_name(self) -> str:
        """A reload sends the same name again, and must make no second token."""
        name = one_line(self.cleaned_data["name"])
        if self.tokens.filter(name=name).exists():
            raise forms.ValidationError(
                "There is a token of this name already, so no new one was made. "
                "If you did not copy it, revoke it and make another."
            )
        return name


class RevokingForm(forms.Form):
    """Adds the offer to one of allauth's forms that set a password."""

    user: User
    revoke_tokens = forms.BooleanField(
        label="Also revoke all my tokens",
        required=False,
        help_text="Do so if someone else knew your password. Scripts and scorers that use them will stop.",
    )

    def save(self) -> None:
        super().save()  # type: ignore[misc]
        if self.cleaned_data["revoke_tokens"]:
            accounts.revoke_all_tokens(self.user)


class PasswordForm(RevokingForm, ChangePasswordForm):
    pass


class ForgottenPasswordForm(RevokingForm, ResetPasswordKeyForm):
    pass


class DeletionForm(forms.Form):
    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "current-password"}),
    )
