import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from seqeval.metrics import f1_score

from evalsite.common.errors import InputError
from tasks.disclosure import Viewer
from tasks.models import Entry, Leaderboard
from tasks.services.golds.parsing import load_gold
from tasks.services.leaderboards import reading, refits
from tasks.services.setup import phases
from tasks.services.submissions import entries
from tests.tasks.builders import gold_file, make_task, make_user, ranked, send, standings, system_file


def tags(source):
    blocks = source.data.decode().strip().split("\n\n")
    return [[line.split("\t")[1] for line in block.splitlines() if "\t" in line] for block in blocks]


def seqeval_f1(keep=lambda sentence: True):
    """Of the default system, on the sentences whose number passes `keep`."""
    gold, system = (
        [each for n, each in enumerate(tags(file)) if keep(n)] for file in (gold_file(), system_file())
    )
    return round(f1_score(gold, system), 4)


def fits_shown():
    return set(Entry.objects.filter(primary=True).values_list("evaluation__fit__version", flat=True))


def test_the_first_row_has_its_interval_before_any_fit(task, run_jobs):
    send(task)
    run_jobs("score")
    board = standings(task)
    score = board.rows[0].metrics["f1"]
    assert score["low"] < score["value"] == seqeval_f1() < score["high"]
    assert (score["method"], board.ranges_pending) == ("jackknife", True)
    run_jobs()
    board = standings(task)
    assert (board.rows[0].metrics["f1"]["method"], board.ranges_pending) == ("model", False)


def test_equal_outputs_share_a_rank_and_a_group(task, run_jobs):
    for team, quality in (("weak", 0.4), ("one", 0.9), ("two", 0.9)):
        send(task, team, quality)
    run_jobs()
    rows = [(row.rank, row.best_rank, row.worst_rank, row.group) for row in standings(task).rows]
    assert rows == [(1, 1, 2, 1), (1, 1, 2, 1), (3, 3, 3, 2)]


def test_the_tasks_metrics_ranking_and_tolerance_apply(run_jobs):
    task = make_task(extra="metrics: [precision]\nranking_metric: Recall\ntolerance: 20%\n")
    send(task)
    run_jobs()
    board = standings(task)
    assert (board.ranking_metric, list(board.rows[0].metrics)) == ("recall", ["recall", "precision"])
    assert board.rows[0].metrics["recall"]["reliable"]


def test_sorting_by_another_metric_keeps_the_ranks(task, run_jobs):
    for seed in range(6):
        send(task, f"team-{seed}", seed=seed)
    run_jobs()
    rows = standings(task, sort="recall").rows
    recalls = [row.metrics["recall"]["value"] for row in rows]
    assert recalls == sorted(recalls, reverse=True)
    assert {row.team: row.rank for row in rows} == {row.team: row.rank for row in standings(task).rows}
    with pytest.raises(InputError, match="no column"):
        standings(task, sort="bleu")


