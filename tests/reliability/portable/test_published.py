import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evalsite
from evalsite.reliability.portable.published import find_published, published_models
from tests.shared_data import shared

OFFERED = [model for model in published_models() if model.reproduces]


def printed_models():
    return json.loads(shared("reference/published-models.json").read_text())["models"]


def test_the_twelve_that_reproduce_match_every_row_that_the_thesis_prints():
    checked = 0
    for printed in filter(lambda model: model["reproduces"], printed_models()):
        name = f"{printed['technology']}-{printed['metric']}"
        for row in printed["rows"]:
            variables = dict(row)
            expected, score = variables.pop("half_width"), variables.pop("quality", 0.9)
            tokens = printed["size_divisor"] and variables.pop("size") * printed["size_divisor"]
            found = evalsite.predict(name, score=score, tokens=tokens, variables=variables).to_dict()
            assert found["half_width"] == pytest.approx(expected, abs=1e-4), (name, row)
            assert not any("checked on" in warning or "assumed" in warning for warning in found["warnings"])
        assert find_published(name).table_rows == len(printed["rows"])
        checked += 1
    assert (checked, len(published_models())) == (12, 13)


def test_the_one_that_misses_its_own_table_is_marked_and_refused():
    (printed,) = (model for model in printed_models() if not model["reproduces"])
    model = find_published("spelling-fmc")
    assert max(abs(model.equation(row) - row["half_width"]) for row in printed["rows"]) > 0.01
    with pytest.raises(evalsite.InputError, match="does not reproduce"):
        evalsite.predict("spelling-lexical-f1", score=0.95, tokens=5000)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("ner-f1", {"score": 0.9, "tokens": 20_001}, "1,000 to 20,000"),
        ("spelling-Ri", {"score": 0.9, "tokens": 999}, "1,000 to 30,000"),
        ("ner-f1", {"score": 0.9}, "1,000 to 20,000"),
        (
            "ner-f1",
            {"score": 0.99, "tokens": 20_000, "variables": {"tags": 2}},
            "no width above zero.*tags 4 to 6",
        ),
        ("ner-f1", {"score": 91, "tokens": 5000}, "0 to 1. Write it as a fraction: 0.91"),
        ("ner-f1", {"score": float("nan"), "tokens": 5000}, "0 to 1"),
        ("pos-accuracy", {"score": 0.9, "tokens": 5000, "variables": {"ttr": 35}}, "ttr is 35.*0 to 1"),
        ("spelling-SA", {"score": 0.9, "tokens": 5000}, "size from 0 to 1"),
        ("ner-f2", {"score": 0.9, "tokens": 5000}, "no file or published model.*ner-f1"),
    ],
)
def test_a_refusal_names_the_range(name, arguments, message):
    with pytest.raises(evalsite.InputError, match=message):
        evalsite.predict(name, **arguments)


def test_a_missing_variable_takes_its_widest_value_and_an_unusual_one_is_warned_of():
    assumed = evalsite.predict("NER/F1", score=0.9, tokens=10_000).prediction
    assert assumed.half_width == pytest.approx(0.052 + 0.006 - 0.024 * 0.5 + 0.004 * 6 - 0.052 * 0.9)
    assert "6 is assumed" in assumed.warnings[0]
    unusual = evalsite.predict(
        "ner-f1", score=0.5, tokens=10_000, variables={"tags": 18, "tgas": 1}
    ).prediction
    assert all(
        text in " ".join(unusual.warnings) for text in ("tags is 18", "score is 0.5", "not use 'tgas'")
    )


def test_a_rate_has_its_own_tolerance():
    found = evalsite.predict("spelling-FIPP", score=2.7, tokens=11_235, variables={"ttr": 0.3597}).prediction
    assert (found.low, found.high, found.reliable) == (
        pytest.approx(2.3423, 1e-4),
        pytest.approx(3.0577, 1e-4),
        True,
    )


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(OFFERED), st.floats(0, 1), st.integers(1, 40_000), st.floats(0, 1), st.integers(1, 99))
def test_no_input_gives_a_width_of_zero_or_less(model, score, tokens, ratio, tags):
    variables = {name: tags if name == "tags" else ratio for name in model.inputs}
    try:
        found = evalsite.predict(model, score=score, tokens=tokens, variables=variables).prediction
    except evalsite.InputError as error:
        assert "range" in str(error)
    else:
        assert found.half_width > 0
        assert 0 <= found.low <= score <= found.high
