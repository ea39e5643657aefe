"""A file's look explains a failed read or adds a warning. It never refuses a file that can be read."""

import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles

SENTENCES = ["The ferry left at dawn .", "Nobody saw it go .", "It rained , all day , again ."]
EDIT = "A 0 1|||Det|||The|||REQUIRED|||-NONE-|||0"
BANNER = "@(#) International Ispell Version 3.2.06"
LOOKALIKES = {
    "M2": [*SENTENCES, EDIT],
    "spelling checker": [*SENTENCES, BANNER],
    "JSON Lines": [SENTENCES[0], *[f'{{"key": {number}}}' for number in range(20)]],
    "table of labels": ["ID, label", *SENTENCES],
    "tab-separated": [*[f"Open\tCtrl+{key}" for key in "ABCDEFGHIJKLMNO"], SENTENCES[0]],
    "tagged tokens": ["Blood type O", "Plan B-minus", "Jackie O"],
}


def file(lines):
    return Source("file.txt", "".join(f"{line}\n" for line in lines).encode())


def read(key, gold_lines, system_lines):
    """The first metric's value, and the warnings about the gold and about the system."""
    technology = load_technology(key)
    gold = technology.read_gold(file(gold_lines), SideFiles())
    counts = technology.count(gold, file(system_lines))
    metric = technology.metrics[0]
    value = float(metric.value(counts.total(metric.columns)))
    return value, " ".join(gold.corpus.warnings), " ".join(counts.warnings)


@pytest.mark.parametrize("kind", LOOKALIKES)
def test_a_translation_that_resembles_another_kind_is_read_with_a_warning(kind):
    value, about_gold, about_system = read("translation", LOOKALIKES[kind], LOOKALIKES[kind])
    assert value == 1
    assert kind in about_gold
    assert kind in about_system


@pytest.mark.parametrize("kind", LOOKALIKES)
def test_the_likeness_explains_a_wrong_number_of_lines(kind):
    with pytest.raises(InputError, match=f"looks like .*{kind}"):
        read("translation", SENTENCES[:2], LOOKALIKES[kind])


@pytest.mark.parametrize("kind", LOOKALIKES)
def test_corrected_text_that_resembles_another_kind_is_read(kind):
    first, *others = LOOKALIKES[kind]
    gold = [f"S Oh {first}", "A 0 1|||U||||||REQUIRED|||-NONE-|||0", *(f"\nS {line}" for line in others)]
    value, _, about_system = read("grammar", gold, LOOKALIKES[kind])
    assert value == 1
    assert kind in about_system


@pytest.mark.parametrize("kind", ["M2", "spelling checker"])
def test_answers_that_resemble_another_kind_are_read_with_a_warning(kind):
    value, about_gold, _ = read("text", LOOKALIKES[kind], LOOKALIKES[kind])
    assert value == 1
    assert kind in about_gold
    with pytest.raises(InputError, match=kind):
        read("text", SENTENCES, LOOKALIKES[kind])


@pytest.mark.parametrize("key", ["translation", "text"])
def test_a_first_line_that_starts_as_json_does_is_text(key):
    lines = ['{"name": "Ann"} is the reply.', *SENTENCES]
    assert read(key, lines, lines) == (1, "", "")


@pytest.mark.parametrize("key", ["translation", "text"])
@pytest.mark.parametrize("lines", [["S A cat", EDIT, ""], [BANNER, "*", "", "& teh 1 0: the"]])
def test_a_gold_that_is_wholly_another_format_is_refused(key, lines):
    with pytest.raises(InputError, match="looks like"):
        read(key, lines, lines)


def test_translations_may_stand_beside_a_column_of_labels():
    gold = ["id,label,translation", "1,news,The ferry left .", "2,chat,Nobody saw it go ."]
    assert read("translation", gold, ["The ferry left .", "Nobody saw it go ."])[0] == 1


@pytest.mark.parametrize("label", ["Disease of the upper airway, type {}", "go{} NORTH"])
def test_labels_that_are_long_or_resemble_tagged_words_are_read(label):
    names = [first + second for first in "abcdefgh" for second in "ijklmnopqr"]
    labels = [label.format(name) for name in names * 2]
    value, about_gold, about_system = read("classification", labels, labels)
    assert value == 1
    assert "each is read as a label" in about_gold
    assert not about_system


def test_rows_of_a_csv_file_are_no_labels():
    rows = ["1,Ann,B-PER", "1,won,O", "1,won,O", "2,Bo,B-PER", "2,lost,O"]
    with pytest.raises(InputError, match="not labels"):
        read("classification", rows, rows)


def test_a_system_may_give_labels_as_long_as_the_golds():
    labels = [f"Disease of the upper airway number {number}" for number in range(5)]
    assert read("classification", ["label", *labels], labels)[0] == 1
