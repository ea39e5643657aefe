import csv
import gzip
import io
import json
import random
import subprocess
import sys
import unicodedata

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn import metrics as sklearn

import evalsite
from evalsite.common import limits
from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels.matching import unknown_label_warnings
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles
from tests.scoring.mutations import mutated
from tests.shared_data import expected, gold_file, shared, system_files

TECHNOLOGY = load_technology("classification")
GOLD = "id,label\na,yes\nb,no\nc,no\nd,yes\n"
SORTED_GOLD = "id,text,label,why\nq10,ten,no,n\nq2,two,no,n\nq1,one,yes,y\nq3,three,yes,y\n"


def source(data, name="system"):
    return Source.unpack(name, data.encode() if isinstance(data, str) else data)


def read_gold(text, secret=False, **side):
    return TECHNOLOGY.read_gold(source(text, "gold"), SideFiles(gold_is_secret=secret, **side))


def values(counts):
    return {metric.key: float(metric.value(counts.total(metric.columns))) for metric in TECHNOLOGY.metrics}


def scores(gold, system, **side):
    return values(TECHNOLOGY.count(read_gold(gold, **side), source(system)))


def scored(gold, system):
    result = evalsite.score(gold, [system], technology="classification", interval=False).to_dict()
    return {key: found["value"] for key, found in result["systems"][0]["metrics"].items()}


@pytest.mark.parametrize("corpus", ["cls-tweeteval-emotion", "cls-tweeteval-sentiment"])
def test_real_systems_match_scikit_learn(corpus):
    for system in system_files(corpus):
        wanted = expected(corpus)["systems"][system.stem]
        found = scored(gold_file(corpus), system)
        assert {key: found[key] for key in wanted} == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize(
    "case",
    [
        "11-classification-na-null-labels",
        "13-classification-float-labels",
        "15-classification-label-absent-from-gold",
    ],
)
def test_cases(case):
    folder = shared(f"cases/{case}")
    wanted = json.loads((folder / "case.json").read_text())["expect"]["metrics"]
    found = scored(folder / "gold.csv", folder / "system.csv")
    assert {key: found[key] for key in wanted} == pytest.approx(wanted, abs=1e-6)


