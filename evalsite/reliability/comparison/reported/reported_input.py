"""Reads reported scores as people type them: in a row of a table, an option or a form."""

import math
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import chain
from typing import Any

import msgspec

from evalsite.common.errors import InputError, quote
from evalsite.common.user_values import (
    plain_name,
    read_count,
    read_fraction,
    read_score,
    read_variables,
    split_settings,
)
from evalsite.reliability.comparison.reported.reported_score import Reported
from evalsite.reliability.comparison.unshared.contenders import MAX_NAME
from evalsite.reliability.portable.prediction import LARGEST
from evalsite.scoring.metrics import Metric
from evalsite.scoring.technologies.registry import BUILT_IN, load_technology
from evalsite.scoring.technologies.unstated import Unstated
from evalsite.scoring.technology import Technology

# Each field, with the other names that it may go by.
FIELDS = {
    "system": ("name", "system_name", "model", "method", "team"),
    "score": ("value", "result"),
    "targets": ("n",),
    "tokens": ("words",),
    "documents": ("docs",),
    "density": ("target_density",),
    "technology": (),
    "metric": (),
    "options": (),
    "corpus": ("dataset", "data_set", "test_set", "treebank"),
    "language": ("lang",),
    "borrow": ("borrow_from",),
    "variables": (),
}
# Each stands for `targets` only where the metric counts it: a tagger's errors are not its targets.
TARGET_NOUNS = ("entities", "errors", "edits", "rows", "segments", "pages")
HEADINGS = {**FIELDS, **dict.fromkeys(TARGET_NOUNS, ())}
_FIELD_NAMED = {name: field for field, others in HEADINGS.items() for name in (field, *others)}
# One token may hold several of these, so they may outnumber the tokens.
_FINER_THAN_TOKENS = ("characters", "labels", "words", "spans", "predicted spans")


def reported_from(given: Mapping[str, object]) -> Reported:
    """One score from its fields, which are numbers or text."""
    cells: dict[str, str] = {}
    for name, value in given.items():
        field = _FIELD_NAMED.get(plain_name(str(name)))
        if field is None:
            raise InputError(f"A reported score has no field {quote(name)}.", f"Use: {', '.join(FIELDS)}.")
        cells[field] = _cell(value) or cells.get(field, "")
    return reported_from_cells(cells)


def reported_from_cells(cells: Mapping[str, str]) -> Reported:
    """One score from text under the names of `HEADINGS`."""
    for field, cell in cells.items():
        if len(cell) > MAX_NAME or "\0" in cell:
            raise InputError(
                f"The {field} is too long, or not text.", f"Keep it within {MAX_NAME} characters."
            )
    for field in ("system", "score", "technology"):
        if not cells.get(field):
            raise InputError(f"A reported score needs its {field}.", "Add it.")
    setting = _setting(tuple(item for item in cells.items() if item[0] not in ("system", "score")))
    value = _score(cells["score"], setting.measure.metric)
    return msgspec.structs.replace(setting, system=cells["system"], value=value)


def fields_of(score: Reported) -> dict[str, str]:
    """The fields from which `reported_from` gives this score again."""
    scale = score.measure.metric.scale
    sizes = {"targets": score.targets, "tokens": score.tokens, "documents": score.documents}
    settings = score.options | score.gold_settings
    sign = "%" if scale.percent else ""
    return {
        "system": score.system,
        "score": f"{score.value * scale.factor:.12g}{sign}",
        **{name: _plain_size(size) for name, size in sizes.items()},
        "technology": score.technology,
        "metric": score.metric,
        "options": " ".join(f"{name}={value}" for name, value in settings.items()),
        "corpus": score.corpus,
        "language": score.language,
        "borrow": score.model,
        "variables": " ".join(f"{name}={value}" for name, value in score.variables.items()),
    }


def metric_names(defaults: Mapping[str, str]) -> list[str]:
    """The headings that a column of scores may have, the likeliest first."""
    technology = defaults.get("technology") or Unstated.key
    if defaults.get("metric"):
        metrics = [find_metric(technology, defaults["metric"])]
    else:
        metrics = list(load_technology(technology).all_metrics)
        if technology == Unstated.key:
            metrics += [metric for _, metric in _built_in_metrics()]
    return list(chain.from_iterable(map(_names, metrics)))


