import shlex
import subprocess
import sys
import threading
import time
from pathlib import Path

import msgspec
import psutil
import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.scorers.description import describe
from evalsite.scoring.scorers.figures import (
    Failed,
    Invalid,
    MetricFigures,
    Outcome,
    Scored,
    Subsets,
    counts_of,
)
from evalsite.scoring.scorers.folders import pack_folder
from evalsite.scoring.scorers.programs import load_program
from evalsite.scoring.scorers.runner import Runner
from evalsite.scoring.technologies.registry import load_technology
from evalsite.task_file import read_task_file
from tests.bundles.examples import zipped
from tests.processes.running import wait_for

OUTPUT = Source("$(name).txt", b"a\nc\n")


def program_of(folder, script, **settings):
    (folder / "scorer.py").write_text(f"import json, os, subprocess, sys, time\n{script}")
    command = shlex.join([sys.executable, "scorer.py", "{gold}", "{system}"])
    return load_program(describe({"command": command, **settings}), folder)


def outcome_of(folder, script, output=OUTPUT, stop=None, **settings):
    runner = Runner(program_of(folder, script, **settings), Source("gold.txt", b"a\nb\n"))
    outcome = runner.score(output, Subsets(2), stop=stop)
    return msgspec.json.decode(msgspec.json.encode(outcome), type=Outcome)


def test_the_scorer_gets_no_secret_and_no_name_of_the_senders(tmp_path, monkeypatch):
    for name in ("EVALSITE_TOKEN", "DATABASE_URL", "A_COPY"):
        monkeypatch.setenv(name, "a-secret-of-some-length")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "7")
    script = "print(sys.argv, os.environ['CUDA_VISIBLE_DEVICES'], 'a-secret' in str(os.environ))\n"
    outcome = outcome_of(tmp_path, script + "print(json.dumps({'f': 1, 'note': 'x'}, indent=0))")
    assert outcome.metrics == {"f": MetricFigures(1.0)}
    assert "system.txt'] 7 False" in outcome.log


def test_only_the_explicit_way_makes_a_file_invalid(tmp_path):
    invalid = outcome_of(tmp_path, "print(json.dumps({'invalid': 'Line 2 is empty.'})); sys.exit(1)")
    assert (type(invalid), invalid.message) == (Invalid, "Line 2 is empty.")
    failed = outcome_of(tmp_path, "print('{\"f\": 1}'); sys.exit('The gold says b.')")
    assert type(failed) is Failed
    assert "The gold says b." in failed.log


@pytest.mark.parametrize("names", [["../out"], ["/tmp/out"], ["a", "a/b"], ["a", "A"], ["x" * 300]])
def test_a_name_without_a_place_in_the_folder_is_invalid(tmp_path, names):
    output = Source("out.zip", zipped(dict.fromkeys(names, "a")))
    assert type(outcome_of(tmp_path, "", output)) is Invalid


