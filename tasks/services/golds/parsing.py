"""A gold, parsed and cut into units once, and kept while there is room."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Generic, TypeVar, cast

import numpy as np
from django.db.models import prefetch_related_objects

from evalsite.common.arrays import Bools
from evalsite.common.errors import InputError
from evalsite.common.limits import MEGABYTE
from evalsite.reliability.sampling.design import PassageStarts, Validation
from evalsite.reliability.sampling.documents import Cutting
from evalsite.reliability.sampling.parts import Part
from evalsite.reliability.test_set import Sampling, TestSet, count_columns
from evalsite.scoring.counts import Counts, Sums
from evalsite.scoring.files.sources import Source
from evalsite.scoring.metrics import Metric
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles
from tasks.models import GoldVersion, ScoringRules
from tasks.services.files import stored_files
from tasks.services.files.apart import read_here

# Enough for all the tracks of a phase, and those of the next.
CACHED_GOLDS = 200
# Of their files, unpacked. The gold that was used last stays, whatever its size.
CACHED_BYTES = 64 * MEGABYTE

F = TypeVar("F")


@dataclass(frozen=True)
class GoldFiles(Generic[F]):
    """A gold and what comes with it. Side files cover the modelling gold, if there is one, then the gold."""

    gold: F
    # For holdout: its sentences come first in the input, and are not scored.
    modelling_gold: F | None = None
    documents: F | None = None
    input: F | None = None
    references: tuple[F, ...] = field(default=())

    def by_role(self) -> Iterator[tuple[str, F]]:
        for role in fields(self)[:-1]:
            if (file := getattr(self, role.name)) is not None:
                yield role.name, file
        yield from (("reference", file) for file in self.references)

    @staticmethod
    def from_roles(pairs: Sequence[tuple[str, Any]]) -> "GoldFiles[Any]":
        references = tuple(file for role, file in pairs if role == "reference")
        return GoldFiles(**{role: file for role, file in pairs if role != "reference"}, references=references)


class ParsedGold(TestSet):
    """A test set under a task's rules. What comes of it reaches participants only by `tasks.disclosure`."""

    def __init__(
        self,
        rules: ScoringRules,
        sources: GoldFiles[Source],
        seed: int,
        cutting: str,
        *,
        is_stored: bool,
        first_reading: bool,
    ) -> None:
        technology = load_technology(rules.technology, rules.options_in_force)
        technology.reads_as_first_release = first_reading
        super().__init__(
            technology,
            sources.gold,
            SideFiles(sources.documents, sources.input, sources.references),
            Sampling(seed, cast(Validation, rules.validation), rules.independent, cast(Cutting, cutting)),
            modelling_gold=sources.modelling_gold,
            # Release 0.1.0 stored references for any technology.
            allow_unused_references=is_stored,
        )
        self.rules = rules
        self.first_reading = first_reading
        # The leaderboard's metrics, and the one that ranks.
        self.metrics = tuple(map(self.metric, rules.metrics))
        self.ranking = self.technology.metric(rules.ranking_metric)
        # The task's own input file.
        self.input = sources.input
        self.size = sum(len(source.data) for _, source in sources.by_role())
        # As `GoldVersion` has them.
        self.part: Part = "whole"
        self.hidden_sentences = b""
        self._stored_passages: Mapping[Any, PassageStarts] = {}
        self._parts: dict[tuple[str, bytes], ParsedGold] = {}

    def use_passages(self, by_part: Mapping[Any, PassageStarts]) -> None:
        """Cut the whole gold as a `GoldVersion` has it, and look for no passages again."""
        self.passage_starts = by_part.get("whole", ())
        self._stored_passages = {"whole": self.passage_starts}

    def split(
        self, part: str, hidden_sentences: bytes, passages: Mapping[Any, PassageStarts] | None = None
    ) -> "ParsedGold":
        """The same gold with these sentences hidden, and scored on this part. `passages` are by part."""
        if not hidden_sentences:
            return self
        if (part, hidden_sentences) not in self._parts:
            other = self.on_part(cast(Part, part), self.unpack(hidden_sentences))
            other.part = cast(Part, part)
            other.hidden_sentences = hidden_sentences
            other._stored_passages = passages or self._stored_passages
            other.passage_starts = other._stored_passages.get(part, ())
            self._parts[part, hidden_sentences] = other
        return self._parts[part, hidden_sentences]

    def unpack(self, hidden_sentences: bytes) -> Bools:
        """For each sentence past the modelling gold, whether it is hidden."""
        sentences = self.gold.corpus.sentences - self.modelling_sentences
        return np.unpackbits(np.frombuffer(hidden_sentences, np.uint8), count=sentences).astype(bool)

    def sums(self, counts: bytes | memoryview) -> Sums:
        """An evaluation's stored counts, by document, for all of the leaderboard's metrics."""
        unpacked = Counts.from_bytes(bytes(counts), count_columns(self.metrics))
        return self.sum(unpacked, self.metrics)

    def tolerance(self, metric: Metric) -> float | None:
        return tolerance_of(self.rules, metric, self.ranking)

    def input_file(self) -> Source | None:
        return self.input or self.technology.input_file(self.gold)


