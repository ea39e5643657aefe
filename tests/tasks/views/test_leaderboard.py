import html
import re
from datetime import timedelta

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from evalsite.common.scales import Proportion
from tasks.disclosure import Viewer
from tasks.services.leaderboards import reading
from tasks.services.leaderboards.standings import Column
from tasks.services.people import teams
from tasks.services.setup import phases
from tasks.services.submissions import entries
from tests.tasks.builders import SECRET_TYPE, THREE_PHASES, make_task, make_user, send
from tests.tasks.views.pages import client_of, poll, poll_address, row_names, words

BOARD = "/tasks/demo/leaderboard/"


@pytest.fixture
def filled(task, run_jobs):
    """team-a and team-b send the same file; team-c is far behind."""
    for name, quality in (("team-a", 0.9), ("team-b", 0.9), ("team-c", 0.4)):
        send(task, name, quality)
    run_jobs()
    return task


def links(response, label):
    """The text and address of each link of a filter."""
    nav = re.search(rf'aria-label="{label}">(.*?)</nav>', response.text)[1]
    return {text: html.unescape(address) for address, text in re.findall(r'href="(.*?)".*?>(.*?)</a>', nav)}


def test_an_empty_leaderboard_says_what_to_do(client, task):
    assert "No scores yet" in words(client.get(BOARD))


def test_rows_show_the_score_its_interval_and_the_data_needed(client, filled, visitor):
    text = words(client.get(BOARD))
    for row in reading.leaderboard(Viewer.of(visitor, filled)).rows:
        f1 = row.metrics["f1"]
        assert f"{100 * f1['value']:.2f} {100 * f1['low']:.2f}–{100 * f1['high']:.2f} Not reliable" in text
        assert f"needs {f1['tokens_needed']:,} tokens" in text
    assert "team-a and team-b share the lead" in text
    assert text.count("This test set measures a typical score to ±") == 1
    assert text.count("Rank certain") == 1


def test_a_line_parts_only_clear_groups_and_a_band_joins_the_rest(client, filled):
    above, below = client.get(BOARD).text.split("<tbody>")[1:]
    assert above.count('title="Band a: ranks 1 to 2"') == 2
    assert "team-c" in below and "Band a" not in below


def test_a_half_width_just_past_the_tolerance_does_not_show_as_within_it():
    column = Column("f1", "F1", Proportion(), tolerance=0.01)
    score = {"value": 0.5, "low": 0.49, "high": 0.51}
    assert [column.show(score | {"reliable": flag}).half_width for flag in (True, False)] == [
        "1.00",
        "1.01",
    ]


def test_a_clear_lead_is_claimed_only_while_it_holds(client, task, run_jobs):
    send(task, "team-a", 0.9)
    send(task, "team-c", 0.4)
    run_jobs()
    assert "clearly ahead of the rest" in words(client.get(BOARD))
    send(task, "team-b", 0.89, seed=1)
    run_jobs("score")
    assert "clearly ahead" not in words(client.get(BOARD))
    run_jobs()
    assert "could also be first" in words(client.get(BOARD))


def test_bars_share_the_axis_that_is_drawn(client, filled, visitor):
    page = client.get(BOARD).text
    ticks = np.array(re.findall(r'x="([\d.]+)%" y="16" text-anchor="middle">([\d.]+)<', page), float)
    dots = np.polyval(np.polyfit(*ticks.T, 1), np.array(re.findall(r'cx="([\d.]+)%"', page), float))
    ends = np.array(re.findall(r'"whisker" x1="([\d.]+)%" x2="([\d.]+)%"', page), float)
    assert (ends.min(), ends.max()) == (0, 100)
    scores = [
        100 * row.metrics["f1"]["value"] for row in reading.leaderboard(Viewer.of(visitor, filled)).rows
    ]
    assert dots == pytest.approx(scores, abs=0.06)


def test_sorting_features_the_metric_and_keeps_the_ranks(client, filled):
    page = client.get(BOARD + links(client.get(BOARD), "Sort by")["Recall"])
    assert "Rank by F1" in words(page)
    assert 'aria-sort="descending"><span>Recall' in page.text
    assert "Band a" not in page.text
    assert "sort=recall" in poll_address(page)


@pytest.mark.parametrize(("query", "status"), [("sort=x", 400), ("phase=x", 404), ("track=%00", 404)])
def test_a_bad_address_lists_the_choices(client, filled, query, status):
    page = client.get(f"{BOARD}?{query}")
    assert (page.status_code, "Choose from" in words(page)) == (status, True)


def test_only_organisers_filter_a_live_gold_by_domain(client, filled):
    organiser = client_of("organiser")
    address = BOARD + links(organiser.get(BOARD), "Domain")["news"]
    assert "share the lead on news" in words(organiser.get(address))
    assert "news" not in client.get(BOARD).text
    assert client_of("team-a").get(address).status_code == 403


