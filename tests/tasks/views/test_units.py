"""A score's unit and direction, on the pages and in the command."""

import pytest

from evalsite.common.scales import Correlation, Loss
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.services.leaderboards.standings import Column
from tasks.services.submissions import accepting
from tasks.views.leaderboards.scores import Ruler
from tests.command import run
from tests.tasks.builders import make_task, make_user
from tests.tasks.views.pages import client_of, words

TASK = "slug: {slug}\ntitle: Speech\ntechnology: text\nranking_metric: wer\ngold: gold.txt\n"
# One word of twelve is wrong.
GOLD = b"a b c d\ne f g h\ni j k l\n"
HEARD = GOLD.replace(b"f", b"x")


def test_an_error_rate_has_its_sign_and_says_that_lower_is_better(db, run_jobs, tmp_path):
    task = make_task(text=TASK, files={"gold.txt": Source("gold.txt", GOLD)})
    accepting.submit(Viewer.of(make_user("team-a"), task), Source("heard.txt", HEARD))
    run_jobs()
    page = words(client_of("organiser").get("/tasks/demo/leaderboard/"))
    assert "8.33%" in page
    assert "lower is better" in page
    (tmp_path / "gold.txt").write_bytes(GOLD)
    (tmp_path / "heard.txt").write_bytes(HEARD)
    assert (
        "8.33%" in run("score", "--technology", "text", tmp_path / "gold.txt", tmp_path / "heard.txt").stdout
    )


def labels(scale, low, high):
    ruler = Ruler.spanning(Column("key", "Title", scale, None), [{"low": low, "high": high}])
    return [label for _, label in ruler.ticks]


def test_long_tick_labels_stand_further_apart():
    assert labels(Correlation(), 0.701, 0.739) == ["0.71", "0.72", "0.73"]


@pytest.mark.parametrize("unit", [1e-4, 1, 100])
def test_the_axis_of_a_loss_fits_its_scores_in_any_unit(unit):
    ticks = [float(label) / unit for label in labels(Loss(), 1.1 * unit, 1.9 * unit)]
    assert len(ticks) >= 2
    assert 1.09 < min(ticks) < max(ticks) < 1.91
