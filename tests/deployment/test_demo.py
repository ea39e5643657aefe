import re
import tempfile
from pathlib import Path

import pytest

from tests.processes.service import Service


@pytest.fixture
def scratch():
    """Not under `tmp_path`, which is too long for the address of a Unix socket."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def test_the_demo_fills_its_tasks_and_leaves_the_real_instance_alone(tmp_path, scratch):
    with Service(tmp_path, TMPDIR=str(scratch)) as service:
        demo = service.background("demo", "--port", service.port, ready="Ctrl-C").wait_until_ready()
        printed = demo.output()
        assert service.url in printed
        assert len(set(re.findall(r"password (\w+)", printed))) == 2

        boards = {name: service.leaderboard(f"synthetic-{name}") for name in ("ner", "spelling", "grammar")}
        assert [len(rows) for rows in boards.values()] == [8, 6, 6]
        scores = [row["metrics"]["f1"] for row in boards["ner"]]
        assert {score["reliable"] for score in scores} == {True, False}
        assert service.api("GET", "tasks/synthetic-ner/leaderboard/").json()["models"]["f1"]["systems"] == 8
        assert "synthetic" in service.http.get("/tasks/synthetic-ner/leaderboard/").text

        rates = [row["metrics"]["wer"]["value"] for row in service.leaderboard("synthetic-text")]
        assert len(rates) == 6
        assert rates == sorted(rates)

        token = re.findall(r"API token (\w+)", printed)[-1]
        sample = service.api("GET", "tasks/synthetic-ner/sample/", token).content
        assert service.result(service.submit("synthetic-ner", token, sample), token)["status"] == "scored"
        assert demo.stop() == 0
    assert not (tmp_path / "data").exists()
    assert not list(scratch.glob("evalsite-demo-*"))
