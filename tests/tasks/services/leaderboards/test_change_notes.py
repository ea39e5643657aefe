"""After a correction or a change of settings, the leaderboard and each submission say so."""

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.services import archives
from tasks.services.golds import gold_versions
from tasks.services.golds.parsing import GoldFiles
from tasks.services.setup import phases, tracks
from tasks.services.submissions import history
from tests.tasks.builders import THREE_PHASES, gold_file, make_task, make_user, report, send, standings
from tests.tasks.views.pages import client_of, words

REASON = "Some <b>people</b> were places."


def correct(task, labels=20, **place):
    gold = Source("gold.conll", gold_file().data.replace(b"B-PER", b"B-LOC", labels))
    gold_versions.set_gold(Viewer.of(make_user("organiser"), task), GoldFiles(gold), reason=REASON, **place)


def scorings(sent):
    return [
        bool(each.metrics)
        for each in history.submission_scorings(*history.find_submission(make_user(sent.sender), sent.pk))
    ]


def test_a_correction_is_noted_everywhere_with_the_earlier_score(task, run_jobs):
    sent = send(task)
    run_jobs()
    before = report(sent).metrics["f1"]
    correct(task)
    assert standings(task).changes == []
    run_jobs()
    [change] = report(sent).changes
    assert (change.kind, change.reason, change.earlier.score) == ("correction", REASON, before)
    assert standings(task).rows[0].earlier.score == before != report(sent).metrics["f1"]
    for page in ("/tasks/demo/leaderboard/", "/tasks/demo/submissions/", f"/submissions/{sent.pk}/"):
        text = words(client_of("team-a").get(page))
        assert "The gold was corrected" in text
        assert REASON in text
        assert f"F1 {100 * before['value']:.2f}" in text
    later = send(task, seed=1)
    run_jobs()
    assert (report(later).changes, standings(task).rows[0].earlier) == ([], None)


def test_a_change_of_settings_is_not_called_a_correction(task, organiser, run_jobs):
    sent = send(task)
    run_jobs()
    tracks.update_track(Viewer.of(organiser, task), "main", ranking_metric="recall")
    run_jobs()
    [change] = report(sent).changes
    assert (change.kind, change.earlier.metric) == ("settings", "f1")
    assert "ranking metric" in change.reason
    assert not task.events.filter(action="gold corrected").exists()
    assert "corrected" not in words(client_of("team-a").get("/tasks/demo/leaderboard/"))


def test_a_score_that_was_never_shown_stays_hidden_while_the_gold_is_live(organiser, run_jobs):
    task = make_task(text=THREE_PHASES)
    place = {"phase": "test", "track": "ner"}
    sent = send(task, **place)
    run_jobs()
    correct(task, **place)
    run_jobs()
    assert [change.earlier for change in report(sent).changes] == [None]
    assert [change.reason for change in standings(task, **place).changes] == [REASON]
    assert standings(task, organiser, **place).rows[0].earlier

    def publish(phase):
        phases.close_phase(Viewer.of(organiser, task), phase)
        phases.publish_results(Viewer.of(organiser, task), phase)

    publish("test")
    assert (standings(task, **place).rows[0].earlier, scorings(sent)) == (None, [False, True])
    publish("post")
    assert standings(task, **place).rows[0].earlier
    assert scorings(sent) == [True, True]


def test_a_version_that_never_took_over_gives_no_score(task, run_jobs):
    sent = send(task)
    run_jobs()
    correct(task, labels=1)
    correct(task, labels=2)
    run_jobs()
    assert scorings(sent) == [True, False, True]


def test_notes_travel_in_the_archive(task, organiser, run_jobs):
    send(task)
    run_jobs()
    correct(task)
    run_jobs()
    packed = Source("task.zip", archives.export_task(Viewer.of(organiser, task)).read())
    copy = archives.import_task(organiser, packed, slug="copy")
    assert standings(copy).changes == standings(task).changes != []
    assert standings(copy).rows[0].earlier == standings(task).rows[0].earlier is not None


def test_a_note_names_the_option_that_changed(task, organiser, run_jobs):
    send(task)
    tracks.update_track(Viewer.of(organiser, task), "main", labels=["withheld"])
    run_jobs()
    assert [change.reason for change in standings(task).changes] == ["Changed: labels."]
