from dataclasses import replace
from datetime import UTC, datetime

import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.services import archives
from tasks.services.common import audit
from tasks.services.common.errors import Conflict, Forbidden, NotFound
from tasks.services.golds import gold_versions, inputs
from tasks.services.golds.parsing import GoldFiles
from tasks.services.paper import exports
from tasks.services.people import registration, teams
from tasks.services.setup import content, phases, tasks, tracks
from tasks.services.submissions import accepting, entries, history
from tasks.services.submissions.zip_export import export_submissions
from tests.tasks.builders import (
    THREE_PHASES,
    gold_file,
    make_task,
    make_user,
    ranked,
    report,
    send,
    standings,
    system_file,
)

FOR_ORGANISERS = [
    audit.audit_log,
    archives.export_task,
    export_submissions,
    gold_versions.gold_versions,
    phases.close_phase,
    phases.list_extensions,
    phases.publish_results,
    registration.list_participants,
    tasks.delete_task,
    tasks.publish_task,
    tasks.update_task,
    teams.list_teams,
    lambda viewer: content.add_download(viewer, system_file()),
    lambda viewer: content.save_page(viewer, "page"),
    lambda viewer: gold_versions.set_gold(viewer, GoldFiles(gold_file())),
    lambda viewer: history.list_submissions(viewer, everyone=True),
    lambda viewer: phases.add_phase(viewer, "next"),
    lambda viewer: phases.grant_extension(viewer, 1, "2999-01-01"),
    lambda viewer: phases.update_phase(viewer, "main"),
    lambda viewer: registration.review_participant(viewer, "team-a", approve=True),
    lambda viewer: accepting.add_baseline(viewer, system_file()),
    lambda viewer: tasks.add_organiser(viewer, "team-a"),
    lambda viewer: teams.reinstate_team(viewer, 1),
    lambda viewer: tracks.remove_track(viewer, "main"),
]


def finish(task, phase=None):
    phases.close_phase(Viewer.of(make_user("organiser"), task), phase)
    phases.publish_results(Viewer.of(make_user("organiser"), task), phase)


@pytest.fixture
def blind(run_jobs, organiser):
    """A submission to the blind phase, and baselines in it and in the phase that shares its gold."""
    task = make_task(text=THREE_PHASES)
    for phase in ("test", "post"):
        accepting.add_baseline(Viewer.of(organiser, task), system_file(0.5), phase=phase, track="ner")
    sent = send(task, track="ner")
    send(task, track="tags")
    run_jobs()
    return task, sent


def test_organisers_rights_belong_to_that_tasks_organisers_alone(task, visitor):
    send(task)
    others = visitor, make_user("team-a"), make_user("other", organiser=True), make_user("op", operator=True)
    for user in others:
        for service in FOR_ORGANISERS:
            with pytest.raises(Forbidden):
                service(Viewer.of(user, task))


def test_a_draft_does_not_exist_for_anyone_else(task, organiser, visitor):
    sent = send(task)
    tasks.publish_task(Viewer.of(organiser, task), False)
    assert list(tasks.list_tasks(organiser)) == [task]
    for user in (visitor, make_user("team-a")):
        assert not tasks.list_tasks(user)
        for service in (*FOR_ORGANISERS, inputs.input_file, content.list_pages, registration.enter_task):
            with pytest.raises(NotFound, match="no task 'demo'"):
                service(Viewer.of(user, task))
    with pytest.raises(NotFound):
        report(sent)


def test_a_blind_phase_shows_no_score_by_any_service(blind, organiser, visitor):
    task, sent = blind
    user = make_user("team-a")
    for viewer in (visitor, user):
        for phase in ("test", "post"):
            for track in ("ner", "overall"):
                board = standings(task, viewer, phase=phase, track=track)
                assert board.hidden
                assert (board.rows, board.models, board.domains) == ([], {}, [])
                for file_format in exports.FORMATS:
                    with pytest.raises(Forbidden):
                        exports.export_results(Viewer.of(viewer, task), file_format, phase=phase, track=track)
    assert (report(sent).status, report(sent).metrics) == ("scored", None)
    assert [each.metrics for each in history.list_submissions(Viewer.of(user, task))] == [None, None]
    assert [
        each.metrics for each in history.submission_scorings(*history.find_submission(user, sent.pk))
    ] == [None]
    with pytest.raises(Forbidden):
        history.submission_diagnosis(*history.find_submission(user, sent.pk))
    assert len(ranked(task, organiser, phase="test")) == 2


def test_closing_or_editing_a_blind_phase_shows_nothing_until_results_are_published(blind, organiser):
    task, sent = blind
    with pytest.raises(Conflict, match="Publish its results"):
        phases.update_phase(Viewer.of(organiser, task), "test", blind=False)
    phases.close_phase(Viewer.of(organiser, task), "test")
    assert report(sent).metrics is None
    with pytest.raises(Forbidden, match="begins once the results"):
        send(task, phase="post", track="ner")
    phases.publish_results(Viewer.of(organiser, task), "test")
    assert report(sent).metrics == standings(task, phase="test").rows[0].metrics
    assert report(send(task, track="ner")).phase == "post"
    with pytest.raises(Conflict, match="cannot reopen"):
        phases.update_phase(Viewer.of(organiser, task), "test", closes_at=None)


