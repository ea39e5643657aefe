import gzip

import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.jobs.leases import claim_next
from tasks.jobs.running import run
from tasks.models import Leaderboard
from tasks.services.common.errors import Conflict
from tasks.services.golds import gold_versions, inputs, parsing
from tasks.services.golds.parsing import GoldFiles
from tasks.services.setup import content, tracks
from tasks.services.submissions import history
from tests.tasks.builders import (
    SECRET_TYPE,
    gold_file,
    make_task,
    make_user,
    ranked,
    report,
    send,
    standings,
    system_file,
)

# A correction under which the weaker system is right throughout.
CORRECTED = GoldFiles(system_file(0.6, name="corrected.conll"))


@pytest.fixture
def sent(task, run_jobs):
    both = send(task, "strong", 0.9), send(task, "weak", 0.6)
    run_jobs()
    return both


def test_a_gold_is_profiled_at_once(task, organiser):
    profile = gold_versions.gold_versions(Viewer.of(organiser, task)).get().profile
    assert (profile["sentences"], profile["tokens"], profile["scored_documents"]) == (150, 1200, 30)
    assert dict(profile["domains"]) == {"news": 600, "web": 600}
    assert dict(profile["labels"])["PER"] == gold_file().data.count(b"B-PER")


def test_a_correction_takes_over_all_at_once_and_keeps_earlier_evaluations(task, organiser, sent, run_jobs):
    before = standings(task).rows
    gold_versions.set_gold(Viewer.of(organiser, task), CORRECTED, reason="Fixed the tags")
    run(claim_next("rescore", "tests"))
    run_jobs("refit")
    assert (standings(task).rows, standings(task).rescoring) == (before, True)
    assert len(history.submission_scorings(*history.find_submission(make_user("strong"), sent[0].pk))) == 1
    run_jobs()
    board = standings(task)
    assert (board.gold_version, board.rescoring, board.ranges_pending) == (2, False, False)
    assert (board.rows[0].team, board.rows[0].metrics["f1"]["value"]) == ("weak", 1)
    scorings = history.submission_scorings(*history.find_submission(make_user("weak"), sent[1].pk))
    assert [each.metrics["f1"]["value"] for each in scorings] == [before[1].metrics["f1"]["value"], 1]


def test_a_submission_sent_during_rescoring_counts_under_both_golds(task, organiser, sent, run_jobs):
    gold_versions.set_gold(Viewer.of(organiser, task), CORRECTED)
    late = send(task, "late", 0.6)
    run_jobs("score")
    assert report(late).metrics["f1"]["value"] < 1
    run_jobs()
    assert report(late).metrics["f1"]["value"] == 1


def test_a_second_correction_replaces_one_under_way(task, organiser, sent, run_jobs):
    gold_versions.set_gold(Viewer.of(organiser, task), CORRECTED)
    gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(gold_file()))
    run_jobs()
    assert (standings(task).gold_version, ranked(task)[0][0]) == (3, "strong")


def test_the_same_gold_again_changes_nothing(task, organiser, sent, run_jobs):
    assert gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(gold_file())).number == 1
    assert run_jobs() == 0


def test_a_gold_that_would_empty_the_leaderboard_needs_consent(task, organiser, sent, run_jobs):
    shorter = GoldFiles(gold_file(documents=20))
    with pytest.raises(Conflict, match="does not fit"):
        gold_versions.set_gold(Viewer.of(organiser, task), shorter)
    gold_versions.set_gold(Viewer.of(organiser, task), shorter, allow_invalid=True)
    run_jobs()
    assert (ranked(task), report(sent[0]).status) == ([], "invalid")


def test_a_change_of_rules_rescores_but_a_new_title_does_not(task, organiser, sent, run_jobs):
    tracks.update_track(Viewer.of(organiser, task), "main", title="Entities", language="en")
    assert run_jobs() == 0
    tracks.update_track(Viewer.of(organiser, task), "main", metrics=["recall"], independent=True)
    assert standings(task).ranking_metric == "f1"
    run_jobs()
    board = standings(task)
    assert (board.ranking_metric, board.models["recall"].grouping) == ("recall", "sentences")
    with pytest.raises(Conflict, match="technology stays"):
        tracks.update_track(Viewer.of(organiser, task), "main", technology="pos")


def test_side_files_can_be_kept_through_a_correction(organiser):
    task = make_task(extra="input: text.txt\n", files={"text.txt": Source("text.txt", b"The text.\n")})
    gold_versions.set_gold(Viewer.of(organiser, task), CORRECTED, keep_side_files=True)
    assert inputs.input_file(Viewer.of(organiser, task)).data == b"The text.\n"


def test_a_live_gold_cannot_be_handed_out(task, organiser):
    resaved = Source("train.gz", gzip.compress(gold_file().data.replace(b"\n", b"\r\n")))
    for copy in (gold_file(name="train.conll"), resaved):
        with pytest.raises(InputError, match="holds the answers"):
            gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(gold_file(), input=copy))
        with pytest.raises(InputError, match="holds the gold"):
            content.add_download(Viewer.of(organiser, task), copy)
    content.add_download(Viewer.of(organiser, task), CORRECTED.gold)
    with pytest.raises(InputError, match="public already"):
        gold_versions.set_gold(Viewer.of(organiser, task), CORRECTED)


def test_a_stored_gold_that_no_longer_reads_is_not_quoted_to_a_participant(task):
    stored = Leaderboard.objects.get().gold.files.get().file
    with stored.content.open("wb") as file:
        file.write(f"word\t{SECRET_TYPE}\n".encode())
    parsing._cache.clear()
    with pytest.raises(RuntimeError) as caught:
        inputs.check_format(Viewer.of(make_user("team-a"), task), system_file())
    assert SECRET_TYPE not in str(caught.value)


def test_references_are_refused_where_the_technology_reads_none(task, organiser):
    with pytest.raises(InputError, match="ner takes no further references"):
        gold_versions.set_gold(Viewer.of(organiser, task), GoldFiles(gold_file(), references=(gold_file(),)))


def test_a_gold_stored_with_unused_references_still_scores_and_can_be_corrected(task, organiser, run_jobs):
    version = Leaderboard.objects.get().gold
    version.files.create(role="reference", file=version.files.get().file)
    parsing._cache.clear()
    submission = send(task)
    run_jobs()
    assert submission.evaluations.get().status == "scored"
    assert gold_versions.set_gold(Viewer.of(organiser, task), CORRECTED, keep_side_files=True).number == 2


def test_parsed_golds_are_kept_within_a_budget(db, monkeypatch):
    one, two = (Leaderboard.objects.get(phase__task=make_task(slug)).gold for slug in ("one", "two"))
    kept = parsing.load_gold(one)
    assert parsing.load_gold(one) is kept
    monkeypatch.setattr(parsing, "CACHED_BYTES", kept.size)
    parsing.load_gold(two)
    assert parsing.load_gold(one) is not kept
