"""Reads reported scores as people type them: in a table, an option or a form."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from evalsite.common.errors import InputError, Problem, quote, refuse_any
from evalsite.common.user_values import (
    plain_name,
    read_count,
    read_decimal,
    read_fraction,
    read_variables,
    split_settings,
)
from evalsite.reliability.comparison.contenders import MAX_NAME
from evalsite.reliability.comparison.reported import Reported
from evalsite.reliability.comparison.unshared import MAX_CONTENDERS
from evalsite.reliability.portable.prediction import LARGEST
from evalsite.scoring.metrics import Metric
from evalsite.scoring.registry import load_technology
from evalsite.scoring.sources import Source
from evalsite.scoring.tables import find_table
from evalsite.scoring.technology import Technology

# Each field, with the other names that it may go by.
FIELDS = {
    "system": ("name", "system_name", "model"),
    "score": ("value", "result"),
    "targets": ("n",),
    "tokens": ("words",),
    "density": ("target_density",),
    "technology": (),
    "metric": (),
    "options": (),
    "corpus": ("dataset", "data_set", "test_set"),
    "language": ("lang",),
    "borrow": ("borrow_from",),
    "variables": (),
}
# Each stands for `targets` only where the metric counts it: a tagger's errors are not its targets.
TARGET_NOUNS = ("entities", "errors", "edits", "rows", "segments", "pages")
_HEADINGS = {**FIELDS, **dict.fromkeys(TARGET_NOUNS, ())}


def read_reported_table(source: Source, defaults: Mapping[str, str]) -> list[tuple[int, Reported]]:
    """Each row's line and score. `defaults` fill the cells that are absent or empty."""
    table = find_table(source, _HEADINGS, required=["system", "score"])
    if table is None and defaults.get("technology"):
        # Papers head the column with the metric's name.
        metric = _metric(load_technology(defaults["technology"]), defaults.get("metric", ""))
        named = {**_HEADINGS, "score": (metric.key, plain_name(metric.title))}
        table = find_table(source, named, required=["system", "score"])
    if table is None:
        cause = "This is neither a card nor a table with the columns 'system' and 'score'."
        raise source.error(cause, "System outputs are compared with --technology, after their gold.", 1)
    if len(table) > MAX_CONTENDERS:
        raise source.error(
            f"The table has {len(table):,} scores.", f"Compare at most {MAX_CONTENDERS} at once."
        )
    found: list[tuple[int, Reported]] = []
    # For bare numbers: the first line that is a percentage, and the first that may be a fraction.
    first_line: dict[bool, tuple[int, str]] = {}

    def problems() -> Iterator[Problem]:
        for line, cells in table.rows():
            try:
                score = reported_from({**defaults, **{name: cell for name, cell in cells.items() if cell}})
            except InputError as error:
                yield replace(error.problems[0], file=source.name, line=line)
                continue
            found.append((line, score))
            scale = load_technology(score.technology, score.options).metric(score.metric).scale
            if scale.is_bounded and score.value and "%" not in cells["score"]:
                is_percentage = abs(read_decimal(cells["score"], "score")) > 1
                first_line.setdefault(is_percentage, (line, cells["score"]))

    refuse_any(problems())
    if len(first_line) == 2:
        line, text = first_line[False]
        cause = (
            f"The score {quote(text)} may be a fraction or a percentage, as line {first_line[True][0]} has."
        )
        raise source.error(cause, "Write all scores one way, with % after a percentage below 1.", line)
    return found


