"""Long leaderboards and matrices, on pages of five rows."""

import html
import re

import pytest

from tasks.models import Entry, Membership, Team
from tasks.services.common.access import lock_task
from tests.tasks.builders import make_user, standings
from tests.tasks.services.overall.large_task import large_task
from tests.tasks.views.pages import client_of, poll, poll_address, row_names, words

BOARD = "/tasks/long/leaderboard/"
API = "/api/v1/tasks/long/"


@pytest.fixture
def long(db, monkeypatch):
    """Twelve teams. The last lacks a track, so it has no overall rank."""
    monkeypatch.setattr("tasks.services.leaderboards.paging.PAGE_ROWS", 5)
    return large_task("long", tracks=2, teams=12)


def link(response, text):
    found = re.search(rf'href="([^"]*)"[^>]*>{text}</a>', response.text)
    return found and html.unescape(found[1])


def pages(client, path, query=""):
    found = [client.get(path + query)]
    while following := link(found[-1], "Next"):
        found.append(client.get(path + following))
    return found


def member_of(task, team_name):
    name = team_name.replace(" ", "-")
    Membership.objects.create(task=task, team=Team.objects.get(name=team_name), user=make_user(name))
    return client_of(name)


@pytest.mark.parametrize("view", [{}, {"sort": "recall"}, {"track": "lang2"}, {"track": "overall"}])
def test_the_pages_hold_every_row_once_and_in_order(client, long, view):
    found = pages(client, BOARD, "?" + "&".join(f"{key}={value}" for key, value in view.items()))
    whole = standings(long, **view)
    assert len(found) == 3
    assert [name for page in found for name in row_names(page)] == [row.team for row in whole.rows]
    assert all(f"{whole.rows[0].team} leads" in words(page) for page in found)
    assert ["Not ranked overall" in page.text for page in found] == [False, False, bool(whole.unranked)]


@pytest.mark.parametrize(
    ("page", "rows"),
    [("99", "11 to 12"), ("9" * 5000, "11 to 12"), ("x", "1 to 5"), ("0", "1 to 5")],
    ids=range(4),
)
def test_a_page_that_does_not_exist_gives_the_nearest(client, long, page, rows):
    assert f"Rows {rows} of 12" in words(client.get(BOARD, {"page": page}))


@pytest.mark.parametrize("path", [BOARD, f"{BOARD}matrix/"])
def test_each_participant_is_led_to_their_own_row(client, long, path):
    rows = standings(long).rows
    for row in (rows[0], rows[-1]):
        member = member_of(long, row.team)
        page = member.get(path + link(member.get(path), "Go to your row"), follow=True)
        assert re.search(r'id="own" data-own>.*?<span>(.*?)<', page.text, re.DOTALL)[1] == row.team
    for stranger in (client, client_of("stranger")):
        assert "Go to your row" not in stranger.get(path).text
        assert "data-own" not in stranger.get(path, {"page": "own"}, follow=True).text


def test_a_search_keeps_the_ranks_and_finds_no_anonymous_team(client, long):
    Team.objects.filter(name="Team 11").update(anonymous=True)
    ranks = {row.team: row.rank for row in standings(long).rows}
    found = client.get(f"{API}leaderboard/", {"search": "TEAM 1"}).json()["rows"]
    assert {row["team"]: row["rank"] for row in found} == {
        f"Team {n}": ranks[f"Team {n}"] for n in (1, 10, 12)
    }
    assert row_names(client.get(BOARD, {"search": "TEAM 1"})) == [row["team"] for row in found]
    assert "No team or system has “<b>” in its name" in words(client.get(BOARD, {"search": "<b>"}))


def test_a_search_finds_a_name_however_its_accents_are_encoded(client, long):
    Team.objects.filter(name="Team 3").update(name="\u00c9quipe")
    assert row_names(client.get(BOARD, {"search": "e\u0301quipe"})) == ["\u00c9quipe"]


def test_a_later_page_updates_itself(client, long):
    rows = standings(long).rows
    address = poll_address(client.get(BOARD, {"page": 2}))
    assert poll(client, address).status_code == 204
    Entry.objects.filter(pk=rows[0].submission_id).update(withdrawn=True, primary=False)
    lock_task(long.pk)
    assert row_names(poll(client, address)) == [row.team for row in rows[6:11]]


@pytest.mark.parametrize("what", ["leaderboard", "matrix"])
def test_a_program_gets_all_rows_unless_it_asks_for_a_page(client, long, what):
    whole = client.get(f"{API}{what}/").json()
    assert (len(whole["rows"]), whole["page"]) == (12, None)
    second = client.get(f"{API}{what}/", {"page": 2, "page_size": 7}).json()
    assert second["rows"] == whole["rows"][7:]
    assert second["page"] == {"number": 2, "pages": 2, "size": 7, "count": 12}
    assert client.get(f"{API}{what}/", {"page": 3, "page_size": 7}).status_code == 404


def test_an_export_from_a_later_page_is_whole(client, long):
    export = client.get(link(client.get(BOARD, {"page": 2}), "CSV"))
    assert export.getvalue().decode().count("Team ") == 12
