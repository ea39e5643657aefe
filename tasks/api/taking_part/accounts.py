"""The caller's account and tokens, and the operator's care of users."""

from typing import Any

from django.db import transaction
from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response

from evalsite.common.errors import InputError
from tasks.api.common.endpoints import FILE, BaseView, PageOf, SignedInView, endpoint
from tasks.api.common.shapes import SearchQuery, Shape
from tasks.disclosure import Actor
from tasks.operations.sign_in import limit_password_guesses
from tasks.services.people import account_care, accounts, own_data


class AccountSerializer(Shape):
    username = serializers.CharField()
    organiser = serializers.BooleanField(source="is_organiser")
    operator = serializers.BooleanField(source="is_staff")


class UserSerializer(AccountSerializer):
    active = serializers.BooleanField(source="is_active", help_text="False while it is locked.")


class PasswordSerializer(Shape):
    password = serializers.CharField(default="", trim_whitespace=False)


class ResetSerializer(Shape):
    revoke_tokens = serializers.BooleanField(default=False, help_text="Otherwise they go on working.")


class TokenSerializer(Shape):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField()
    created_at = serializers.DateTimeField(source="token.created", read_only=True)


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(source="secret", help_text="Shown this once.")


class UserChangeSerializer(Shape):
    organiser = serializers.BooleanField(required=False)
    active = serializers.BooleanField(required=False, help_text="False locks the account.")

    def to_internal_value(self, data: Any) -> Any:
        # In a form, a missing boolean would otherwise count as false.
        self.partial = True
        return super().to_internal_value(data)


class MeView(SignedInView):
    @endpoint(AccountSerializer)
    def get(self, user: Actor) -> object:
        """Whose token this is."""
        person = accounts.signed_in(user)
        is_organiser = accounts.may_organise(person)
        return {"username": person.username, "is_organiser": is_organiser, "is_staff": person.is_staff}


class OwnDataView(SignedInView):
    rate_scopes = {"GET": "format_check"}

    @endpoint(FILE)
    def get(self, user: Actor) -> object:
        """A zip of the caller's details, boards and submissions."""
        return own_data.export_own_data(user)


class DeletionView(SignedInView):
    @endpoint(body=PasswordSerializer)
    def post(self, user: Actor, password: str) -> None:
        """Delete the caller's account for good. Its teams keep their results."""
        limit_password_guesses(self.request)
        own_data.delete_account(user, password)


class TokensView(SignedInView):
    @endpoint(PageOf(TokenSerializer))
    def get(self, user: Actor) -> object:
        """The caller's API tokens."""
        return accounts.list_tokens(user)

    @endpoint(NewTokenSerializer, status=201, body=TokenSerializer)
    def post(self, user: Actor, **sent: Any) -> object:
        """Make a token. It lasts until it is revoked."""
        label, secret = accounts.create_token(user, **sent)
        return Response({**TokenSerializer(label).data, "token": secret}, 201)


class TokenView(BaseView):
    @endpoint()
    def delete(self, user: Actor, token: int) -> None:
        """Revoke a token."""
        accounts.revoke_token(user, token)


class UsersView(SignedInView):
    @endpoint(PageOf(UserSerializer), query=SearchQuery)
    def get(self, user: Actor, search: str) -> object:
        """For the operator: all accounts, newest first."""
        return accounts.list_users(user, search)


class UserView(BaseView):
    @endpoint(body=UserChangeSerializer)
    def put(self, user: Actor, username: str, **changes: Any) -> None:
        """For the operator: let a user create tasks or stop them, and lock or unlock their account."""
        accounts.require_operator(user)
        if not changes:
            raise InputError("Nothing to change was given.", "Give `organiser` or `active`.")
        with transaction.atomic():
            if "organiser" in changes:
                accounts.set_organiser(user, username, changes["organiser"])
            if "active" in changes:
                account_care.set_locked(user, username, not changes["active"])


class PasswordResetView(BaseView):
    @endpoint(PasswordSerializer, body=ResetSerializer)
    def post(self, user: Actor, username: str, **sent: Any) -> object:
        """For the operator: replace a user's password with a random one."""
        return {"password": account_care.reset_password(user, username, **sent)}


urlpatterns = [
    path("me/", MeView.as_view(), name="me"),
    path("me/data/", OwnDataView.as_view(), name="own-data"),
    path("me/deletion/", DeletionView.as_view(), name="deletion"),
    path("tokens/", TokensView.as_view(), name="tokens"),
    path("tokens/<int:token>/", TokenView.as_view(), name="token"),
    path("users/", UsersView.as_view(), name="users"),
    path("users/<str:username>/", UserView.as_view(), name="user"),
    path("users/<str:username>/password/", PasswordResetView.as_view(), name="password-reset"),
]
