import math

import pytest
from scipy.special import expit, logit
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import evalsite
from evalsite.common.errors import InputError
from evalsite.common.scales import Proportion, Rate
from evalsite.reliability.comparison.unshared.constants import constants_for
from evalsite.reliability.comparison.unshared.logits import moved, newcombe
from evalsite.reports.scores import Bounded
from evalsite.scoring.files.sources import Source
from tests.reliability.comparison.synthetic import card, first_pair


def reported(system, score, corpus="", targets=100_000, technology="pos", **more):
    return {
        "system": system,
        "score": score,
        "targets": targets,
        "technology": technology,
        "corpus": corpus,
        **more,
    }


def test_newcombe_equals_statsmodels():
    a, b = (Bounded(k / n, *proportion_confint(k, n, method="wilson")) for k, n in ((56, 70), (48, 80)))
    found = newcombe(a, b)
    assert (found.low, found.high) == pytest.approx(
        confint_proportions_2indep(56, 70, 48, 80, method="newcomb")
    )


def test_the_spread_joins_each_logit_arm_in_quadrature():
    score = Bounded(expit(1), expit(0.7), expit(1.3))
    found = moved(Proportion(), score, 0.4 / 1.96)
    assert (found.value, found.low, found.high) == pytest.approx(expit([1, 0.5, 1.5]))
    assert moved(Proportion(), Bounded(0, 0, 0.01), 0.5).high > 0.012
    assert moved(Rate(), Bounded(2, 2, 2), math.log(2) / 1.96).high == pytest.approx(4)


def test_corpora_differ_in_difficulty_unless_declared_alike():
    a, b = card("a", {"news": 0.8}), card("b", {"web": 0.7}, seed=1)
    default, declared = first_pair(a, b), first_pair(a, b, same_population=True)
    assert (default["rule"], default["verdict"]) == ("spread", "cannot tell")
    assert (declared["rule"], declared["verdict"]) == ("same population", "better")
    assert default["if_alike"] == declared["if_alike"] and declared["if_alike"]["low"] == declared["low"]
    assert "the spread between corpora" in default["explanation"]
    assert "If the corpora are alike, a is better than b" in default["explanation"]
    assert "on both corpora" in default["to_settle"]


def test_swapping_the_sides_changes_only_the_sign():
    scores = [
        reported("a", 0.95, "X"),
        reported("b", 0.8, "Y"),
        reported("c", 0.9, "X"),
        reported("c", 0.85, "Y"),
    ]
    one, other = first_pair(*scores, metric=None), first_pair(scores[1], scores[0], *scores[2:], metric=None)
    assert (one["difference"], one["low"]) == pytest.approx((-other["difference"], -other["high"]))


def test_one_mix_of_domains_undoes_simpsons_paradox():
    a = card("a", {"easy": (0.85, 200), "hard": (0.35, 50)})
    b = card("b", {"Easy": (0.95, 50), "Hard": (0.45, 200)}, seed=1)
    pair = first_pair(a, b)
    assert pair["raw_difference"] == pytest.approx(0.75 - 0.55, abs=0.04)
    assert (pair["rule"], pair["verdict"]) == ("common domains", "worse")
    assert pair["low"] < -0.1 < pair["high"]


def test_domains_that_share_only_a_name_keep_the_spread():
    pair = first_pair(card("a", {"news": 0.8}), card("b", {"news": 0.7}, seed=1, length=12))
    assert pair["rule"] == "spread" and "share names" in pair["explanation"]


def test_a_cards_own_domains_only_raise_the_spread():
    b = card("b", {"web": 0.7}, seed=1)
    even, uneven = (
        first_pair(card("a", domains), b) for domains in ({"x": 0.6, "y": 0.6}, {"x": 0.95, "y": 0.25})
    )
    assert f"{constants_for('ner', 'recall').spread:.2f} on the logit" in even["explanation"]
    assert uneven["high"] - uneven["low"] > 1.5 * (even["high"] - even["low"])


def test_systems_on_both_corpora_take_out_the_difference_in_difficulty():
    hard, easy = 0.8, expit(logit(0.8) + 1.5)
    links = [
        reported(name, expit(logit(s) + shift), corpus)
        for name, s in (("c", 0.7), ("d", 0.9))
        for corpus, shift in (("X", 1.5), ("Y", 0))
    ]
    pair = first_pair(reported("a", easy, "X"), reported("b", hard, "Y"), *links, metric=None)
    assert (pair["rule"], pair["verdict"], pair["if_alike"]["verdict"]) == ("linked", "cannot tell", "better")
    assert pair["difference"] == pytest.approx(0, abs=1e-9)
    assert "the corpus of a is the easier, by 1.50" in pair["explanation"]


def test_a_system_does_not_link_its_own_comparison():
    pair = first_pair(reported("a", 0.95, "X"), reported("a", 0.9, "Y"), metric=None)
    assert (pair["a"], pair["b"], pair["rule"]) == ("a (X)", "a (Y)", "spread")