def test_filters_lead_to_each_phase_and_track(client, db, run_jobs):
    task = make_task(text=THREE_PHASES)
    send(task, phase="test", track="ner")
    run_jobs()
    organiser = client_of("organiser")
    first = organiser.get(BOARD)
    assert row_names(first) == ["team-a"]
    tags = organiser.get(BOARD + links(first, "Track")["Chunks"])
    assert row_names(tags) == []
    assert links(tags, "Phase")["Development"] == "?phase=dev&track=tags"
    assert "once it has a score in every track" in words(
        organiser.get(BOARD + links(first, "Track")["Overall"])
    )


def test_each_interval_links_to_its_explanation(client, filled):
    address = html.unescape(re.search(r'</b><a href="(.*?)"', client.get(BOARD).text)[1])
    text = words(client.get(address))
    assert "Where this interval comes from" in text
    assert "1,200 tokens in 30 documents" in text
    assert SECRET_TYPE not in text


def test_a_poll_gets_nothing_until_the_table_changes(client, filled, run_jobs):
    address = poll_address(client.get(BOARD))
    assert poll(client, address).status_code == 204
    send(filled, "team-d", 0.99)
    run_jobs()
    update = poll(client, address)
    assert row_names(update)[0] == "team-d"
    assert "<html" not in update.text
    assert poll(client, poll_address(update)).status_code == 204


def test_the_cache_holds_nothing_of_one_user(client, filled):
    own = client_of("team-a").get(BOARD)
    assert own.text.count("data-own") == 1
    anyone = client.get(BOARD)
    assert not re.search("data-own|csrfmiddlewaretoken|Sign out", anyone.text)
    other = client_of("outsider").get(BOARD)
    assert "outsider" in other.text
    assert "data-own" not in other.text
    assert "outsider" not in client.get(BOARD).text


def test_what_an_organiser_saw_of_a_blind_phase_reaches_nobody_else(client, db, run_jobs):
    sent = send(make_task(extra="blind: true\n"), name="secret-system")
    run_jobs()
    seen = client_of("organiser").get(BOARD)
    assert "Only organisers see these scores" in words(seen)
    for other in (client, client_of("team-a")):
        for page in (other.get(BOARD), poll(other, poll_address(seen))):
            assert "Scores are not shown yet" in words(page)
            assert "secret-system" not in page.text
        assert other.get(f"{BOARD}{sent.pk}/").status_code == 404


def test_an_anonymous_team_alone_sees_its_name(client, filled):
    client.get(BOARD)
    teams.update_team(Viewer.of(make_user("team-c"), filled), anonymous=True)
    assert row_names(client_of("team-c").get(BOARD))[2] == "team-c"
    for other in (client, client_of("team-a")):
        assert "team-c" not in other.get(BOARD).text


def test_a_cached_page_notices_a_deadline_pass(client, filled, organiser, monkeypatch):
    closes_at = timezone.now() + timedelta(hours=1)
    phases.update_phase(Viewer.of(organiser, filled), "main", closes_at=closes_at)
    assert ">Open<" in client.get(BOARD).text
    monkeypatch.setattr("django.utils.timezone.datetime", _clock_at(closes_at + timedelta(minutes=2)))
    assert ">Closed<" in client.get(BOARD).text


def _clock_at(moment):
    return type("Clock", (type(moment),), {"now": classmethod(lambda cls, tz=None: moment)})


def test_contrastive_and_disqualified_entries_stand_apart(client, filled, organiser, run_jobs):
    send(filled, "team-a", 0.95, contrastive=True, name="with extra data")
    cheat = send(filled, "team-d", 1.0)
    run_jobs()
    entries.disqualify_entry(organiser, cheat.pk, "Trained on the test set.")
    page = client.get(BOARD)
    assert row_names(page) == ["team-a", "team-b", "team-c", "team-a"]
    assert re.search(
        "Contrastive runs.*with extra data.*Disqualified team-d.*Trained on the test", words(page)
    )


def test_names_stay_text(client, task, run_jobs):
    sent = send(task, name='<img src=x> data-team="1"', description="<script>x</script>")
    teams.update_team(Viewer.of(make_user("team-a"), task), name="<b>bold</b>")
    run_jobs()
    assert row_names(client.get(BOARD)) == ["<b>bold</b>"]
    for address in (BOARD, f"{BOARD}{sent.pk}/", f"/submissions/{sent.pk}/", "/tasks/demo/submissions/"):
        assert not re.search("<img src=x|<b>bold|<script>x", client_of("team-a").get(address).text)


def test_queries_do_not_grow_with_submissions(filled, run_jobs):
    member, organiser = client_of("team-a"), client_of("organiser")
    pages = [
        (member, f"/tasks/demo/{part}") for part in ("", "leaderboard/", "submit/", "submissions/", "team/")
    ]
    parts = ("", "submissions/", "teams/", "participants/", "log/", "results/")
    pages += [(organiser, f"/tasks/demo/organise/{part}") for part in parts]

    def queries():
        counts = {}
        for client, address in pages:
            with CaptureQueriesContext(connection) as captured:
                assert client.get(address).status_code == 200
            counts[address] = len(captured)
        return counts

    send(filled, "team-a", seed=99)
    before = queries()
    for seed in range(1, 4):
        send(filled, "team-a", seed=seed)
        send(filled, f"team-{seed}", seed=seed)
    run_jobs()
    for seed in range(7, 10):
        send(filled, "team-a", seed=seed)
    assert queries() == before