def saved_somehow(random_, ids, labels, may_shuffle):
    """The same rows as one of the files that some tool would write."""
    labels = [unicodedata.normalize(random_.choice(["NFC", "NFD"]), label) for label in labels]
    labels = [random_.choice([label, f"{label}.0"]) if label == "1" else label for label in labels]
    rows = list(zip(ids, labels, strict=True))
    kind = random_.choice(["csv"] * 12 + ["jsonl", "lines"] * 3 + ["xlsx"])
    if may_shuffle and kind != "lines":
        random_.shuffle(rows)
    if kind == "lines" and may_shuffle:
        return "\r\n".join(labels).encode()
    if kind == "jsonl":
        return "\n".join(json.dumps({"label": label, "id": id_}) for id_, label in rows).encode()
    table = [random_.choice([["id", "label", "note"], ["ID", " Label ", "Note"]])]
    for row in rows:
        table += [[*row, random_.choice(["", "a, b; c", 'a "b"'])], *[[]] * (random_.random() < 0.1)]
    order = random_.sample(range(3), 3)
    table = [["Run 3, final"]] * random_.randint(0, 1) + [row and [row[n] for n in order] for row in table]
    if kind == "xlsx":
        book, file = openpyxl.Workbook(), io.BytesIO()
        for row in table:
            book.active.append(row)
        book.save(file)
        return file.getvalue()
    file = io.StringIO()
    quoting = random_.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    csv.writer(file, delimiter=random_.choice(",;\t"), quoting=quoting).writerows(table)
    return random_.choice([bytes, gzip.compress])(
        file.getvalue().encode(random_.choice(["utf-8", "utf-8-sig"]))
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_any_way_of_saving_gives_the_scores_of_scikit_learn():
    random_ = random.Random(2)
    for _ in range(60):
        spelling = random_.choice(["{}", "{}000", "{:03}", "q{}"])
        ids = [spelling.format(n) for n in random_.sample(range(300), random_.randint(8, 30))]
        names = ["NA", "null", "#", "1", "01", "né", "very good", "a\u2028b"]
        gold, system = (random_.choices(random_.sample(names, 5), k=len(ids)) for _ in range(2))
        wanted = {
            "accuracy": sklearn.accuracy_score(gold, system),
            "macro_f1": sklearn.f1_score(gold, system, average="macro"),
            "weighted_f1": sklearn.f1_score(gold, system, average="weighted"),
            "macro_recall": sklearn.recall_score(gold, system, average="macro"),
        }
        files = saved_somehow(random_, ids, gold, False), saved_somehow(random_, ids, system, True)
        assert scores(*files) == pytest.approx(wanted), files


@pytest.mark.parametrize(
    "system",
    [
        "d\tyes\nc\tno\nb\tyes\na\tyes\n",
        "d,yes\nc,no\nb,yes\na,yes\n",
        "label\nyes\nyes\nno\nyes\n\n",
        '"yes"\n"yes"\n"no"\n"yes"',
        "Prediction,id\nYes,a\nYes,b\nNo,c\nYes,d\n",
    ],
)
def test_other_shapes_of_system_file(system):
    assert scores(GOLD, system)["accuracy"] == 0.75


def test_labels_and_ids_as_other_tools_write_them():
    assert scores("1\n0\n", "1.000000000000000000e+00\n0.000000000000000000e+00\n")["accuracy"] == 1
    assert scores("1\n0\n-1\n2\n", "+1\n-0.0\n-1E+00\n2.0\n")["accuracy"] == 1
    assert "only in letter case" in read_gold("id,label\n1,joy\n2,Joy\n").corpus.warnings[0]
    assert scores("True\nFalse\n", '{"id": 2.0, "label": false}\n{"id": 1, "label": true}')["accuracy"] == 1
    assert scores("gold\nsilver\ngold\n", "gold\ngold\ngold\n")["accuracy"] == pytest.approx(2 / 3)
    counts = TECHNOLOGY.count(read_gold("1.0\n2.0\n"), source("1.0\n2\n"))
    assert unknown_label_warnings(counts, ["1.0", "2.0"]) == []


def test_labels_in_memory():
    assert scored([1, 0, 0, 1], np.array([1.0, 1.0, 0.0, 1.0]))["accuracy"] == 0.75
    frame = pd.DataFrame({"id": ["b", "a"], "label": ["x, y", "z"]})
    result = evalsite.score(
        frame, {"one": {"a": "z", "b": "x, y"}}, technology="classification", interval=False
    )
    assert result.values["one"]["accuracy"]["value"] == 1


def test_labels_in_memory_are_never_read_as_ids_or_headings():
    assert scored(["a,x", "b,x", "c,y", "label"], ["a,x", "c,y", "b,x", "label"])["accuracy"] == 0.5
    with pytest.raises(InputError, match="Row 2 has no label"):
        scored(["a", None, "b"], ["a", "b", None])


@pytest.mark.parametrize("separator", "\t,;| ")
def test_numbered_rows_without_a_header_are_matched_by_id(separator):
    gold, system = "8001 a\n8002 b\n8003 b\n8004 b\n", "8004 b\n8003 b\n8002 a\n8001 a\n"
    gold, system = (text.replace(" ", separator) for text in (gold, system))
    # F1 is 2/3 for a and 4/5 for b.
    assert scores(gold, system)["macro_f1"] == pytest.approx(11 / 15)
    with pytest.raises(InputError, match="line 2: The id '8004' is repeated"):
        scores(gold, system.replace("8003", "8004"))


def test_a_comma_inside_a_relation_label_parts_no_columns():
    gold = "Cause-Effect(e1,e2)\nMessage-Topic(e2,e1)\n"
    assert read_gold(gold).corpus.labels == tuple(gold.split())


def test_probabilities_are_no_labels():
    with pytest.raises(InputError, match=r"'0\.11', are scores or probabilities"):
        scores("0\n1\n" * 4, "".join(f"0.{n}1\n" for n in range(1, 9)))


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (
            "id,label\na,no\nb,no\nb,no\ne,no\n",
            r"missing 2 ids: 'c', 'd'.*\n.*line 4: The id 'b' is repeated from line 3"
            r".*\n.*line 5: The id 'e' is unknown",
        ),
        ("id,label\na,no\nb,\nc,no\nd\n", r"line 3: The row has no label.*\n.*line 5"),
        ("yes\nno\nno\n", "line 3: It has 3 labels and no ids, but the test set has 4 rows"),
        ("tweet,label\nd,no\nc,no\nb,no\na,no\n", "column 'tweet', but none headed `id`"),
        ('id,label\na,"n\no"\nb,no\nc,no\nd,no\n', "line 2: The label holds a tab or a line break"),
        ("The\tO\nThe\tO\nEU\tB-ORG\n.\tO\n", "not labels.*`id` and `label`"),
        ("The O\nEU B-ORG\nsaid O\nno O\n", "not labels"),
        ("".join(f"This is line {n} of a translation.\n" for n in range(4)), "not labels"),
        ("id,label,prediction\na,no,yes\n", "line 1: .*'label', 'prediction' could hold.*system_column"),
        ("", "empty"),
    ],
)
def test_refused_systems(system, message):
    with pytest.raises(InputError, match=message):
        scores(GOLD, system)