@cache
def names_of_errors() -> frozenset[str]:
    """Of the built-in metrics of which less is better."""
    errors = [metric for _, metric in _built_in_metrics() if not metric.scale.higher_is_better]
    return frozenset(chain.from_iterable(map(_names, errors)))


@lru_cache(256)
def find_metric(technology: str, name: str) -> Metric:
    return _metric(load_technology(_technology_with(technology, name)), name)


@lru_cache(1024)
def _setting(given: tuple[tuple[str, str], ...]) -> Reported:
    """All of a score but its system and its value. The rows of a table share few of these."""
    cells = dict.fromkeys(HEADINGS, "") | dict(given)
    key = _technology_with(cells["technology"], cells["metric"])
    settings = split_settings(cells["options"])
    known = load_technology(key).options_type.__struct_fields__
    options = {name: value for name, value in settings.items() if name in known}
    technology = load_technology(key, options)
    metric = _metric(technology, cells["metric"])
    tokens = _size(cells["tokens"], technology.size_noun) if cells["tokens"] else None
    documents = _size(cells["documents"], "documents") if cells["documents"] else None
    targets = _targets(cells, tokens, metric, technology.size_noun)
    for size, noun in ((targets, metric.target_noun), (documents, "documents")):
        if size and tokens and size > tokens and noun not in _FINER_THAN_TOKENS:
            cause = f"{tokens:,.0f} {technology.size_noun} cannot hold {size:,.0f} {noun}."
            raise InputError(cause, "Check both numbers: they may have changed places.")
    return Reported(
        system="",
        technology=technology.key,
        metric=metric.key,
        options=options,
        gold_settings={name: value for name, value in settings.items() if name not in known},
        value=0.0,
        targets=targets,
        tokens=tokens,
        documents=documents,
        corpus=cells["corpus"],
        language=cells["language"],
        model=cells["borrow"],
        variables=read_variables(cells["variables"]),
    )


def _technology_with(technology: str, metric: str) -> str:
    """Where none is stated, a metric such as LAS or WER tells the technology."""
    name = plain_name(metric)
    if technology != Unstated.key or not name or any(name in _names(each) for each in Unstated().metrics):
        return technology
    owners = {key for key, each in _built_in_metrics() if name in _names(each)}
    if len(owners) != 1:
        raise InputError(f"The metric {quote(metric)} does not tell the technology.", "Name the technology.")
    return owners.pop()


@cache
def _built_in_metrics() -> list[tuple[str, Metric]]:
    return [(key, metric) for key in BUILT_IN for metric in load_technology(key).all_metrics]


def _names(metric: Metric) -> tuple[str, str]:
    return metric.key, plain_name(metric.title)


def _plain_size(size: float | None) -> str:
    """Three decimals would read as thousands."""
    return f"{size:.2f}".removesuffix(".00") if size else ""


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
    value = read_score(text, metric.title, metric.scale)
    lowest, highest = metric.scale.bounds
    if not max(lowest, -LARGEST) <= value <= min(highest, LARGEST):
        raise InputError(f"{metric.title} cannot be {quote(text)}.", "Write it as in 0.912, 91.2 or 91.2%.")
    return value


def _targets(cells: Mapping[str, str], tokens: float | None, metric: Metric, size_noun: str) -> float | None:
    """None for a score on a named corpus, whose other scores may say enough."""
    text = cells["targets"]
    if not text and metric.target_noun in TARGET_NOUNS:
        text = cells[metric.target_noun]
    if text:
        return _size(text, metric.target_noun, whole=metric.target_noun != "pages")
    if tokens and cells["density"]:
        text = cells["density"]
        density = read_fraction(text, "density")
        if not 1 / tokens <= density <= 1:
            cause = f"The density {quote(text)} is not a share of {tokens:,.0f} {size_noun}."
            raise InputError(cause, f"Give {metric.target_noun} over {size_noun}, as in 0.05 or 5%.")
        return tokens * density
    if tokens and metric.target_noun in ("tokens", "words"):
        return tokens
    if cells["corpus"]:
        return None
    raise InputError(
        f"The interval of {metric.title} depends on the number of {metric.target_noun}.",
        "Give it as targets, or give tokens and a density. With several corpora, their names are enough.",
    )


def _size(text: str, noun: str, *, whole: bool = True) -> float:
    size = read_count(text, noun, whole=whole)
    if not 1 <= size <= LARGEST:
        raise InputError(f"The number of {noun} cannot be {quote(text)}.", "Give the size of the test set.")
    return size
