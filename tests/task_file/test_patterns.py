import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.task_file import read_task_file


def read(lines, beside=()):
    return read_task_file(
        Source("task.yaml", f"slug: a\ntitle: A\ntechnology: ner\n{lines}".encode()), beside
    )


def golds(file):
    return {place: data.values["gold"].name for place, data in file.data.items()}


def test_tracks_are_found_in_the_folder_and_again_among_the_files_that_are_sent(tmp_path):
    for path in (
        "dev/yo.tsv",
        "dev/ha.tsv",
        "dev/._ha.tsv",
        "dev/input_ha.tsv",
        "test/ha.tsv",
        "dev/train.tsv",
    ):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).touch()
    lines = "phases: [dev, test]\ngold: ./{phase}/{track}.tsv\n"
    lines += "input: dev/input_{track}.tsv\ndownloads: [dev/train.tsv]"
    file = read(lines, tmp_path)
    expected = {("dev", "ha"): "./dev/ha.tsv", ("dev", "yo"): "./dev/yo.tsv", ("test", "ha"): "./test/ha.tsv"}
    assert golds(file) == golds(read(lines, file.files)) == expected
    assert file.data["dev", "yo"].values["input"].name == "dev/input_yo.tsv"


def test_a_browsers_pick_has_no_folders():
    file = read(
        "gold: gold/{track}.tsv\nbaselines: nb/pred_{track}.tsv", ["ha.tsv", "pred_ha.tsv", "task.yaml"]
    )
    assert file.files == ["gold/ha.tsv", "nb/pred_ha.tsv"]


@pytest.mark.parametrize("tracks", ["[yo, ha]", "yo, ha", "[yo, {slug: ha, title: Hausa}]"])
def test_listed_tracks_keep_their_order(tracks):
    assert read(f"tracks: {tracks}\ngold: gold/{{track}}.tsv").files == ["gold/yo.tsv", "gold/ha.tsv"]


def test_a_pattern_that_finds_nothing_names_its_line():
    with pytest.raises(InputError, match=r"line 4: No file fits the pattern 'gold/\{track\}.tsv'"):
        read("gold: gold/{track}.tsv", ["other/ha.tsv"])


@pytest.mark.parametrize(
    ("baseline", "name"),
    [
        ("runs/svm/{track}.tsv.gz", "svm"),
        ("runs/svm_{track}.tsv", "svm"),
        ("./{track}.out", "baseline"),
        ("[{file: 'svm/{track}.tsv', name: Linear}]", "Linear"),
    ],
)
def test_a_baseline_from_a_pattern_has_one_name_in_all_tracks(baseline, name):
    file = read(f"tracks: [yo, ha]\ngold: gold/{{track}}.tsv\nbaselines: {baseline}")
    assert [data.values["baselines"][0].values["name"] for data in file.data.values()] == [name, name]
