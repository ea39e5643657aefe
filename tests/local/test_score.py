import os

import numpy as np
import pandas as pd
import pytest

import evalsite
from tests.shared_data import gold_file, system_files

GOLD = [["B-PER", "I-PER", "O"], ["B-LOC", "O"]]
HALF = [["B-PER", "I-PER", "O"], ["B-PER", "O"]]


@pytest.mark.parametrize(
    ("systems", "names"),
    [(HALF, ["system1"]), ([HALF, HALF], ["system1", "system2"]), ({"<b>": pd.Series(HALF)}, ["<b>"])],
)
def test_labels_in_memory_are_one_system_or_several(systems, names):
    result = evalsite.score(GOLD, systems, technology="ner", metrics=["f1"])
    assert result.to_frame()[["system", "value"]].to_numpy().tolist() == [[name, 0.5] for name in names]
    assert "<table" in result._repr_html_()
    assert "<b>" not in result._repr_html_()


def test_numbers_in_arrays_are_labels():
    result = evalsite.score(
        np.array([[1, 2], [2, 2]]), np.array([[1, 2], [2, 1]]), technology="pos", interval=False
    )
    assert result.values["system1"]["accuracy"] == {"value": 0.75}


def test_a_short_sentence_in_memory_is_refused_by_its_number():
    with pytest.raises(evalsite.InputError, match="Sentence 2 has 1 token, but 2"):
        evalsite.score(GOLD, [[GOLD[0], ["O"]]], technology="ner")


def test_files_with_one_stem_keep_apart(tmp_path):
    paths = [tmp_path / folder / "out.conll" for folder in ("a", "b", "b")]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text("x\tO\n")
    assert list(evalsite.score(paths[0], paths, technology="ner").values) == ["a/out", "b/out", "b/out (3)"]


def test_a_misspelled_keyword_is_not_ignored():
    with pytest.raises(TypeError, match="intervals"):
        evalsite.score(GOLD, HALF, technology="ner", intervals=False)


def test_both_flags_appear_on_a_real_corpus_and_domains_are_less_sure():
    gold, systems = gold_file("pos-en-ewt"), system_files("pos-en-ewt")[:1]
    whole, strict = (
        evalsite.score(gold, systems, technology="pos", metrics="accuracy", tolerance=t)
        for t in (None, 0.001)
    )
    score = whole.values["bigram"]["accuracy"]
    assert score["reliable"]
    assert not strict.values["bigram"]["accuracy"]["reliable"]
    assert strict.values["bigram"]["accuracy"]["tokens_needed"] > 229_790
    domains = whole.diagnoses["bigram"].breakdowns[0].parts
    assert len(domains) == 5
    assert all(row.scores["accuracy"].half_width > (score["high"] - score["low"]) / 2 for row in domains)


TAGGED = "a\tX\nb\tY\n\nc\tY\nd\tY\n"
ROWS = "id,label\n1,x\n2,y\n3,y\n4,y\n"
ONE_SYSTEM = {
    "sentences": ("pos", TAGGED, [["X", "Y"], ["Y", "X"]]),
    "flat": ("pos", TAGGED, ["X", "Y", "Y", "X"]),
    "tagged words": ("pos", TAGGED, [[("a", "X"), ("b", "Y")], [("c", "Y"), ("d", "X")]]),
    "flat numbers": ("pos", [1, 2, 2, 2], np.array([1.0, 2.0, 2.0, 1.0])),
    "generator": ("pos", TAGGED, map(list, ["XY", "YX"])),
    "labels": ("classification", ROWS, ["x", "y", "y", "x"]),
    "series": ("classification", ROWS, pd.Series(["x", "y", "y", "x"])),
    "by id": ("classification", ROWS, {4: "x", 3: "y", 2: "y", 1: "x"}),
    "both by id": (
        "classification",
        dict(zip("abcd", "xyyy", strict=True)),
        dict(zip("dcba", "xyyx", strict=True)),
    ),
    "frame": ("classification", ROWS, pd.DataFrame({"id": [1, 2, 3, 4], "label": list("xyyx")})),
    "flags": ("spelling", [[("teh", "the"), "cat"], ["sat", "down"]], [[1, 0], [0, 1]]),
}


@pytest.mark.parametrize("form", ONE_SYSTEM)
def test_one_system_in_memory_is_told_from_several(form, tmp_path):
    technology, gold, system = ONE_SYSTEM[form]
    if isinstance(gold, str):
        (tmp_path / "gold").write_text(gold)
        gold = tmp_path / "gold"
    result = evalsite.score(gold, system, technology=technology, metrics="accuracy", interval=False)
    assert result.values == {"system1": {"accuracy": {"value": 0.75}}}


