"""Scoring with one's own scorer, through the public functions and the command."""

import json
import random
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import evalsite
from benchmarks import coverage_scorer
from evalsite.reliability.intervals.scored_cuts import df_of_effects
from tests.command import run
from tests.scorers import morphemes
from tests.scorers.entities import entity_f1
from tests.shared_data import shared

GOLD = random.Random(0).choices(range(3), k=300)
SYSTEM = [label if random.Random(at).random() < 0.8 else 9 for at, label in enumerate(GOLD)]
OTHER = [label if random.Random(-at).random() < 0.5 else 8 for at, label in enumerate(SYSTEM)]


def hits(gold, system):
    return np.equal(gold, system)


def accuracy(gold, system):
    return hits(gold, system).mean()


def score_of(scorer, **settings):
    return evalsite.score(GOLD, {"a": SYSTEM}, scorer=scorer, **settings).values["a"]["score"]


def test_the_nine_official_morpheme_scores():
    folder = shared("tasks/text-sigmorphon22")
    expected = json.loads((folder / "expected.json").read_text())["systems"]
    systems = sorted((folder / "systems").iterdir())
    compared = evalsite.compare(folder / "gold.tsv", systems, scorer=morphemes.morpheme_f1)
    assert len(systems) == 9
    for name, found in zip(compared.systems.names, compared.systems.estimates, strict=True):
        assert round(found.value, 4) == expected[name]["official_morpheme_f1"]
        assert found.low < found.value < found.high
    ranks = {each["name"]: (each["best_rank"], each["worst_rank"]) for each in compared.to_dict()["systems"]}
    assert ranks["JB132"] == (9, 9)
    assert ranks["DeepSPIN-2"][0] == 1 < ranks["DeepSPIN-2"][1]


def test_real_runs_of_seqeval_give_the_intervals_that_the_benchmark_measures():
    population = coverage_scorer.load_population()
    drawn = range(500, 560)
    gold, system = (coverage_scorer.file_of(population, which, drawn) for which in (0, 1))
    found = evalsite.score(gold, {"a": system}, scorer=entity_f1).values["a"]["f1"]
    scores, _ = coverage_scorer.bounds(coverage_scorer.by_scorer(population, drawn), with_model=False)
    assert [found["low"], found["high"]] == pytest.approx(scores[0])


def test_a_number_for_each_item_needs_one_run_and_agrees_with_totals():
    calls = []

    def counting(gold, system):
        calls.append(len(gold))
        return hits(gold, system)

    by_item = score_of(counting, independent=True)
    by_total = score_of(accuracy, independent=True)
    assert calls == [300]
    share = accuracy(GOLD, SYSTEM)
    for found in (by_item, by_total):
        assert found["value"] == pytest.approx(share)
        assert found["high"] - found["low"] == pytest.approx(
            3.92 * (share * (1 - share) / 300) ** 0.5, rel=0.3
        )


@pytest.mark.parametrize(
    ("scorer", "words"),
    [
        (lambda gold, system: accuracy(GOLD, system), "refuses files that are cut"),
        (lambda gold, system: accuracy(gold, system) + random.random() / 1000, "different answers"),
        (lambda gold, system: hits(gold, system).sum(), "as a count does"),
        (lambda gold, system: round(accuracy(gold, system), 2), "too rounded"),
    ],
)
def test_the_score_stands_and_says_why_it_has_no_interval(scorer, words):
    found = score_of(scorer, independent=True)
    assert found["value"] == pytest.approx(scorer(GOLD, SYSTEM), abs=0.001)
    assert found["low"] is None
    assert words in found["reason"]


def test_a_stated_direction_turns_the_verdict():
    systems = {"a": SYSTEM, "b": OTHER}
    for options, verdict in [({}, "better"), ({"score.direction": "lower"}, "worse")]:
        assert (
            evalsite.compare(GOLD, systems, scorer=accuracy, options=options).records()[0]["verdict"]
            == verdict
        )
    with pytest.raises(evalsite.InputError, match="outside its scale"):
        score_of(lambda gold, system: 80, options={"scale": "proportion"})


def test_cards_of_one_corpus_are_compared_in_pairs(tmp_path):
    paths = [tmp_path / "a.json", tmp_path / "b.json"]
    for path, system in zip(paths, (SYSTEM, OTHER), strict=True):
        made = evalsite.card(
            GOLD, {path.stem: system}, scorer=accuracy, out=path, options={"direction": "lower"}
        )
        assert made.card.groups.counts
    assert evalsite.compare(paths).to_dict()["pairs"][0]["verdict"] == "worse"


@pytest.mark.parametrize("scorer", [hits, accuracy])
def test_a_study_and_a_plan(scorer, tmp_path):
    systems = {"a": SYSTEM, "b": OTHER}
    assert evalsite.study(GOLD, systems, scorer=scorer, out=tmp_path, independent=True).model is not None
    plan = evalsite.plan(GOLD, systems, scorer=scorer, tolerance=0.01, independent=True).to_dict()
    share = accuracy(GOLD, SYSTEM)
    assert plan["systems"][0]["tokens_needed"] == pytest.approx(38_416 * share * (1 - share), rel=0.5)


def test_the_command(tmp_path):
    (tmp_path / "gold.tsv").write_text("ab\ta @@b\ncd\tc @@d\n")
    (tmp_path / "a b; c.tsv").write_text("ab\ta @@b\ncd\tcd\n")
    (tmp_path / "short.tsv").write_text("ab\tab\n")
    (tmp_path / "bad.tsv").write_text("ab\n")
    scorer = shlex.join([sys.executable, str(Path(morphemes.__file__)), "{gold}", "{system}"])

    def score(name):
        return run("score", "--scorer", scorer, "gold.tsv", name, "--json", "--no-interval", cwd=tmp_path)

    assert json.loads(score("a b; c.tsv").stdout)["systems"][0]["metrics"] == {"f1": {"value": 4 / 7}}
    assert "short.tsv: It has 1 words" in score("short.tsv").stderr
    failed = score("bad.tsv")
    assert failed.returncode == 2
    assert "IndexError" in failed.stderr


def test_a_total_that_a_few_groups_decide_has_few_degrees_of_freedom():
    # Forty squares of which five are 1: Satterthwaite's 2 * 5^2 / (5 - 5^2 / 40).
    assert df_of_effects(np.repeat([1.0, -1.0, 0.0], [3, 2, 35])) == pytest.approx(80 / 7)
    costs = [100.0 * (at in (7, 150)) + label for at, label in enumerate(GOLD)]
    widths = []
    for scorer in (lambda gold, system: system, lambda gold, system: np.mean(system)):
        found = evalsite.score(GOLD, {"a": costs}, scorer=scorer, independent=True).values["a"]["score"]
        widths.append(found["high"] - found["low"])
    assert widths[1] > 1.2 * widths[0]
