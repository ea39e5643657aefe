"""What costs no quota must follow from the scores that a participant was already given."""

import math
from itertools import combinations

import pytest

from evalsite.common.scales import PROPORTION
from evalsite.scoring.files.sources import Source
from tasks.api.results.boards import describe_board
from tasks.api.results.head_to_head import describe_head_to_head
from tasks.disclosure import Viewer, rounded
from tasks.models import Evaluation
from tasks.services.comparisons import boards
from tasks.services.comparisons.head_to_head import head_to_head
from tasks.services.leaderboards import reading
from tasks.services.setup import phases
from tasks.services.submissions import accepting, entries
from tests.tasks.builders import THREE_PHASES, make_task, make_user, report, send, standings, system_file

TWO_TRACKS = """\
slug: demo
title: Two tracks
overall_ranking: true
gold: gold.conll
tracks:
  - {{slug: ner, title: Entities, technology: ner}}
  - {{slug: tags, title: Chunks, technology: ner, ranking_metric: recall}}
"""


def bounds(pair):
    return pair.difference, pair.low, pair.high, pair.verdict


def independent_arm(ahead, behind):
    """Newcombe's square-and-add, for the arms that face each other."""
    return math.hypot(ahead["value"] - ahead["low"], behind["high"] - behind["value"])


def spoiled(source, every):
    """With some of its PER tags changed to LOC."""
    first, *parts = source.data.split(b"B-PER")
    tags = [b"B-PER" if number % every else b"B-LOC" for number in range(len(parts))]
    return Source(source.name, first + b"".join(tag + part for tag, part in zip(tags, parts, strict=True)))


def test_no_free_figure_depends_on_counts_beyond_the_shown_scores(run_jobs, organiser):
    task = make_task(text=TWO_TRACKS)
    team = make_user("team-a")
    sent = []
    for seed, quality in enumerate((0.8, 0.83, 0.86, 0.8, 0.9)):
        sent.append(send(task, "team-a", quality, seed=seed, track="ner").pk)
        run_jobs()
    send(task, "team-a", 0.86, seed=2, track="tags")
    rival = send(task, "team-b", 0.84, track="ner").pk
    run_jobs()
    board = boards.create_board(team, "Mine")
    boards.add_results(team, board.pk, [*sent, rival])

    def figures(user):
        found = [describe_board(boards.view_board(team, board.pk))] if user == team else []
        for a, b in combinations([sent[0], sent[2], rival], 2):
            found.append(describe_head_to_head(head_to_head(Viewer.of(user, task), a, b)))
        for a, b in combinations(sent, 2):
            found.append(describe_head_to_head(head_to_head(Viewer.of(user, task), a, b, "precision")))
        for submission in sent:
            entries.choose_primary(team, submission)
            run_jobs()
            found += [reading.leaderboard(Viewer.of(user, task), track=track) for track in ("ner", "overall")]
        return found

    before = figures(team)
    organisers_before = figures(organiser)
    # The same shown scores now stand on other counts.
    other = Evaluation.objects.get(submission=rival)
    for evaluation in Evaluation.objects.all():
        for estimate in evaluation.estimates.values():
            estimate.update({key: round(estimate[key], 4) + 4e-5 for key in ("value", "low", "high")})
        evaluation.counts = other.counts
        evaluation.influence = other.influence
        evaluation.save()
    assert figures(team) == before
    assert figures(organiser) != organisers_before


def test_choosing_marking_and_withdrawing_move_no_interval(task, run_jobs):
    team = make_user("team-a")
    sent = []
    for seed in range(4):
        sent.append(send(task, quality=0.6 + seed / 10, seed=seed))
        send(task, "team-b", seed=seed + 10)
        run_jobs()

    def figures():
        run_jobs()
        return [report(each).metrics for each in sent], standings(task).models

    before = figures()
    for act in (entries.choose_primary, entries.mark_contrastive, entries.withdraw):
        for submission in sent:
            act(team, submission.pk)
            assert figures() == before


def test_a_live_pair_follows_from_its_two_scores(task, run_jobs, visitor):
    a, b = send(task, "team-a", 0.9), send(task, "team-b", 0.7)
    run_jobs()
    ahead, behind = (report(each).metrics["recall"] for each in (a, b))
    pair = head_to_head(Viewer.of(visitor, task), a.pk, b.pk, "recall")
    assert pair.difference == pytest.approx(ahead["value"] - behind["value"])
    assert pair.difference - pair.low == pytest.approx(independent_arm(ahead, behind), abs=1e-4)
    assert pair.verdict == "better"
    assert "as they are shown" in pair.explanation[1]


