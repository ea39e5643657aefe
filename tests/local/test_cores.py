"""Helpers are started whatever the size of the work, and this process waits until they have taken part."""

import os
import subprocess
import sys
import threading

import psutil
import pytest

import evalsite
from benchmarks.speed.every_technology import files_for
from evalsite.common.errors import InputError
from evalsite.local import cores
from evalsite.scoring.technologies.registry import BUILT_IN

GOLD = ["a", "b", "a", "b"]


class Sharing:
    """Its `progress` holds this process back until a helper has answered, or failed, for one system."""

    def __init__(self, monkeypatch):
        self.answers = []
        self._has_answer = threading.Event()
        hand_over = cores._hand_over

        def recorded(process, open_system, result):
            try:
                hand_over(process, open_system, result)
            finally:
                self.answers.append(type(result.exception() or result.result()).__name__)
                self._has_answer.set()

        monkeypatch.setattr(cores, "_hand_over", recorded)
        monkeypatch.setattr(cores, "WORTHWHILE_SECONDS", -1)
        monkeypatch.setattr(cores, "_room_for_helpers", lambda technology: 1)

    def progress(self, work, done, total):
        if done == 1:
            assert self._has_answer.wait(60)


@pytest.fixture
def sharing(monkeypatch):
    before = set(psutil.Process().children())
    yield Sharing(monkeypatch)
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize("technology", BUILT_IN)
def test_a_helper_gives_the_counts_and_warnings_of_this_process(technology, tmp_path, sharing):
    files = files_for(tmp_path / "files", technology, 2_000)
    systems = {"here": files.systems[0], "other": files.systems[1], "there": files.systems[0]}
    reading = {"technology": technology, "documents": files.documents, "progress": sharing.progress}
    result = evalsite.score(files.gold, systems, interval=False, **reading)
    counts = result.inputs.counts
    assert sharing.answers[0] == "Counts"
    assert list(counts) == list(systems)
    assert counts["there"].digest() == counts["here"].digest() != counts["other"].digest()
    assert counts["there"].remarks == counts["here"].remarks
    assert result.values["there"] == result.values["here"]


@pytest.mark.parametrize(("last", "answer"), [(["a"], "Source"), ("missing.csv", "InputError")])
@pytest.mark.parametrize(("second", "refused"), [(GOLD, "last|missing"), (["b"], "second")])
def test_the_first_bad_system_is_the_one_refused(sharing, second, refused, last, answer):
    systems = {"first": GOLD, "second": second, "last": last}
    with pytest.raises(InputError, match=refused):
        evalsite.score(GOLD, systems, technology="classification", progress=sharing.progress)
    assert sharing.answers[0] == answer


def test_the_work_of_a_helper_that_dies_is_done_here(sharing, monkeypatch):
    ask = cores._ask

    def killing(process, question):
        if not isinstance(question, cores.Counting):
            process.kill()
            process.wait()
        return ask(process, question)

    monkeypatch.setattr(cores, "_ask", killing)
    systems = {"first": GOLD, "second": GOLD, "last": ["a"] * 4}
    reading = {"technology": "classification", "progress": sharing.progress}
    result = evalsite.score(GOLD, systems, metrics=["accuracy"], interval=False, **reading)
    assert sharing.answers == ["Source"]
    assert [record["value"] for record in result.records()] == [1, 1, 0.5]


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import time, evalsite\n"
        "from evalsite.local import cores\n"
        "cores.WORTHWHILE_SECONDS = -1\n"
        "cores._room_for_helpers = lambda technology: 1\n"
        "print('run', file=open('runs.txt', 'a'), flush=True)\n"
        "systems = {name: ['a', 'b'] for name in 'xyz'}\n"
        "reading = {'technology': 'classification', 'progress': lambda *_: time.sleep(0.5)}\n"
        "print(*evalsite.score(['a', 'b'], systems, interval=False, **reading).values)\n"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("x y z\n", "")
    assert (tmp_path / "runs.txt").read_text() == "run\n"


def test_helpers_take_only_spare_cores_and_memory(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0, 1}, raising=False)
    monkeypatch.setattr(cores, "MAX_HELPERS_BYTES", 2**40)
    assert cores._room_for_helpers("ner") == 1
    assert cores._room_for_helpers("a-plug-in") == 0
    monkeypatch.setattr(cores, "MAX_HELPERS_BYTES", 1_000)
    assert cores._room_for_helpers("ner") == 0
