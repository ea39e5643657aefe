"""Reads what one run of a scorer reports: a number or a list of numbers for each metric."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from evalsite.common.arrays import Floats
from evalsite.common.user_values import DECIMAL
from evalsite.scoring.scorers.description import INVALID, MetricKey, StatedMetric
from evalsite.scoring.scorers.figures import LARGEST_FIGURE, MAX_LOG, MAX_MESSAGE, Failed, Invalid

_MOST_OBJECTS_TRIED = 20


@dataclass(frozen=True)
class Report:
    # By metric key. A total has no axis.
    numbers: Mapping[str, Floats]
    log: str

    def value(self, key: str) -> float | None:
        """None where it is undefined."""
        numbers = self.numbers.get(key)
        if numbers is None or not (np.abs(numbers) <= LARGEST_FIGURE).all():
            return None
        return float(numbers.mean())

    def with_computed(self, metrics: Iterable[StatedMetric]) -> "Report":
        report = self
        for metric in metrics:
            values = [report.value(key) for key in metric.of]
            if metric.computed and None not in values:
                computed = np.array(getattr(np, metric.computed)(values))
                report = Report({**report.numbers, metric.key: computed}, report.log)
        return report


Run = Report | Invalid | Failed


def read_report(reported: object, log: str, problem: str | None = None) -> Run:
    """`problem` is what went wrong with the run. A scorer that calls a file invalid may end as it likes."""
    log = _plain(log[-MAX_LOG:])
    if not isinstance(reported, Mapping):
        reported = {}
    message = reported.get(INVALID)
    # In a scores.txt, a number under this key is a metric that counts invalid answers.
    if isinstance(message, str) and message.strip() and not re.fullmatch(DECIMAL, message.strip()):
        return Invalid(_plain(message.strip()[:MAX_MESSAGE]), log)
    if problem:
        return Failed(_plain(f"The scorer {problem}."[:MAX_MESSAGE]), log)
    numbers = {}
    for key, value in reported.items():
        with suppress(ValueError, TypeError, OverflowError):
            numbers[msgspec.convert(_plain(str(key).strip()), MetricKey)] = _numbers(value)
    if not numbers:
        return Failed('The scorer reported no scores. It must give a JSON object such as {"f1": 0.91}.', log)
    return Report(numbers, log)


def last_json_object(text: str) -> object:
    """The object that a scorer printed last. Libraries often print other lines around it."""
    starts = [match.start() for match in re.finditer(r"^\{", text, re.MULTILINE)]
    found = None
    found_end = 0
    for start in [*starts[-_MOST_OBJECTS_TRIED:], len(text) - len(text.lstrip())]:
        with suppress(ValueError, RecursionError):
            value, end = json.JSONDecoder().raw_decode(text, start)
            if end > found_end:
                found = value
                found_end = end
    return found


def read_score_lines(text: str) -> object:
    """A `scores.txt`, which has `key: value` on each line."""
    if text.lstrip().startswith("{"):
        return last_json_object(text)
    scores = {}
    for line in text.splitlines():
        key, _, value = line.partition(":") if line.startswith(f"{INVALID}:") else line.rpartition(":")
        scores[key.strip().strip("\"'")] = value.strip().strip("\"'")
    return scores


def _numbers(value: Any) -> Floats:
    if value is None:
        return np.array(math.nan)
    # Tensors and Series have `tolist`, wherever they are held.
    numbers = np.array(value.tolist() if hasattr(value, "tolist") else value, np.float64)
    if numbers.ndim > 1 or not numbers.size:
        raise ValueError("no number and no list of numbers")
    return numbers


def _plain(text: str) -> str:
    """Text that JSON and any database can hold."""
    return text.replace("\0", " ").encode(errors="replace").decode()
