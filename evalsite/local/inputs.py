"""Reads what the public functions are given: a gold and systems, as paths or in memory."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from evalsite.common.errors import InputError
from evalsite.reliability.test_set import Sampling, ScoredSystems, TestSet
from evalsite.scoring.corpus import Corpus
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
_FOLDER_OR_EXTENSION = re.compile(r"\S[/\\]\S|\.[A-Za-z]\w*$")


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

    def under(self, metric: str | None, tolerance: float | None) -> ScoredSystems:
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
    if technology is None:
        return _read_for_own_scorer(
            as_reusable(gold), as_reusable(systems), sampling, metrics, purpose, reading
        )
    scorer = load_technology(technology, _with_files_read(reading.get("options") or {}))
    gold = as_reusable(gold)
    systems = as_reusable(systems)
    references = as_reusable(reading.get("references") or ())
    if _is_file(references):
        references = [references]
    side = SideFiles(
        documents=_documents(reading.get("documents")),
        references=tuple(to_source(scorer, data, "reference") for data in references),
        gold_is_secret=False,
    )
    test_set = TestSet(scorer, to_source(scorer, gold, "gold", gold=True), side, sampling or Sampling())
    corpus = test_set.gold.corpus
    known_labels = reading.get("labels") or corpus.labels
    sources = _named(systems, _is_one_system(systems, gold, corpus, scorer))
    chosen = [test_set.metric(key) for key in metrics]
    counts: dict[str, Counts] = {}
    for name, data in sources.items():
        if progress := reading.get("progress"):
            progress("Scoring", len(counts), len(sources))
        _refuse_other_order(gold, data, name)
        counts[name] = test_set.count(to_source(scorer, data, name), known_labels, chosen)
    return Inputs(test_set, counts, sources)


def _read_for_own_scorer(
    gold: Data,
    systems: Systems,
    sampling: Sampling | None,
    metrics: Sequence[str | None],
    purpose: Purpose,
    reading: Reading,
) -> Inputs:
    from evalsite.local.own_scorer import LocalScorer

    if reading.get("references"):
        raise InputError("A scorer takes no further references.", "Put them in one folder with the gold.")
    scorer = LocalScorer(reading["scorer"] or "", reading.get("options") or {}, gold)
    side = SideFiles(documents=_documents(reading.get("documents")), gold_is_secret=False)
    test_set = TestSet(scorer.technology, scorer.source(gold, "gold"), side, sampling or Sampling())
    sources = _named(systems, _is_one_system(systems, gold, test_set.gold.corpus, scorer.technology))
    return Inputs(
        test_set, scorer.count(test_set, sources, metrics, purpose, reading.get("progress")), sources
    )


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


def as_reusable(data: Any) -> Any:
    """An iterator can be read only once."""
    return list(data) if isinstance(data, Iterator) else data


def _is_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike | Source)


def _depth(data: Any, *, cells: bool) -> int:
    """How deeply values nest. With `cells`, a tuple is one token's line."""
    if not is_list(data):
        return 0
    if isinstance(data, Mapping) or hasattr(data, "columns"):
        return 1
    first = next((item for item in data if not is_list(item) or len(item)), None)
    if cells and isinstance(first, tuple):
        return 1
    return 1 + _depth(first, cells=cells)


def _is_one_system(systems: Any, gold: Data, corpus: Corpus, technology: Technology[Any]) -> bool:
    """Whether this is one system's values, and no collection of systems."""
    if not is_list(systems) or hasattr(systems, "columns"):
        return True
    items = list(systems.values() if isinstance(systems, Mapping) else systems)
    if not items or (_is_file(items[0]) and not isinstance(items[0], str)):
        return False
    if isinstance(items[0], str):
        return not _are_paths(items, gold, corpus)
    filled = next((item for item in items if is_list(item) and len(item)), None)
    if filled is not None and not hasattr(filled, "columns"):
        is_one_record = technology.is_one_record(filled)
        if is_one_record is not None:
            return is_one_record
    usual_depth = technology.memory_depth
    if usual_depth == 1 and _is_a_list_for_each_row(items, corpus):
        return True
    if isinstance(systems, Mapping):
        return not is_list(items[0])
    cells = usual_depth > 1
    depth_of_one = usual_depth if _is_file(gold) else _depth(gold, cells=cells)
    return _depth(items, cells=cells) <= depth_of_one


def _is_a_list_for_each_row(items: Sequence[Any], corpus: Corpus) -> bool:
    """Such as a row's labels or probabilities. Systems would each have a value for every row."""
    if len(items) != corpus.sentences:
        return False
    return any(is_list(item) and len(item) != corpus.sentences for item in items)


def _are_paths(items: Sequence[Any], gold: Data, corpus: Corpus) -> bool:
    """Whether texts name files, and are no labels or segments. What is on the disk plays no part."""
    if any("\t" in str(item) for item in items[:100]):
        return False
    fits_gold = len(items) in (corpus.sentences, corpus.tokens.sum())
    if _is_file(gold) and not fits_gold:
        return True
    texts = set(map(str, items))
    if texts.intersection(corpus.labels):
        return False
    # Segments are free text, which may start with a slash. Labels are not.
    if corpus.labels and any(map(os.path.isabs, texts)):
        return True
    for text in texts:
        may_be_a_segment = fits_gold and " " in text and not Path(text).is_absolute()
        if may_be_a_segment or not _FOLDER_OR_EXTENSION.search(text):
            return False
    return True


def _named(systems: Any, is_one: bool) -> dict[str, Data]:
    if isinstance(systems, Mapping) and not is_one:
        named = {str(name): as_reusable(data) for name, data in systems.items()}
    else:
        listed = [systems] if is_one else list(map(as_reusable, systems))
        named = dict(zip(_names(listed), listed, strict=True))
    if not named:
        raise InputError("There is no system to score.", "Give at least one system file.")
    return named


def _names(systems: Sequence[Any]) -> list[str]:
    """File stems. Where two are the same, the folder or else a number tells them apart."""
    files = []
    for number, data in enumerate(systems, 1):
        if isinstance(data, Source):
            files.append(data)
        elif _is_file(data):
            files.append(Source(os.fspath(data), b""))
        else:
            files.append(Source(f"system{number}", b""))
    stems = Counter(file.stem for file in files)
    names: list[str] = []
    for file in files:
        name = file.stem
        if stems[name] > 1:
            name = Path(Path(file.name).parent.name, name).as_posix()
        if name in names:
            name += f" ({len(names) + 1})"
        names.append(name)
    return names
