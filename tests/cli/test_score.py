import json
import os

import pytest

import evalsite
from tests.command import run
from tests.shared_data import gold_file, system_files

GOLD = "Ann\tB-PER\nsaw\tO\nRome\tB-LOC\n"


@pytest.fixture
def files(tmp_path):
    (tmp_path / "gold.conll").write_text(GOLD)
    (tmp_path / "mine.conll").write_text(GOLD.replace("B-LOC", "B-\x1b[2JORG"))
    return tmp_path / "gold.conll", tmp_path / "mine.conll"


def test_json_has_the_fixed_shape_and_equals_the_python_result():
    gold, systems = gold_file("ner-wnut17"), system_files("ner-wnut17")[::-1]
    printed = json.loads(run("score", "--technology", "ner", gold, *systems, "--json").stdout)
    assert printed == evalsite.score(gold, systems, technology="ner").to_dict()
    assert [system["name"] for system in printed["systems"]] == [path.stem for path in systems]
    for system in printed["systems"]:
        assert list(system["metrics"]) == ["f1", "precision", "recall", "macro_f1"]
        for score in system["metrics"].values():
            assert score["low"] < score["value"] < score["high"]
            assert score["reliable"] == ((score["high"] - score["low"]) / 2 <= 0.01)


def test_the_table_shows_percentages_the_flag_and_the_errors_as_text(files):
    done = run("score", "-t", "NER", *files, "--metric", "recall", "--breakdown", "--errors")
    assert done.stdout.splitlines()[2].split()[:3] == ["Recall", "mine", "50.00"]
    assert "not reliable" in done.stdout
    assert done.stdout.splitlines()[-1].split() == ["3", "Rome", "LOC", r"\x1b[2JORG"]
    assert "\x1b" not in done.stdout + done.stderr


def test_an_interval_from_the_model_needs_no_statsmodels():
    corpus = "ner-uner-en"
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = run("score", "-t", "ner", gold_file(corpus), system_files(corpus)[0], "--json", env=environment)
    assert json.loads(done.stdout)["systems"][0]["metrics"]["f1"]["method"] == "model"
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not loaded & {"pandas", "scipy.stats", "statsmodels"}


def test_a_bare_score_is_only_values_and_loads_no_heavy_library(files):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = run("score", "-t", "ner", *files, "--json", "--no-interval", "--metric", "f1", env=environment)
    assert json.loads(done.stdout)["systems"][0]["metrics"] == {"f1": {"value": 0.5}}
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"django", "celery", "pandas", "scipy", "statsmodels"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-t", "dancing"], "Choose from: ner"),
        (["-t", "ner", "--metric", "bleu"], "Choose from: f1"),
        (["-t", "ner", "--option", "tagset=xpos"], "Its options are: labels"),
        (["-t", "ner", "--tolerance", "1"], "one point is 0.01"),
        (["-t", "ner", "absent.conll"], "absent.conll: Cannot read it"),
        (["-t", "translation"], "gold.conll, line 1: This looks like a column file"),
    ],
)
def test_bad_input_exits_with_2_and_a_message(files, arguments, words):
    done = run("score", *files, *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert "Traceback" not in done.stderr


def test_technologies_lists_options():
    assert "--option tagset=upos" in run("technologies").stdout


def test_an_accented_name_shows_where_the_terminal_is_not_utf8(files):
    gold, system = files
    named = system.rename(system.with_name("Zoë.conll"))
    done = run("score", "-t", "ner", gold, named, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0, done.stderr
    assert "Zo\\xeb" in done.stdout
