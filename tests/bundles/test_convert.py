import json
import zipfile

import pytest
import yaml

import evalsite
from evalsite.scoring.files.sources import Source
from evalsite.task_file import read_task_file
from tests.bundles import examples
from tests.command import run

# Of 200 and of 150 rows, every seventh is wrong.
ENGLISH = 171 / 200
GERMAN = 128 / 150


def convert(tmp_path, bundle):
    (tmp_path / "bundle.zip").write_bytes(bundle)
    converted = evalsite.convert_bundle(tmp_path / "bundle.zip", tmp_path / "task")
    return converted, yaml.safe_load(converted.task_file.read_text())


@pytest.mark.parametrize(
    ("bundle", "expected"),
    [
        (
            examples.codabench_bundle(),
            {"average": (ENGLISH + GERMAN) / 2, "Acc_EN": ENGLISH, "acc_de": GERMAN, "error": 1 - ENGLISH},
        ),
        (examples.codalab_bundle(), {"Acc_EN": ENGLISH, "acc_de": GERMAN}),
    ],
    ids=["codabench", "codalab"],
)
def test_a_bundle_converts_and_scores_a_zip_of_several_files(tmp_path, bundle, expected):
    converted, task = convert(tmp_path, bundle)
    (tmp_path / "mine.zip").write_bytes(examples.submission())
    gold = tmp_path / "task" / task["phases"][0]["gold"]
    scores = evalsite.score(gold, [tmp_path / "mine.zip"], scorer=converted.task_file).values["mine"]
    assert list(scores) == list(expected)
    for key, value in expected.items():
        assert scores[key]["value"] == pytest.approx(value)
        assert scores[key]["low"] < value < scores[key]["high"]


def test_what_codabench_states_is_carried_over(tmp_path):
    converted, task = convert(tmp_path, examples.codabench_bundle())
    assert (task["slug"], task["registration"]) == ("moods-2-languages", "open")
    first, second = task["phases"]
    assert (first["opens"], first["closes"]) == ("2020-02-01 00:00:00", "2097-12-31 23:59:59")
    assert (first["daily_quota"], first["total_quota"], second["total_quota"]) == (5, "unlimited", 3)
    assert second["blind"] and "blind" not in first
    scorer = read_task_file(Source.open(converted.task_file)).scorers["main"]
    assert [metric.direction for metric in scorer.metrics] == ["higher", "higher", "higher", "lower"]
    assert scorer.time_limit == 300
    assert (tmp_path / "task/scoring_program/scoring.py").read_text() == examples.CODABENCH_PROGRAM

    overview = (tmp_path / "task/pages/overview.md").read_text()
    for part in ("![Logo](logo.png)", "# Moods", "**this**", "![A figure](figure-one.png)", "| 1 | 2 |"):
        assert part in overview
    assert "alert" not in overview
    # Neither the later phase's texts, nor the gold that a page names as an image.
    offered = {download["file"].removeprefix("downloads/") for download in task["downloads"]}
    assert offered == {"logo.png", "figure-one.png", "development-starting-kit.zip"}
    left_out = "\n".join(converted.left_out)
    for part in ("Docker image", "ingestion program", "hidden column", "final-public-data.zip", "Scripts"):
        assert part in left_out


def test_a_codalab_phase_ends_when_the_next_starts(tmp_path):
    converted, task = convert(tmp_path, examples.codalab_bundle())
    assert [phase.get("closes") for phase in task["phases"]] == ["2097-12-31 23:59:59", None]
    assert converted.left_out[0] == "The column 'ranks', which is computed as 'avg_rank'."


def test_several_tasks_in_a_phase_become_tracks(tmp_path):
    manifest = examples.CODABENCH.replace("tasks: [0]", "tasks: [0, 1]")
    converted, _ = convert(tmp_path, examples.codabench_bundle(manifest))
    read = read_task_file(Source.open(converted.task_file))
    assert set(read.data) == {("development", "dev"), ("development", "test"), ("final", "dev")}


@pytest.mark.parametrize(
    ("bundle", "words"),
    [
        (examples.zipped({"a.txt": "a"}), "no competition.yaml"),
        (examples.zipped({"competition.yaml": "title: a", "../b": "b"}), "leaves the folder"),
        (examples.zipped({"competition.yaml": "title: [a"}), "not valid YAML"),
        (examples.codabench_bundle(examples.CODABENCH.replace("2-1-2020", "soon")), "not a date"),
        (examples.codabench_bundle(examples.CODABENCH.replace("program: program", "program: x")), "scored"),
    ],
    ids=range(5),
)
def test_a_bad_bundle_writes_nothing(tmp_path, bundle, words):
    with pytest.raises(evalsite.InputError, match=words):
        convert(tmp_path, bundle)
    assert not (tmp_path / "task").exists()


def test_the_commands(tmp_path):
    (tmp_path / "bundle.zip").write_bytes(examples.codabench_bundle())
    for command in ("create", "import"):
        refused = run("task", command, "bundle.zip", cwd=tmp_path)
        assert refused.returncode == 2
        assert "evalsite task convert" in refused.stderr
    done = run("task", "convert", "bundle.zip", "--out", "task", "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["task_file"] == "task/task.yaml"
    again = run("task", "convert", "bundle.zip", "--out", "task", cwd=tmp_path)
    assert "not an empty folder" in again.stderr


def test_a_codalab_phase_that_hides_its_results_is_blind(tmp_path):
    manifest = examples.CODALAB.replace("Evaluation,", "Final, leaderboard_management_mode: hide_results,")
    _, task = convert(tmp_path, examples.codalab_bundle(manifest))
    assert [phase.get("blind") for phase in task["phases"]] == [None, True]


def test_reference_data_that_was_packed_with_its_folder_and_metadata_loses_the_folder(tmp_path):
    files = {
        "competition.yaml": "title: A\nphases: {1: {scoring_program: program, reference_data: ref.zip}}",
        "program/metadata": "command: python $program/evaluate.py",
        "ref.zip": examples.zipped({"dev/truth.txt": "a", "dev/metadata": "description: Answers"}),
    }
    _, task = convert(tmp_path, examples.zipped(files))
    with zipfile.ZipFile(tmp_path / "task" / task["phases"][0]["gold"]) as gold:
        assert gold.namelist() == ["metadata", "truth.txt"]