@pytest.mark.parametrize(
    ("other", "reason"),
    [({"language": "pt"}, "different languages"), ({"labels": ("PER", "GENE")}, "label sets")],
)
@pytest.mark.parametrize("same_population", [False, True])
def test_unlike_corpora_get_no_verdict(other, reason, same_population):
    a, b = card("a", {"news": 0.95}, language="en"), card("b", {"news": 0.1}, seed=1, **other)
    pair = first_pair(a, b, same_population=same_population)
    assert (pair["verdict"], pair["low"], pair["high"]) == ("cannot tell", -1, 1)
    assert reason in pair["explanation"] and pair["if_alike"]["verdict"] == "better"


def test_a_link_bridges_languages():
    en, pt = {"corpus": "X", "language": "en"}, {"corpus": "Y", "language": "pt"}
    scores = (
        reported("a", 0.99, **en),
        reported("b", 0.5, **pt),
        reported("c", 0.9, **en),
        reported("c", 0.9, **pt),
    )
    assert first_pair(*scores[:2], metric=None)["verdict"] == "cannot tell"
    assert first_pair(*scores, metric=None)["verdict"] == "better"


def test_a_rare_label_that_one_sample_lacks_is_no_other_label_set():
    a = card("a", {"news": 0.9}, labels=("PER",) * 99 + ("LOC",))
    assert (
        first_pair(a, card("b", {"web": 0.5}, seed=1, labels=("PER",)), same_population=True)["verdict"]
        == "better"
    )


def test_without_a_measured_spread_only_three_links_give_a_verdict():
    def scores(*rows):
        return [reported(*row, technology="grammar") for row in rows]

    pair = scores(("a", 0.7, "X"), ("b", 0.2, "Y"))
    links = scores(
        *(
            (name, score, corpus)
            for name, score in zip("cde", (0.3, 0.4, 0.5), strict=True)
            for corpus in "XY"
        )
    )
    assert "has not been measured" in first_pair(*pair, metric=None)["explanation"]
    assert first_pair(*pair, *links[:4], metric=None)["verdict"] == "cannot tell"
    assert first_pair(*pair, *links, metric=None)["verdict"] == "better"


def test_cards_of_one_gold_are_compared_in_pairs():
    a, b = card("a", {"news": 0.8}), card("b", {"news": 0.77})
    pair = first_pair(a, b)
    assert (pair["rule"], pair["verdict"]) == ("paired", "better")


def test_close_scores_on_huge_samples_are_equivalent_and_lower_rates_better():
    close = reported("a", 0.95, targets=10**7), reported("b", 0.9501, targets=10**7)
    assert first_pair(*close, metric=None, same_population=True)["verdict"] == "equivalent"
    rates = (reported(name, rate, targets=500, technology="spelling") for name, rate in (("a", 2), ("b", 9)))
    assert first_pair(*rates, metric="false_flags_per_page", same_population=True)["verdict"] == "better"


def spelling_card(errors, seed):
    """A checker that catches 9 errors in 10 and flags 1 correct word in 50."""
    gold, output = [], []
    for document in range(60 + seed):
        gold.append(f"# newdoc id = {document}\n")
        rows = [("wrod\tword", n % 10 > 0) for n in range(errors)] + [
            ("word\t", n % 50 == 0) for n in range(500)
        ]
        for n, (line, flagged) in enumerate(rows, 1):
            end = "\n\n" if n % 10 == 0 else "\n"
            gold.append(line + end)
            output.append(f"{line[:4]}\t{int(flagged)}{end}")
    gold, output = (Source("file.tsv", "".join(lines).encode()) for lines in (gold, output))
    return evalsite.card(gold, output, technology="spelling", name=f"at {errors}")


def test_error_precision_is_compared_at_one_error_density():
    pair = first_pair(spelling_card(10, 0), spelling_card(100, 1), metric="error_precision")
    assert pair["raw_difference"] == pytest.approx(9 / 19 - 90 / 100)
    assert pair["difference"] == pytest.approx(0, abs=1e-9)
    assert "error density" in pair["explanation"]


def test_differing_signatures_are_refused_by_option():
    one, other = (reported(name, 30, technology="translation", metric="bleu") for name in "ab")
    with pytest.raises(InputError, match="differ in 'tokenize': it is '13a' for 'a' and 'zh' for 'b'"):
        evalsite.compare([one, other | {"options": {"tokenize": "zh"}}])
    with pytest.raises(InputError, match="differ in 'metric'"):
        evalsite.compare([one, other | {"metric": "chrf"}])
    with pytest.raises(InputError, match="differ in 'technology'"):
        evalsite.compare([card("a", {"news": 0.8}), reported("b", 0.9, metric="macro_f1")])
