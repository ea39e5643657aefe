"""Labelled rows and translations in the layouts that people have, and the choice of their columns."""

import csv
import io
import json
import random
from xml.sax.saxutils import escape

import pytest
import sacrebleu

import evalsite
from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import read_table
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles

TEXTS = [f"the parcel, number {word}" for word in ("one", "two", "three", "four", "five", "six")]
GOLD = ["up", "down", "up", "down", "up", "down"]
# 4 of 6 are right.
SYSTEM = ["up", "up", "up", "down", "down", "down"]
IDS = ["11", "12", "13", "14", "15", "16"]


def source(text):
    return Source("file", text.encode())


def table(delimiter=",", **columns):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return file.getvalue()


def result(gold, system, technology="classification", **options):
    files = source(gold), source(system)
    return evalsite.score(*files, technology=technology, interval=False, options=options).to_dict()


def value(gold, system, technology="classification", key="accuracy", **options):
    return result(gold, system, technology, **options)["systems"][0]["metrics"][key]["value"]


def input_of(gold, technology="classification", **options):
    reader = load_technology(technology, options)
    parsed = reader.read_gold(source(gold), SideFiles())
    reader.count(parsed, reader.sample_submission(parsed, []))
    file = reader.input_file(parsed)
    return file and file.text()


@pytest.mark.parametrize(
    "write",
    [
        lambda labels: table(idx=IDS, sentence=TEXTS, label=labels),
        lambda labels: table("\t", tweet_id=IDS, user_id="aaabbb", anything=TEXTS, mood=labels),
        lambda labels: table(index=IDS, label=[f"['{label}']" for label in labels]),
        lambda labels: "Results, final\n" + table(id=IDS, label=labels),
        lambda labels: json.dumps(dict(zip(IDS, labels, strict=True))),
        lambda labels: json.dumps(
            [{"id": n, "label": [x]} for n, x in zip(IDS, labels, strict=True)], indent=1
        ),
        lambda labels: json.dumps({"id": dict(enumerate(IDS)), "label": dict(enumerate(labels))}),
    ],
    ids=range(7),
)
def test_labels_under_any_headings(write):
    assert value(write(GOLD), table(id=IDS[::-1], label=SYSTEM[::-1])) == 4 / 6
    assert value(table(id=IDS, label=GOLD), write(SYSTEM)) == 4 / 6


@pytest.mark.parametrize(
    "system",
    [json.dumps(SYSTEM), table(guess=SYSTEM), table(index=range(5, -1, -1), prediction=SYSTEM[::-1])],
    ids=["list", "unknown heading", "numbered from 0"],
)
def test_a_gold_without_ids(system):
    assert value(table(words=TEXTS, verdict=GOLD), system) == 4 / 6


@pytest.mark.parametrize(
    "headings", ["label pred_label", "label y_pred", "labels predictions", "label mine", "gold model"]
)
def test_a_copy_of_the_gold_beside_the_predictions_is_never_scored(headings):
    copy, own = headings.split()
    system = table(id=IDS, **{copy: GOLD, own: SYSTEM})
    for labels in (GOLD, ["other"] * 6):
        with pytest.raises(InputError, match=f"line 1: Any of the columns '{copy}', '{own}'.*system_column"):
            result(table(id=IDS, **{copy: labels}, extra=IDS), system)
    found = result(table(id=IDS, label=GOLD), system, system_column=own)["systems"][0]
    assert found["metrics"]["accuracy"]["value"] == 4 / 6
    assert found["reading"] == f"The labels are read from column '{own}': 'up', 'up', 'up', …"


def test_columns_that_cannot_be_the_prediction_are_passed_over():
    system = table(id=IDS, true_label=GOLD, pred_label=SYSTEM, pred_score=["0.75"] * 6)
    assert value(table(id=IDS, label=GOLD), system) == 4 / 6


@pytest.mark.parametrize("technology", ["classification", "multilabel"])
def test_the_input_is_the_text_under_any_heading_and_never_an_answer(technology):
    wanted = table(id=IDS, text=TEXTS).replace("\r", "")
    reasons = [f"it goes {label} on day {n}" for n, label in enumerate(GOLD)]

    def given(options=None, **columns):
        text = input_of(table(id=IDS, **columns, label=GOLD), technology, **(options or {}))
        return text and list(csv.reader(io.StringIO(text)))

    rows = list(csv.reader(io.StringIO(wanted)))
    assert given(anything=TEXTS) == given(tweet=TEXTS, other=reasons) == rows
    assert given({"text_column": "a"}, a=TEXTS, b=TEXTS[::-1]) == rows
    assert given(premise=TEXTS, hypothesis=TEXTS)[0] == ["id", "premise", "hypothesis"]
    assert given(explanation=TEXTS) is given(other=reasons) is given(a=TEXTS, b=TEXTS[::-1]) is None


def test_a_word_above_numbers_is_a_heading():
    assert value(table(y=[0, 1, 0, 1]), table(y_hat=[0, 0, 0, 1])) == 3 / 4


def test_a_stray_label_is_pointed_out():
    notes = result(table(label=[*GOLD, "up."]), table(label=[*GOLD, "up"]))["notes"]
    assert notes == ["Gold: The label 'up.' occurs once, and may be a slip for 'up'."]


def test_a_null_character_in_json_reaches_no_label():
    gold = load_technology("classification").read_gold(source(json.dumps(["a\0", "b"])), SideFiles())
    assert gold.corpus.labels == ("a\ufffd", "b")


