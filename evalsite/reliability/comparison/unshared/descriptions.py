"""A comparison across corpora as the JSON of the command and of the REST API."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict

from evalsite.reliability.comparison.unshared.contenders import Contender, Origin, distinct_names
from evalsite.reliability.comparison.unshared.explanations import explain_pair
from evalsite.reliability.comparison.unshared.pairs import Judgement, Rule, UnsharedComparison, UnsharedPair


class DescribedSystem(Struct, frozen=True):
    name: str
    origin: Origin
    self_reported: bool
    value: float
    low: float | None
    high: float | None
    method: str
    basis: Annotated[str, Meta(description="Where a borrowed interval came from.")]
    corpus: str
    language: str
    variables: dict[str, float]
    notes: tuple[str, ...]


class DescribedPair(Judgement, frozen=True, kw_only=True):
    a: str
    b: str
    metric: str
    probability: Annotated[float, Meta(description="That a is better than b.")]
    rule: Rule
    raw_difference: Annotated[float, Meta(description="Before any adjustment.")]
    if_alike: Judgement
    variance_counted: list[str]
    adjustments: list[str]
    to_settle: str
    explanation: str


def describe_systems(contenders: Sequence[Contender]) -> list[DescribedSystem]:
    return list(map(_describe_system, distinct_names(contenders), contenders))


def describe_pairs(comparison: UnsharedComparison) -> list[DescribedPair]:
    return [_describe_pair(comparison, pair) for pair in comparison.pairs]


def _describe_system(name: str, contender: Contender) -> DescribedSystem:
    low, high = contender.interval or (None, None)
    return DescribedSystem(
        name=name,
        origin=contender.origin,
        self_reported=contender.origin != "hosted",
        value=contender.value,
        low=low,
        high=high,
        method=contender.method,
        basis=contender.basis,
        corpus=contender.corpus.name,
        language=contender.corpus.language,
        variables=contender.corpus.variables,
        notes=contender.corpus.notes,
    )


def _describe_pair(comparison: UnsharedComparison, pair: UnsharedPair) -> DescribedPair:
    explanation = explain_pair(comparison, pair)
    return DescribedPair(
        a=comparison.names[pair.a],
        b=comparison.names[pair.b],
        metric=comparison.metric.key,
        **asdict(pair.judgement),
        probability=pair.probability,
        rule=pair.grounds.rule,
        raw_difference=comparison.contenders[pair.a].value - comparison.contenders[pair.b].value,
        if_alike=pair.if_alike,
        variance_counted=explanation.variance_counted,
        adjustments=explanation.adjustments,
        to_settle=explanation.to_settle,
        explanation=" ".join([explanation.summary, *explanation.details]),
    )
