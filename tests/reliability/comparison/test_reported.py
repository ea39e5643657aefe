import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm, t
from statsmodels.stats.proportion import proportion_confint

import evalsite
from evalsite.common.errors import InputError
from evalsite.common.user_values import split_pairs
from evalsite.reliability.comparison.reported.reported_input import reported_from
from evalsite.reliability.comparison.reported.reported_tables import read_reported_table
from evalsite.reliability.comparison.unshared.constants import constants_for
from evalsite.reliability.portable.loading import load_model
from evalsite.scoring.files.sources import Source
from tests.reliability.comparison.synthetic import files

FIELDS = {"system": "a", "technology": "ner", "score": "0.912", "targets": "5648"}


def table(text):
    return [score for _, score in read_reported_table(Source("t.csv", text.encode()), {"technology": "ner"})]


@pytest.mark.parametrize("score", ["0.912", "0,912", ".912", "91.2", "91,2", "91.2%", "91.2 %", 0.912, 91.2])
@pytest.mark.parametrize(
    "targets", ["5648", "5,648", "5.648", "5 648", "5'648", "5648.0", "5,648.00", "5.6480k", 5648, 5648.0]
)
def test_numbers_as_people_type_them(score, targets):
    found = reported_from(FIELDS | {"score": score, "targets": targets})
    assert (found.value, found.targets) == pytest.approx((0.912, 5648))


def test_targets_come_from_tokens_and_a_density():
    sized = FIELDS | {"targets": "", "tokens": "50,000"}
    assert reported_from(sized | {"density": "12%"}).targets == pytest.approx(6000)
    assert reported_from(sized | {"technology": "pos"}).targets == 50_000


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"score": "120"}, "F1 cannot be '120'"),
        ({"score": "-0.2"}, "cannot be"),
        ({"score": "nan"}, "not a number"),
        ({"score": "91.2 ± 0.3"}, "not a number"),
        ({"targets": "0"}, "number of entities cannot be"),
        ({"targets": "k"}, "not a number"),
        ({"targets": "", "tokens": "50000"}, "depends on the number of entities"),
        ({"targets": "", "tokens": "50000", "density": "5"}, "as in 0.05 or 5%"),
        ({"system": " "}, "needs its system"),
        ({"system": "x" * 201}, "too long"),
        ({"size": "3"}, "no field 'size'"),
        ({"metric": "bleu"}, "no metric 'bleu'"),
        ({"technology": "translation", "options": "tokenize=x"}, "Bad option"),
    ],
)
def test_bad_fields_name_their_cause(change, message):
    with pytest.raises(InputError, match=message):
        reported_from(FIELDS | change)


def test_an_option_may_hold_decimal_commas_and_nested_settings():
    fields = split_pairs(
        "system=a b, score=31,5; n=1,984, technology=translation; options=tokenize=zh lowercase=true"
    )
    found = reported_from(fields)
    assert (found.system, found.value, found.targets) == ("a b", 0.315, 1984)
    assert found.options == {"tokenize": "zh", "lowercase": "true"}


def test_a_table_as_a_spreadsheet_saves_it():
    clean = table("system,score,targets\na,91.2,5648\nb,88,1079\n")
    assert table("\ufeffResults\r\n\r\nN;Model;Score\r\n5.648;a;91,2\r\n;;\r\n1079;b;88%\r\n") == clean


def test_a_table_names_each_bad_line_and_refuses_mixed_scales():
    with pytest.raises(InputError, match=r"(?s)line 2: The score 'x'.*line 4: .*number of entities"):
        table("system,score,targets\na,x,5\nb,0.5,5\nc,0.5,\n")
    with pytest.raises(InputError, match=r"line 3: The score '0\.9' may be a fraction or a percentage"):
        table("system,score,targets\na,41,500\nb,0.9,500\n")


def test_the_borrowed_interval_is_wilsons_on_the_effective_size():
    contender = reported_from(FIELDS).contender(load_model)
    effective = 5648 / constants_for("ner", "f1").design_effect
    alpha = 2 * norm.sf(t.ppf(0.975, 30))
    assert contender.interval == pytest.approx(
        proportion_confint(0.912 * effective, effective, alpha, "wilson")
    )
    assert contender.method == "borrowed" and "cautious design effect" in contender.basis


def test_without_a_known_design_effect_there_is_no_interval_and_no_verdict():
    scores = [
        FIELDS | {"technology": "style", "system": name, "score": score}
        for name, score in (("a", 0.9), ("b", 0.1))
    ]
    result = evalsite.compare(scores, same_population=True).to_dict()
    assert result["systems"][0]["low"] is None
    assert (
        result["pairs"][0]["verdict"] == "cannot tell" and "bring a card" in result["pairs"][0]["to_settle"]
    )


def test_a_named_model_lends_its_own_design_effect(tmp_path):
    gold, output = files({"news": 0.8}, documents=200)
    evalsite.study(gold, [output], technology="ner", out=tmp_path)
    named = reported_from(FIELDS | {"borrow": str(tmp_path / "model.json")})
    contender, largest = named.contender(load_model), reported_from(FIELDS).contender(load_model)
    assert largest.interval[0] < contender.interval[0] < 0.912 < contender.interval[1] < largest.interval[1]
    with pytest.raises(InputError, match="is for f1 in ner"):
        reported_from(FIELDS | {"borrow": named.model, "metric": "recall"}).contender(load_model)


def test_a_published_equation_never_narrows_the_interval():
    sized = FIELDS | {"tokens": "20000"}
    named = reported_from(sized | {"borrow": "ner-f1"}).contender(load_model)
    assert named.interval == reported_from(sized).contender(load_model).interval
    assert "The equation of ner-f1 ignores documents" in named.basis


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from([("ner", "f1"), ("spelling", "false_flags_per_page"), ("translation", "bleu")]),
    st.lists(
        st.sampled_from(["0", "1", "100", "1e-30", "1e12", "0.5", "-0", "%", "1,5"])
        | st.text("019.,e%k- ", max_size=5),
        min_size=3,
        max_size=3,
    ),
    st.booleans(),
)
def test_any_numbers_give_json_or_our_own_error(kind, numbers, same_population):
    common = {"technology": kind[0], "metric": kind[1], "targets": numbers[2]}
    scores = [
        common | {"system": name, "score": score, "corpus": corpus}
        for name, score in zip("ab", numbers, strict=False)
        for corpus in "XY"
    ]
    with suppress(InputError):
        json.dumps(evalsite.compare(scores, same_population=same_population).to_dict(), allow_nan=False)


def test_a_reported_score_must_state_what_a_cards_signature_says_of_its_gold():
    lines = [f"This is segment number {n} ." for n in range(40)]
    card = evalsite.card(lines, lines, technology="translation")
    paper = {"system": "a", "score": 55.1, "segments": 2000}
    with pytest.raises(InputError, match=r"differ in 'nrefs'.*give it the field 'options=nrefs=1'"):
        evalsite.compare([card, paper])
    with pytest.raises(InputError, match=r"it is '1' for .* and '4' for 'a'"):
        evalsite.compare([card, paper | {"options": "nrefs=4"}])
    assert evalsite.compare([card, paper], options={"nrefs": 1}).to_dict()["pairs"][0]["b"] == "a"