def test_unknown_numeric_ids_are_named():
    with pytest.raises(InputError, match=r"missing 1 id: '2'.*\n.*line 2: The id '900' is unknown"):
        scores("id,label\n1,a\n2,b\n", "id,label\n900,a\n1,b\n")


def test_a_heading_of_another_name_is_not_silently_a_row():
    assert read_gold("id,mood\n1,a\n2,a\n").corpus.labels == ("a",)
    with pytest.raises(InputError, match="line 1: Any of the columns 'tweet', 'mood'"):
        read_gold("tweet\tmood\n1\ta\n2\ta\n")
    with pytest.raises(InputError, match=r"line 1: .*'mood', may be a heading.*gold_column"):
        read_gold("mood\n" + "a\nb\n" * 3)
    assert "'mood', occurs nowhere else" in read_gold("mood\n" + "a\n" * 3).corpus.warnings[0]


def test_lost_leading_zeros_are_named():
    with pytest.raises(InputError, match="leading zeros"):
        scores("id,label\n01,a\n10,b\n", "id,label\n1,a\n10,b\n")


def test_ids_that_a_spreadsheet_rounded_are_named():
    with pytest.raises(InputError, match="rounded the ids"):
        scores("id,label\n638060586258038784,a\n", "id,label\n6.38061E+17,a\n")


def test_refused_golds():
    with pytest.raises(InputError, match="line 4: The id 'a' is repeated from line 2"):
        read_gold("id,label\na,x\nb,x\na,y\n")
    with pytest.raises(InputError, match="line 4: The id '7' is repeated from line 2"):
        read_gold("id,label\n7,x\n8,x\n7.0,y\n")
    with pytest.raises(InputError, match="line 3: The row has no document"):
        read_gold("id,label,document\na,x,d\nb,x,\n")
    with pytest.raises(InputError, match=f"line {limits.MAX_LABELS + 1}: .*distinct labels"):
        read_gold("".join(f"x{n}\n" for n in range(limits.MAX_LABELS + 1)))


def test_documents_domains_breakdown_and_mistakes():
    gold = "id,label,Document,Domain\na,yes,d1,news\nb,no,d2,web\nc,no,d1,news\nd,yes,d3,\n"
    marks = read_gold(gold).corpus.marks
    assert marks.document.tolist() == [0, 1, 0, 2]
    assert [marks.domains[n] for n in marks.domain] == ["news", "web", "news", "(none)"]
    system = source("id,label\nd,yes\nc,no\nb,yes\na,yes\n")
    result = evalsite.score(source(gold), system, technology="classification", interval=False, breakdown=True)
    found = result.to_dict()["systems"][0]
    assert found["confusion"] == {"no": {"no": 1, "yes": 1}, "yes": {"yes": 2}}
    assert found["breakdowns"]["label"]["no"]["metrics"]["recall"]["value"] == 0.5
    assert [(m.line, m.text, m.gold, m.system) for m in result.mistakes("system")] == [(4, "b", "no", "yes")]


