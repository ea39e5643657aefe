"""Gathers cards and reported scores, for `evalsite.compare` and `evalsite.rank`."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from evalsite.common.errors import InputError, quote
from evalsite.common.user_values import Typed, plain_name, split_pairs
from evalsite.local.card import CardResult
from evalsite.local.result import Result
from evalsite.reliability.comparison.cards.card import Card
from evalsite.reliability.comparison.cards.card_checks import read_card
from evalsite.reliability.comparison.reported.reported_input import HEADINGS, reported_from
from evalsite.reliability.comparison.reported.reported_score import Reported
from evalsite.reliability.comparison.reported.reported_tables import NO_TABLE_FIX, read_reported_table
from evalsite.reliability.comparison.unshared.contenders import Contender, name_key, with_languages_apart
from evalsite.reliability.comparison.unshared.descriptions import describe_pairs, describe_systems
from evalsite.reliability.comparison.unshared.explanations import comparison_notes
from evalsite.reliability.comparison.unshared.pairs import UnsharedComparison
from evalsite.reliability.portable.loading import load_model
from evalsite.reliability.portable.prediction import tolerance_for
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technologies.unstated import Unstated

_JSON_OBJECT = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
_OUTPUTS_FIX = "System outputs are compared with --technology, after their gold."


@dataclass(frozen=True, repr=False)
class CardComparison(Result):
    comparison: UnsharedComparison

    def _described(self) -> object:
        return {
            "pairs": describe_pairs(self.comparison),
            "systems": describe_systems(self.comparison.contenders),
            "signature": self.comparison.contenders[0].signature,
            "notes": comparison_notes(self.comparison),
        }

    def records(self) -> list[dict[str, Any]]:
        columns = ("a", "b", "metric", "difference", "low", "high", "verdict", "probability", "rule")
        records = []
        for pair in self.to_dict()["pairs"]:
            records.append(
                {column: pair[column] for column in columns} | {"if_alike": pair["if_alike"]["verdict"]}
            )
        return records


def compare_cards(
    items: Sequence[Any],
    technology: str | None,
    metric: str | None,
    options: Mapping[str, object] | None,
    same_population: bool,
    tolerance: Typed | None,
) -> CardComparison:
    contenders = gather_contenders(items, technology, metric, options)
    tolerance = tolerance_for(contenders[0].metric, tolerance)
    comparison = UnsharedComparison(contenders, same_population=same_population, tolerance=tolerance)
    return CardComparison(comparison)


def gather_contenders(
    items: Sequence[Any],
    technology: str | None,
    metric: str | None,
    options: Mapping[str, object] | None,
    *,
    for_league: bool = False,
) -> list[Contender]:
    """A league needs no technology, and passes over a table's rows of other metrics."""
    opened = [_open(row) for row in chain.from_iterable(map(_rows, items))]
    cards = [item for _, item in opened if isinstance(item, Card)]
    for card in cards:
        _require_settings(card, technology, options or {})
    if cards and not technology:
        technology = cards[0].technology
    defaults = {
        "technology": technology or (Unstated.key if for_league else ""),
        "metric": metric or "",
        "options": ";".join(f"{name}={value}" for name, value in (options or {}).items()),
    }
    scores: list[tuple[str, int | None, Card | Reported]] = []
    for name, item in opened:
        if isinstance(item, Source):
            fix = NO_TABLE_FIX if for_league else _OUTPUTS_FIX
            rows = read_reported_table(item, defaults, fix, choose_metric=for_league)
            scores += [(name, line, score) for line, score in rows]
        elif isinstance(item, Card):
            scores.append((name, None, item))
        else:
            scores.append((name, None, reported_from({**defaults, **item})))
    if len(scores) < 2 and (not scores or cards):
        raise InputError("There is nothing to compare.", "Give two or more cards or reported scores.")
    # Cards hold every metric, so they follow the reported scores.
    key = metric or next((score.metric for *_, score in scores if isinstance(score, Reported)), None)
    contenders = with_languages_apart([_contender(score, key, name, line) for name, line, score in scores])
    if len({name_key(contender.corpus.name) for contender in contenders}) < 2:
        _require_sizes(scores)
    return contenders


def _require_sizes(scores: Sequence[tuple[str, int | None, Card | Reported]]) -> None:
    for name, line, score in scores:
        if isinstance(score, Reported) and score.targets is None:
            cause = (
                f"On one corpus, a comparison depends on its number of {score.measure.metric.target_noun}."
            )
            raise InputError(cause, "Give it as targets, or add scores on other corpora.", name or None, line)


def _require_settings(card: Card, technology: str | None, options: Mapping[str, object]) -> None:
    """A card keeps the settings that it was made with, so any that the caller names must be those."""
    if technology and card.technology != technology.strip().lower():
        cause = f"The card of {quote(card.system)} is for {card.technology}, not {quote(technology)}."
        raise InputError(cause, "Leave out the technology: cards name their own.")
    own = card.load_technology()
    # Other names say something of a reported score's gold.
    known = {name: value for name, value in options.items() if name in own.options_type.__struct_fields__}
    asked = load_technology(card.technology, card.options | known)
    if any(asked.signature(metric) != own.signature(metric) for metric in map(own.metric, card.scores)):
        cause = f"The card of {quote(card.system)} was made with other options than these."
        raise InputError(cause, "Make it again with them, or leave them out.")


def _rows(item: Any) -> list[Any]:
    """A DataFrame holds a reported score in each row, or else is read as the table that it would save."""
    if not hasattr(item, "columns"):
        return [item]
    headings = {plain_name(str(column)) for column in item.columns}
    if headings & {"score", *HEADINGS["score"]}:
        return list(item.to_dict("records"))
    has_named_rows = item.index.dtype.kind not in "iu"
    return [Source("table.csv", item.to_csv(index=has_named_rows).encode())]


def _open(item: Any) -> tuple[str, Card | Source | Mapping[str, Any]]:
    """The item's file name, and its card, its table or the fields of its one reported score."""
    if isinstance(item, CardResult):
        return "", item.card
    if isinstance(item, Mapping):
        if "scores" in item:
            return "", read_card(Source("card", msgspec.json.encode(item)))
        return "", item
    if isinstance(item, str) and re.match(r"\s*[\w-]+\s*=", item) and not os.path.exists(item):  # noqa: PTH110
        return "", split_pairs(item)
    if not isinstance(item, str | os.PathLike | Source):
        raise InputError(
            "This is neither a card nor a reported score.", "To compare outputs, name the technology."
        )
    source = item if isinstance(item, Source) else Source.open(item)
    has_scores = _JSON_OBJECT.match(source.data) and b'"scores"' in source.data
    if has_scores or Path(source.name).suffix.lower() == ".json":
        return source.name, read_card(source)
    return source.name, source


def _contender(score: Card | Reported, metric: str | None, file: str, line: int | None) -> Contender:
    source = f"line {line}" if line else Path(file).stem
    try:
        if isinstance(score, Card):
            return score.contender(metric, source)
        return score.contender(load_model, source)
    except InputError as error:
        problem = error.problems[0]
        if problem.file:
            raise
        raise InputError(problem.cause, problem.fix, file or None, line) from None
