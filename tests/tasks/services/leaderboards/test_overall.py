from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks import corpora
from evalsite.common.errors import InputError
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.sampling.design import Design
from tasks.disclosure import Viewer
from tasks.services.errors import NotFound
from tasks.services.golds import gold_versions
from tasks.services.golds.parsing import GoldFiles
from tasks.services.leaderboards.overall import combine
from tasks.services.setup import tasks, tracks
from tasks.services.submissions.accepting import submit
from tasks.services.submissions.estimates import influence_of
from tests.shared_data import shared
from tests.tasks.builders import SMALLEST, gold_file, make_task, make_user, send, standings, system_file

TWO_TRACKS = SMALLEST + "overall_ranking: true\ntracks: [{{slug: one}}, {{slug: two}}]\n"


def width(score):
    return score["high"] - score["low"]


def test_two_copies_of_a_track_are_no_surer_than_one(run_jobs):
    task = make_task(text=TWO_TRACKS)
    for track in ("one", "two"):
        send(task, track=track)
    send(task, "team-b", track="one")
    run_jobs()
    board = standings(task, track="overall")
    (row,) = board.rows
    for part in ("value", "low", "high"):
        assert row.metrics["overall"][part] == pytest.approx(row.metrics["two"][part], abs=1e-4)
    assert "1 entrant" in board.notes[-1]


def test_errors_on_separate_texts_add_in_quadrature(organiser, run_jobs):
    task = make_task(text=TWO_TRACKS)
    gold_versions.set_gold(
        Viewer.of(organiser, task), GoldFiles(gold_file(corpus=1, documents=40)), track="two"
    )
    send(task, track="one")
    submit(Viewer.of(make_user("team-a"), task), system_file(corpus=1, documents=40), track="two")
    run_jobs()
    overall, one, two = standings(task, track="overall").rows[0].metrics.values()
    assert overall["value"] == pytest.approx((one["value"] + two["value"]) / 2, abs=1e-4)
    assert width(overall) == pytest.approx(np.hypot(width(one), width(two)) / 2, abs=5e-4)


def test_it_is_optional_and_needs_metrics_on_one_scale(task, organiser):
    with pytest.raises(NotFound, match="no overall ranking"):
        standings(task, track="overall")
    tracks.add_track(Viewer.of(organiser, task), "rate", "spelling", ranking_metric="false_flags_per_page")
    with pytest.raises(InputError, match="cannot average"):
        tasks.update_task(Viewer.of(organiser, task), overall_ranking=True)


def test_the_interval_holds_for_tracks_that_share_a_real_corpus():
    """Two taggers stand for one team's two tracks. Taking them as independent is shown to fall short."""
    shared("data/pos-en-ewt")
    data, random, draws = corpora.load("pos-en-ewt"), np.random.default_rng(0), 600
    metric = data.technology.metric()
    best = np.argsort(data.scores(metric))[-2:]
    names, truth = [list(data.counts)[index] for index in best], data.scores(metric)[best].mean()
    held = np.zeros(2)
    for _ in range(draws):
        sample = data.draw(random, 20_000)
        parsed = SimpleNamespace(design=Design.cut(sample.corpus), ranking=metric)
        sums = [parsed.design.sum_documents(sample.counts[name], metric.columns) for name in names]
        scores = [estimate(parsed.design, metric, each).to_dict() for each in sums]
        for index, together in enumerate((np.dot(*(influence_of(parsed, each) for each in sums)), 0)):
            found = combine(scores, np.array([[1, together], [together, 1]]), 0.01)
            held[index] += found["low"] <= truth <= found["high"]
    measured, independent = held / draws
    assert independent < 0.92 < measured < 0.98