def test_what_participants_see_depends_on_neither_the_labels_nor_the_order_of_the_gold():
    other = "id,text,label,why\nq3,three,a,x\nq1,one,b,x\nq10,ten,c,x\nq2,two,a,x\n"

    def seen(text):
        gold = read_gold(text, secret=True)
        with pytest.raises(InputError) as refusal:
            TECHNOLOGY.count(gold, source("id,label\nq1,yes\nq9,no\n"))
        counts = TECHNOLOGY.count(gold, source("no\nmaybe\nYES\nno\n"))
        files = TECHNOLOGY.input_file(gold).data, TECHNOLOGY.sample_submission(gold, ["x"]).data
        return *files, str(refusal.value), counts.warnings, list(counts.predicted_labels.items())

    assert seen(SORTED_GOLD) == seen(other)
    assert seen(other)[:2] == (
        b"id,text\nq1,one\nq2,two\nq3,three\nq10,ten\n",
        b"id,label\nq1,x\nq2,x\nq3,x\nq10,x\n",
    )


def test_one_label_a_line_follows_the_order_that_its_author_can_see():
    in_gold_order, in_id_order = "no\nno\nyes\nyes\n", "yes\nno\nyes\nno\n"
    assert scores(SORTED_GOLD, in_gold_order)["accuracy"] == 1
    assert scores(SORTED_GOLD, in_id_order, secret=True)["accuracy"] == 1
    own_input = source("id\ttweet\nq3\tc\nq1\ta\nq2\tb\nq10\td\n")
    assert scores(SORTED_GOLD, "yes\nyes\nno\nno\n", secret=True, input=own_input)["accuracy"] == 1
    assert scores(GOLD, "yes\nno\nno\nyes\n", secret=True)["accuracy"] == 1
    with pytest.raises(InputError, match="no published order"):
        scores("id,label\nb,no\na,yes\n", "no\nyes\n", secret=True)


def test_the_owner_hears_of_ids_that_give_labels_away():
    telling = "id,label\n" + "".join(f"{n},{n // 20}\n" for n in range(40))
    assert "guess labels from the ids" in read_gold(telling, secret=True).corpus.warnings[0]
    assert not read_gold(GOLD, secret=True).corpus.warnings
    assert TECHNOLOGY.input_file(read_gold(GOLD)) is None


def test_joined_golds_give_the_summed_counts():
    second, systems = "Label;ID\nmaybe, so;e\nno;f\n", ["a,no\nb,no\nc,no\nd,yes\n", "e,no\nf,no\n"]
    joined = TECHNOLOGY.join_golds(source(GOLD), source(second))
    parts = [scores(GOLD, systems[0])["accuracy"], scores(second, systems[1])["accuracy"]]
    assert parts == [3 / 4, 1 / 2]
    assert scores(joined.data, "".join(systems))["accuracy"] == pytest.approx(4 / 6)
    with pytest.raises(InputError, match="'a' is in both"):
        TECHNOLOGY.join_golds(source(GOLD), source(GOLD))


def test_damaged_files_end_in_a_score_or_an_input_error():
    random_ = random.Random(3)
    lines = "".join(json.dumps({"id": id_, "label": "no"}) + "\n" for id_ in "abcd")
    samples = [GOLD, GOLD.replace(",", "\t"), 'id;label;document\n"a";"x\ny";1\n', lines, "no\nno\nyes\nno\n"]
    outcomes = set()
    for _ in range(600):
        data = mutated(random_, random_.choice(samples).encode())
        for pair in ((GOLD, data), (data, data)):
            try:
                outcomes.add(0 <= scores(*pair, secret=True)["accuracy"] <= 1)
            except InputError:
                outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_a_bare_score_loads_no_pandas(tmp_path):
    (tmp_path / "gold.csv").write_text(GOLD)
    (tmp_path / "system.csv").write_text('id,label\nd,"\nc,no\nb,no\na\t,no,\n')
    code = "import evalsite, sys\n"
    code += "evalsite.score('gold.csv', 'system.csv', technology='classification', interval=False)"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert 'pandas' not in sys.modules"], cwd=tmp_path, check=True
    )