def test_a_domains_score_is_that_of_its_sentences(task, organiser, run_jobs):
    send(task)
    run_jobs()
    score = standings(task, organiser, domain="web").rows[0].metrics["f1"]
    assert score["value"] == seqeval_f1(lambda sentence: sentence // 5 % 2 == 1) != seqeval_f1()
    send(task, "team-b", 0.5)
    run_jobs()
    assert [row.metrics["f1"] == score for row in standings(task, organiser, domain="web").rows] == [
        True,
        False,
    ]
    assert standings(task, organiser, domain="news").rows[0].metrics["f1"] != score


def test_holdout_scores_a_secret_fifth_of_the_documents(run_jobs):
    masks = []
    for slug in ("one", "two"):
        task = make_task(slug, "validation: holdout\n")
        send(task)
        run_jobs()
        scored = load_gold(Leaderboard.objects.get(phase__task=task).gold).design.scored_sentences
        assert scored.sum() == 30
        assert standings(task).rows[0].metrics["f1"]["value"] == seqeval_f1(scored.__getitem__)
        masks.append(scored.tolist())
    assert masks[0] != masks[1]


def test_with_a_modelling_gold_the_score_comes_from_the_other_file_alone(run_jobs):
    first, mark, rest = gold_file().data.partition(b"# newdoc id = d20\n")
    source = type(gold_file())
    files = {"model.conll": source("model.conll", first), "gold.conll": source("gold.conll", mark + rest)}
    task = make_task(extra="modelling_gold: model.conll\n", files=files)
    send(task)
    run_jobs()
    board = standings(task)
    assert board.rows[0].metrics["f1"]["value"] == seqeval_f1(lambda sentence: sentence >= 100)
    assert (board.validation, board.tokens) == ("holdout", 400)


def test_the_model_counts_each_team_once_and_all_final_rows_share_its_version(task, organiser, run_jobs):
    early = send(task, seed=0)
    run_jobs()
    for seed in range(1, 4):
        send(task, seed=seed)
    send(task, "team-b")
    run_jobs("score")
    assert fits_shown() == {1}
    assert run_jobs("refit") == 1
    assert (standings(task).models["f1"].systems, fits_shown()) == (2, {2})
    entries.choose_primary(make_user("team-a"), early.pk)
    run_jobs()
    # A new interval for it would be a figure that cost no quota.
    assert fits_shown() == {1, 2}
    phases.close_phase(Viewer.of(organiser, task))
    phases.publish_results(Viewer.of(organiser, task))
    assert fits_shown() == {2}


def test_a_row_that_arrives_during_a_fit_gets_the_new_version(task, run_jobs, monkeypatch):
    send(task)
    run_jobs("score")
    compare, seen = refits._fit, []

    def interrupted(*arguments):
        if seen:
            assert (len(ranked(task)), fits_shown()) == (2, {1})
        else:
            send(task, "team-b")
            run_jobs("score")
        seen.append(True)
        return compare(*arguments)

    monkeypatch.setattr(refits, "_fit", interrupted)
    assert run_jobs("refit") == 2


def test_the_model_takes_in_the_last_arrivals_and_is_then_frozen(task, organiser, run_jobs):
    first = send(task)
    run_jobs()
    send(task, "team-b", 0.6)
    phases.close_phase(Viewer.of(organiser, task))
    run_jobs()
    before = standings(task)
    assert (before.models["f1"].systems, before.models["f1"].frozen) == (2, True)
    entries.hide_entry(organiser, first.pk, "Withdrawn on request")
    run_jobs()
    after = standings(task)
    assert (after.models, after.rows[0].metrics) == (before.models, before.rows[1].metrics)
    assert (after.rows[0].best_rank, after.rows[0].worst_rank) == (1, 1)


def test_queries_do_not_grow_with_the_rows(task, run_jobs):
    def queries(teams):
        for team in teams:
            send(task, f"team-{team}", seed=team)
        run_jobs()
        with CaptureQueriesContext(connection) as captured:
            standings(task)
        return len(captured)

    assert queries(range(1)) == queries(range(1, 10))


def test_published_results_are_final_even_if_a_refit_was_still_waiting(task, organiser, run_jobs):
    send(task, "team-a", 0.9)
    send(task, "team-b", 0.6)
    run_jobs("score")
    phases.close_phase(Viewer.of(organiser, task))
    phases.publish_results(Viewer.of(organiser, task))
    published = standings(task)
    assert [row.best_rank for row in published.rows] == [1, 2]
    run_jobs()
    assert standings(task) == published


def test_only_organisers_see_the_exact_size_of_a_live_gold(organiser, visitor):
    task = make_task(files={"gold.conll": gold_file(documents=31)})
    assert [reading.leaderboard(Viewer.of(user, task)).tokens for user in (organiser, visitor)] == [
        31 * 5 * 8,
        1200,
    ]
