import numpy as np
import pytest
from scipy.stats import ttest_rel
from statsmodels.stats.multitest import multipletests

from evalsite.common.scales import RATE_PER_PAGE
from evalsite.local.inputs import read_inputs
from evalsite.reliability.comparison.paired import (
    compare_documents,
    compare_paired,
    difference_by_domain,
    holm,
)
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import Metric, ratio, share
from tests.shared_data import gold_file, system_files

ACCURACY = share("accuracy", "Accuracy", "correct", "gold", "tokens")
FLAGS = Metric(
    "flags", "Flags", ("correct", "gold"), ratio, lambda _, pages: pages, "pages", scale=RATE_PER_PAGE
)


def rows(correct, gold=100):
    correct = np.asarray(correct, float)
    return Sums({"correct": correct, "gold": np.broadcast_to(gold, correct.shape).astype(float)})


def systems(rates, documents=30, seed=0):
    random = np.random.default_rng(seed)
    hardness = random.normal(0, 0.05, documents)
    return [rows(random.binomial(100, rate + hardness)) for rate in rates]


def test_on_documents_of_one_size_it_is_the_paired_t_test():
    a, b = (rows(2 * s["correct"] + odd, 200) for odd, s in enumerate(systems([0.7, 0.68])))
    peer = ttest_rel(a["correct"] / 200, b["correct"] / 200)
    pair = compare_documents(ACCURACY, [a, b]).pair(0, 1)
    assert pair.p_value == pytest.approx(peer.pvalue)
    assert (pair.low, pair.high) == pytest.approx(tuple(peer.confidence_interval()))
    assert (pair.corrected_low, pair.corrected_high) == pytest.approx((pair.low, pair.high))


@pytest.mark.parametrize("seed", range(5))
def test_holm_equals_statsmodels(seed):
    p_values = np.random.default_rng(seed).random(30) ** 6
    rejected, corrected, *_ = multipletests(p_values, method="holm")
    ours, levels = holm(p_values)
    assert ours == pytest.approx(corrected)
    assert list(p_values < levels) == list(rejected)


def test_verdict_interval_p_value_and_ranks_tell_one_story():
    compared = compare_documents(ACCURACY, systems(np.linspace(0.6, 0.75, 16)))
    pairs = list(compared.pairs())
    for a, b, pair in pairs:
        assert (pair.verdict == "better") == (pair.corrected_low > 0)
        assert (pair.verdict == "worse") == (pair.corrected_high < 0)
        assert (pair.verdict in ("better", "worse")) == (pair.p_value < 0.05)
        assert pair.corrected_low <= pair.low + 1e-12 and pair.high <= pair.corrected_high + 1e-12
        assert compared.pair(b, a).low == pytest.approx(-pair.high)
    for system, standing in enumerate(compared.joint_standings):
        found = [compared.pair(system, other).verdict for other in range(16)]
        assert standing.best_rank == 1 + found.count("worse") <= standing.rank
        assert standing.worst_rank == 16 - found.count("better") >= standing.rank
    assert any(pair.high < 0 and pair.verdict == "cannot tell" for *_, pair in pairs)


def test_a_rank_range_is_holms_steps_over_the_systems_own_pairs():
    sums = [
        rows(2 * s["correct"] + odd % 2, 200) for odd, s in enumerate(systems(np.linspace(0.6, 0.75, 16)))
    ]
    sums = [rows(each["correct"] + 1e-3 * number, 200) for number, each in enumerate(sums)]
    compared = compare_documents(ACCURACY, sums)
    for system, standing in enumerate(compared.standings):
        others = [other for other in range(16) if other != system]
        tests = [ttest_rel(sums[system]["correct"], sums[other]["correct"]) for other in others]
        rejected = multipletests([test.pvalue for test in tests], method="holm")[0]
        is_ahead = np.array([test.statistic > 0 for test in tests])
        assert standing.best_rank == 1 + np.sum(rejected & ~is_ahead)
        assert standing.worst_rank == 16 - np.sum(rejected & is_ahead)
    own, joint = (
        sum(each.worst_rank - each.best_rank for each in standings)
        for standings in (compared.standings, compared.joint_standings)
    )
    assert own < joint


def test_a_group_ends_only_where_all_above_beat_all_below():
    compared = compare_documents(ACCURACY, systems([0.85, *np.linspace(0.7, 0.62, 9), 0.4, 0.4]))
    assert compared.pair(1, 9).verdict == "better"
    assert [standing.group for standing in compared.standings] == [1, *[2] * 9, 3, 3]


def test_identical_outputs_are_never_different():
    for same in (systems([0.7])[0], rows([100, 100]), rows([3]), rows([0, 0], gold=0)):
        pair = compare_documents(ACCURACY, [same, same]).pair(0, 1)
        assert (pair.verdict, pair.low, pair.high, pair.p_value) == ("equivalent", 0, 0, 1)


@pytest.mark.parametrize("documents", range(1, 6))
def test_a_few_documents_that_agree_are_no_proof(documents):
    compared = compare_documents(ACCURACY, [rows([90] * documents), rows([20] * documents)])
    assert compared.pair(0, 1).verdict == "cannot tell"


def test_three_right_out_of_three_does_not_beat_a_steady_system():
    lucky = np.array([1, 1, 1] + [0] * 27)
    assert (
        compare_documents(ACCURACY, [rows(lucky, lucky), *systems([0.7])]).pair(0, 1).verdict == "cannot tell"
    )


def test_a_lower_rate_is_better():
    compared = compare_documents(FLAGS, systems([0.7, 0.2]))
    assert compared.pair(0, 1).difference > 0
    assert compared.pair(0, 1).verdict == "worse"
    assert [(s.rank, s.best_rank, s.worst_rank, s.group) for s in compared.standings] == [(2,) * 4, (1,) * 4]


def test_no_systems_and_one():
    assert compare_documents(ACCURACY, []).standings == []
    assert compare_documents(ACCURACY, systems([0.5])).standings[0].worst_rank == 1


def test_domains_add_up_to_the_whole_difference():
    inputs = read_inputs(gold_file("pos-pt-bosque"), system_files("pos-pt-bosque")[:2], "pos")
    corpus, metric = inputs.test_set.gold.corpus, inputs.test_set.technology.metric()
    design = Design.cut(corpus)
    whole = compare_paired(
        design, metric, [design.sum_documents(c, metric.columns) for c in inputs.counts.values()]
    )
    domains = difference_by_domain(design, metric, *inputs.counts.values())
    tokens = dict(zip(corpus.marks.domains, np.bincount(corpus.marks.domain, corpus.tokens), strict=True))
    mean = np.average([d.difference for d in domains], weights=[tokens[d.domain] for d in domains])
    assert [d.domain for d in domains] == ["CETEMPublico", "CETENFolha"]
    assert mean == pytest.approx(whole.pair(0, 1).difference)
