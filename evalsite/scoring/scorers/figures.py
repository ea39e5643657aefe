"""What a scorer is asked for, and what comes of running it. All of it travels as JSON."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import msgspec
import numpy as np

from evalsite.common.arrays import Bools
from evalsite.common.errors import InputError, quote
from evalsite.scoring.counts import Counts
from evalsite.scoring.items import Items
from evalsite.scoring.metrics import RANGE_SLACK, Metric
from evalsite.scoring.scorers.description import MAX_METRICS, MetricKey

MAX_MESSAGE = 2_000
MAX_LOG = 20_000
LARGEST_FIGURE = 1e15
Figure = Annotated[float, msgspec.Meta(ge=-LARGEST_FIGURE, le=LARGEST_FIGURE)]
Message = Annotated[str, msgspec.Meta(max_length=MAX_MESSAGE)]
# The end of what the scorer printed. It may quote the gold, so it is for organisers.
Log = Annotated[str, msgspec.Meta(max_length=MAX_LOG)]
Reason = Literal["uncut", "unmatched", "refused", "unsteady"]
# Participants read these.
REASONS: dict[Reason, str] = {
    "uncut": "The gold cannot be cut into lines, rows or blocks, so nothing shows how much the score varies.",
    "unmatched": "The output's items cannot be matched with the gold's, so the files cannot be cut alike.",
    "refused": "The scorer refuses files that are cut, so nothing shows how much the score varies.",
    "unsteady": "The scorer gave different answers for the same items, so its scores of cuts show nothing.",
}


class Subsets(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The subsets of a gold's items to score, each as packed bits. The whole is always scored."""

    items: int
    # Those that have a score of their own, such as the public part.
    parts: list[bytes] = []
    # Those that intervals need.
    cuts: list[bytes] = []

    def mask(self, subset: bytes) -> Bools:
        return np.unpackbits(np.frombuffer(subset, np.uint8), count=self.items).astype(bool)


class MetricFigures(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One metric of one output. None stands for an undefined score."""

    # On the whole files.
    value: Figure | None
    # A number for each item, whose mean is the value. Nothing else is needed then.
    items: list[Figure] | None = None
    # One for each of the parts and cuts of `Subsets`. With a reason there are no cuts.
    parts: list[Figure | None] = []
    cuts: list[Figure | None] = []
    reason: Reason | None = None


class Scored(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag="scored", tag_field="status"):
    metrics: Annotated[dict[MetricKey, MetricFigures], msgspec.Meta(min_length=1, max_length=MAX_METRICS)]
    log: Log = ""


class Invalid(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag="invalid", tag_field="status"):
    # For the participant.
    message: Message
    log: Log = ""


class Failed(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag="failed", tag_field="status"):
    # For organisers.
    message: Message
    log: Log = ""


Outcome = Scored | Invalid | Failed


def counts_of(scored: Scored, subsets: Subsets, metrics: Sequence[Metric]) -> Counts:
    """A column for each metric, undefined if the scorer left it out. Impossible figures are refused."""
    by_key = {key.casefold(): figures for key, figures in scored.metrics.items()}
    masks = [np.ones(subsets.items, bool), *map(subsets.mask, [*subsets.parts, *subsets.cuts])]
    members = [np.flatnonzero(mask) for mask in masks]
    columns = {}
    for metric in metrics:
        figures = by_key.get(metric.key.casefold())
        if figures is None:
            columns[metric.key] = Items.scored_elsewhere(subsets.items, [], [])
            continue
        if fault := next(_faults(figures, subsets, metric), None):
            raise InputError(f"The figures of {quote(metric.key)} are impossible: {fault}.")
        if figures.items is not None:
            columns[metric.key] = Items(np.array(figures.items, np.float64))
            continue
        given = (figures.value, *figures.parts, *figures.cuts)
        scores = [math.nan if figure is None else figure for figure in given]
        reason = REASONS[figures.reason] if figures.reason else None
        columns[metric.key] = Items.scored_elsewhere(subsets.items, members[: len(scores)], scores, reason)
    return Counts(subsets.items, columns)


def _faults(figures: MetricFigures, subsets: Subsets, metric: Metric) -> Iterator[str]:
    lowest, highest = metric.scale.bounds
    for figure in (figures.value, *figures.parts, *figures.cuts, *(figures.items or ())):
        if figure is not None and not lowest - RANGE_SLACK <= figure <= highest + RANGE_SLACK:
            yield f"{figure:g} lies outside its scale of {lowest:g} to {highest:g}"
    if figures.items is None:
        if len(figures.parts) != len(subsets.parts):
            yield "there is not one for each part"
        if len(figures.cuts) != (0 if figures.reason else len(subsets.cuts)):
            yield "there is not one for each cut"
    elif len(figures.items) != subsets.items or figures.parts or figures.cuts or figures.reason:
        yield "there is not just one for each item"
    elif figures.value is None or not np.isclose(np.mean(figures.items), figures.value):
        yield "the score is not the mean of the items"
