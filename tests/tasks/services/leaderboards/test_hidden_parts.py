import csv
import io
import random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import Leaderboard
from tasks.services import archives
from tasks.services.common.errors import Conflict, Forbidden
from tasks.services.golds.gold_versions import set_gold
from tasks.services.golds.parsing import GoldFiles, load_gold
from tasks.services.paper.exports import export_results
from tasks.services.people.accounts import create_token
from tasks.services.setup import phases, tracks
from tasks.services.setup.notices import task_notices
from tasks.services.submissions import accepting, history
from tests.tasks.builders import gold_file, make_task, make_user, report, send, standings, system_file

DEADLINE = "closes: 2998-01-01\n"
CLASSES = "slug: {slug}\ntitle: Synthetic\ntechnology: classification\ngold: gold.csv\nmetrics: [accuracy]\n"
TWO_PHASES = """\
slug: {{slug}}
title: Synthetic
technology: ner
phases:
  - {{{{slug: one, {}}}}}
  - {{{{slug: two, {}}}}}
"""
ROWS = range(1000)
LABELS = random.Random(0).choices("abc", k=len(ROWS))


def table(rows=ROWS, right=ROWS):
    lines = (f"{row},{LABELS[row] if row in right else 'ab'[LABELS[row] == 'a']}\n" for row in rows)
    return Source("gold.csv", f"id,label\n{''.join(lines)}".encode())


def class_task(rows=ROWS):
    return make_task(extra=DEADLINE, text=CLASSES, files={"gold.csv": table(rows)})


def hidden_places(task, **place):
    parsed = load_gold(Leaderboard.objects.get(phase__task=task, **place).gold)
    return set(parsed.unpack(parsed.hidden_sentences).nonzero()[0].tolist())


def publish(task, phase=None):
    phases.close_phase(Viewer.of(make_user("organiser"), task), phase)
    phases.publish_results(Viewer.of(make_user("organiser"), task), phase)


@pytest.mark.parametrize(
    ("extra", "share"),
    [
        ("", 0),
        (DEADLINE, 0.7),
        (DEADLINE + "blind: true\n", 0),
        (DEADLINE + "hidden_share: 0\n", 0),
        ("hidden share: 50%\n", 0.5),
    ],
)
def test_the_default_and_the_notice(organiser, extra, share):
    task = make_task(extra=extra)
    assert task.phases.get().hidden_share == share
    assert any("hidden_share" in notice for notice in task_notices(Viewer.of(organiser, task))) == bool(share)
    assert standings(task).part == ("public" if share else "whole")


def test_a_blind_phase_later_in_the_file_turns_the_default_off(db):
    task = make_task(
        text=TWO_PHASES.format("gold: dev.conll, closes: 2998-01-01", "gold: gold.conll, blind: yes")
    )
    assert [phase.hidden_share for phase in task.phases.all()] == [0, 0]


@pytest.mark.parametrize("written", ["1", "70", "-0.1", "most"])
def test_a_bad_share_is_refused_at_its_line(db, written):
    with pytest.raises(InputError, match="70%") as caught:
        make_task(extra=f"hidden_share: {written}\n")
    assert caught.value.problems[0].line == 5


def test_publishing_ranks_on_the_hidden_part_and_marks_the_team_that_probed(run_jobs, organiser, client):
    task = class_task()
    hidden = hidden_places(task)
    public = set(ROWS) - hidden
    honest = {*sorted(public)[::2], *sorted(hidden)[::2]}
    for team, right in (("prober", {*public, *sorted(hidden)[::5]}), ("honest", honest)):
        sent = accepting.submit(Viewer.of(make_user(team), task), table(right=right)).submission
    run_jobs()
    live = standings(task)
    assert [(row.team, row.metrics["accuracy"]["value"]) for row in live.rows] == [
        ("prober", 1),
        ("honest", 0.5),
    ]
    assert not any(row.whole_metrics or row.public_exceeds_hidden for row in live.rows)
    assert "only the public part" in client.get("/tasks/demo/leaderboard/").text

    publish(task)
    final = standings(task)
    scores = [
        (
            row.team,
            *(each["accuracy"]["value"] for each in (row.metrics, row.public_metrics, row.whole_metrics)),
        )
        for row in final.rows
    ]
    assert scores == [("honest", 0.5, 0.5, 0.5), ("prober", 0.2, 1, (300 + 140) / 1000)]
    assert [(row.best_rank, row.worst_rank, row.public_exceeds_hidden) for row in final.rows] == [
        (1, 1, False),
        (2, 2, True),
    ]
    assert (final.tokens, report(sent).part) == (700, "hidden")
    assert history.submission_diagnosis(*history.find_submission(organiser, sent.pk)).confusion
    assert client.get("/tasks/demo/leaderboard/").text.count("Fell on the hidden part") == 1
    entry = client.get(f"/tasks/demo/leaderboard/{final.rows[1].submission_id}/").text
    assert "<dt>Whole gold</dt><dd>44.00</dd>" in entry
    last = [*csv.DictReader(io.StringIO(export_results(Viewer.of(organiser, task), "csv").text()))][-1]
    assert [float(last[key]) for key in ("accuracy", "accuracy_public", "accuracy_whole")] == [0.2, 1, 0.44]
    assert "100.00* & 44.00" in export_results(Viewer.of(organiser, task), "tex").text()


