import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import evalsite
from evalsite.common.errors import InputError
from evalsite.reliability.comparison.reported.languages import plain_language
from evalsite.scoring.files.sources import Source
from tests.command import run
from tests.reliability.comparison.synthetic import card

# The weak system was scored on the easy corpora, so its bare mean is the highest.
SKILLS = {"strong": 0.6, "middle": 0.0, "weak": -0.6}
EASE = {"A": -1.0, "B": -0.5, "C": 0.0, "D": 0.5, "E": 2.5, "F": 3.0}
SCORED = {"strong": "ABCD", "middle": "ABCDEF", "weak": "CDEF"}
WIDE = "Table 2: results\n\nModel,A,B,C,Avg.\none,**91.2**,80.5,–,85.9\ntwo,90.0 ± 0.2,,70.1,80.0\n"
PERCENTAGES = "System,A,B,C\n" + "".join(f"s{n},8{n},7{n},6{n}\n" for n in range(5))
LONG = "system,corpus,score\none,A,91.2\none,B,80.5\ntwo,A,90\ntwo,C,70.1\n"


def score(system, corpus, value, **more):
    return {"system": system, "corpus": corpus, "score": value, **more}


def scores():
    return [score(s, c, float(expit(SKILLS[s] + EASE[c]))) for s in SKILLS for c in SCORED[s]]


def rank(*sources, **options):
    return evalsite.rank(*sources, **options).to_dict()


def table(text):
    return Source("table.csv", text.encode())


def by_name(found, field):
    return {system["name"]: system[field] for system in found["systems"]}


def test_the_difficulty_of_corpora_is_taken_out():
    found = rank(scores())
    assert by_name(found, "rank") == {"strong": 1, "middle": 2, "weak": 3}
    on_average = {name: expit(skill + np.mean(list(EASE.values()))) for name, skill in SKILLS.items()}
    assert by_name(found, "value") == pytest.approx(on_average, abs=0.005)
    assert [corpus["value"] for corpus in found["corpora"]] == pytest.approx(
        expit(list(EASE.values())), abs=0.005
    )
    assert [(pair["verdict"], pair["probability"] > 0.975) for pair in found["pairs"]] == [
        ("better", True)
    ] * 3
    assert found["pairs"][0]["explanation"].startswith("Of 4 shared corpora, strong is ahead on 4")


def test_more_corpora_add_up():
    gaps = np.random.default_rng(0).normal(0.2, 0.2, 30)

    def pair(count):
        rows = [
            score(s, f"c{c}", float(expit(1 + side * gaps[c])))
            for c in range(count)
            for s, side in (("a", 1), ("b", 0))
        ]
        return rank(rows)["pairs"][0]

    assert (pair(2)["verdict"], pair(30)["verdict"]) == ("cannot tell", "better")


def test_lower_is_better_for_a_rate_that_names_its_technology():
    found = rank(
        table(
            "System,Corpus,WER (%)\n"
            + "".join(f"a,{c},{5 + n}\nb,{c},{12 + 2 * n}\n" for n, c in enumerate("wxyz"))
        )
    )
    assert by_name(found, "rank") == {"a": 1, "b": 2}
    assert found["pairs"][0]["verdict"] == "better" and found["pairs"][0]["difference"] < 0


def test_two_scores_are_compared_as_scores():
    two = [score("a", "X", 0.9, targets=5000), score("b", "Y", 0.6, targets=5000)]
    (ranked,) = rank(two, technology="ner")["pairs"]
    (compared,) = evalsite.compare(two, technology="ner").to_dict()["pairs"]
    for field in ("difference", "low", "high", "verdict", "probability"):
        assert ranked[field] == compared[field]
    assert 0.5 < ranked["probability"] < 1


