import json
import random

import pytest
from sklearn import metrics as sklearn

import evalsite
from evalsite.common.errors import InputError
from evalsite.scoring.technologies.spelling.gold import error_kind
from tests.scoring.technologies.spelling.checking import Checked, as_source
from tests.shared_data import shared

GOLD = "# domain = a\nThe\t\ncat\t\nteh\tthe\tswap\n\n"
GOLD += "# domain = b\nteh\tthe\tswap\nits\tit's\nits\t\nZed\t\tname\n"
SYSTEM = "The\t0\ncat\t0\nteh\t1\tten|the\n\nteh\t1\tthe\nits\t0\nits\t0\nZed\t1\tZen\n"


@pytest.mark.parametrize(("folder", "pattern"), [("", "systems/{}.tsv"), ("raw", "{}.txt")])
def test_real_checkers_match_plain_counting(folder, pattern):
    folder = shared(f"data/spell-en-ewt/{folder}")
    for name, wanted in json.loads((folder / "expected.json").read_text())["systems"].items():
        files = folder / "gold.tsv", folder / pattern.format(name)
        checked = Checked(*files, max_suggestions=10)
        ranks = checked.tally("tn_by_rank")
        found = {
            "suggestion_first": ranks.get("first"),
            "suggestion_anywhere": checked["suggestion_adequacy"] * checked["tn"],
            "suggestion_absent": ranks.get("absent"),
            "no_suggestions": ranks.get("no list", 0),
        }
        if "suggestion_anywhere_uncapped" in wanted:
            found["suggestion_anywhere_uncapped"] = Checked(*files)["suggestion_adequacy"] * checked["tn"]
        assert {key: found[key] if key in found else checked[key] for key in wanted} == pytest.approx(
            wanted, abs=1e-6
        )


def with_ranks(first, second, third, fourth, lower, absent, no_list):
    lists = ["x|" * rank + "the" for rank in range(5)] + ["x|y", ""]
    times = (first, second, third, fourth, lower, absent, no_list)
    system = "".join(f"teh\t1\t{suggestions}\n" * n for suggestions, n in zip(lists, times, strict=True))
    return "teh\tthe\n" * sum(times), system


@pytest.mark.parametrize(
    ("ranks", "adequacy"),
    [
        ((1021, 115, 32, 26, 36, 81, 54), [0.9011, 0.8245, 0.7652]),
        ((1047, 94, 41, 29, 47, 100, 19), [0.9136, 0.8370, 0.7643]),
        ((1041, 82, 57, 22, 53, 93, 27), [0.9127, 0.8349, 0.7673]),
    ],
)
def test_table_33_of_the_thesis(ranks, adequacy):
    checked = Checked(*with_ranks(*ranks))
    assert [
        round(checked[f"suggestion_adequacy{kind}"], 4) for kind in ("", "_ranked", "_strict")
    ] == adequacy
    assert list(checked.tally("tn_by_rank").values()) == [ranks[0], sum(ranks[1:4]), *ranks[4:]]


def test_the_weights_of_suggestions_are_options():
    files = with_ranks(1, 1, 1, 1, 2, 3, 1)
    assert (
        Checked(*files, top_ranks=3, absent_weight=-0.5)["suggestion_adequacy_strict"] == (3 + 1.5 - 1.5) / 10
    )
    assert Checked(*files, lower_weight=0.2)["suggestion_adequacy_ranked"] == pytest.approx(2 / 10)
    assert Checked(*files, max_suggestions=2)["suggestion_adequacy"] == 2 / 10
    with pytest.raises(InputError, match="Bad option"):
        Checked(*files, absent_weight=1)


def test_rates_and_normalised_precision_by_hand():
    checked = Checked(GOLD, SYSTEM)
    assert checked.outcomes == [3, 1, 2, 1]
    assert checked["false_flags_per_page"] == pytest.approx(1 / (28 / 2500))
    assert Checked(GOLD, SYSTEM, page="words")["false_instances_per_page"] == pytest.approx(2 / (7 / 300))
    assert checked["error_precision_normalised"] == pytest.approx(
        2 / 3 * 0.05 / (2 / 3 * 0.05 + 1 / 4 * 0.95)
    )
    assert Checked(GOLD, SYSTEM, error_density=3 / 7)["error_precision_normalised"] == pytest.approx(2 / 3)
    rate = checked.technology.metric("false_flags_per_page")
    assert (rate.higher_is_better, rate.tolerance) == (False, 0.5)


def test_breakdowns_and_candidate_variables():
    checked = Checked(GOLD, SYSTEM)
    assert checked.tally("tn_by_kind") == {"transposition": 2}
    assert checked.tally("fp_by_kind") == {"deletion": 1}
    assert checked.tally("fn_by_category") == {"name": 1}
    # "the" is meant three times in seven, so every other word starts at 43%.
    assert checked.tally("tn_by_band") == {"0–48%": 2}
    corpus = checked.gold.corpus
    assert [part.tolist() for part in corpus.shares["deletion_share"]] == [[0, 1], [1, 2]]
    assert corpus.error_words.label.tolist() == [0, 0, 1]
    result = evalsite.score(as_source("g", GOLD), checked.system, technology="spelling", breakdown=True)
    assert list(result.to_dict()["systems"][0]["breakdowns"]) == [
        "domain",
        "rank",
        "kind",
        "category",
        "band",
    ]
    assert [(m.line, m.text, m.gold, m.system) for m in result.mistakes("system")] == [
        (3, "teh", "the", "flagged: ten|the"),
        (6, "its", "it's", "accepted"),
        (8, "Zed", "correct", "flagged: Zen"),
    ]


