"""Tagged tokens in the layouts that people have, and the choice of their column."""

import csv
import io
import json

import pytest

import evalsite
from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles

WORDS = [["Ann", "Lee", "saw", ",", "Rome"], ['"', "Oslo", "won"], ["It", "was", "late", "."]]
# The gold has 3 entities. The system finds 2 of them and invents 2.
GOLD = [["B-PER", "I-PER", "O", "O", "B-LOC"], ["O", "B-LOC", "O"], ["O", "O", "O", "O"]]
SYSTEM = [["B-PER", "I-PER", "O", "O", "B-PER"], ["O", "B-LOC", "O"], ["B-LOC", "O", "O", "O"]]
NESTED = [["O", "B-LOC", "O", "O", "O"], ["O", "O", "O"], ["O", "O", "O", "O"]]
NAMES = ["O", "B-PER", "I-PER", "B-LOC"]
# 2 of the 12 tags differ.
POS_GOLD = [["NNP", "NNP", "VBD", ",", "NNP"], ["``", "NNP", "VBD"], ["PRP", "VBD", "JJ", "."]]
POS_SYSTEM = [["NNP", "NNP", "JJ", ",", "NNP"], ["``", "NNP", "VBD"], ["PRP", "VBD", "NNP", "."]]


def columns(line, *levels, header=""):
    text = header
    for number, sentence in enumerate(zip(WORDS, *levels, strict=True), 1):
        for n, (word, *tags) in enumerate(zip(*sentence, strict=True), 1):
            text += line.format(*tags, word=word, n=n, s=number) + "\n"
        text += "\n"
    return text


def plain(tags):
    return columns("{word}\t{0}", tags)


def respelled(tags, spell):
    return [[spell(tag) for tag in sentence] for sentence in tags]


def table(tags, delimiter=","):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter)
    writer.writerow(["sentence_id", "label", "word"])
    for number, (words, sentence) in enumerate(zip(WORDS, tags, strict=True)):
        writer.writerows([number, tag, word] for word, tag in zip(words, sentence, strict=True))
    return file.getvalue()


def records(tags, **more):
    return [{"tokens": words, "tags": each, **more} for words, each in zip(WORDS, tags, strict=True)]