def test_a_linking_system_narrows_the_interval_and_the_advice_changes_the_answer():
    def pair(rows):
        found = rank([row | {"targets": 5000} for row in rows], technology="ner")
        return found["pairs"][0], found["next_evaluation"]

    two = [score("a", "X", 0.85), score("b", "Y", 0.75)]
    alone, advice = pair(two)
    linked, _ = pair([*two, score("c", "X", 0.8), score("c", "Y", 0.8)])
    assert linked["high"] - linked["low"] < alone["high"] - alone["low"]
    assert (advice["system"], advice["corpus"], advice["rival"]) == ("a", "Y", "b")
    assert pair([*two, score("a", "Y", 0.9)])[0]["probability"] > alone["probability"]
    assert pair([*two, score("a", "Y", 0.6)])[0]["probability"] < 0.5


def test_a_shared_corpus_leads_with_its_paired_answer():
    a, b = card("a", {"news": 0.8}, corpus="News"), card("b", {"news": 0.77})
    (paired,) = evalsite.compare([a, b], metric="recall").to_dict()["pairs"]
    pair = rank(a, b, card("a", {"web": 0.5}, seed=1), metric="recall")["pairs"][0]
    assert pair["explanation"].startswith("On News, a is better than b")
    assert pair["on_one_corpus"]["low"] == pytest.approx(paired["low"])
    assert pair["verdict"] == "cannot tell"
    on_one = rank(a, b, card("c", {"news": 0.5}), metric="recall")
    assert (on_one["pairs"][0]["verdict"], on_one["pairs"][0]["low"]) == (
        "better",
        pytest.approx(paired["low"]),
    )


def test_a_failed_run_is_left_out_and_named():
    found = rank([*scores(), score("strong", "E", 0), score("broken", "A", 0)])
    assert by_name(found, "rank") == {"strong": 1, "middle": 2, "weak": 3, "broken": 4}
    assert any("strong on E" in note for note in found["notes"])


def test_equal_systems_tie():
    twin = [row | {"system": "twin"} for row in scores() if row["system"] == "strong"]
    found = rank(scores(), twin)
    assert by_name(found, "rank")["twin"] == by_name(found, "rank")["strong"] == 1
    assert found["pairs"][2]["probability"] == 0.5


def test_groups_that_nothing_links_get_no_verdict():
    found = rank(scores(), [score("apart", corpus, 0.999) for corpus in "XYZ"])
    across = [pair for pair in found["pairs"] if pair["b"] == "apart"]
    assert {(pair["verdict"], pair["low"]) for pair in across} == {("cannot tell", None)}
    assert by_name(found, "worst_rank")["apart"] == 4 and by_name(found, "linked_group")["apart"] == 2


@pytest.mark.parametrize(
    "source",
    [
        table(WIDE),
        table("System,A,B,C,Avg. F1,Average (all)\none,91.2,80.5,,85.9,85.9\ntwo,90,,70.1,80,80\n"),
        table("Rank,A,B,System,C\n1,91.2,80.5,one,\n2,90,,two,70.1\n"),
        table("Dataset;one;two\nA;91,2;90\nB;80,5;n/a\nC;;70,1\nMean;1;2\n"),
        table(
            "System\tTest set\tScore (%)\none\tA\t91.2\nOne\tB\t80.5\ntwo\ta\t90\ntwo\tB\t-\ntwo\tC\t70.1\n"
        ),
        pd.DataFrame({"A": [91.2, 90], "B": [80.5, None], "C": [None, 70.1]}, index=["one", "two"]),
    ],
)
def test_tables_as_papers_have_them(source):
    assert by_name(rank(source), "value") == pytest.approx(by_name(rank(table(LONG)), "value"))


