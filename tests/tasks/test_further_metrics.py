"""Hosted tasks that rank by a further metric."""

import random

import pytest
from sklearn import metrics as peer

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.services.golds import inputs
from tasks.services.submissions import accepting
from tests.tasks.builders import make_task, make_user, standings
from tests.tasks.views.pages import client_of, words

TASK = "slug: {slug}\ntitle: Synthetic\ngold: gold.txt\n"
RNG = random.Random(0)
GOLD = RNG.choices([1, 2, 3], k=300)
SYSTEM = [label if RNG.random() < 0.7 else 2 for label in GOLD]


def table(labels):
    rows = [f"{row},{label},{label % 2},d{row // 3}\n" for row, label in enumerate(labels)]
    return Source("file.csv", "".join(["id,label,odd,document\n", *rows]).encode())


def hosted(settings, gold, *systems):
    task = make_task("demo", settings, text=TASK, files={"gold.txt": gold})
    teams = [Viewer.of(make_user(f"team-{number}"), task) for number in range(len(systems))]
    assert inputs.check_format(teams[0], inputs.sample_submission(teams[0])).valid
    return task, [accepting.submit(*pair).submission for pair in zip(teams, systems, strict=True)]


def test_further_metrics_of_classification_reach_the_leaderboard(organiser, run_jobs):
    settings = "metrics: [mcc, quadratic_kappa, group_accuracy, f_beta]\noptions: {positive: 1}\n"
    task, _ = hosted(f"technology: classification\n{settings}", table(GOLD), table([2] * 300), table(SYSTEM))
    run_jobs()
    best, constant = standings(task).rows
    assert {key: score["value"] for key, score in best.metrics.items()} == pytest.approx(
        {
            "mcc": peer.matthews_corrcoef(GOLD, SYSTEM),
            "quadratic_kappa": peer.cohen_kappa_score(GOLD, SYSTEM, weights="quadratic"),
            "group_accuracy": sum(GOLD[at : at + 3] == SYSTEM[at : at + 3] for at in range(0, 300, 3)) / 100,
            "f_beta": peer.f1_score(GOLD, SYSTEM, labels=[1], average="macro"),
        },
        abs=1e-4,
    )
    assert constant.metrics["mcc"]["value"] is None
    form = client_of("organiser").get(f"/tasks/demo/organise/structure/tracks/{task.tracks.get().slug}/")
    assert "Harmonic macro F1" in words(form)


def test_several_label_columns_are_hosted(organiser, run_jobs):
    settings = "technology: classification\noptions: {label_columns: [label, odd]}\n"
    task, (submission,) = hosted(settings, table(GOLD), table(SYSTEM))
    run_jobs()
    odd = [[label % 2 for label in labels] for labels in (GOLD, SYSTEM)]
    expected = (peer.f1_score(GOLD, SYSTEM, average="macro") + peer.f1_score(*odd, average="macro")) / 2
    assert standings(task).rows[0].metrics["macro_f1"]["value"] == pytest.approx(expected, abs=1e-4)
    assert "By odd" in words(client_of("organiser").get(f"/submissions/{submission.pk}/diagnosis/"))


def test_the_lowest_ter_ranks_first(organiser, run_jobs):
    def text(ending):
        return Source("file.txt", "".join(f"line {number} {ending}\n" for number in range(40)).encode())

    task, _ = hosted("technology: translation\nranking_metric: ter\n", text("a b"), text("c d"), text("a d"))
    run_jobs()
    assert [row.metrics["ter"]["value"] for row in standings(task).rows] == [1 / 4, 2 / 4]


def test_a_gold_that_does_not_suit_a_metric_is_refused(organiser):
    gold = Source("gold.txt", b"low\nhigh\n" * 20)
    with pytest.raises(InputError, match="option order"):
        hosted("technology: classification\nmetrics: [quadratic_kappa]\n", gold)