def test_cells_over_several_lines_are_read_as_the_standard_library_reads_them():
    chance = random.Random(4)
    pieces = ["a", ",", ", ", '"', ', "no"', "\n", ";", "\t", '"\n', "\n\n"]
    for _ in range(300):
        cells = ["".join(chance.choices(pieces, k=chance.randint(1, 5))) for _ in range(6)]
        text = table(chance.choice(",;\t"), a=cells[:2], id=["1", "2"], b=cells[2:4], c=cells[4:])
        found = read_table(source(text), dict.fromkeys("abc", ()) | {"id": ()}, ["id"])
        assert [cell for name in "abc" for cell in found.columns[name].to_pylist()] == [
            *map(str.strip, cells)
        ], text


ORIGINALS = ["Salz & Pfeffer stehen oben.", "Die Fähre legt um neun ab.", "Es regnet seit dem Morgen."]
REFERENCES = ["Salt & pepper are on top.", "The ferry leaves at nine.", 'It has rained, "all" day.']
OUTPUT = ["Salt & pepper stand on top.", "The ferry leaves at 9.", 'It rains, "all" day.']


def xml(order=(0, 1, 2), **versions):
    text = "<?xml version='1.0'?>\n<dataset>\n"
    for n in order:
        text += f'<doc id="d{n}" domain="{"news" if n else "talk"}">\n'
        for name, texts in {"src": ORIGINALS, **versions}.items():
            segment = f'<seg id="1">{escape(texts[n])}</seg>'
            text += f'<{name[:3]} translator="{name[3:]}"><p>{segment}</p></{name[:3]}>\n'
        text += "</doc>\n"
    return text + "</dataset>\n"


def sgml(texts, tag="refset"):
    documents = (
        f'<DOC docid=d{n} sysid="a">\n<seg id=1>{text}</seg>\n</DOC>\n' for n, text in enumerate(texts)
    )
    return f'<{tag} setid="x">\n{"".join(documents)}</{tag}>\n'


GOLDS = {
    "xml": xml(ref=REFERENCES),
    "sgml": sgml(REFERENCES),
    "csv": table(id="123", source=ORIGINALS, reference=REFERENCES),
    "json": json.dumps(REFERENCES, indent=1),
    "plain": "\n".join(REFERENCES),
}
OUTPUTS = [
    xml(hyp=OUTPUT, ref=REFERENCES),
    sgml(OUTPUT, "tstset"),
    table(id="321", translation=OUTPUT[::-1]),
    json.dumps(OUTPUT),
    "\n".join(map(json.dumps, OUTPUT)),
    json.dumps({"2": OUTPUT[1], "1": OUTPUT[0], "3": OUTPUT[2]}),
    "\n".join(OUTPUT),
]


def chrf(*references):
    return pytest.approx(sacrebleu.corpus_chrf(OUTPUT, list(references)).score / 100)


@pytest.mark.parametrize("gold", GOLDS)
def test_only_the_translations_are_scored(gold):
    for output in OUTPUTS:
        assert value(GOLDS[gold], output, "translation", "chrf") == chrf(REFERENCES), output


def test_markup_gives_documents_domains_references_and_an_input_without_them():
    gold = xml(refA=REFERENCES, refB=OUTPUT[::-1])
    output = xml(order=(2, 0, 1), hyp=OUTPUT)
    assert value(gold, output, "translation", "chrf") == chrf(REFERENCES, OUTPUT[::-1])
    assert value(gold, output, "translation", "chrf", gold_column="B") == chrf(OUTPUT[::-1])
    assert input_of(gold, "translation").splitlines() == ORIGINALS
    reader = load_technology("translation")
    joined = reader.join_golds(source(gold), source(gold.replace('id="d', 'id="e')))
    marks = reader.read_gold(joined, SideFiles()).corpus.marks
    assert marks.document.tolist() == [0, 1, 2, 3, 4, 5]
    assert [marks.domains[n] for n in marks.domain] == ["talk", "news", "news"] * 2


def test_a_source_that_repeats_the_references_is_no_input():
    assert "Fähre" in input_of(GOLDS["csv"], "translation")
    assert input_of(table(id="123", source=REFERENCES, reference=REFERENCES), "translation") is None
    with pytest.raises(InputError, match="holds the reference"):
        load_technology("translation").read_gold(
            source(GOLDS["plain"]), SideFiles(input=source(GOLDS["xml"]))
        )


@pytest.mark.parametrize(
    ("output", "words"),
    [
        (xml(hypA=OUTPUT, hypB=OUTPUT), "'A', 'B' could hold the translations.*system_column"),
        (xml(), "only the source"),
        (xml(order=(0, 1), hyp=OUTPUT), "missing 1 id: 'd2#1'"),
        (xml(hyp=OUTPUT).replace("&amp;", "&"), "line 4: The XML is damaged"),
        (xml(hyp=OUTPUT).replace("<dataset>", '<!DOCTYPE a [<!ENTITY b "c">]><dataset>'), "declarations"),
        (sgml(OUTPUT, "tstset").replace("</seg>", "", 1), "line 3: The segment does not end"),
    ],
    ids=range(6),
)
def test_refused_markup(output, words):
    with pytest.raises(InputError, match=words):
        result(GOLDS["xml"], output, "translation")
