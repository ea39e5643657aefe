"""Objects with like keys are decoded many at a time, which must change no cell and no refusal."""

import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import read_table

FIRST = '{"id": 0, "label": "a"}\n'


def labels_of(text):
    table = read_table(Source("rows.jsonl", text.encode()), {"id": [], "label": []}, ["id", "label"])
    return table.columns["label"].to_pylist()


@pytest.mark.parametrize("extra", ["", ', "note": 1'])
@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("7", "7"),
        ("1.50", "1.50"),
        ("12345678901234567890123", "12345678901234567890123"),
        ("true", "true"),
        ("null", ""),
        ("NaN", ""),
        ('["b"]', "b"),
        (r'"\u00e9"', "é"),
        (r'"b\u0000"', "b\N{REPLACEMENT CHARACTER}"),
        (r'"b\ud800"', "b\N{REPLACEMENT CHARACTER}"),
    ],
)
def test_a_value_gives_its_cell_whether_or_not_the_keys_are_alike(value, cell, extra):
    text = f'{{"id": 1, "label": {value}}}\n{{"label": {value}, "id": 2{extra}}}\n'
    assert labels_of(text) == [cell, cell]


def test_a_key_may_hold_a_quote():
    assert labels_of('{"id": 1, "label": "a", "\\"": 1}\n' * 2) == ["a", "a"]


@pytest.mark.parametrize(
    "rest",
    [
        '{"id": 1, "label": "a"} {"id": 2, "label": "a"}\n',
        '{"id": 1, "label":\n"a"} {"id": 2, "label": "a"}\n',
        '{"id": 1}\n',
    ],
)
def test_a_line_that_is_not_one_whole_row_is_refused(rest):
    with pytest.raises(InputError, match="line 3"):
        labels_of(FIRST * 2 + rest)
