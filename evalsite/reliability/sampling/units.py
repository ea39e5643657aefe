"""Units: sets of whole documents, of about equal tokens, whose scores show how much a score varies."""

from dataclasses import dataclass

import numpy as np

from evalsite.common.arrays import Bools, Floats, Ints
from evalsite.reliability.sampling.documents import equal_parts

# The documents are cut into each of these numbers of disjoint units in turn.
CUTS = (10, 20, 40)
VALIDATION_UNITS = 20
FOLDS = 5


@dataclass(frozen=True, eq=False)
class Units:
    """Each unit is a stretch of `documents`, from its start up to its stop."""

    documents: Ints
    starts: Ints
    stops: Ints
    # Into how many parts the documents were cut to make each unit.
    cut: Ints

    def __len__(self) -> int:
        return len(self.starts)

    def sum(self, by_document: Floats | Ints) -> Floats:
        """A row for each unit, and a last one for all their documents together."""
        running = np.zeros((len(self.documents) + 1, *by_document.shape[1:]))
        np.cumsum(by_document[self.documents], axis=0, out=running[1:])
        return np.concatenate([running[self.stops] - running[self.starts], running[-1:]])


@dataclass(frozen=True)
class Fold:
    """Validation units, and modelling units that share no document with them."""

    modelling: Units
    validation: Units


def cut_units(documents: Ints, tokens: Ints, cuts: tuple[int, ...]) -> Units:
    """A document longer than a unit leaves fewer units than were asked for."""
    starts = []
    stops = []
    for cut in cuts:
        one_each = cut >= len(documents)
        part = np.arange(len(documents)) if one_each else equal_parts(tokens[documents], cut)
        sizes = np.bincount(part)
        sizes = sizes[sizes > 0]
        stops.append(np.cumsum(sizes))
        starts.append(stops[-1] - sizes)
    cut_of_unit = np.repeat(cuts, [len(found) for found in starts])
    return Units(documents, np.concatenate(starts), np.concatenate(stops), cut_of_unit)


def cut_modelling_units(documents: Ints, tokens: Ints) -> Units:
    return cut_units(documents, tokens, tuple(cut for cut in CUTS if cut <= len(documents)) or CUTS[:1])


def cut_folds(scored: Bools, tokens: Ints, *, rotate: bool) -> tuple[Fold, ...]:
    hidden = cut_units(np.flatnonzero(scored), tokens, (VALIDATION_UNITS,))
    if not rotate:
        return (Fold(cut_modelling_units(np.flatnonzero(~scored), tokens), hidden),)
    folds = []
    for units in filter(len, np.array_split(np.arange(len(hidden)), FOLDS)):
        start = hidden.starts[units[0]]
        stop = hidden.stops[units[-1]]
        others = np.concatenate([hidden.documents[:start], hidden.documents[stop:]])
        left_out = Units(
            hidden.documents[start:stop],
            hidden.starts[units] - start,
            hidden.stops[units] - start,
            hidden.cut[units],
        )
        folds.append(Fold(cut_modelling_units(others, tokens), left_out))
    return tuple(folds)
