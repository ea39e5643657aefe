"""Records under a task's own headings, matched by id, and their cells as numbers."""

import csv
import json
import random
from dataclasses import replace

import pytest
from scipy.stats import pearsonr

from evalsite.common.errors import InputError
from evalsite.common.user_values import read_decimal
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables.choice import ANSWER, Layout
from evalsite.scoring.tables.layouts import answer_columns, read_records
from evalsite.scoring.tables.numbers import read_numbers
from evalsite.scoring.tables.records import GoldRecords, join_records
from evalsite.scoring.technology import SideFiles
from tests.scoring.mutations import mutated
from tests.scoring.tables.test_tables import workbook
from tests.shared_data import shared

ONE = Layout("Give ids and scores.", headings=("score", "label"), without_header=True)
SEVERAL = replace(ONE, several=True)
SHEET = {"A1": "id", "B1": "x", "A2": "a", "B2": 10, "A3": "b", "B3": 20, "A4": "c", "B4": 30}
GOLD = "PairID,Score\nb,2\na,1\nc,3\n"


def source(data):
    return (
        data if isinstance(data, Source) else Source("file", data.encode() if isinstance(data, str) else data)
    )


def gold_of(data, layout=ONE, **side):
    return GoldRecords(read_records(source(data), layout), SideFiles(**{"gold_is_secret": False, **side}))


def answers(table):
    return table.columns[ANSWER].to_pylist()


def test_semrel_under_its_own_headings_gives_scipys_correlation():
    folder = shared("tasks/regression-semrel")
    gold = gold_of(Source.open(folder / "gold.csv"), SEVERAL)
    for name, figures in json.loads((folder / "expected.json").read_text())["systems"].items():
        system = gold.read_system(Source.open(folder / "systems" / f"{name}.csv"), SEVERAL)
        found = pearsonr(read_numbers(gold.table, ANSWER), read_numbers(system, ANSWER)).statistic
        assert found == pytest.approx(figures["pearson"], abs=1e-6)


@pytest.mark.parametrize("task", ["multilabel-emotions", "regression-emotions", "probabilities-anger"])
def test_real_tables_are_read_as_the_standard_library_reads_them(task):
    folder = shared(f"tasks/{task}")
    gold = gold_of(Source.open(folder / "gold.csv"), SEVERAL)
    path = min((folder / "systems").iterdir())
    system = gold.read_system(Source.open(path), SEVERAL)
    by_id = {row[0]: row[1:] for row in csv.reader(path.read_text().splitlines())}
    found = zip(*(system.columns[column].to_pylist() for column in answer_columns(system)), strict=True)
    assert [list(row) for row in found] == [by_id[key] for key in gold.ids.to_pylist()]


def test_a_key_column_needs_no_header():
    path = shared("tasks/text-sigmorphon22/gold.tsv")
    gold = gold_of(Source.open(path))
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
    assert [[*pair] for pair in zip(gold.ids.to_pylist(), answers(gold.table), strict=True)] == rows


def test_a_word_that_could_be_a_heading_is_data_below_the_first_row():
    assert gold_of("a\tx\nindex\tscore\nb\ty\n").ids.to_pylist() == ["a", "index", "b"]


@pytest.mark.parametrize(
    ("system", "lines"),
    [
        ("PairID,Pred_Score\na,10\nc,30\nb,20\n", [4, 2, 3]),
        ("My run\n\nguess;pairid\n10;a\n20;b\n30;c\n", [5, 4, 6]),
        (",idx,note,y_pred\n0,a,x,10\n1,b,x,20\n2,c,x,30\n", [3, 2, 4]),
        ("c\t30\nb\t20\na\t10\n", [2, 3, 1]),
        ("20\n10\n30\n", [1, 2, 3]),
        ("Score\n20\n10\n30\n", [2, 3, 4]),
        ('{"id": "a", "x": 10}\n{"x": 20, "ID": "b"}\n{"id": "c", "x": "30"}\n', [2, 1, 3]),
        (workbook(S=SHEET), [3, 2, 4]),
    ],
    ids=range(8),
)
def test_a_system_comes_in_the_golds_order_with_its_own_lines(system, lines):
    table = gold_of(GOLD).read_system(source(system), ONE)
    assert answers(table) == ["20", "10", "30"]
    assert table.lines.tolist() == lines