def test_a_metric_chooses_its_rows_and_a_near_zero_among_percentages_is_one():
    rows = [
        f"{metric},{row['system']},{row['corpus']},{100 * row['score']:.2f}\n"
        for row in scores()
        for metric in ("las", "upos")
    ]
    found = rank(table("metric,system,corpus,score\nlas,weak,A,0.93\n" + "".join(rows)), metric="LAS")
    assert found["corpora"][0]["scores"]["weak"] == pytest.approx(0.0093)
    assert by_name(found, "rank")["weak"] == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LONG + "ONE,a,50\n", "two scores on 'A': line 2 and line 6"),
        ("system,corpus,score\na,X,50\nb,X,60\n", "On one corpus"),
        ("system,A,B\none,91,x\n", "line 2: The score 'x' is not a number"),
        ("system,corpus,score,targets,tokens\na,X,50,50000,100\n", "100 tokens cannot hold 50,000"),
        ("system,A,B\n" + "".join(f"s{n},50,60\n" for n in range(201)), "201 systems"),
        (PERCENTAGES + "mine,0.91,0.85,0.77\n", "line 7: The score '0.91' may be a fraction"),
        (PERCENTAGES.replace("C", "C,D") + "x,80,70,60,0.6\ny,81,71,61,0.7\n", "'0.6' may be"),
        ("Table 1: WER (%)\nSystem,A,B\none,5,8\ntwo,9,14\n", "line 1: The table mentions 'wer'"),
        ("System,Read WER,Talks WER\none,5,8\ntwo,9,14\n", "line 1: The table mentions 'wer'"),
        ("System,CoNLL P,CoNLL R,Wiki P\none,80,70,60\ntwo,81,71,61\n", "two metrics on one corpus"),
        ("a,b\n1,2\n", "neither a card nor a table"),
    ],
)
def test_bad_tables_name_their_cause(text, message):
    with pytest.raises(InputError, match=message):
        rank(table(text))


def test_facts_about_a_system_are_no_corpora():
    found = rank(table("System,Layers,#Params (M),A,B\none,12,110,80,70\ntwo,24,340,81,71\n"))
    assert sorted(corpus["name"] for corpus in found["corpora"]) == ["A", "B"]


def test_one_corpus_name_in_two_languages_is_two_corpora():
    def two(language):
        first = score("a", "Wiki", 0.9, language="en", targets=5000)
        return [first, score("b", "Wiki", 0.6, language=language, targets=5000)]

    for language, verdict in (("English", "better"), ("yo", "cannot tell")):
        assert rank(two(language), technology="ner")["pairs"][0]["verdict"] == verdict
        assert evalsite.compare(two(language), technology="ner").to_dict()["pairs"][0]["verdict"] == verdict
    found = rank(table("system,corpus,language,score\na,Wiki,en,90\na,Wiki,de,80\nb,Wiki,German,75\n"))
    assert [corpus["name"] for corpus in found["corpora"]] == ["Wiki (en)", "Wiki (de)"]


def test_a_language_has_one_code():
    assert {plain_language(text) for text in ("en", "English", "en-US", "EN_gb", "eng", "English (UK)")} == {
        "en"
    }
    pairs = ("de-en", "German-English", "de_DE-en_US", "en-de")
    assert [plain_language(text, is_pair=True) for text in pairs] == ["de-en"] * 3 + ["en-de"]


def test_the_command_prints_the_league_and_writes_its_files(tmp_path):
    (tmp_path / "paper.csv").write_text(WIDE.replace("one", "=a_b"))
    done = run("rank", "paper.csv", "--out", "figures", cwd=tmp_path)
    assert "on the average corpus" in done.stdout and "What would help most" in done.stdout
    assert (tmp_path / "figures/plot.pdf").read_bytes().startswith(b"%PDF")
    assert r"=a\_b" in (tmp_path / "figures/league.tex").read_text()
    assert '"\'=a_b",0.912' in (tmp_path / "figures/scores.csv").read_text()


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(
        [("ner", "f1"), ("text", "edit_distance"), ("regression", "pearson"), ("regression", "rmse")]
    ),
    st.dictionaries(
        st.tuples(st.sampled_from("abc"), st.sampled_from("XYZ")),
        st.sampled_from([0, 0.001, 0.5, 0.7, 1]),
        min_size=2,
    ),
    st.booleans(),
)
def test_any_table_gives_answers_that_agree(measure, cells, same_population):
    rows = [score(*cell, value, targets=500) for cell, value in cells.items()]
    found = rank(rows, technology=measure[0], metric=measure[1], same_population=same_population)
    json.dumps(found, allow_nan=False)
    for system in found["systems"]:
        assert system["best_rank"] <= system["rank"] <= system["worst_rank"]
    for pair in found["pairs"]:
        assert (pair["verdict"] == "better") == (pair["probability"] > 0.975)
