"""The caller's account and tokens, and the operator's approval of organisers."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tasks.api.base import NOTHING, PageQuery, Shape, SignedInView, body, done, page_of, paged, query
from tasks.services.people import accounts


class AccountSerializer(Shape):
    username = serializers.CharField()
    organiser = serializers.BooleanField(source="is_organiser")
    operator = serializers.BooleanField(source="is_staff")


class TokenSerializer(Shape):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField()
    created_at = serializers.DateTimeField(source="token.created", read_only=True)


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(source="secret", help_text="Shown this once.")


class UserQuery(PageQuery):
    search = serializers.CharField(default="")


class ApprovalSerializer(Shape):
    organiser = serializers.BooleanField()


class MeView(SignedInView):
    @extend_schema(responses=AccountSerializer)
    def get(self, request: Request) -> Response:
        """Whose token this is."""
        user = accounts.signed_in(request.user)
        return Response(
            {"username": user.username, "organiser": accounts.may_organise(user), "operator": user.is_staff}
        )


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
    @extend_schema(parameters=[UserQuery], responses=page_of(AccountSerializer))
    def get(self, request: Request) -> Response:
        """For the operator: all accounts, newest first."""
        return paged(
            request, accounts.list_users(request.user, query(UserQuery, request)["search"]), AccountSerializer
        )


class UserView(APIView):
    @extend_schema(request=ApprovalSerializer, responses=NOTHING)
    def put(self, request: Request, username: str) -> Response:
        """For the operator: let a user create tasks, or stop them."""
        accounts.set_organiser(request.user, username, body(ApprovalSerializer, request)["organiser"])
        return done()


urlpatterns = [
    path("me/", MeView.as_view(), name="me"),
    path("tokens/", TokensView.as_view(), name="tokens"),
    path("tokens/<int:token>/", TokenView.as_view(), name="token"),
    path("users/", UsersView.as_view(), name="users"),
    path("users/<str:username>/", UserView.as_view(), name="user"),
]