@pytest.mark.parametrize(
    ("child", "limit", "words"),
    [
        ("pass", {"time_limit": 3}, "time limit"),
        ("held = b'x' * 200_000_000", {"memory_limit": 100}, "memory"),
    ],
)
def test_a_limit_ends_the_children_too(tmp_path, child, limit, words):
    code = f"import time; {child}; time.sleep(60)"
    script = f"child = subprocess.Popen([sys.executable, '-c', {code!r}], start_new_session=True)\n"
    outcome = outcome_of(tmp_path, script + "print(child.pid, flush=True); child.wait()", **limit)
    assert words in outcome.message
    deadline = time.monotonic() + 10
    while _is_alive(int(outcome.log)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def _is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_run_can_be_stopped(tmp_path):
    stop = threading.Event()
    stop.set()
    assert outcome_of(tmp_path, "time.sleep(60)", stop=stop).message == "The scorer was stopped."


def test_the_version_follows_the_script_and_not_the_display(tmp_path):
    first = program_of(tmp_path, "one").version()
    assert program_of(tmp_path, "one", metrics={"f1": "proportion"}, time_limit=5).version() == first
    assert program_of(tmp_path, "two").version() != first


@pytest.mark.parametrize(
    "figures",
    [
        MetricFigures(1.5, cuts=[0.5]),
        MetricFigures(0.5),
        MetricFigures(0.5, items=[0.5]),
        MetricFigures(0.9, items=[0.0, 1.0]),
    ],
)
def test_impossible_figures_are_refused(figures):
    metrics = load_technology("scorer", {"metrics": [{"key": "f", "scale": "proportion"}]}).metrics
    with pytest.raises(InputError, match="impossible"):
        counts_of(Scored({"f": figures}), Subsets(2, cuts=[b"\x80"]), metrics)


def task_file(scorer):
    return read_task_file(Source("task.yaml", f"slug: a\ntitle: A\ngold: g\nscorer: {scorer}\n".encode()))


def test_a_task_file_gives_the_service_no_command():
    read = task_file(
        "\n  command: secret {gold} {system}\n  time limit: 2 min\n  memory_limit: 2 GB\n"
        "  metrics:\n    F1: {scale: Proportion, tolerance: 2%}\n    wer: rate"
    )
    assert (read.scorers["main"].time_limit, read.scorers["main"].memory_limit) == (120, 2048)
    track = read.tracks[0].values
    assert "secret" not in str(track)
    f1, wer = load_technology(track["technology"], track["options"]).metrics
    assert (f1.key, f1.tolerance, wer.higher_is_better) == ("F1", 0.02, False)


@pytest.mark.parametrize(
    ("scorer", "words"),
    [
        ("run {gold}", "no .system."),
        ("run {system} | tail", "no shell"),
        ("x {system}\ntechnology: ner", "Keep"),
    ],
)
def test_a_bad_scorer_is_refused_with_its_line(scorer, words):
    with pytest.raises(InputError, match=f"line 4: .*{words}"):
        task_file(scorer)


def test_a_process_that_is_killed_leaves_no_script_running_and_no_gold(tmp_path):
    (tmp_path / "scorer.py").write_text(
        "import os, subprocess, sys\n"
        "child = subprocess.Popen(['sleep', '60'], start_new_session=True)\n"
        "open('noting', 'w').write(f'{os.getpid()} {child.pid} {sys.argv[1]}')\n"
        "os.rename('noting', 'noted'); child.wait()"
    )
    (tmp_path / "gold.txt").write_text("a\nb\n")
    scorer = shlex.join([sys.executable, "scorer.py", "{gold}", "{system}"])
    code = f"import evalsite; evalsite.score('gold.txt', ['gold.txt'], scorer={scorer!r})"
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as process:
        try:
            wait_for((tmp_path / "noted").exists, "the script")
            *pids, gold = (tmp_path / "noted").read_text().split(maxsplit=2)
            assert Path(gold).exists()
        finally:
            process.kill()
    wait_for(lambda: not Path(gold).parent.exists(), "the folder to go")
    wait_for(lambda: not any(_is_alive(int(pid)) for pid in pids), "the script to end")


def outcome_of_program(folder, script, names):
    """A scoring program in the shell's language, on a zip of files that hold a score of 1."""
    (folder / "program").mkdir()
    (folder / "program/score.sh").write_text(script)
    program = load_program(describe({"command": "sh score.sh", "program": "program"}), folder)
    gold = Source("gold.zip", pack_folder({"truth.txt": b"a\nb\n", "Q&A.csv": b"a\nb\n"}))
    output = Source("output.zip", zipped(dict.fromkeys(names, "f: 1\ninvalid: 0")))
    return Runner(program, gold).score(output, Subsets(2))


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("answer.txt", ["answer.txt", "Q&A.txt"]),
        ("answer.txt", ["R&D run/answer.txt", "__MACOSX/R&D run/._answer.txt", ".DS_Store"]),
        ("answer.txt", ["home/me/res/answer.txt"]),
        ("task1/answer.txt", ["task1/answer.txt"]),
        ("task1/answer.txt", ["mine/task1/answer.txt"]),
    ],
)
def test_a_program_that_forgives_a_missing_file_finds_it_in_any_wrapper(tmp_path, path, names):
    script = f"cd /app\ncp input/res/{path} output/scores.txt || echo f: 0 > output/scores.txt"
    assert outcome_of_program(tmp_path, script, names).metrics["f"].value == 1


def test_a_program_that_fails_without_the_folder_gets_it(tmp_path):
    script = "cp /app/input/res/*/answer.txt ${OUT:-/app/output}/scores.txt"
    assert outcome_of_program(tmp_path, script, ["team/answer.txt"]).metrics["f"].value == 1


@pytest.mark.parametrize("name", ["a;b.txt", "$(b).txt", "`b`/c", "Q&A.|b"])
def test_a_name_that_a_careless_script_would_run_never_reaches_it(tmp_path, name):
    outcome = outcome_of_program(tmp_path, "echo f: 1 > /app/output/scores.txt", ["answer.txt", name])
    assert "plain name" in outcome.message
