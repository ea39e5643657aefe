import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evalsite
from evalsite.reliability.fitting.model import fit_model
from evalsite.reliability.portable.loading import load_model, read_model
from evalsite.reliability.portable.saved import SavedModel
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.files.sources import Source
from tests.reliability.study.taggers import pilot

# What this release writes. Every later release must read it.
FORMAT_1 = {
    **{"type": "default", "format": 1, "technology": "pos", "metric": "accuracy", "metric_title": "Accuracy"},
    **{"signature": None, "kind": "share", "score_bounds": [0, 1], "tolerance": 0.01},
    "intercept": 0,
    "stretch": [1, 1],
    "variance_df": 50,
    "terms": [
        {
            "variable": "quality",
            "coefficient": 0,
            "standard_error": 0.1,
            "low": 1,
            "high": 2,
            "corpus_value": 1.5,
        }
    ],
    **{"calibration": 4, "grouping": "sentences", "tokens": 1e8, "documents": 1e8, "targets_per_token": 1},
    **{"target_noun": "tokens", "df": 1e8, "systems": 2, "score_range": [0.3, 0.9]},
    "verification": {"units": 20, "share_held": 0.95, "passed": True},
}


def read(data):
    return read_model(Source("model.json", json.dumps(data).encode()))


def test_format_1_gives_wilsons_interval_on_a_quarter_of_the_tokens():
    from statsmodels.stats.proportion import proportion_confint

    found = evalsite.predict(read(FORMAT_1), score=0.8, tokens=40_000).prediction
    assert (found.low, found.high) == pytest.approx(
        proportion_confint(8000, 10_000, method="wilson"), abs=1e-6
    )


@pytest.mark.parametrize("method", ["default", "classic"])
def test_an_exported_model_holds_no_text_and_loads_the_same(method, tmp_path):
    result = evalsite.study(**pilot(error_rates={"secret-system": 0.1}), method=method, out=tmp_path)
    assert "secret" not in (tmp_path / "model.json").read_text().lower()
    assert load_model(tmp_path / "model.json") == load_model(tmp_path) == result.model


def test_it_keeps_the_design_effect_of_the_fitted_model():
    inputs = evalsite.score(**pilot(400, {"a": 0.02, "b": 0.1, "c": 0.3}), interval=False).inputs
    design, metric = Design.cut(inputs.test_set.gold.corpus), inputs.test_set.technology.metric()
    systems = [design.sum_documents(counts, metric.columns) for counts in inputs.counts.values()]
    model = fit_model(design, metric, systems)
    saved = SavedModel.of(design, metric, systems, model, "pos", "")
    assert "quality" in [term.variable for term in saved.terms]
    for score in (0.1, 0.8, 0.95, 1.0):
        assert saved.design_effect(score) == pytest.approx(model.design_effect(score))


def test_it_allows_for_rare_labels_as_its_own_study_did():
    data = pilot(error_rates={"only": 0.1})
    for number, label in enumerate(["once", "only", "here"]):
        data["gold"][100 * number][0] = data["systems"]["only"][100 * number][0] = label
    result = evalsite.study(**data, metric="macro_f1")
    (own,) = result.records()
    found = evalsite.predict(result.model, score=own["value"], tokens=9600).prediction
    assert own["value"] - own["low"] > 2 * (own["high"] - own["value"])
    assert (found.low, found.high) == pytest.approx((own["low"], own["high"]), abs=0.1 * own["half_width"])
    assert any("rare labels" in note for note in result.study.notes)


def test_longer_documents_widen_the_interval_and_shorter_ones_do_not_narrow_it():
    model = read({**FORMAT_1, "grouping": "documents", "tokens": 1e6, "documents": 1e4, "df": 9999})
    short, same, long = (
        evalsite.predict(model, score=0.8, tokens=1e6, documents=documents).prediction.half_width
        for documents in (1e5, 1e4, 2500)
    )
    assert short == same
    # Four times as many neighbours: an effect of 1 + 3 becomes 1 + 12.
    assert long / same == pytest.approx((13 / 4) ** 0.5, rel=0.002)
    with pytest.raises(evalsite.InputError, match="outside the range 200 to"):
        evalsite.predict(model, score=0.8, tokens=150)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "format 2.*Upgrade evalsite"),
        ({"calibration": -1}, "calibration"),
        ({"tokens": 0}, "tokens"),
        ({"score_bounds": [1, 1]}, "score_bounds"),
        ({"type": "card"}, "not a saved model"),
        ({"terms": json.loads("[" * 40 + "]" * 40)}, "nests more than"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(change, message):
    with pytest.raises(evalsite.InputError, match=f"model.json.*{message}"):
        read(FORMAT_1 | change)


CLASSIC = msgspec.to_builtins(load_model("ner-f1")) | {"type": "classic"}
EXTREMES = st.sampled_from(
    [0, -1, 1, 1e-12, 1e12, -1e12, 1e300, None, "x", [], [0, 0], [1e12, 1], [-1e12, 1e12]]
)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.sampled_from([FORMAT_1, CLASSIC]), st.data(), st.sampled_from([0, 0.5, 1]))
def test_any_edited_file_is_refused_or_gives_finite_answers(original, data, score):
    edited = original | data.draw(st.dictionaries(st.sampled_from(list(original)), EXTREMES, max_size=2))
    try:
        model = read(edited)
        found = evalsite.predict(model, score=score, tokens=5000).prediction
        plan = evalsite.plan(model=model, score=score)
    except evalsite.InputError:
        return
    assert found.low <= score <= found.high
    text = json.dumps([msgspec.to_builtins(found), plan.to_dict()], allow_nan=False)
    assert "nan" not in text + plan.chart()
