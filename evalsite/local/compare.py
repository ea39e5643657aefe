"""`evalsite.compare`: systems on one gold, or cards and reported scores from different corpora."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, Unpack

from evalsite.common.errors import InputError
from evalsite.common.json_form import json_form
from evalsite.common.scales import none_if_nan
from evalsite.common.user_values import Typed
from evalsite.local.inputs import Purpose, Reading, read_inputs, refuse_unused
from evalsite.local.result import Result
from evalsite.local.systems import as_reusable
from evalsite.reliability.comparison.probabilities import chance_from_interval
from evalsite.reliability.test_set import Sampling, ScoredSystems

if TYPE_CHECKING:
    from evalsite.local.compare_cards import CardComparison

# To tell cards from labels in memory, of which there may be millions.
ITEMS_LOOKED_AT = 100


@dataclass(frozen=True, repr=False)
class SystemComparison(Result):
    systems: ScoredSystems
    by_domain: bool = False

    @property
    def notes(self) -> list[str]:
        return self.systems.test_set.notes(self.systems.counts.values())

    def records(self) -> list[dict[str, Any]]:
        names = self.systems.names
        metric = self.systems.metric
        records = []
        for a, b, pair in self.systems.comparison.pairs():
            record = {"a": names[a], "b": names[b], "metric": metric.key, **json_form(pair)}
            chance = chance_from_interval(metric.scale, pair.difference, pair.low, pair.high)
            records.append(record | {"probability": none_if_nan(chance)})
        return records

    def _described(self) -> object:
        pairs = self.records()
        if self.by_domain:
            for pair in pairs:
                pair["domains"] = self.systems.differences_by_domain(pair["a"], pair["b"])
        systems = []
        for name, standing in zip(self.systems.names, self.systems.comparison.standings, strict=True):
            warnings = list(self.systems.counts[name].warnings)
            systems.append({"name": name, **json_form(standing), "warnings": warnings})
        signature = self.systems.test_set.signature(self.systems.metric)
        return {"pairs": pairs, "systems": systems, "signature": signature, "notes": self.notes}


def compare(
    gold: Any = None,
    systems: Any = None,
    *more: Any,
    technology: str | None = None,
    metric: str | None = None,
    tolerance: Typed | None = None,
    by_domain: bool = False,
    independent: bool = False,
    same_population: bool = False,
    reported: Any = (),
    **reading: Unpack[Reading],
) -> "SystemComparison | CardComparison":
    """Say for each pair whether the first is `better`, `worse` or `equivalent`, or that one `cannot tell`.

    On shared data: `compare(gold, systems, technology="ner")`, with arguments as for `score`.

    Across corpora: `compare(["a.json", "b.json"])`. Each item is a card (a path, or what `card` returned),
    a table of reported scores (a file or a DataFrame), or one such score, as in
    `{"system": "x", "score": 0.91, "targets": 5648}`.
    """
    gold, systems, reported = map(as_reusable, (gold, systems, reported))
    given = [item for item in (gold, systems, *more) if item is not None]
    reported = [item for item in flattened([reported]) if item is not None]
    has_scores = reported or any(map(_is_card_or_score, islice(flattened(given), ITEMS_LOOKED_AT)))
    if (technology is None and not reading.get("scorer")) or len(given) < 2 or has_scores:
        from evalsite.local.compare_cards import compare_cards

        options = reading.pop("options", None)
        refuse_unused("cards and reported scores", reading, by_domain=by_domain, independent=independent)
        items = [*flattened(given), *reported]
        return compare_cards(items, technology, metric, options, same_population, tolerance)

    if more:
        systems = [systems, *more]
    sampling = Sampling(independent=independent)
    purpose: Purpose = "domains" if by_domain else "intervals"
    inputs = read_inputs(gold, systems, technology, sampling, [metric], purpose, **reading)
    if len(inputs.counts) < 2:
        raise InputError("There is only one system to compare.", "Give the gold, then two or more systems.")
    return SystemComparison(inputs.under(metric, tolerance), by_domain)


def flattened(given: Sequence[Any]) -> Iterator[Any]:
    for item in given:
        if isinstance(item, list | tuple):
            yield from item
        else:
            yield item


def _is_card_or_score(item: object) -> bool:
    if isinstance(item, Mapping):
        return item.keys() >= {"system", "score"} or item.keys() >= {"system", "scores"}
    if not isinstance(item, str | os.PathLike):
        return isinstance(item, Result)
    if not os.fspath(item).lower().endswith(".json"):
        return False
    from evalsite.reliability.comparison.cards.card import looks_like_card

    # Classification rows may be in a .json file too.
    return looks_like_card(item)
