import csv
import json
import re
from unittest.mock import patch
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import evalsite
from evalsite.reliability.fitting import model as fitting
from evalsite.reliability.study.report import study_files
from tests.reliability.study.taggers import pilot
from tests.shared_data import gold_file, shared, system_files

TABLES = {"profile", "variables", "metrics", "spread", "f_tests", "stepwise", "coefficients", "verification"}


def report(result):
    return study_files(result.study)["report.html"]().decode()


def charts(result):
    return [ElementTree.fromstring(svg) for svg in re.findall(r"<svg.*?</svg>", report(result), re.DOTALL)]


@pytest.mark.parametrize("method", ["default", "classic"])
def test_the_report_stands_alone_and_every_table_is_in_json_and_csv(method, tmp_path):
    result = evalsite.study(**pilot(), method=method, out=tmp_path, purpose="To choose a tagger.")
    html, data = (tmp_path / "report.html").read_text(), json.loads((tmp_path / "study.json").read_text())
    assert data == result.to_dict()
    assert re.findall(r"<h2>(\d)\. ", html) == list("123456789")
    assert "To choose a tagger." in html
    assert not re.search(r"<script|<link|<img|src=|url\(|href=\"[^#]| style=", html)
    assert len(re.findall(r"\.(?: |$)", result.answer)) == 2
    titles = [chart.get("aria-label").split(".")[0].split(":")[0] for chart in charts(result)]
    assert titles[1:] == ["Scores of units", "Scores of units", "Predicted against actual error", "Residuals"]
    assert data["tables"].keys() >= TABLES
    for key, records in data["tables"].items():
        with (tmp_path / f"{key}.csv").open(encoding="utf-8-sig", newline="") as file:
            assert list(csv.DictReader(file)) == [
                {name: "" if cell is None else str(cell) for name, cell in record.items()}
                for record in records
            ]


def test_a_study_fits_and_verifies_its_model_once():
    with (
        patch.object(fitting, "regress", wraps=fitting.regress) as fit,
        patch.object(fitting, "predict_hidden_units", wraps=fitting.predict_hidden_units) as verification,
    ):
        terms = evalsite.study(**pilot()).to_dict()["tables"]["coefficients"]
    assert (fit.call_count, verification.call_count) == (1, 1)
    assert all(term["standard_error"] > 0 for term in terms)


def test_its_scores_are_those_of_evalsite_score():
    data = pilot()
    scored = evalsite.score(**data, metrics=["accuracy"]).to_frame().set_index("system")
    studied = evalsite.study(**data).to_frame().set_index("system")
    columns = ["value", "low", "high", "reliable", "method"]
    assert studied[columns].equals(scored[columns])


def test_the_spread_and_the_f_tests_follow_from_the_units():
    tables = evalsite.study(**pilot(error_rates={"only": 0.2})).to_dict()["tables"]
    scores = np.array([row["score"] for row in tables["modelling_units"]])
    large, middle, small = np.split(scores, [10, 30])
    assert [row["units"] for row in tables["spread"]] == [40, 20, 10]
    assert [row["standard_deviation"] for row in tables["spread"]] == pytest.approx(
        [stats.tstd(x) for x in (small, middle, large)]
    )
    f = stats.tvar(middle) / stats.tvar(large)
    assert (tables["f_tests"][1]["f"], tables["f_tests"][1]["p"]) == pytest.approx((f, stats.f.sf(f, 19, 9)))
    held = [
        abs(row["score"] - row["modelling_score"]) <= row["half_width"] for row in tables["validation_units"]
    ]
    assert tables["verification"][0]["held"] == pytest.approx(np.mean(held))


@pytest.mark.parametrize(
    ("error_rates", "tolerance", "said"),
    [
        ({"a": 0.05, "b": 0.3}, 0.05, "every score is reliable.*supports the whole ranking"),
        (
            {"a": 0.2, "b": 0.2},
            0.001,
            "neither score is reliable.*would make both so.*cannot tell the two",
        ),
        ({"a": 0.05, "b": 0.3, "c": 0.3}, 0.015, "1 of the 3 scores is.*2 of the 3 pairs.* a clear winner"),
        ({"a": 0.1}, 0.05, "the score is reliable.*no ranking yet"),
    ],
)
def test_the_answer_follows_the_data(error_rates, tolerance, said):
    assert re.search(said, evalsite.study(**pilot(error_rates=error_rates), tolerance=tolerance).answer)