def test_frequency_bands():
    words = "a\n" * 50 + "b\n" * 20 + "c\n" * 13 + "".join(f"d{n}\n" for n in range(17))
    assert list(Checked(words, "0\n" * 100).tally("tp_by_band").values()) == [50, 20, 13, 17]


@pytest.mark.parametrize(
    ("kind", "errors"),
    [
        ("insertion", ["xbook", "boook", "books"]),
        ("deletion", ["ook", "bok", "boo"]),
        ("substitution", ["Book", "boak", "booc"]),
        ("transposition", ["obok", "boko"]),
        ("several", ["buk", "koob", "bookss"]),
    ],
)
def test_kinds_of_error(kind, errors):
    assert {error_kind(error, "book") for error in errors} == {kind}


def test_types_count_each_pair_once_where_it_first_occurs():
    checked = Checked(GOLD, SYSTEM, unit="types")
    assert checked.outcomes == [3, 1, 1, 1]
    assert checked.tally("tn_by_rank") == {"2 to 4": 1}
    marks = checked.gold.corpus.marks
    assert (marks.document.tolist(), marks.domain.tolist()) == ([0, 1, 2, 3, 4, 5], [0, 0, 0, 1, 1, 1])


def test_zero_denominators_give_zero():
    scores = Checked("a\t\nb\t\n", "a\t0\nb\t0\n").scores
    assert {key for key, value in scores.items() if value} == {
        "lexical_f1",
        "lexical_recall",
        "lexical_precision",
        "accuracy",
    }


def test_notes():
    few, enough = (Checked(*with_ranks(n, 0, 0, 0, 0, 0, 0)).gold.corpus for n in (79, 80))
    assert "fewer than 80 errors" in few.notes[0]
    assert not enough.notes
    notes = evalsite.score(
        as_source("g", GOLD), as_source("s", SYSTEM), technology="spelling", interval=False
    ).notes
    assert any("error density, which is 42.86%" in note for note in notes)


@pytest.mark.parametrize(
    "option",
    [
        {"unit": "types"},
        {"beta": 2},
        {"error_density": 0.1},
        {"page": "words"},
        {"max_suggestions": 1},
        {"top_ranks": 2},
        {"lower_weight": 0.1},
        {"absent_weight": -0.5},
    ],
)
def test_a_signature_changes_exactly_when_the_value_does(option):
    gold, system = with_ranks(1, 2, 0, 0, 0, 3, 1)
    files = (
        gold + "a\n" * 9 + "b\nc\nc\nct\tcat\ndg\tdog\n",
        system + "a\t0\n" * 9 + "b\t1\nc\t1\nc\t1\nct\t0\ndg\t1\tx\n",
    )
    one, other = Checked(*files), Checked(*files, **option)
    for ours, theirs in zip(one.technology.metrics, other.technology.metrics, strict=True):
        same = one.technology.signature(ours) == other.technology.signature(theirs)
        assert same == (one[ours.key] == other[ours.key]), ours.key


def random_files(random_):
    gold = system = ""
    errors, flags = [], []
    for _ in range(random_.randint(4, 30)):
        word, end = (
            random_.choice(["word", "né", "NA", "#tag", "a lot"]),
            random_.choice(["\n", "\n", "\n\n"]),
        )
        errors.append(random_.random() < 0.3)
        flags.append(random_.random() < 0.4)
        gold += f"{word}\t{(word + 's') * errors[-1]}{end}"
        system += f"{word}\t{flags[-1]:d}\t{random_.choice(['', word + 's', f'x|{word}s', 'x'])}{end}"
    return gold, system, errors, flags


def test_agreement_with_scikit_learn():
    random_ = random.Random(4)
    for _ in range(25):
        gold, system, errors, flags = random_files(random_)
        checked = Checked(gold, system, beta=2)
        for side, label, beta in (("error", True, 2), ("lexical", False, 1)):
            wanted = sklearn.precision_recall_fscore_support(
                errors, flags, beta=beta, pos_label=label, average="binary", zero_division=0
            )
            assert [checked[f"{side}_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(
                wanted[:3]
            )
        assert checked["accuracy"] == pytest.approx(sklearn.accuracy_score(errors, flags))


def test_summed_counts_equal_the_joined_files():
    random_ = random.Random(5)
    for _ in range(25):
        first, second = random_files(random_)[:2], random_files(random_)[:2]
        one, two = Checked(*first), Checked(*second)
        gold = one.technology.join_golds(as_source("a", first[0]), as_source("b", second[0]))
        joined = Checked(gold, f"{first[1]}\n{second[1]}")
        for metric in one.technology.metrics:
            summed = one.counts.total(metric.columns) + two.counts.total(metric.columns)
            assert metric.value(summed) == pytest.approx(joined[metric.key])


def test_rewriting_a_file_changes_no_score():
    random_ = random.Random(6)
    rewritings = [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \n"),
        lambda text: text.replace("\t\n", "\n"),
        lambda text: text.replace("\n\n", "\n\n\n# a comment\n"),
        lambda text: "-DOCSTART-\n\n" + text.rstrip("\n"),
        lambda text: text.replace("é", "e\u0301"),
        lambda text: text.replace("\t1\t", "\t1.0\t").replace("|", " | "),
    ]
    for _ in range(20):
        gold, system, *_ = random_files(random_)
        clean = Checked(gold, system).scores
        for rewrite in rewritings:
            assert Checked(rewrite(gold), system).scores == clean, rewrite(gold)
            assert Checked(gold, rewrite(system)).scores == clean, rewrite(system)
