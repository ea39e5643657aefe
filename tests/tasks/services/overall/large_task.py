"""A task of many tracks and teams, written straight into the database. Its scores are synthetic."""

from copy import copy

import numpy as np

from evalsite.scoring.technologies.registry import load_technology
from tasks.models import Entry, Evaluation, Fit, Leaderboard, StoredFile, Submission, Team
from tasks.services.comparisons.shown_scores import compare_shown
from tasks.services.leaderboards.live_ranges import told_apart
from tests.tasks.builders import make_task

NAMES = ("xlm_roberta_large_crf_final", "mBERT", "ensemble-of-five-adapters", "svm")


def large_task(slug, tracks, teams):
    """Its last team has entered only every second track."""
    task = make_task(slug, "overall_ranking: true\n")
    first = Leaderboard.objects.get(phase__task=task)
    random = np.random.default_rng(0)
    members = Team.objects.bulk_create(Team(task=task, name=f"Team {at + 1}") for at in range(teams))
    skills = random.normal(0, 0.04, teams)
    for number in range(tracks):
        entered = teams - number % 2
        values = random.uniform(0.45, 0.8) + skills + random.normal(0, 0.015, teams)
        _fill(_copy_of(first, number), members[:entered], values[:entered].tolist(), random)
    first.track.delete()
    return task


def _copy_of(board, number):
    track = copy(board.track)
    track.pk = None
    track.slug = track.title = f"lang{number + 1}"
    track.save()
    gold = copy(board.gold)
    gold.pk = None
    gold.track = track
    gold.sentences += number
    gold.digest = track.slug
    gold.save()
    return Leaderboard.objects.create(phase=board.phase, track=track, gold=gold)


def _fill(board, teams, values, random):
    scores = [
        {"value": value, "low": value - 0.02, "high": value + 0.02, "reliable": False, "method": "jackknife"}
        for value in values
    ]
    hashes = [random.bytes(32).hex() for _ in teams]
    files = StoredFile.objects.bulk_create(StoredFile(name="run", size=1, sha256=each) for each in hashes)
    submissions = Submission.objects.bulk_create(
        Submission(leaderboard=board, team=team, file=file, name=NAMES[at % len(NAMES)])
        for at, (team, file) in enumerate(zip(teams, files, strict=True))
    )
    evaluations = Evaluation.objects.bulk_create(
        Evaluation(
            submission=submission,
            gold=board.gold,
            status="scored",
            estimates=dict.fromkeys(board.gold.metrics, score),
            influence=random.normal(0, 0.1, 100).round(4).tolist(),
        )
        for submission, score in zip(submissions, scores, strict=True)
    )
    compared = compare_shown(load_technology("ner").metric("f1"), scores, 0.01)
    Entry.objects.bulk_create(
        Entry(
            submission=each.submission,
            evaluation=each,
            primary=True,
            best_rank=at.best_rank,
            worst_rank=at.worst_rank,
            group=at.group,
        )
        for each, at in zip(evaluations, compared.standings, strict=True)
    )
    board.fit = Fit.objects.create(
        gold=board.gold, version=1, by_metric={}, systems=len(teams), told_apart=told_apart(compared, hashes)
    )
    board.save()