@pytest.mark.parametrize(
    ("system", "words"),
    [
        ("PairID,Score,Pred_Score\na,1,1\n", "'score', 'pred_score' could hold the answers.*system_column"),
        ("id,x,y\na,1,1\n", "'x', 'y' could hold the answers"),
        ("user_id,tweet_id,score\na,1,1\n", "could hold the ids.*id_column"),
        ("key,score\na,1\nb,2\nc,3\n", "a column 'key', but none headed `id`"),
        ("1,5\n2,3\n3,4\n", "may be an id and an answer"),
        ("id,score\na,1\nb,\nc,3\n", "line 3: The row has no answer"),
        ("id,score\na,1\nb,2\n", "missing 1 id: 'c'"),
        ("id,score\na,1\nb,2\nc,3\na,4\n", "line 5: The id 'a' is repeated from line 2"),
        ("1\n2\n", "2 answers and no ids, but the test set has 3 rows"),
    ],
)
def test_a_system_without_exactly_one_reading_is_refused(system, words):
    with pytest.raises(InputError, match=words):
        gold_of(GOLD).read_system(source(system), ONE)


def test_options_choose_the_columns():
    layout = replace(ONE, id_column="Key", answer_columns=["Mine"])
    table = gold_of(GOLD).read_system(source("key,score,mine\na,1,10\nb,2,20\nc,3,30\n"), layout)
    assert answers(table) == ["20", "10", "30"]
    assert table.read_from == {"id": "key", ANSWER: "mine"}


def test_several_answers_are_matched_by_heading():
    gold = gold_of("id,text,Joy,Fear\n1,a,1,0\n2,b,0,1\n", SEVERAL)
    system = gold.read_system(source("fear,id,joy\n1,2,0\n0,1,1\n"), SEVERAL)
    assert answer_columns(system) == answer_columns(gold.table) == ["joy", "fear"]
    assert system.columns["joy"].to_pylist() == ["1", "0"]
    with pytest.raises(InputError, match="No column is headed 'fear'"):
        gold.read_system(source("id,joy\n1,1\n2,0\n"), SEVERAL)


def test_nested_and_empty_answers_are_read_where_the_layout_allows_them():
    text = '{"id": 1, "label": ["a", "b"]}\n{"id": 2, "label": null}\n'
    assert answers(gold_of(text, replace(ONE, nested=True, empty=True)).table) == ['["a","b"]', ""]
    with pytest.raises(InputError, match="holds a list"):
        gold_of(text)


def test_the_input_and_the_sample_hold_neither_answers_nor_their_order():
    gold = gold_of("id,text,score,why,doc\nq10,ten,1,low,x\nq2,two,9,high,y\n", gold_is_secret=True)
    assert gold.input_file().data == b"id,text\nq2,two\nq10,ten\n"
    sample = gold.sample_submission({"score": "0"})
    assert sample.data == b"id,score\nq2,0\nq10,0\n"
    assert answers(gold.read_system(sample, ONE)) == ["0", "0"]
    assert gold.marks().document.tolist() == [0, 1]


def test_an_answer_column_headed_text_is_not_the_input():
    assert gold_of("id,text\n1,secret\n", replace(ONE, answer_columns=["text"])).input_file() is None


def test_joined_golds_keep_their_headings():
    tables = [read_records(source(text), ONE) for text in (GOLD, "PairID,Score\nd,4\n")]
    assert answers(gold_of(join_records(*tables)).table) == ["2", "1", "3", "4"]


def numbers(*cells, **bounds):
    text = "id\tscore\n" + "".join(f"{row}\t{cell}\n" for row, cell in enumerate(cells))
    return read_numbers(read_records(source(text), ONE), ANSWER, **bounds).tolist()


@pytest.mark.parametrize("cell", ["0.5", "0,5", ".5", "5.", "+1", "−2", "1E3", "1e-300", "007", "７"])
def test_a_cell_is_the_number_that_it_is_in_an_option(cell):
    number = float(cell.replace(",", ".").replace("−", "-"))
    assert numbers(cell) == [read_decimal(cell, "score")] == [number]


def test_one_plain_decimal_comma_settles_the_others():
    assert numbers("1,234", "0,5") == [1.234, 0.5]


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("NaN", "not a number"),
        ("inf", "not a number"),
        ("high", "not a number"),
        ("1,234", "decimal comma or a thousands separator"),
        ("9" * 400, "too large"),
        ("-0.1", "below 0"),
        ("1.1", "above 1"),
    ],
)
def test_a_cell_that_is_no_fitting_number_is_refused_with_its_line(cell, words):
    with pytest.raises(InputError, match=f"line 3: .*{words}"):
        numbers("0.5", cell, low=0, high=1)


def test_damaged_files_end_in_numbers_or_an_input_error():
    chance = random.Random(0)
    gold = gold_of(GOLD)
    clean = [GOLD, "a\t1\nb\t2\nc\t3\n", "".join(f'{{"id": "{key}", "x": 1.5}}\n' for key in "abc")]
    outcomes = set()
    for _ in range(300):
        try:
            system = gold.read_system(source(mutated(chance, chance.choice(clean).encode())), ONE)
            outcomes.add(len(read_numbers(system, ANSWER)))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {3, "refused"}
