"""The caller's account and tokens, and the operator's care of users."""

from django.db import transaction
from django.http import FileResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.common.errors import InputError
from tasks.api.common.base import (
    FILE,
    NOTHING,
    PageQuery,
    Shape,
    SignedInView,
    body,
    done,
    page_of,
    paged,
    query,
)
from tasks.attachments import attachment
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


class TokenSerializer(Shape):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField()
    created_at = serializers.DateTimeField(source="token.created", read_only=True)


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(source="secret", help_text="Shown this once.")


class UserQuery(PageQuery):
    search = serializers.CharField(default="")


class UserChangeSerializer(Shape):
    organiser = serializers.BooleanField(required=False)
    active = serializers.BooleanField(required=False, help_text="False locks the account.")


class MeView(SignedInView):
    @extend_schema(responses=AccountSerializer)
    def get(self, request: Request) -> Response:
        """Whose token this is."""
        user = accounts.signed_in(request.user)
        return Response(
            {"username": user.username, "organiser": accounts.may_organise(user), "operator": user.is_staff}
        )


class OwnDataView(SignedInView):
    rate_scopes = {"GET": "format_check"}

    @extend_schema(responses=FILE)
    def get(self, request: Request) -> FileResponse:
        """A zip of the caller's details, boards and submissions."""
        return attachment(own_data.export_own_data(request.user))


class DeletionView(SignedInView):
    @extend_schema(request=PasswordSerializer, responses=NOTHING)
    def post(self, request: Request) -> Response:
        """Delete the caller's account for good. Its teams keep their results."""
        limit_password_guesses(request)
        own_data.delete_account(request.user, body(PasswordSerializer, request)["password"])
        return done()


class TokensView(SignedInView):
    @extend_schema(parameters=[PageQuery], responses=page_of(TokenSerializer))
    def get(self, request: Request) -> Response:
        """The caller's API tokens."""
        return paged(request, accounts.list_tokens(request.user), TokenSerializer)

    @extend_schema(request=TokenSerializer, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Make a token. It lasts until it is revoked."""
        label, secret = accounts.create_token(request.user, **body(TokenSerializer, request))
        return Response({**TokenSerializer(label).data, "token": secret}, 201)


class TokenView(APIView):
    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, token: int) -> Response:
        """Revoke a token."""
        accounts.revoke_token(request.user, token)
        return done()


class UsersView(SignedInView):
    @extend_schema(parameters=[UserQuery], responses=page_of(UserSerializer))
    def get(self, request: Request) -> Response:
        """For the operator: all accounts, newest first."""
        return paged(
            request, accounts.list_users(request.user, query(UserQuery, request)["search"]), UserSerializer
        )


class UserView(APIView):
    @extend_schema(request=UserChangeSerializer, responses=NOTHING)
    def put(self, request: Request, username: str) -> Response:
        """For the operator: let a user create tasks or stop them, and lock or unlock their account."""
        accounts.require_operator(request.user)
        changes = body(UserChangeSerializer, request, partial=True)
        if not changes:
            raise InputError("Nothing to change was given.", "Give `organiser` or `active`.")
        with transaction.atomic():
            if "organiser" in changes:
                accounts.set_organiser(request.user, username, changes["organiser"])
            if "active" in changes:
                account_care.set_locked(request.user, username, not changes["active"])
        return done()


class PasswordResetView(APIView):
    @extend_schema(request=None, responses=PasswordSerializer)
    def post(self, request: Request, username: str) -> Response:
        """For the operator: replace a user's password with a random one."""
        return Response({"password": account_care.reset_password(request.user, username)})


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