def lines_of(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def brackets(tags):
    cells = []
    for sentence in tags:
        ends = [
            tag != "O" and after[0] != "I" for tag, after in zip(sentence, [*sentence[1:], "O"], strict=True)
        ]
        opened = [f"({tag[2:]}*" if tag[0] == "B" else "*" for tag in sentence]
        cells.append([cell + ")" * end for cell, end in zip(opened, ends, strict=True)])
    return cells


def pairs(tags, separator="/"):
    sentences = zip(WORDS, tags, strict=True)
    return "".join(" ".join(map(separator.join, zip(*each, strict=True))) + "\n" for each in sentences)


ANY_TAGS = {
    "csv": table,
    "semicolons": lambda tags: table(tags, ";"),
    "tsv": lambda tags: table(tags, "\t"),
    "empty row": lambda tags: table(tags).replace("Lee\r\n", "Lee\r\n,,\r\n"),
    "title": lambda tags: "Run 3\n\n" + table(tags),
    "json lines": lambda tags: lines_of(records(tags)),
    "json list": lambda tags: json.dumps(records(tags), indent=1),
    "slashes": pairs,
    "underscores": lambda tags: pairs(tags, "_"),
    "declared": lambda tags: columns(
        "{n}\t{0}\t_\t{word}\t_", tags, header="# global.columns = ID TAG A FORM B\n"
    ),
}
ENTITIES = ANY_TAGS | {
    "numbers": lambda tags: lines_of(records(respelled(tags, NAMES.index), label_names=NAMES)),
    "bare": lambda tags: plain(respelled(tags, lambda tag: tag[2:] or "O")),
    "suffixes": lambda tags: plain(respelled(tags, lambda tag: f"{tag[2:]}-{tag[0]}".lstrip("-"))),
    "brackets": lambda tags: plain(brackets(tags)),
    "ontonotes": lambda tags: (
        "#begin document (a/b); part 000\n"
        + columns("a/b  0  {n}  {word}  NN  (S*  -  -  -  Speaker#1  {0}  (ARG0*)  -", brackets(tags))
        + "#end document\n"
    ),
    "misc": lambda tags: columns("{n}\t{word}\t_\tX\tB\t_\t0\tdep\t_\tSpaceAfter=No|NE={0}", tags),
    "empty level": lambda tags: columns("{word}\tO\t{0}", tags),
}


def result(gold, system, technology="ner", **options):
    files = Source("gold", gold.encode()), Source("system", system.encode())
    return evalsite.score(*files, technology=technology, interval=False, options=options).to_dict()


def is_scored_right(gold, system, technology="ner", **options):
    found = result(gold, system, technology, **options)["systems"][0]
    values = {key: metric["value"] for key, metric in found["metrics"].items()}
    wanted = {"precision": 2 / 4, "recall": 2 / 3} if technology == "ner" else {"accuracy": 10 / 12}
    return {key: values[key] for key in wanted} == wanted and not found["warnings"]


@pytest.mark.parametrize("layout", ENTITIES)
def test_entities_in_any_layout_and_an_input_without_them(layout):
    write = ENTITIES[layout]
    assert is_scored_right(write(GOLD), plain(SYSTEM))
    assert is_scored_right(plain(GOLD), write(SYSTEM))
    ner = load_technology("ner")
    gold = Source("gold", write(GOLD).encode())
    assert ner.input_file(ner.read_gold(gold, SideFiles())).text() == columns("{word}")
    assert ner.read_gold(ner.join_golds(gold, gold), SideFiles()).corpus.tokens.tolist() == [5, 3, 4] * 2


@pytest.mark.parametrize("layout", ANY_TAGS)
def test_parts_of_speech_in_any_layout(layout):
    assert is_scored_right(ANY_TAGS[layout](POS_GOLD), plain(POS_SYSTEM), "pos")
    assert is_scored_right(plain(POS_GOLD), ANY_TAGS[layout](POS_SYSTEM), "pos")


@pytest.mark.parametrize(
    ("technology", "gold", "system"), [("ner", GOLD, SYSTEM), ("pos", POS_GOLD, POS_SYSTEM)]
)
def test_layouts_of_systems_alone(technology, gold, system):
    for text in (
        "".join(" ".join(tags) + "\n" for tags in system),
        lines_of(system),
        json.dumps(system),
        columns("{word} {0} {1}", gold, system),
        columns("{word}\t{1}\t{0}", gold, system, header="token\tpred\tgold\n"),
        columns("{word}\t{1}\t{0}", gold, system, header="word\ty_pred\tlabel\n"),
        columns("{word}\t{1}\t{0}", gold, system, header="word\tmine\ttrue_label\n"),
    ):
        assert is_scored_right(plain(gold), text, technology), text
    with pytest.raises(InputError, match=r"'mine', 'tag' could hold the tags.*system_column"):
        result(plain(gold), columns("{word}\t{1}\t{0}", gold, system, header="word\tmine\ttag\n"), technology)


def test_several_levels_are_refused_until_an_option_chooses():
    gold, system = (columns("{word}\t{0}\t{1}\tO", tags, NESTED) for tags in (GOLD, SYSTEM))
    with pytest.raises(InputError, match=r"gold, line 1: Any of the columns 2, 3 could.*gold_column"):
        result(gold, system)
    assert is_scored_right(gold, system, gold_column=2)
    assert is_scored_right(gold, plain(SYSTEM), gold_column="2", system_column=3)
    found = result(gold, system, gold_column=2)
    assert "gold_column:2" in found["signatures"]["f1"]
    assert (
        "Gold: The tags are read from column 2: 'Ann B-PER', 'Lee I-PER', 'Rome B-LOC', …" in found["notes"]
    )
    assert found["systems"][0]["reading"].endswith("column 2: 'Ann B-PER', 'Lee I-PER', 'Rome B-PER', …")


def test_a_systems_nested_level_is_not_taken_for_its_prediction_whatever_the_gold_holds():
    system = columns("{word}\t{0}\t{1}", SYSTEM, NESTED)
    for gold in (GOLD, NESTED):
        with pytest.raises(InputError, match=r"system, line 1: Any of the columns 2, 3 .*system_column"):
            result(plain(gold), system)
    assert is_scored_right(plain(GOLD), system, system_column=2)


def test_a_wide_numbered_file_is_not_taken_for_conllu():
    line = "{n}\t{word}\t{word}\t{word}\t{0}\t_\t_\t_\t_\t_"
    header = "# global.columns = ID FORM LEMMA NORM POS A B C D E\n"
    for start in ("", header):
        gold, system = (start + columns(line + "\t_" * (not start), tags) for tags in (POS_GOLD, POS_SYSTEM))
        assert is_scored_right(gold, system, "pos")


def test_numbers_need_their_names():
    gold, system = (lines_of(records(respelled(tags, NAMES.index))) for tags in (GOLD, SYSTEM))
    with pytest.raises(InputError, match="tag_names"):
        result(gold, system)
    assert is_scored_right(gold, system, tag_names=",".join(NAMES))
    with pytest.raises(InputError, match="line 1: The tag '3' has no name"):
        result(gold, system, tag_names=NAMES[:3])


@pytest.mark.parametrize("separator", " \t")
def test_a_space_is_a_token(separator):
    gold, system = (plain(tags).replace("saw", " ").replace("\t", separator) for tags in (GOLD, SYSTEM))
    assert is_scored_right(gold, system)
    ner = load_technology("ner")
    parsed = ner.read_gold(Source("gold", gold.encode()), SideFiles())
    assert ner.input_file(parsed).text() == columns("{word}").replace("saw", "␣")


def test_brackets_that_do_not_close_are_refused():
    with pytest.raises(InputError, match="line 5: The brackets do not pair up"):
        result(plain(GOLD), plain(brackets(SYSTEM)).replace("Rome\t(PER*)", "Rome\t(PER*"))


@pytest.mark.parametrize(
    ("tags", "repairs"),
    [
        ("I-A O " * 9 + "B-A O", ""),
        ("I-A E-A O E-A " * 5, ""),
        ("I-A O " * 8 + "E-A I-A O O", ""),
        ("B-A O " * 9 + "I-A O", "Repaired 1 span opened by a stray I- or E- tag, first at line 19."),
    ],
    ids=["IOB1 with a stray B", "IOE2", "IOE1", "IOB2 with a stray I"],
)
def test_only_departures_from_a_files_own_scheme_are_repairs(tags, repairs):
    text = "".join(f"word{n}\t{tag}\n" for n, tag in enumerate(tags.split()))
    assert " ".join(result(text, text)["systems"][0]["warnings"]) == repairs
