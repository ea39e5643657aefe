"""Reads a card, and refuses one whose counts no system could have on any corpus."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from evalsite.common.arrays import Bools, Floats
from evalsite.common.errors import InputError, quote
from evalsite.reliability.comparison.cards.card import FORMAT_VERSION, Card, CardGroups, CardScore
from evalsite.reliability.comparison.cards.groups import ANSWERS, MAX_DOMAINS, SENTENCES, TOKENS
from evalsite.reliability.comparison.cards.item_shares import card_metric
from evalsite.reliability.comparison.unshared.contenders import MAX_COUNT, read_signature
from evalsite.reliability.portable.versioned import read_versioned
from evalsite.reliability.test_set import count_columns
from evalsite.scoring.counts import Sums
from evalsite.scoring.files.sources import Source
from evalsite.scoring.metrics import ItemMetric, Metric
from evalsite.scoring.technology import Technology

FIX = "Make it again with `evalsite card`."
SLACK = 1e-6
# Of real numbers, which may be squares.
MAX_SUM = MAX_COUNT**2


def read_card(source: Source) -> Card:
    card = read_versioned(source, Card, FORMAT_VERSION, "a card", FIX)
    try:
        technology = card.load_technology()
        metrics = [technology.metric(key) for key in card.scores]
    except InputError as error:
        raise source.error(error.problems[0].cause, error.problems[0].fix) from None
    with np.errstate(all="ignore"):
        fault = next(_faults(card, technology, metrics), None)
    if fault:
        raise source.error(f"The card is impossible: {fault}.", FIX)
    return card


def _faults(card: Card, technology: Technology[Any], metrics: Sequence[Metric]) -> Iterator[str]:
    """Each check may rely on those before it having passed."""
    for metric in metrics:
        score = card.scores[metric.key]
        yield from _score_faults(metric, score)
        stated = read_signature(score.signature)
        if (stated.get("technology"), stated.get("metric")) != (technology.key, metric.key):
            yield f"the signature of its {metric.key} names another technology or metric"
    sizes = [card.corpus.variables.get(size, 0) for size in ("tokens", "sentences", "documents", "answers")]
    if min(sizes) < 0:
        yield "a size of its corpus is negative"
    metrics = [metric for metric in metrics if card.counts_hold(metric)]
    summed = [metric for metric in metrics if not isinstance(metric, ItemMetric)]
    metrics = [card_metric(metric) for metric in metrics]
    if card.groups is None or not metrics:
        return
    yield from _shape_faults(card.groups, count_columns(metrics), _may_be_negative(technology))
    sums = card.groups.sums()
    try:
        yield from _count_faults(sums, technology, summed)
        total = sums.total()
        for name, column in (("tokens", TOKENS), ("sentences", SENTENCES), ("answers", ANSWERS)):
            if card.corpus.variables.get(name, 0) != total[column]:
                yield f"its groups' {name} do not add up to the corpus's"
        for metric in metrics:
            stated_value = np.nan_to_num(card.scores[metric.key].value)
            if not math.isclose(metric.value(total), stated_value, abs_tol=SLACK):
                yield f"its counts do not give its {metric.key}"
    except (ValueError, TypeError, IndexError):
        yield f"its columns do not have the shapes that {technology.key} gives them"


def _score_faults(metric: Metric, score: CardScore) -> Iterator[str]:
    figures = [score.low, score.value, score.high]
    if np.isnan(figures).all():
        return
    if math.isnan(score.low) and math.isnan(score.high):
        figures = [score.value]
    lowest, highest = metric.scale.bounds
    rising = [max(lowest - SLACK, -MAX_COUNT), *figures, min(highest + SLACK, MAX_COUNT)]
    if np.isnan(figures).any() or rising != sorted(rising):
        yield f"its {metric.key} lies outside its interval, or that outside the metric's range"
    if score.low == score.high:
        yield f"the interval of its {metric.key} has no width"


def _may_be_negative(technology: Technology[Any]) -> set[str]:
    """The columns that are sums of real numbers, and that no metric reads as counts."""
    real: set[str] = set()
    counted: set[str] = set()
    for metric in technology.all_metrics:
        if metric.scale.counts_events and not isinstance(metric, ItemMetric):
            counted.update(metric.columns)
        else:
            real.update(card_metric(metric).columns)
    return real - counted


def _shape_faults(groups: CardGroups, columns: Sequence[str], signed: Collection[str]) -> Iterator[str]:
    for name in columns:
        if name not in groups.counts:
            yield f"the column {quote(name)} is missing"
    for name in (TOKENS, SENTENCES, ANSWERS):
        if name in groups.counts:
            yield f"{quote(name)} is no column"
    sizes: dict[str, list[Any]] = {
        "tokens": groups.tokens,
        "sentences": groups.sentences,
        "answers": groups.answers,
    }
    for name, column in (*sizes.items(), *groups.counts.items()):
        if len(column) != len(groups.domain):
            yield f"{quote(name)} does not have one item for each group"
        if len({len(item) if isinstance(item, list) else None for item in column}) > 1:
            yield f"the items of {quote(name)} differ in length"
        numbers = chain.from_iterable(item if isinstance(item, list) else [item] for item in column)
        lowest, highest = (-MAX_SUM, MAX_SUM) if name in signed else (0, MAX_COUNT)
        if not all(lowest <= number <= highest for number in numbers):
            yield f"{quote(name)} holds a negative or absurd count"
    if len(set(groups.domain)) > MAX_DOMAINS + 1:
        yield f"it names more than {MAX_DOMAINS} domains"
    if 0 in groups.sentences:
        yield "a group has no sentences"


def _count_faults(sums: Sums, technology: Technology[Any], metrics: Sequence[Metric]) -> Iterator[str]:
    columns = {"tokens": sums[TOKENS], "sentences": sums[SENTENCES], **sums.columns}
    for part, whole in technology.count_limits:
        if part in columns and whole in columns:
            exceeds = columns[part] > columns[whole] + SLACK
            yield from _in_group(exceeds, f"{quote(part)} exceeds {quote(whole)}")
    for metric in metrics:
        yield from _in_group(_out_of_bounds(metric, sums), f"{metric.key} leaves its range")
    for breakdown in technology.breakdowns:
        if all(tally in columns for tally in breakdown.tallies.values()):
            for column, tally in breakdown.tallies.items():
                if column in columns:
                    apart = np.abs(columns[tally].sum(axis=1) - columns[column]) > SLACK
                    yield from _in_group(apart, f"{quote(tally)} does not add up to {quote(column)}")
            by_label = Sums({column: columns[tally] for column, tally in breakdown.tallies.items()})
            for metric in breakdown.metrics:
                outside = _out_of_bounds(metric, by_label)
                yield from _in_group(outside, f"a label's {metric.key} leaves its range")


def _out_of_bounds(metric: Metric, sums: Sums) -> Bools:
    # A trace of the total in each group shows a part without a whole, which metrics score as empty.
    trace = sums.total().map(lambda column: column * 1e-9)
    values: Floats = np.array([metric.value(sums), metric.value(sums + trace)])
    lowest, highest = metric.scale.bounds
    outside = (values < lowest - SLACK) | (values > highest + SLACK)
    if metric.scale.counts_events:
        outside |= np.isnan(values)
    return outside[0] | outside[1]


def _in_group(wrong: Bools, fault: str) -> Iterator[str]:
    if wrong.any():
        yield f"in group {np.argwhere(wrong)[0][0] + 1}, {fault}"