def test_results_wait_for_the_queue(task, organiser):
    send(task)
    with pytest.raises(Conflict, match="not finished for 1 submission"):
        finish(task)


def test_an_earlier_phase_cannot_show_scores_on_a_blind_gold_or_a_corrected_copy(blind, organiser):
    task, _ = blind
    for gold in (gold_file(), system_file(0.99)):
        with pytest.raises(InputError, match="gold of the blind phase 'Test'"):
            gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(gold), phase="dev", track="tags")


def test_correcting_a_gold_without_text_does_not_open_the_phase_that_waits(organiser):
    text = (
        "slug: {slug}\ntitle: Labels\ntechnology: classification\ngold: gold.txt\n"
        "phases: [{{slug: test, blind: true}}, {{slug: post, opens: 2020-01-01}}]\n"
    )
    task = make_task(text=text, files={"gold.txt": Source("gold.txt", b"a\nb\na\nb\n")})
    gold_versions.set_gold(
        Viewer.of(organiser, task), GoldFiles(Source("gold.txt", b"a\nb\na\na\n")), phase="post"
    )
    assert "begins once the results" in standings(task, phase="post").hidden


def test_breakdowns_open_only_when_no_phase_uses_the_gold(blind, organiser):
    task, sent = blind
    user = make_user("team-a")
    assert history.submission_diagnosis(*history.find_submission(organiser, sent.pk)).breakdowns
    finish(task, "test")
    with pytest.raises(Forbidden):
        history.submission_diagnosis(*history.find_submission(user, sent.pk))
    for domain in ("web", "no-such-domain"):
        with pytest.raises(Forbidden):
            standings(task, user, phase="test", domain=domain)
    finish(task, "post")
    assert history.submission_diagnosis(*history.find_submission(user, sent.pk)).breakdowns
    assert standings(task, phase="test", domain="web").domains == ["news", "web"]


def test_scores_are_rounded_and_come_without_counts(task, run_jobs):
    sent = send(task)
    run_jobs()
    for score in (*report(sent).metrics.values(), *standings(task).rows[0].metrics.values()):
        assert set(score) <= {"value", "low", "high", "reliable", "method", "tokens_needed"}
        assert all(score[key] == round(score[key], 4) for key in ("value", "low", "high"))


def test_a_rivals_submission_does_not_exist(task):
    sent = send(task)
    send(task, "rival")
    for service in (history.submission_report, history.submission_file, history.find_submission):
        with pytest.raises(NotFound):
            service(make_user("rival"), sent.pk)


def test_the_input_waits_for_its_phase_and_for_signing_in(task, organiser, visitor):
    with pytest.raises(Forbidden, match="Sign in"):
        inputs.input_file(Viewer.of(visitor, task))
    phases.update_phase(Viewer.of(organiser, task), "main", opens_at="2999-01-01")
    for service in (
        inputs.input_file,
        inputs.sample_submission,
        lambda *a: inputs.check_format(*a, system_file()),
    ):
        with pytest.raises(Forbidden, match="not opened"):
            service(Viewer.of(make_user("team-a"), task))


def test_an_anonymous_team_is_known_only_to_itself_and_the_organisers_until_publication(
    task, organiser, visitor, run_jobs
):
    registration.enter_task(Viewer.of(make_user("shy"), task), team_name="Shy lab", anonymous=True)
    send(task, "shy", name="ShyNet", description="By shy people", link="https://shy.example/")
    run_jobs()
    for viewer in (visitor, make_user("rival")):
        assert standings(task, viewer).rows[0].team_id is None
        for file_format in exports.FORMATS:
            assert b"shy" not in exports.export_results(Viewer.of(viewer, task), file_format).data.lower()
    assert ranked(task, make_user("shy")) == ranked(task, organiser) == [("Shy lab", "ShyNet")]
    assert len({Viewer.of(user, task).cache_key for user in (visitor, make_user("shy"), organiser)}) == 3
    finish(task)
    assert ranked(task) == [("Shy lab", "ShyNet")]


def test_the_cache_key_changes_with_all_that_is_shown(task, organiser, visitor, run_jobs):
    sent = send(task)
    keys = [Viewer.of(visitor, task).cache_key]
    for change in (
        lambda: run_jobs("score"),
        lambda: run_jobs("refit"),
        lambda: teams.update_team(Viewer.of(make_user("team-a"), task), name="Renamed"),
        lambda: entries.hide_entry(organiser, sent.pk, "Testing"),
        lambda: phases.update_phase(Viewer.of(organiser, task), "main", closes_at="2998-01-01"),
    ):
        change()
        keys.append(Viewer.of(visitor, task).cache_key)
    keys.append(replace(Viewer.of(visitor, task), now=datetime(2999, 1, 1, tzinfo=UTC)).cache_key)
    assert len(set(keys)) == len(keys)
    assert Viewer.of(make_user("team-a"), task).cache_key == keys[-2]
