import pytest

from tests.tasks.builders import make_user


@pytest.mark.parametrize("encoding", ["json", "multipart"])
def test_changing_one_fact_of_a_user_leaves_the_other(api, encoding):
    operator = api("operator", operator=True)
    make_user("team-a")
    assert operator.put("users/team-a/", {"organiser": True}, format=encoding).status_code == 204
    [user] = operator.get("users/?search=team-a").json()["results"]
    assert user == {"username": "team-a", "organiser": True, "operator": False, "active": True}
