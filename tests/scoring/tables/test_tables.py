import csv
import datetime
import io
import random

import openpyxl
import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels.matching import plain_label
from evalsite.scoring.tables import delimited, read_table

HEADINGS = {"id": (), "label": ("class",), "domain": ()}


def rows(data):
    source = Source.unpack("table", data.encode() if isinstance(data, str) else data)
    return [(line, *row.values()) for line, row in read_table(source, HEADINGS, ["id", "label"]).rows()]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for place, value in cells.items():
            sheet[place] = value
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("id,label\n007,NA\n2,é\n", (2, 3)),
        ("\ufeffid;label\r\n007;NA\r\n2;e\u0301", (2, 3)),
        ("id,label\r007,NA\r2,é\r", (2, 3)),
        ("Label\tnote\t ID \nNA\ta, b; c\t007\né\t\t2\n", (2, 3)),
        ("Results, final\n\nsep=;\nid;class\n\n007;NA\n;\n  \n2;é\n\n", (6, 9)),
        ('"id","label"\n"007","NA"\n"2","é"\n', (2, 3)),
        ('id, label\n007, "NA"\n2, "é" \n', (2, 3)),
        ("id,label\n007,NA,,\n2,é,\n", (2, 3)),
        (",id,label,,\n0,007,NA\n1,2,é,,\n", (2, 3)),
        ("# id,label\n007\u00a0,NA \n2,é\n", (2, 3)),
        ('id,label,text\n007,NA,"one\n\ntwo, ""three"", four"\n2,é,x\n', (2, 5)),
        ('id,label,text\n007,NA,"one\ntwo, three, four"\n2,é,x\n', (2, 4)),
        ('id\ttext\tlabel\n007\t"Well\tNA\n2\tyes"\té\n', (2, 3)),
        ('id\ttext\tlabel\n007\t"Well" I said\t"NA"\n2\ta\u2028b\té\n', (2, 3)),
        ('{"id": "007", "label": "NA"}\n\n{"Label": "e\\u0301", "ID": 2, "more": [1]}\n', (1, 3)),
        ('[\n{"id": "007",\n "label": ["NA"], "x": NaN},\n{"id": 2, "label": "é", "x": "\\ud83d"}]', (2, 4)),
        ('{"id": "007", "label": "NA", "x": NaN}\n{"id": 2, "label": "é", "x": "\\ud83d"}', (1, 2)),
        ('{"007": {"label": "NA"},\n "2": {"label": "é"}}', (1, 2)),
    ],
)
def test_tables_as_people_save_them(text, lines):
    assert rows(text) == [(lines[0], "007", "NA"), (lines[1], "2", "é")]


@pytest.mark.parametrize("separator", ",;\t")
def test_a_lone_quote_is_data(separator):
    text = 'id,label\n1,"\n2,null\n3,"\n4,#\n'.replace(",", separator)
    assert [label for *_, label in rows(text)] == ['"', "null", '"', "#"]


def test_a_workbook_keeps_its_row_numbers():
    table = {"B1": "Title", "B3": "ID", "C3": "Label", "B4": 1, "C4": "a\nb", "B6": "007", "C6": 2.5}
    table |= {"B7": 3, "C7": "#N/A", "D7": datetime.date(2020, 1, 2)}
    data = workbook(notes={"A1": "Read me"}, scores=table)
    assert rows(data) == [(4, "1", "a b"), (6, "007", "2.5"), (7, "3", "#N/A")]


def test_workbooks_that_are_refused():
    table = {"A1": "id", "B1": "label", "A2": 1, "B2": "a"}
    with pytest.raises(InputError, match="'one' and 'two' both"):
        rows(workbook(one=table, two=table))
    with pytest.raises(InputError, match="too large"):
        rows(workbook(one=table | {"XFD1048576": "far away"}))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "line 1: No row names the columns 'id' and 'label'"),
        ("id,label\n", "no rows"),
        ("x\nid,label,Label\n1,a,b\n", "line 2: Two columns"),
        ("id,label\n1,a\n\n2,b,c\n3,b,c\n", r"line 4: The row has more.*\n.*line 5"),
        ("id,label\n1,a,\n2,b,c\n", "line 3: The row has more"),
        ('id,label\n1,"a\nb"\n2,b,c\n', "line 4: The row has more"),
        ('id,label\n1,"a\nb"\n2,"b,c\n3,d\n', "line 4: A cell opens with a quote"),
        ('[\n{"id": 1,\n"label": "a"},\n{"id": 2 "label"}]', "line 4: This is not JSON"),
        ('{"id": 1, "label": "a"}\n{"id": 2,\n', "line 2: This is not a JSON object"),
        ('{"id": 1, "label": "a"}\n{"id": 2}\n', "line 2: The object has no 'label'"),
        ('{"id": 1, "label": ["a", "b"]}\n', "line 1: 'label' holds a list.*multilabel"),
        ('{"id": 1, "label": ' + "[" * 5000, "nests more than"),
        ('{"id": 1, "label": "a' + "\\u0301\\u0323" * 500 + '"}', "line 1: A letter has more than"),
        ("id,label" + ",x" * delimited.MAX_COLUMNS + "\n1,a\n", "more than 1,000 columns"),
        ("id,label" + ",x" * 900 + "\n" * 300_000, "200,000,000 cells"),
        ('id,label\n1,"' + ("a" * 999 + "\n") * 10_000 + '"\n', "runs on for megabytes"),
        (b"id,label\n1,caf\xe9\n", "line 2: The text is not UTF-8"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        rows(text)


def test_what_the_csv_module_writes_is_read_back():
    random_ = random.Random(1)
    for _ in range(300):
        cells = [
            [str(n), *("x" + "".join(random_.choices('a,;" \n#é', k=4)) + "x" for _ in range(2))]
            for n in range(random_.randint(1, 5))
        ]
        file = io.StringIO()
        quoting = random_.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        writer = csv.writer(file, delimiter=random_.choice(",;\t"), quoting=quoting)
        writer.writerows([["id", "label", "domain"], *cells])
        assert [row for _, *row in rows(file.getvalue())] == cells, file.getvalue()


def test_labels_that_tools_respell():
    same = {
        "1.0": "1",
        "-2,0": "-2",
        "3.000000000000000000e+00": "3",
        "TRUE": "true",
        "a\u00a0b": "a b",
        " e\u0301": "é",
    }
    assert {label: plain_label(label) for label in same} == same
    for label in ("01", "01.0", "1.5", "1.10", "1,000", "1e3", "NA", "v1.0"):
        assert plain_label(label) == label


@pytest.mark.parametrize("last", ["last,b,,", "last,b, \n", "last,b,\nmore,c\n"])
def test_empty_cells_may_end_a_row_far_below_the_header(last):
    above = "".join(f"{number},a\n" for number in range(40_000))
    assert rows(f"id,label\n{above}{last}")[40_000] == (40_002, "last", "b")


@pytest.mark.parametrize(
    ("label", "cause"),
    [("a" * 2**20, "The line is longer"), ("e" + "\u0301" * 600, "A letter has more than")],
    ids=["long", "accents"],
)
def test_a_bad_line_is_refused_far_below_the_header(label, cause):
    above = "".join(f"{number},a\n" for number in range(40_000))
    with pytest.raises(InputError, match=f"line 40,?002: {cause}"):
        rows(f"id,label\n{above}last,{label}")
