"""Reads what the public functions are given: a gold and systems, as paths or in memory."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypedDict, Unpack

from evalsite.common.errors import InputError
from evalsite.common.user_values import Typed
from evalsite.local.cores import Counting, count_systems
from evalsite.local.systems import as_reusable, is_file, name_systems
from evalsite.reliability.test_set import Sampling, ScoredSystems, TestSet
from evalsite.scoring.counts import Counts
from evalsite.scoring.files.memory import is_list, lines_from_memory
from evalsite.scoring.files.option_files import PARENTS, read_parents
from evalsite.scoring.files.sources import PathLike, Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles, Technology

# A path, or labels in memory: a list for each sentence as seqeval takes them, or one value for each row.
Data = PathLike | Source | Sequence[Any]
Systems = Data | Sequence[Data] | Mapping[str, Data]
# Told what is being done, how many steps are done, and how many there are.
Progress = Callable[[str, int, int], None]
# A command, the path of a task file that has a scorer, or a function of a gold and an output.
Scorer = PathLike | Callable[..., Any]
# What the scores are for. It decides which cuts a scorer of totals is run on.
Purpose = Literal["values", "intervals", "domains", "model", "card"]


class Reading(TypedDict, total=False):
    """The keyword arguments that say how files are read, the same for every public function."""

    # In place of a technology.
    scorer: Scorer | None
    documents: Data | None
    references: Data | Sequence[Data]
    options: Mapping[str, object] | None
    labels: Sequence[str]
    progress: Progress | None


@dataclass(frozen=True)
class Inputs:
    test_set: TestSet
    # Both by system name, in the order given.
    counts: dict[str, Counts]
    sources: dict[str, Data]

    def under(self, metric: str | None, tolerance: Typed | None) -> ScoredSystems:
        """The systems under the named metric, or else under the one that ranks."""
        from evalsite.reliability.portable.prediction import tolerance_for

        chosen = self.test_set.technology.metric(metric)
        return ScoredSystems(self.test_set, chosen, self.counts, tolerance_for(chosen, tolerance))


def read_inputs(
    gold: Data,
    systems: Systems,
    technology: str | None,
    sampling: Sampling | None = None,
    metrics: Sequence[str | None] = (),
    purpose: Purpose = "intervals",
    **reading: Unpack[Reading],
) -> Inputs:
    """The counts serve the headline metrics, and any further ones that `metrics` names."""
    _refuse_unknown(reading)
    if (technology is None) == (reading.get("scorer") is None):
        fix = "Give one of them: --technology NAME, or --scorer 'COMMAND {gold} {system}'."
        cause = "There is no technology and no scorer." if technology is None else "There is a scorer too."
        raise InputError(cause, fix)
    gold = as_reusable(gold)
    systems = as_reusable(systems)
    sampling = sampling or Sampling()
    if technology is None:
        return _read_for_own_scorer(gold, systems, sampling, metrics, purpose, reading)
    options = dict(_with_files_read(reading.get("options") or {}))
    scorer = load_technology(technology, options)
    references = as_reusable(reading.get("references") or ())
    if is_file(references):
        references = [references]
    side = SideFiles(
        documents=_documents(reading.get("documents")),
        references=tuple(to_source(scorer, data, "reference") for data in references),
        gold_is_secret=False,
    )
    labels = reading.get("labels") or ()
    counting = Counting(
        technology, options, to_source(scorer, gold, "gold", gold=True), side, sampling, labels, metrics
    )
    test_set = counting.test_set
    sources = name_systems(systems, gold, test_set.gold.corpus, scorer)
    # A metric that does not suit the gold is refused before any system is read.
    for key in metrics:
        test_set.metric(key)

    def open_system(name: str) -> Source:
        _refuse_other_order(gold, sources[name], name)
        return to_source(scorer, sources[name], name)

    def report(done: int) -> None:
        if progress := reading.get("progress"):
            progress("Scoring", done, len(sources))

    counts = count_systems(counting, [partial(open_system, name) for name in sources], report)
    return Inputs(test_set, dict(zip(sources, counts, strict=True)), sources)


def _read_for_own_scorer(
    gold: Data,
    systems: Systems,
    sampling: Sampling,
    metrics: Sequence[str | None],
    purpose: Purpose,
    reading: Reading,
) -> Inputs:
    from evalsite.local.own_scorer import LocalScorer

    if reading.get("references"):
        raise InputError("A scorer takes no further references.", "Put them in one folder with the gold.")
    scorer = LocalScorer(reading["scorer"] or "", reading.get("options") or {}, gold)
    side = SideFiles(documents=_documents(reading.get("documents")), gold_is_secret=False)
    test_set = TestSet(scorer.technology, scorer.source(gold, "gold"), side, sampling)
    sources = name_systems(systems, gold, test_set.gold.corpus, scorer.technology)
    counts = scorer.count(test_set, sources, metrics, purpose, reading.get("progress"))
    return Inputs(test_set, counts, sources)


def refuse_unused(work: str, reading: Mapping[str, object], **flags: bool) -> None:
    """`work` reads no gold. An option for one is refused, so that nobody takes the result to reflect it."""
    _refuse_unknown(reading)
    for name, value in {**reading, **flags}.items():
        if name != "progress" and value:
            cause = f"The option {name.replace('_', '-')!r} has no effect on {work}."
            raise InputError(cause, "Leave it out: it goes with a gold and its systems' outputs.")


def _with_files_read(options: Mapping[str, object]) -> Mapping[str, object]:
    parents = options.get(PARENTS)
    if isinstance(parents, str | os.PathLike):
        return {**options, PARENTS: read_parents(Source.open(parents))}
    return options


def _refuse_unknown(reading: Mapping[str, object]) -> None:
    if unknown := reading.keys() - Reading.__annotations__.keys():
        raise TypeError(f"Unexpected keyword argument {min(unknown)!r}")


def _refuse_other_order(gold: Any, system: Any, name: str) -> None:
    """Two pandas Series with one index in two orders could be matched by position or by index."""
    if not all(hasattr(each, "reindex") and each.ndim == 1 for each in (gold, system)):
        return
    if not gold.index.equals(system.index) and set(gold.index) == set(system.index):
        fix = "Match them by index with `.reindex(gold.index)`, or by position with `.to_numpy()`."
        raise InputError("It has the gold's index in another order.", fix, name)


def to_source(technology: Technology[Any], data: Data, name: str, *, gold: bool = False) -> Source:
    if isinstance(data, Source):
        return data
    if isinstance(data, str | os.PathLike):
        return Source.open(data)
    if not is_list(data):
        raise InputError(f"This is a {type(data).__name__}.", "Give a path, or a list of labels.", name)
    return technology.from_memory(name, data, gold=gold)


def _documents(data: Data | None) -> Source | None:
    if data is None or isinstance(data, Source):
        return data
    if isinstance(data, str | os.PathLike):
        return Source.open(data)
    return lines_from_memory("documents", ("\t".join(map(str, row)) if is_list(row) else row for row in data))