def reported_from(given: Mapping[str, object]) -> Reported:
    """One score from its fields, which are numbers or text."""
    cells = dict.fromkeys(_HEADINGS, "")
    for name, value in given.items():
        plain = plain_name(str(name))
        field = next((field for field, others in _HEADINGS.items() if plain in (field, *others)), None)
        if field is None:
            raise InputError(f"A reported score has no field {quote(name)}.", f"Use: {', '.join(FIELDS)}.")
        cells[field] = _cell(value) or cells[field]
        if len(cells[field]) > MAX_NAME or "\0" in cells[field]:
            raise InputError(
                f"The {field} is too long, or not text.", f"Keep it within {MAX_NAME} characters."
            )
    for field in ("system", "score", "technology"):
        if not cells[field]:
            raise InputError(f"A reported score needs its {field}.", "Add it.")
    settings = split_settings(cells["options"])
    known = load_technology(cells["technology"]).options_type.__struct_fields__
    options = {name: value for name, value in settings.items() if name in known}
    technology = load_technology(cells["technology"], options)
    metric = _metric(technology, cells["metric"])
    tokens = _size(cells["tokens"], "tokens") if cells["tokens"] else None
    return Reported(
        system=cells["system"],
        technology=technology.key,
        metric=metric.key,
        options=options,
        gold_settings={name: value for name, value in settings.items() if name not in known},
        value=_score(cells["score"], metric),
        targets=_targets(cells, tokens, metric),
        tokens=tokens,
        corpus=cells["corpus"],
        language=cells["language"],
        model=cells["borrow"],
        variables=read_variables(cells["variables"]),
    )


def _cell(value: object) -> str:
    if isinstance(value, Mapping):
        return ";".join(f"{option}={setting}" for option, setting in value.items())
    if isinstance(value, float):
        # NaN is pandas's empty cell. Python's own 1.234 must not be read as having a thousands separator.
        return "" if math.isnan(value) else f"{value:.15e}"
    return "" if value is None else str(value).strip()


def _metric(technology: Technology[Any], name: str) -> Metric:
    """By its key, or by its title, as in `F0.5`."""
    titled = (metric for metric in technology.all_metrics if plain_name(metric.title) == plain_name(name))
    return next(titled, None) or technology.metric(plain_name(name) or None)


def _score(text: str, metric: Metric) -> float:
    """A proportion or a correlation above 1 is a percentage."""
    scale = metric.scale
    lowest, highest = scale.bounds
    value = read_decimal(text.removesuffix("%"), "score")
    if text.endswith("%"):
        is_percentage = scale.percent or scale.is_bounded
    else:
        is_percentage = abs(value) > max(-lowest, highest)
        if scale.percent and not scale.is_bounded and value > 1:
            cause = f"{metric.title} can exceed 100%, so {quote(text)} may be a fraction or a percentage."
            raise InputError(cause, "Write it with %, as in 8.3% or 120%.")
    if is_percentage:
        value /= 100
    if not max(lowest, -LARGEST) <= value <= min(highest, LARGEST):
        raise InputError(f"{metric.title} cannot be {quote(text)}.", "Write it as in 0.912, 91.2 or 91.2%.")
    return value


def _targets(cells: Mapping[str, str], tokens: float | None, metric: Metric) -> float:
    if text := cells["targets"] or (metric.target_noun in TARGET_NOUNS and cells[metric.target_noun]):
        return _size(text, metric.target_noun, whole=metric.target_noun != "pages")
    if tokens and cells["density"]:
        text = cells["density"]
        density = read_fraction(text, "density")
        if not 1 / tokens <= density <= 1:
            cause = f"The density {quote(text)} is not a share of {tokens:,.0f} tokens."
            raise InputError(cause, f"Give {metric.target_noun} for each token, as in 0.05 or 5%.")
        return tokens * density
    if tokens and metric.target_noun in ("tokens", "words"):
        return tokens
    raise InputError(
        f"The interval of {metric.title} depends on the number of {metric.target_noun}.",
        "Give it as targets, or give tokens and a density.",
    )


def _size(text: str, noun: str, *, whole: bool = True) -> float:
    size = read_count(text, noun, whole=whole)
    if not 1 <= size <= LARGEST:
        raise InputError(f"The number of {noun} cannot be {quote(text)}.", "Give the size of the test set.")
    return size
