import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.number_lines import read_numbers
from evalsite.scoring.files.sources import Source


def read(text, wanted=None):
    return read_numbers(Source("numbers.txt", text.encode()), wanted).tolist()


def test_numbers_are_read_as_people_type_them():
    assert read("1,5\r\n\N{MINUS SIGN}2\n 3E2 \n1,250\n\n") == [1.5, -2, 300, 1.25]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2.5\n1,250\n", "line 2: '1,250' may have a decimal comma or a thousands separator"),
        ("1\nnan\n", "line 2: 'nan' is not a number"),
        ("1\n\n", "line 2: '' is not a number"),
        ("1e13\n1\n", "line 1: '1e13' is above"),
        ("1\n", "It has 1 line, but the test set has 2"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(InputError, match=words):
        read(text, 2)
