"""The labels' parents, for hierarchical F1."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np

from evalsite.common import limits
from evalsite.common.errors import InputError, quote
from evalsite.scoring.counts import Tally
from evalsite.scoring.labels.matching import match_labels, plain_label
from evalsite.scoring.technologies.multilabel.label_sets import spread_over, without_repeats

MAX_ANCESTORS = 100

Parents = Mapping[str, str | Sequence[str]]


def find_ancestors(parents: Parents) -> dict[str, frozenset[str]]:
    """Each label with all that lie above it."""
    if len(parents) > limits.MAX_LABELS:
        raise InputError(f"More than {limits.MAX_LABELS:,} labels have parents.", "Give fewer.")
    above: dict[str, set[str]] = {}
    for label, own in parents.items():
        names = [own] if isinstance(own, str) else own
        above.setdefault(plain_label(label), set()).update(filter(None, map(plain_label, names)))
    try:
        from_the_top = list(TopologicalSorter(above).static_order())
    except CycleError as error:
        cause = f"The label {quote(error.args[1][0])} is its own ancestor."
        raise InputError(cause, "Remove one of the parents that lead back to it.") from None
    ancestors: dict[str, frozenset[str]] = {}
    for label in from_the_top:
        ancestors[label] = frozenset([label]).union(*(ancestors[parent] for parent in above.get(label, ())))
        if len(ancestors[label]) > MAX_ANCESTORS:
            cause = f"The label {quote(label)} has more than {MAX_ANCESTORS} ancestors."
            raise InputError(cause, "Give a flatter hierarchy.")
    return ancestors


def with_ancestors(sets: Tally, ancestors: Mapping[str, frozenset[str]], known: Sequence[str]) -> Tally:
    """The sets with their labels' ancestors. `known` must start with the labels of `ancestors`."""
    codes, labels = match_labels(sets.labels, known)
    position = {label: code for code, label in enumerate(labels)}
    entries: list[int] = []
    ends = [0]
    for code in codes.tolist():
        entries += [position[name] for name in ancestors.get(labels[code], [labels[code]])]
        ends.append(len(entries))
    pair, entry = spread_over(sets.label, np.array(ends))
    return without_repeats(Tally(sets.sentence[pair], np.array(entries, np.int32)[entry], labels))