def tolerance_of(rules: ScoringRules, metric: Metric, ranking: Metric) -> float | None:
    """The largest half-width of a reliable score, or None where the metric's relative tolerance holds."""
    # The task's tolerance is in the ranking metric's unit, and means nothing on another scale.
    if rules.tolerance and metric.scale.is_like(ranking.scale):
        return rules.tolerance
    return metric.tolerance


def parse_gold(
    rules: ScoringRules,
    uploads: GoldFiles[Any],
    seed: int,
    *,
    cutting: str = "inferred",
    is_stored: bool = True,
    first_reading: bool = False,
) -> ParsedGold:
    """Errors may quote the gold, so they are for organisers. A new gold is checked more than a stored one."""
    sources = _unpack(rules, uploads, stored_files.unpacked)
    return ParsedGold(rules, sources, seed, cutting, is_stored=is_stored, first_reading=first_reading)


def _unpack(
    rules: ScoringRules, uploads: GoldFiles[Any], unpack: Callable[[Any], Source]
) -> GoldFiles[Source]:
    """The gold of an organiser's own scorer may be a folder, so its technology unpacks it."""
    sources = []
    for role, file in uploads.by_role():
        stays_packed = role == "gold" and rules.has_own_scorer
        sources.append((role, stored_files.as_source(file) if stays_packed else unpack(file)))
    return GoldFiles.from_roles(sources)


def read_gold_files(version: GoldVersion) -> GoldFiles[Source]:
    prefetch_related_objects([version], "files__file")
    rows = version.files.all()
    return GoldFiles.from_roles([(row.role, stored_files.read(row.file)) for row in rows])


_cache: OrderedDict[str, ParsedGold] = OrderedDict()
_cache_lock = threading.Lock()


def load_gold(version: GoldVersion) -> ParsedGold:
    """The parsed gold, scored on the part that is in use. It checks no permission."""
    if stored_files.in_transaction():
        prefetch_related_objects([version], "files__file", "phase__task")
        whole = read_here(version.digest, lambda: _load_whole(version))
    else:
        whole = _load_whole(version)
    return whole.split(version.part, bytes(version.hidden_sentences), version.passage_starts)


def _load_whole(version: GoldVersion) -> ParsedGold:
    with _cache_lock:
        if version.digest in _cache:
            _cache.move_to_end(version.digest)
            return _cache[version.digest]
    try:
        # Not by `parse_gold`: these files have passed a reader's limits, and may be needed under a lock.
        sources = _unpack(version, read_gold_files(version), lambda file: Source.unpack(file.name, file.data))
        parsed = ParsedGold(
            version,
            sources,
            version.phase.task.seed,
            version.cutting,
            is_stored=True,
            first_reading=version.first_reading,
        )
        parsed.use_passages(version.passage_starts)
    except InputError as error:
        # Callers show an InputError to whoever sent the system file.
        raise RuntimeError(f"The stored gold {version.pk} can no longer be read.") from error
    with _cache_lock:
        _cache[version.digest] = parsed
        while len(_cache) > 1 and _is_cache_overfull():
            _cache.popitem(last=False)
    return parsed


def _is_cache_overfull() -> bool:
    return len(_cache) > CACHED_GOLDS or sum(each.size for each in _cache.values()) > CACHED_BYTES
