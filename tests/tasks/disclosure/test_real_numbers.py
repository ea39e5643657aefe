"""What participants are shown of scores in a unit of the gold's own."""

import math
import random

import pytest

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.services.comparisons.head_to_head import head_to_head
from tasks.services.submissions import accepting
from tests.tasks.builders import make_task, make_user, report, standings

TASK = "slug: {slug}\ntitle: Numbers\ntechnology: regression\nranking_metric: rmse\ngold: gold.csv\n"


def table(values):
    rows = "".join(f"r{row},{value:.12f}\n" for row, value in enumerate(values))
    return Source("gold.csv", f"id,score\n{rows}".encode())


def host(gold, errors):
    """A submission for each RMSE. It is right in half of the rows, and equally wrong in the others."""
    weights = random.Random(1).sample([0, math.sqrt(2)] * (len(gold) // 2), len(gold))
    task = make_task(text=TASK, files={"gold.csv": table(gold)})
    sent = []
    for number, error in enumerate(errors):
        team = Viewer.of(make_user(f"team-{number}"), task)
        output = table(value + error * weight for value, weight in zip(gold, weights, strict=True))
        sent.append(accepting.submit(team, output).submission)
    return task, sent


@pytest.mark.parametrize("unit", [1e-6, 1, 100])
def test_a_loss_keeps_four_significant_digits_in_any_unit(unit, run_jobs):
    generator = random.Random(0)
    task, sent = host([unit * generator.gauss(0, 5) for _ in range(200)], [1.23412 * unit, 1.23612 * unit])
    run_jobs()
    rows = standings(task).rows
    assert [row.rank for row in rows] == [1, 2]
    assert [row.metrics["rmse"]["value"] / unit for row in rows] == pytest.approx([1.234, 1.236])
    assert report(sent[0]).metrics["rmse"] == rows[0].metrics["rmse"]


def test_head_to_head_gives_participants_one_digit_of_a_relative_tolerance(run_jobs, organiser, visitor):
    # The standard deviation is 3.21, and the tolerance 2% of it.
    gold = [math.copysign(3.21, random.Random(row // 2).random() - 0.5) * (-1) ** row for row in range(200)]
    task, sent = host(gold, [0.001, -0.001])
    run_jobs()

    def reasons(user):
        return head_to_head(Viewer.of(user, task), sent[0].pk, sent[1].pk).explanation[1]

    assert "±0.064" in reasons(organiser)
    assert "±0.06000" in reasons(visitor)