def test_files_in_the_working_folder_do_not_turn_labels_into_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("pos", "neg", "sci.med", "talk.misc"):
        (tmp_path / name).write_text("pos\npos\n")
    for gold in (["pos", "neg"], ["sci.med", "talk.misc"]):
        system = [gold[0], gold[0]]
        result = evalsite.score(gold, system, technology="classification", metrics="accuracy", interval=False)
        assert result.values == {"system1": {"accuracy": {"value": 0.5}}}


@pytest.mark.parametrize(
    ("gold", "system"),
    [
        (["sci.med", "sci.space"], ["rec.autos", "talk.misc"]),
        (["/person", "/location"], ["/person/artist", "/event"]),
        (["World", "Sports", "World"], ["Sci/Tech"] * 3),
    ],
)
def test_labels_that_resemble_paths_need_not_be_in_the_gold(gold, system):
    result = evalsite.score(gold, system, technology="classification", metrics="accuracy", interval=False)
    assert result.values == {"system1": {"accuracy": {"value": 0}}}


def test_texts_that_may_be_paths_or_labels_are_refused_whatever_is_on_the_disk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = ["rec.autos", "sci.med"]
    for name in texts:
        with pytest.raises(evalsite.InputError, match=r"may be the names of files.*pathlib\.Path"):
            evalsite.score(["x", "y"], texts, technology="classification")
        (tmp_path / name).write_text("x\ny\n")
    with pytest.raises(evalsite.InputError, match="may be the names of files"):
        evalsite.score(["x", "y"], texts, technology="classification")
    result = evalsite.score(["x", "y"], {"mine": texts}, technology="classification", interval=False)
    assert result.values["mine"]["accuracy"]["value"] == 0


def test_too_many_labels_are_counted_and_not_opened(tmp_path):
    (tmp_path / "gold").write_text(ROWS)
    with pytest.raises(evalsite.InputError, match="5 labels and no ids"):
        evalsite.score(tmp_path / "gold", list("xyxyx"), technology="classification")


def test_as_many_file_names_as_the_gold_has_rows_are_still_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("x\ny\n")
    result = evalsite.score(["x", "y"], ["a.txt", "./a.txt"], technology="classification", interval=False)
    assert list(result.values) == ["a", "a (2)"]
    with pytest.raises(evalsite.InputError, match="Cannot read"):
        evalsite.score(["x", "y"], ["b.txt", "c.txt"], technology="classification")


def test_paths_given_as_text_are_no_labels(tmp_path):
    paths = [tmp_path / "a", tmp_path / "b"]
    for path in paths:
        path.write_text("x\ny\n")
    result = evalsite.score(["x", "y"], [*map(str, paths)], technology="classification", interval=False)
    assert list(result.values) == ["a", "b"]
    with pytest.raises(evalsite.InputError, match="Cannot read"):
        evalsite.score(paths[0], ["mistyped", str(paths[1])], technology="classification")


@pytest.mark.parametrize(
    ("technology", "gold", "system", "words"),
    [
        ("pos", [["X", "Y", "X"]], [["X", None, "X"]], "line 2: The line has no tag"),
        ("pos", [["X", "Y", "X"]], [["X", float("nan"), "X"]], "no tag"),
        ("translation", [["a", "b"]], [["a", "b"]], "A list stands"),
        ("ner", GOLD, None, "Give a path"),
    ],
)
def test_missing_or_wrongly_nested_values_are_refused(technology, gold, system, words):
    with pytest.raises(evalsite.InputError, match=words):
        evalsite.score(gold, system, technology=technology, interval=False)


def test_a_further_reference_is_for_translation_alone(tmp_path):
    path = tmp_path / "reference"
    path.write_text("the cat sat down\n")
    result = evalsite.score(["a b"], ["the cat sat down"], technology="translation", references=str(path))
    assert result.values["system1"]["bleu"]["value"] == 1
    with pytest.raises(evalsite.InputError, match="no further references"):
        evalsite.score(GOLD, HALF, technology="ner", references=[GOLD])


def test_a_series_in_another_order_than_the_golds_is_refused():
    gold = pd.Series([0.1, 0.5, 0.9, 0.3])
    with pytest.raises(evalsite.InputError, match="another order"):
        evalsite.score(gold, {"reversed": gold[::-1]}, technology="regression")


def test_a_folder_whose_name_is_not_utf8_still_tells_two_systems_apart(tmp_path):
    systems = [tmp_path / os.fsdecode(folder) / "out.conll" for folder in (b"caf\xe9", b"tea")]
    for system in systems:
        system.parent.mkdir()
        system.write_text("Ann\tB-PER\n")
    result = evalsite.score(systems[1], systems, technology="ner", interval=False)
    assert [system["name"] for system in result.to_dict()["systems"]] == ["caf\ufffd/out", "tea/out"]