def test_a_team_learns_that_a_small_change_helped_and_withdrawing_buys_no_such_pair(task, run_jobs):
    team = make_user("team-a")
    good = system_file(0.8)
    files = (spoiled(good, 6), good, spoiled(good, 7))
    sent = [accepting.submit(Viewer.of(team, task), file).submission for file in files]
    run_jobs()
    scores = [report(each).metrics["f1"] for each in sent]
    pair = head_to_head(Viewer.of(team, task), sent[1].pk, sent[0].pk)
    cautious = independent_arm(scores[1], scores[0])
    assert pair.difference < cautious
    assert pair.verdict == "better"
    assert round((pair.high - pair.low) / 2 / cautious, 2) in (0.3, 0.5, 0.7)

    entries.withdraw(team, sent[1].pk)
    apart = head_to_head(Viewer.of(team, task), sent[2].pk, sent[0].pk)
    assert (apart.high - apart.low) / 2 == pytest.approx(independent_arm(scores[2], scores[0]), rel=0.05)


def test_ranked_rows_are_narrowed_only_as_a_submission_left_them(task, run_jobs, visitor):
    good = system_file(0.8)
    rival = accepting.submit(Viewer.of(make_user("team-b"), task), good).submission
    team = make_user("team-a")
    earlier, latest = (
        accepting.submit(Viewer.of(team, task), spoiled(good, every)).submission for every in (5, 6)
    )
    run_jobs()
    assert head_to_head(Viewer.of(visitor, task), rival.pk, latest.pk).verdict == "better"
    entries.choose_primary(team, earlier.pk)
    run_jobs()
    pair = head_to_head(Viewer.of(visitor, task), rival.pk, earlier.pk)
    cautious = independent_arm(*(report(each).metrics["f1"] for each in (rival, earlier)))
    assert pair.difference - pair.low == pytest.approx(cautious, abs=1e-4)


def test_rows_that_no_team_can_vary_are_paired_while_a_later_phase_uses_the_gold(
    run_jobs, organiser, visitor
):
    task = make_task(text=THREE_PHASES)
    place = {"phase": "test", "track": "ner"}
    sent = [send(task, quality=quality, **place).pk for quality in (0.7, 0.8, 0.9)]
    rival = send(task, "team-b", **place).pk
    run_jobs()
    phases.close_phase(Viewer.of(organiser, task), "test")
    phases.publish_results(Viewer.of(organiser, task), "test")
    for a, paired in ((sent[2], True), (sent[0], False)):
        own, exact = (
            head_to_head(Viewer.of(user, task), a, rival) for user in (make_user("team-a"), organiser)
        )
        assert (bounds(own) == bounds(exact)) == paired


def test_rank_ranges_are_paired_for_the_rows_that_a_submission_left(task, run_jobs, organiser):
    good = system_file(0.8)
    files = [("team-a", good), ("team-b", spoiled(good, 6)), ("team-c", spoiled(good, 4))]
    files.append(("team-c", spoiled(good, 3)))
    sent = [accepting.submit(Viewer.of(make_user(team), task), file).submission for team, file in files]

    def ranges(user=None):
        run_jobs()
        return [(row.best_rank, row.worst_rank) for row in standings(task, user).rows]

    assert ranges() == ranges(organiser) == [(1, 1), (2, 2), (3, 3)]
    # The choice is free, so the chosen row is judged by its shown score. The others keep their verdict.
    entries.choose_primary(make_user("team-c"), sent[2].pk)
    assert ranges() == [(1, 2), (2, 3), (1, 3)] != ranges(organiser)
    entries.choose_primary(make_user("team-c"), sent[3].pk)
    assert ranges() == [(1, 1), (2, 2), (3, 3)]
    entries.choose_primary(make_user("team-c"), sent[2].pk)
    phases.close_phase(Viewer.of(organiser, task))
    assert ranges() == ranges(organiser)


def test_the_data_needed_is_rounded_up_to_two_digits():
    score = {"value": 0.5, "low": 0.4, "high": 0.6}
    needed = [
        rounded(score | {"tokens_needed": size}, PROPORTION)["tokens_needed"] for size in (7, 1200, 213_000)
    ]
    assert needed == [7, 1200, 220_000]
