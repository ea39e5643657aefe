"""The study's answer in two plain sentences, which name no system, and the table of scores behind it."""

from statistics import median

from evalsite.common.display import roughly
from evalsite.reliability.comparison.paired import PairedComparison
from evalsite.reliability.planning.from_pilot import Plan
from evalsite.reliability.study.methods.coverage import Coverage
from evalsite.reliability.test_set import ScoredSystems
from evalsite.reports.tables import Column, Table


def precision_sentence(scored: ScoredSystems, plan: Plan) -> str:
    scale = scored.metric.scale
    widths = [found.half_width for found in scored.estimates if not found.reason]
    if not widths:
        return f"No score has an interval. {scored.estimates[0].reason}"
    spread = f"±{scale.display_width_with_unit(max(widths))}"
    if scale.display_width(min(widths)) != scale.display_width(max(widths)):
        spread = f"±{scale.display_width(min(widths))} to {spread}"
    reliable = sum(found.reliable for found in scored.estimates)
    total = len(scored.estimates)
    if total == 1:
        verdict = "the score is reliable" if reliable else "the score is not reliable"
    elif reliable == total:
        verdict = "every score is reliable"
    elif total == 2 and not reliable:
        verdict = "neither score is reliable"
    else:
        verdict = f"{reliable or 'none'} of the {total} scores {'are' if reliable > 1 else 'is'} reliable"
    needed = plan.hardest.tokens_needed
    remedy = ""
    if reliable < total and needed and needed > scored.test_set.design.scored_tokens:
        which = {1: "it", 2: "both"}.get(total, "them all")
        about = "at a rough guess," if plan.hardest.rough else "about"
        remedy = f"; {about} {needed:,} {plan.size_noun} would make {which} so"
    return (
        f"This test set of about {roughly(scored.test_set.design.scored_tokens):,} {plan.size_noun} gives "
        f"{scored.metric.title} to within {spread}, so {verdict} to "
        f"±{scale.display_width(scored.tolerance)}{remedy}."
    )


def ranking_sentence(scored: ScoredSystems, plan: Plan) -> str:
    paired = scored.comparison
    scale = scored.metric.scale
    pairs = paired.pair_count
    apart = pairs_told_apart(paired)
    differences = [system.at.smallest_difference for system in plan.systems if system.at]
    if not differences and any(found.reason for found in scored.estimates):
        return "Without intervals, it supports no ranking."
    if not differences:
        return f"It has no {scored.metric.target_noun}, so it supports no ranking."
    smallest = f"about {scale.display_width_with_unit(median(differences))}"
    if not apart and median(differences) >= scale.largest_difference:
        return "It is too small to show any difference between systems."
    if not pairs:
        return f"With one system there is no ranking yet, but it could show a difference of {smallest}."
    if apart == pairs:
        return "It supports the whole ranking: every pair of systems can be told apart."
    has_winner = any(standing.worst_rank == 1 for standing in paired.standings)
    winner = "shows a clear winner" if has_winner else "shows no clear winner"
    told = f"tells apart {apart or 'none'} of the {pairs:,} pairs of systems and {winner}"
    if pairs == 1:
        told = "cannot tell the two systems apart"
    return f"It {told}; it is likely to miss differences under {smallest}."


def classic_sentences(scored: ScoredSystems, coverage: Coverage) -> tuple[str, str]:
    scale = scored.metric.scale
    width = coverage.classic_half_width
    size = f"{roughly(coverage.tokens):,} {scored.test_set.technology.size_noun}"
    return (
        f"The classic method reaches only to test sets of about {size} here, "
        f"where it gives {scored.metric.title} to within ±{scale.display_width_with_unit(width)} and so "
        f"calls a score {'reliable' if width <= scored.tolerance else 'not reliable'} to "
        f"±{scale.display_width(scored.tolerance)}.",
        f"On such test sets its 95% intervals held {coverage.classic:.0%} of the time, and the default "
        f"method's {coverage.default:.0%}.",
    )


def pairs_told_apart(paired: PairedComparison) -> int:
    return sum(pair.verdict in ("better", "worse") for _, _, pair in paired.pairs())


def scores_table(scored: ScoredSystems) -> Table:
    columns = [
        Column("rank", "Rank", "count"),
        Column("system", "System"),
        Column("value", "Score", "score"),
        Column("low", "95% from", "score"),
        Column("high", "to", "score"),
        Column("half_width", "Half-width", "width"),
        Column("reliable", "Reliable", "flag"),
        Column("best_rank", "Best rank", "count"),
        Column("worst_rank", "Worst rank", "count"),
        Column("method", "Interval from"),
    ]
    rows = []
    for name, score, standing in zip(
        scored.names, scored.estimates, scored.comparison.standings, strict=True
    ):
        figures = (score.value, score.low, score.high, score.half_width, score.reliable)
        rows.append((standing.rank, name, *figures, standing.best_rank, standing.worst_rank, score.method))
    note = (
        "Intervals on the whole test set are the default method's. One comes from the jackknife where a "
        "system's own documents contradict the model, and from the counts where hits or misses are too few "
        "for either."
    )
    return Table.from_rows("scores", f"{scored.metric.title} of each system", columns, sorted(rows), note)
