"""Reads `scorer:`, which stands in place of `technology:`."""

import re

from evalsite.common.errors import InputError, quote
from evalsite.common.user_values import DECIMAL, read_decimal, read_on_scale
from evalsite.scoring.scorers.description import SCALES, TECHNOLOGY, Description, describe
from evalsite.task_file import values
from evalsite.task_file.nodes import Node
from evalsite.task_file.values import Block, Reader, block

_SECONDS = {"": 1, "s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hour": 3600}
_MEGABYTES = {"": 1, "m": 1, "mb": 1, "mib": 1, "g": 1024, "gb": 1024, "gib": 1024}


def read_scorer(node: Node) -> Description:
    """A command, or a mapping with one."""
    stated: object = node.value
    if not isinstance(stated, str):
        stated = block(node, _SCORER_KEYS, required=("command",)).values
    try:
        description = describe(stated)
        description.check_command()
    except InputError as error:
        raise InputError(error.problems[0].cause, error.problems[0].fix, line=node.line) from None
    return description


def take_scorer(track: Block, top: Block) -> Description | None:
    """Turns the scorer of a track, or the file's, into the track's technology and options."""
    for each in (track, top):
        if "scorer" in each.values and "technology" in each.values:
            raise InputError("There is a scorer and a technology.", "Keep one.", line=each.lines["scorer"])
    if "technology" in track.values:
        return None
    naming = track if "scorer" in track.values else top
    description: Description | None = naming.values.get("scorer")
    if description is None:
        return None
    if "options" in naming.values or "options" in track.values:
        fix = "Write them in its command."
        raise InputError("A scorer takes no options.", fix, line=(top.lines | track.lines)["options"])
    track.values.update(technology=TECHNOLOGY, options=description.options())
    track.lines.update(dict.fromkeys(["technology", "options"], naming.lines["scorer"]))
    return description


def _amount(units: dict[str, int], example: str) -> Reader:
    def read(node: Node) -> float:
        found = re.fullmatch(rf"(?P<number>{DECIMAL}) *(?P<unit>[a-z]*?)s?", values.word(node))
        if not found or found["unit"] not in units or re.search(r",\d{3}", found["number"]):
            cause = f"{quote(values.text(node))} is no limit."
            raise InputError(cause, f"Write one such as {example}.", line=node.line)
        return read_decimal(found["number"], "limit") * units[found["unit"]]

    return read


def _metrics(node: Node) -> list[dict[str, object]]:
    """A mapping by key, or a list. A metric's settings may be its scale alone."""
    if isinstance(node.value, str):
        return [{"key": key} for key in values.texts(node)]
    if isinstance(node.value, list):
        return [_listed_metric(item) for item in node.value]
    metrics = []
    for key, child in node.value.items():
        if child.value and isinstance(child.value, str):
            child = Node({"scale": child}, child.line)
        metrics.append({"key": key, **_on_its_scale(block(child, _METRIC_KEYS))})
    return metrics


def _listed_metric(item: Node) -> dict[str, object]:
    if isinstance(item.value, str):
        return {"key": values.text(item)}
    return _on_its_scale(block(item, {"key": values.text, **_METRIC_KEYS}, required=("key",)))


def _on_its_scale(metric: Block) -> dict[str, object]:
    """The metric's settings, with its tolerance as a number."""
    written = metric.values.get("tolerance")
    scale = SCALES.get(metric.values.get("scale", "real"))
    if written is None or scale is None:
        # An unknown scale is refused later, with the choices.
        return metric.values | {"tolerance": None}
    try:
        return metric.values | {"tolerance": read_on_scale(written, "tolerance", scale)}
    except InputError as error:
        problem = error.problems[0]
        raise InputError(problem.cause, problem.fix, line=metric.lines["tolerance"]) from None


_METRIC_KEYS: dict[str, Reader] = {
    "title": values.text,
    "scale": values.word,
    "direction": values.word,
    "tolerance": values.figure,
    "computed": values.word,
    "of": values.texts,
}
_SCORER_KEYS: dict[str, Reader] = {
    "command": values.text,
    "program": lambda node: values.path(node).name,
    "metrics": _metrics,
    "items": values.word,
    "id_column": values.text,
    "time_limit": _amount(_SECONDS, "90 s or 10 min"),
    "memory_limit": _amount(_MEGABYTES, "500 MB or 16 GB"),
    "parallel": values.limit,
    "version": values.text,
}
