import csv
import io

import numpy as np
import pytest

from evalsite.reports.spreadsheets import to_csv


def read(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-2+3", "@SUM(A1)", "  =1", "\t=1", "\n=1", "\tx", "＝1"])
def test_text_that_looks_like_a_formula_is_marked_as_text(text):
    assert read(to_csv([text], [[text]])) == [["'" + text], ["'" + text]]


def test_numbers_and_ordinary_text_come_back_unchanged():
    row = ['say "é",\nthen', -0.25, np.float64(-1.5), np.int64(3), None]
    assert read(to_csv(list("abcde"), [row]))[1] == ['say "é",\nthen', "-0.25", "-1.5", "3", ""]
