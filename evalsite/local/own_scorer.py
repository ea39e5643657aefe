"""Scores with the user's own scorer: a command, the scorer of a task file, or a Python function."""

import json
import os
import threading
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from evalsite.common.errors import InputError, quote
from evalsite.local.inputs import Data, Progress, Purpose, Scorer
from evalsite.reliability.test_set import TestSet
from evalsite.scoring.counts import Counts
from evalsite.scoring.files.memory import is_list, lines_from_memory
from evalsite.scoring.files.sources import Source
from evalsite.scoring.scorers.description import Description, StatedMetric, describe, with_reported
from evalsite.scoring.scorers.figures import Failed, Invalid, Scored, Subsets, counts_of
from evalsite.scoring.scorers.folders import Files, open_packed
from evalsite.scoring.scorers.programs import Function, Program, load_program
from evalsite.scoring.scorers.runner import Runner, WholeScore
from evalsite.scoring.scorers.technology import OwnScorer

_METRIC_SETTINGS = ("title", "scale", "direction", "tolerance")
_SHOWN_LOG = 2_000


class LocalScorer:
    def __init__(self, scorer: Scorer, options: Mapping[str, object], gold: Data) -> None:
        """`options` has keys of a description, and a metric's settings as `f1.scale` or, for all, `scale`."""
        self._metric_settings = {name: options[name] for name in options if _is_about_metrics(name)}
        settings = {name: options[name] for name in options if not _is_about_metrics(name)}
        self._in_memory = callable(scorer) and is_list(gold)
        self.program = _load(scorer, settings, self._in_memory)

    @cached_property
    def technology(self) -> OwnScorer:
        return OwnScorer(self.program.description.options(self.program.version()))

    def source(self, data: Data, name: str) -> Source:
        if self._in_memory != is_list(data) and isinstance(self.program, Function):
            raise InputError("The gold and the systems are not alike.", "Give all as paths, or all as lists.")
        if isinstance(data, Source):
            return data
        if isinstance(data, str | os.PathLike):
            return open_packed(data)
        if not is_list(data):
            raise InputError(f"This is a {type(data).__name__}.", "Give a path, or a list.", name)
        if self._in_memory:
            values = data if isinstance(data, Mapping) else list(data)
            return Source(name, json.dumps(values, default=lambda value: value.tolist()).encode())
        return lines_from_memory(name, data)

    def count(
        self,
        test_set: TestSet,
        systems: Mapping[str, Data],
        metrics: Sequence[str | None],
        purpose: Purpose,
        progress: Progress | None,
    ) -> dict[str, Counts]:
        """Each system's counts. The test set's technology then has the metrics that were reported."""
        runner = Runner(self.program, test_set.gold.cuttable)
        subsets = _subsets(test_set, purpose)
        stop = threading.Event()
        # A fault in the last file should not wait for the cuts of all the others.
        wholes: dict[str, WholeScore] = {}
        reported: list[str] = []
        for name, data in systems.items():
            if progress:
                progress("Scoring", len(wholes), len(systems))
            source = self.source(data, name)
            whole = runner.score_whole(source, stop)
            if isinstance(whole, Invalid | Failed):
                raise _refusal(whole, source.name)
            wholes[name] = whole
            reported += whole.keys
        stated = self._settled(with_reported(self.program.description.metrics, reported))
        test_set.technology = self.technology.with_options(metrics=msgspec.to_builtins(stated))
        for key in metrics:
            test_set.technology.metric(key)

        def show(done: int, total: int) -> None:
            if progress:
                progress("Running the scorer on cuts", len(counts) * total + done, len(systems) * total)

        counts: dict[str, Counts] = {}
        for name, whole in wholes.items():
            scored = runner.score_cuts(whole, subsets, show, stop)
            if not isinstance(scored, Scored):
                raise _refusal(scored, name)
            counts[name] = counts_of(scored, subsets, test_set.technology.metrics)
        return counts

    def _settled(self, metrics: tuple[StatedMetric, ...]) -> tuple[StatedMetric, ...]:
        by_key = {_plain(metric.key): msgspec.to_builtins(metric) for metric in metrics}
        # Those for all metrics come first, so that a metric's own win.
        for name in sorted(self._metric_settings, key=lambda name: "." in name):
            key, _, setting = name.rpartition(".")
            if key and _plain(key) not in by_key:
                keys = ", ".join(metric.key for metric in metrics)
                raise InputError(f"The scorer has no metric {quote(key)}.", f"Choose from: {keys}.")
            for each in [_plain(key)] if key else by_key:
                by_key[each][setting] = self._metric_settings[name]
        return describe({"metrics": list(by_key.values())}).metrics


class _FunctionOfValues(Function):
    """Takes the values that were given in memory, and no paths."""

    def _argument(self, files: Files, place: Path) -> object:
        return json.loads(next(iter(files.contents.values())))


def _load(scorer: Scorer, settings: Mapping[str, object], in_memory: bool) -> Program:
    if callable(scorer):
        # A function need not be safe to run twice at once.
        description = describe({"parallel": 1, **settings})
        kind = _FunctionOfValues if in_memory else Function
        return kind(description, scorer)
    text = os.fspath(scorer)
    if text.lower().endswith((".yaml", ".yml")) and "{" not in text:
        stated = msgspec.to_builtins(_scorer_of_task(Path(text), settings.get("track")))
        settings = {name: value for name, value in settings.items() if name != "track"}
        return load_program(describe(stated | settings), Path(text).parent)
    return load_program(describe({**settings, "command": text}), Path.cwd())


def _scorer_of_task(path: Path, track: object) -> Description:
    from evalsite.task_file import read_task_file

    scorers = read_task_file(Source.open(path)).scorers
    if not scorers:
        raise InputError("The task file has no scorer.", "Use --technology.", str(path))
    if track is None and len(set(scorers.values())) == 1:
        track = next(iter(scorers))
    if track not in scorers:
        fix = f"Give the option track as one of: {', '.join(scorers)}."
        raise InputError("It is not clear which track's scorer is meant.", fix, str(path))
    return scorers[str(track)]


def _subsets(test_set: TestSet, purpose: Purpose) -> Subsets:
    items = test_set.gold.corpus.sentences
    if purpose == "values" and test_set.sampling.validation == "rotate":
        return Subsets(items)
    from evalsite.reliability.intervals.subsets import packed_subset, subsets_to_score

    design = test_set.design
    subsets = subsets_to_score([design], intervals=purpose != "values", with_model=purpose == "model")
    if purpose == "domains":
        subsets.parts.extend(
            packed_subset(np.flatnonzero(mask), items) for _, mask in design.scored_domains()
        )
    if purpose == "card":
        from evalsite.reliability.comparison.cards.card import card_grouping, corpus_key

        group, domains = card_grouping(design, corpus_key(design.corpus.fingerprint))
        for left_out in range(len(domains) if len(domains) > 1 else 0):
            cut = packed_subset(np.flatnonzero((group >= 0) & (group != left_out)), items)
            if cut not in subsets.cuts:
                subsets.cuts.append(cut)
    return subsets


def _refusal(outcome: Invalid | Failed, name: str) -> InputError:
    log = outcome.log[-_SHOWN_LOG:].strip()
    if isinstance(outcome, Invalid) or not log:
        return InputError(outcome.message, file=name)
    return InputError(outcome.message, f"It printed:\n{log}", name)


def _is_about_metrics(option: str) -> bool:
    return option.rpartition(".")[2] in _METRIC_SETTINGS


def _plain(key: str) -> str:
    """As the command spells the name of an option."""
    return key.casefold().replace("-", "_")