def test_the_overall_ranking_domains_and_archives_follow_the_part(run_jobs, organiser):
    two_tracks = "overall_ranking: true\ntracks:\n  - {slug: a}\n  - {slug: b, independent: true}\n"
    task = make_task(extra=DEADLINE + two_tracks)
    assert hidden_places(task, track__slug="a") == hidden_places(task, track__slug="b")
    for track in "ab":
        send(task, track=track)
    run_jobs()
    public = standings(task, track="overall").rows[0].metrics
    in_news = standings(task, organiser, domain="news").rows[0].metrics

    def imported(slug):
        packed = SimpleUploadedFile("task.zip", archives.export_task(Viewer.of(organiser, task)).read())
        return archives.import_task(organiser, packed, slug=slug)

    live_copy = imported("live")
    publish(task)
    publish(live_copy)
    (row,) = standings(task, track="overall").rows
    assert row.public_metrics == public != row.metrics
    assert row.whole_metrics["overall"]["value"] == standings(task).rows[0].whole_metrics["f1"]["value"]
    assert standings(task, domain="news").rows[0].metrics != in_news
    for copy in (live_copy, imported("final")):
        (copied,) = standings(copy, track="overall").rows
        assert (copied.metrics, copied.public_metrics) == (row.metrics, row.public_metrics)


def test_the_same_rows_stay_hidden_through_corrections_and_new_rules(run_jobs, organiser):
    task = class_task()
    hidden = hidden_places(task)
    accepting.submit(Viewer.of(make_user("team-a"), task), table())
    run_jobs()
    order = random.Random(1).sample(ROWS, len(ROWS))
    set_gold(Viewer.of(organiser, task), GoldFiles(table(order, right=ROWS[10:])), reason="Ten labels.")
    run_jobs()
    assert {order[place] for place in hidden_places(task)} == hidden
    tracks.update_track(Viewer.of(organiser, task), "main", independent=True)
    run_jobs()
    assert {order[place] for place in hidden_places(task)} == hidden

    publish(task)
    set_gold(
        Viewer.of(organiser, task),
        GoldFiles(table(right=set(ROWS) - set(sorted(hidden)[:70]))),
        reason="More.",
    )
    run_jobs()
    (row,) = standings(task).rows
    assert (row.metrics["accuracy"]["value"], row.public_metrics["accuracy"]["value"]) == (0.9, 1)


def test_a_track_with_more_of_the_same_gold_hides_the_same_documents(db):
    two_tracks = "tracks:\n  - {slug: a, gold: half.conll}\n  - {slug: b}\n"
    task = make_task(extra=DEADLINE + two_tracks, files={"half.conll": gold_file(documents=15)})
    hidden = hidden_places(task, track__slug="b")
    assert {place for place in hidden if place < 75} == hidden_places(task, track__slug="a")
    assert 0 < len(hidden & set(range(75, 150))) < 75


