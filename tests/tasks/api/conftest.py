import pytest
from rest_framework.test import APIClient

from tasks.services.people.accounts import create_token
from tests.tasks.builders import make_user


class Api(APIClient):
    default_format = "json"

    def generic(self, method, path, *arguments, **options):
        return super().generic(method, f"/api/v1/{path}", *arguments, **options)


@pytest.fixture
def api(db):
    """`api("team-a")` is a client with that user's token, and `api()` a visitor's."""

    def client(username=None, **roles):
        made = Api()
        if username:
            made.credentials(
                HTTP_AUTHORIZATION=f"Bearer {create_token(make_user(username, **roles), 'test')[1]}"
            )
        return made

    return client
