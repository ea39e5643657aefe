import pytest

from evalsite import InputError
from evalsite.common.scales import PROPORTION, Loss, Proportion, Rate
from evalsite.common.user_values import (
    read_count,
    read_fraction,
    read_score,
    read_variables,
    read_whole_count,
    split_pairs,
)


@pytest.mark.parametrize("text", ["0.91", "0,91", ".91", "91%", " 91,0 % ", "9.1e-1"])
def test_fractions(text):
    assert read_fraction(text, "score") == pytest.approx(0.91)


@pytest.mark.parametrize("text", ["20000", "20,000", "20,000.0", "20 000", "20k", "0.02M", "2e4"])
def test_counts(text):
    assert read_count(text, "tokens") == 20_000


@pytest.mark.parametrize("text", ["66.667", "66,667"])
def test_a_count_that_need_not_be_whole_is_refused_where_its_point_is_ambiguous(text):
    assert read_count("66.67", "pages", whole=False) == 66.67
    with pytest.raises(InputError, match="decimal point or a thousands separator"):
        read_count(text, "pages", whole=False)


@pytest.mark.parametrize("text", ["", "%", "k", "nan", "inf", "1,2,3"])
@pytest.mark.parametrize("read", [read_fraction, read_count])
def test_other_text_is_no_number(read, text):
    with pytest.raises(InputError, match="is not a number"):
        read(text, "things")


def test_variables():
    assert read_variables("Tags = 4, error-ttr=0,35 size=30%") == {"tags": 4, "error_ttr": 0.35, "size": 0.3}


def test_a_variable_is_never_guessed():
    with pytest.raises(InputError, match="thousands separator"):
        read_variables("types=1,500")


@pytest.mark.parametrize(("text", "score"), [("85%", 85), ("85", 85), ("0.5", 0.5), ("85,125", 85.125)])
def test_a_scale_to_100_is_in_percent_already(text, score):
    assert read_score(text, "The metric", Proportion(percent=False, highest=100.0)) == score


def test_two_scores_in_one_option_are_not_taken_for_the_second():
    with pytest.raises(InputError, match="'system' is given twice"):
        split_pairs("system=a; score=90; system=b; score=80")


@pytest.mark.parametrize(
    ("text", "count"),
    [("1.5M", 1_500_000), ("1.500", 1500), ("1.000.000", 10**6), ("1,1 k", 1100), ("100\u202f000", 100_000)],
)
def test_whole_counts(text, count):
    assert read_whole_count(text, "rows") == count


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,500k", "thousands separator"),
        ("1.500k", "thousands separator"),
        ("1.250 M", "thousands separator"),
        ("20.000", "thousands separator"),
        ("10 20", "not a number"),
        ("91.2", "not whole"),
        ("9%", "not a number"),
    ],
)
def test_a_count_is_never_guessed(text, cause):
    with pytest.raises(InputError, match=cause):
        read_whole_count(text, "rows")


@pytest.mark.parametrize(
    ("text", "scale", "cause"),
    [
        ("912", PROPORTION, "cannot be '912'"),
        ("8.3", Rate(), "a fraction or a percentage"),
        ("5%", Loss(), "this metric is not one"),
        ("1,234", Loss(), "thousands separator"),
    ],
)
def test_a_score_is_never_guessed(text, scale, cause):
    with pytest.raises(InputError, match=cause):
        read_score(text, "The metric", scale)


def test_a_loss_above_one_is_no_percentage():
    assert read_score("91,2", "RMSE", Loss()) == 91.2