def test_once_teams_have_submitted_the_share_can_only_go_to_zero(run_jobs, organiser):
    task = make_task(extra=DEADLINE)
    send(task)
    run_jobs()
    with pytest.raises(Conflict, match="only be set to 0"):
        phases.update_phase(Viewer.of(organiser, task), "main", hidden_share=0.8)
    phases.update_phase(Viewer.of(organiser, task), "main", hidden_share=0)
    run_jobs()
    plain = make_task("plain")
    send(plain)
    run_jobs()
    assert standings(task).rows[0].metrics["f1"]["value"] == standings(plain).rows[0].metrics["f1"]["value"]
    with pytest.raises(Conflict, match="only be set to 0"):
        phases.update_phase(Viewer.of(organiser, task), "main", hidden_share=0.7)


def test_a_file_sent_while_a_new_share_takes_over_shows_no_whole_score(run_jobs, organiser, task):
    accepting.add_baseline(Viewer.of(organiser, task), system_file(0.6), name="Simple")
    run_jobs()
    phases.update_phase(Viewer.of(organiser, task), "main", hidden_share=0.5)
    sent = send(task)
    assert standings(task).hidden
    run_jobs()
    assert (standings(task).part, len(standings(task).rows)) == ("public", 2)
    scorings = history.submission_scorings(*history.find_submission(make_user("team-a"), sent.pk))
    assert [each.gold_version for each in scorings if each.metrics] == [2]


def test_a_later_phase_on_the_same_gold_waits_for_the_results(run_jobs, organiser):
    task = make_task(
        text=TWO_PHASES.format("gold: gold.conll, closes: 2998-01-01", "gold: gold.conll, opens: 2020-01-01")
    )
    assert any("begins once" in notice for notice in task_notices(Viewer.of(organiser, task)))
    with pytest.raises(Forbidden, match="begins once"):
        send(task, phase="two")
    send(task)
    run_jobs()
    publish(task, "one")
    send(task, phase="two")
    run_jobs()
    (first,), (second,) = (standings(task, phase=phase).rows for phase in ("one", "two"))
    assert second.metrics["f1"]["value"] == first.whole_metrics["f1"]["value"]


def test_a_gold_that_another_phase_shows_first_cannot_be_hidden(run_jobs, organiser):
    with pytest.raises(InputError, match="is to hide"):
        make_task(text=TWO_PHASES.format("gold: gold.conll", "gold: gold.conll, closes: 2998-01-01"))
    task = make_task(extra=DEADLINE)
    send(task)
    run_jobs()
    publish(task)
    phases.add_phase(Viewer.of(organiser, task), "again", closes_at="2998-01-01")
    with pytest.raises(InputError, match="is to hide"):
        set_gold(Viewer.of(organiser, task), GoldFiles(gold_file()), phase="again")


@pytest.mark.parametrize("rows", [1, 2, 3, 12])
def test_a_tiny_gold_is_scored_and_published(run_jobs, organiser, rows):
    task = class_task(range(rows))
    accepting.submit(Viewer.of(make_user("team-a"), task), table(range(rows)))
    run_jobs()
    assert any("too small to split" in notice for notice in task_notices(Viewer.of(organiser, task))) == (
        rows == 1
    )
    publish(task)
    final = standings(task)
    assert (final.part, final.rows[0].metrics["accuracy"]["value"]) == ("whole" if rows == 1 else "hidden", 1)


def test_a_modelling_gold_is_never_part_of_the_hidden_share(run_jobs):
    task = make_task(extra=DEADLINE + "validation: holdout\nmodelling_gold: dev.conll\n")
    accepting.submit(
        Viewer.of(make_user("team-a"), task),
        Source("a.conll", system_file(corpus=1).data + system_file().data),
    )
    run_jobs()
    assert Leaderboard.objects.get().gold.tokens == 9 * 40
    publish(task)
    assert standings(task).tokens == 21 * 40


def test_the_form_and_the_endpoint_give_a_new_phase_the_default(client, organiser, task):
    client.force_login(organiser)
    client.post(
        "/tasks/demo/organise/structure/add-phase/", {"title": "A", "slug": "a", "closes_at": "2998-01-01"}
    )
    assert task.phases.get(slug="a").hidden_share == 0.7
    assert "hides 70%" in client.get("/tasks/demo/organise/").text
    made = client.post(
        "/api/v1/tasks/demo/phases/",
        {"slug": "b", "closes_at": "2998-01-01"},
        content_type="application/json",
        headers={"Authorization": f"Bearer {create_token(organiser, 'test')[1]}"},
    )
    assert made.json()["hidden_share"] == 0.7