def test_the_classic_report_measures_that_its_intervals_fail_where_errors_cluster():
    result = evalsite.study(
        gold_file("ner-uner-en"), system_files("ner-uner-en"), technology="ner", method="classic"
    )
    classic, default = result.to_dict()["tables"]["coverage"]
    assert classic["held"] < 0.75
    assert default["held"] > 0.9
    assert f"held {classic['held']:.0%} of the time" in result.answer


@pytest.mark.parametrize(
    ("corpus", "technology", "metric", "documents"),
    [
        ("spell-en-ewt", "spelling", "false_flags_per_page", None),
        ("gec-conll14", "grammar", None, "docs.txt"),
        ("cls-tweeteval-emotion", "classification", None, None),
        ("mt-wmt22-de-en", "translation", "bleu", "docs.tsv"),
    ],
)
@pytest.mark.parametrize("method", ["default", "classic"])
def test_every_technology_gets_a_model_that_predicts_and_plans(corpus, technology, metric, documents, method):
    side = documents and shared(f"data/{corpus}/{documents}")
    given = {"technology": technology, "metric": metric, "documents": side, "method": method}
    result = evalsite.study(gold_file(corpus), system_files(corpus)[:1], **given)
    (score,) = result.records()
    assert len(charts(result)) == 4
    assert ("a page" in result.answer) == (technology == "spelling")
    if method == "default":
        tokens = result.study.summary.tokens
        found = evalsite.predict(result.model, score=score["value"], tokens=tokens).prediction
        assert found.half_width == pytest.approx(score["half_width"], rel=0.25)
        (planned,) = evalsite.plan(model=result.model, tolerance=found.half_width / 2).plan.systems
        assert planned.tokens_needed == pytest.approx(4 * tokens, rel=0.25)


@pytest.mark.parametrize(
    ("data", "method", "missing"),
    [
        (pilot(4), "default", "needs 10 documents and has only 4"),
        (pilot(4), "classic", "needs 250 sentences and has only 32"),
        (pilot(40, {"perfect": 0}), "default", "10 misses"),
        (pilot(40, {"perfect": 0}), "classic", "scores differ"),
    ],
)
def test_too_little_data_gets_a_statement_of_what_is_missing_and_an_interval(data, method, missing):
    result = evalsite.study(**data, method=method)
    assert result.model is None
    assert missing in result.study.notes[0]
    assert missing in report(result)
    assert all(row["low"] < row["high"] and row["method"] != "model" for row in result.records())


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    st.integers(1, 40),
    st.sampled_from([1, 3, 30]),
    st.lists(st.sampled_from([0, 0.002, 0.3, 50]), min_size=1, max_size=3),
    st.sampled_from(["default", "classic"]),
    st.sampled_from(["rotate", "holdout"]),
    st.sampled_from(["accuracy", "macro_f1"]),
)
def test_any_corpus_gives_a_whole_report(documents, sentences, rates, method, validation, metric):
    data = pilot(documents, {f"s{at}": rate for at, rate in enumerate(rates)}, sentences)
    result = evalsite.study(**data, method=method, validation=validation, metric=metric)
    files = {name: make().decode() for name, make in study_files(result.study).items()}
    assert not re.search(r"\b(nan|inf|None)\b", files["report.html"])
    assert len(re.findall(r"<h2>\d\. ", files["report.html"])) == 9


def test_users_text_stays_text(tmp_path):
    name = '=HYPERLINK("x")<script>'
    result = evalsite.study(
        **pilot(error_rates={name: 0.1, "b": 0.2}), out=tmp_path, title=name, purpose=name
    )
    assert "<script>" not in (tmp_path / "report.html").read_text()
    assert any(name in chart.get("aria-label") for chart in charts(result))
    assert "\"'=HYPERLINK" in (tmp_path / "scores.csv").read_text()
    assert "<script>" not in result._repr_html_()


def test_a_new_study_replaces_an_earlier_one_and_no_other_file(tmp_path):
    evalsite.study(**pilot(), method="classic", out=tmp_path)
    (tmp_path / "mine.csv").write_text("kept")
    evalsite.study(**pilot(4), out=tmp_path)
    assert not (tmp_path / "model.json").exists()
    assert not (tmp_path / "coverage.csv").exists()
    (tmp_path / "model.json").write_text("kept")
    with pytest.raises(evalsite.InputError, match=r"model\.json that no study wrote"):
        evalsite.study(**pilot(), out=tmp_path)
    assert (tmp_path / "mine.csv").read_text() == (tmp_path / "model.json").read_text() == "kept"
    with pytest.raises(evalsite.InputError, match="Cannot write there"):
        evalsite.study(**pilot(4), out=tmp_path / "mine.csv")
