import pytest

from evalsite import InputError
from evalsite.common.user_values import read_count, read_fraction, read_variables, split_pairs


@pytest.mark.parametrize("text", ["0.91", "0,91", ".91", "91%", " 91,0 % ", "9.1e-1"])
def test_fractions(text):
    assert read_fraction(text, "score") == pytest.approx(0.91)


@pytest.mark.parametrize("text", ["20000", "20,000", "20.000", "20 000", "20k", "0.02M", "2e4"])
def test_counts(text):
    assert read_count(text, "tokens") == 20_000


def test_a_count_that_need_not_be_whole_is_refused_where_its_point_is_ambiguous():
    assert read_count("66.67", "pages", whole=False) == 66.67
    with pytest.raises(InputError, match="decimal point or a thousands separator"):
        read_count("66.667", "pages", whole=False)


@pytest.mark.parametrize("text", ["", "%", "k", "nan", "inf", "1,2,3"])
@pytest.mark.parametrize("read", [read_fraction, read_count])
def test_other_text_is_no_number(read, text):
    with pytest.raises(InputError, match="is not a number"):
        read(text, "things")


def test_variables():
    assert read_variables("Tags = 4, error-ttr=0,35 size=30%") == {"tags": 4, "error_ttr": 0.35, "size": 0.3}


def test_two_scores_in_one_option_are_not_taken_for_the_second():
    with pytest.raises(InputError, match="'system' is given twice"):
        split_pairs("system=a; score=90; system=b; score=80")
