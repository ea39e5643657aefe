import pytest

import evalsite
from tasks.disclosure import Viewer
from tasks.services.people import teams
from tasks.services.setup import phases
from tasks.services.submissions import entries
from tests.tasks.builders import THREE_PHASES, gold_file, make_task, make_user, send, system_file


@pytest.fixture
def sent(task, run_jobs):
    submissions = send(task, "team-a", 0.9), send(task, "team-b", 0.7)
    run_jobs()
    return [submission.pk for submission in submissions]


def compared(client, a, b, **more):
    return client.get("tasks/demo/head-to-head/", {"a": a, "b": b, **more})


def test_stored_counts_give_what_the_files_give_rounded(api, sent):
    local = evalsite.compare(
        gold_file(), [system_file(0.9), system_file(0.7)], technology="ner", metric="recall"
    )
    (pair,), found = local.to_dict()["pairs"], compared(api("organiser"), *sent, metric="recall").json()
    assert [found[key] for key in ("difference", "low", "high")] == [
        round(pair[key], 4) for key in ("difference", "low", "high")
    ]
    assert (found["a"]["team"], found["verdict"]) == ("team-a", "better")
    assert "p_value" not in found


def test_domains_wait_until_the_gold_is_retired(api, task, organiser, sent):
    assert compared(api("team-a"), *sent).json()["domains"] is None
    assert [each["domain"] for each in compared(api("organiser"), *sent).json()["domains"]] == ["news", "web"]
    phases.close_phase(Viewer.of(organiser, task))
    phases.publish_results(Viewer.of(organiser, task))
    assert len(compared(api(), *sent).json()["domains"]) == 2


def test_an_earlier_submission_is_its_teams_alone(api, task, sent, run_jobs):
    send(task, "team-a", 0.8)
    run_jobs()
    assert [compared(api(user), *sent).status_code for user in ("team-a", "organiser", "team-b", None)] == [
        200,
        200,
        404,
        404,
    ]


@pytest.mark.parametrize("rule", [entries.hide_entry, entries.disqualify_entry])
def test_a_moderated_entry_is_not_compared(api, organiser, sent, rule):
    rule(organiser, sent[0], "Used the test data.")
    assert compared(api("team-b"), *sent).status_code == 404


def test_an_anonymous_team_stays_so(api, task, sent):
    teams.update_team(Viewer.of(make_user("team-a"), task), anonymous=True)
    assert b"team-a" not in compared(api("team-b"), *sent).content


def test_a_blind_phase_shows_nothing(api, db, run_jobs):
    task = make_task(text=THREE_PHASES)
    ids = [send(task, "team-a", quality, phase="test", track="ner").pk for quality in (0.9, 0.7)]
    run_jobs()
    assert compared(api("team-a"), *ids).status_code == 403
    assert compared(api("organiser"), *ids).status_code == 200


def test_bad_queries(api, sent):
    assert compared(api(), *sent, metric="bleu").status_code == 400
    assert compared(api(), sent[0], 10**30).status_code == 400
    assert compared(api(), sent[0], sent[0]).json()["verdict"] == "equivalent"
