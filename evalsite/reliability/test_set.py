"""The one path from files to estimates, for the command, the Python functions and the service alike.

Statistics are imported inside the methods that use them, so that a bare score does not wait for SciPy.
"""

from __future__ import annotations

import copy
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from evalsite.common.allocator import keep_freed_memory
from evalsite.common.arrays import Bools
from evalsite.common.errors import InputError
from evalsite.reliability.sampling.parts import Part, corpus_part
from evalsite.scoring.counts import Counts, Sums
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels.matching import unknown_label_warnings
from evalsite.scoring.metrics import Metric
from evalsite.scoring.technology import SideFiles, Technology

if TYPE_CHECKING:
    from evalsite.reliability.comparison.paired import DomainDifference, PairedComparison
    from evalsite.reliability.fitting.model import Model
    from evalsite.reliability.fitting.verification import HiddenUnits
    from evalsite.reliability.intervals.estimates import MeasuredEstimate
    from evalsite.reliability.planning.from_pilot import Plan
    from evalsite.reliability.sampling.design import Design, PassageStarts, Validation
    from evalsite.reliability.sampling.documents import Cutting


@dataclass(frozen=True)
class Sampling:
    """How a test set is cut into documents and units."""

    seed: int = 0
    validation: Validation = "rotate"
    # Whether sentences were sampled one by one, and not as documents.
    independent: bool = False
    cutting: Cutting = "inferred"


class TestSet:
    """A gold, read with its side files. It holds the answers, and its errors may quote them."""

    # Tells pytest that this is no class of tests.
    __test__ = False

    def __init__(
        self,
        technology: Technology[Any],
        gold: Source,
        side: SideFiles,
        sampling: Sampling,
        *,
        modelling_gold: Source | None = None,
        allow_unused_references: bool = False,
    ) -> None:
        """The sentences of `modelling_gold` come before the gold's, in side files too, and are not scored."""
        keep_freed_memory()
        self.sampling = sampling
        self.modelling_sentences = 0
        # Which of the gold's sentences this test set has, where it is only a part.
        self.kept: Bools | None = None
        # Those of an earlier design, where they were stored.
        self.passage_starts: PassageStarts = ()
        if modelling_gold:
            # Each is read alone first, so that an error names its own file and line.
            self.modelling_sentences = technology.read_gold(modelling_gold, SideFiles()).corpus.sentences
            technology.read_gold(gold, SideFiles())
            gold = technology.join_golds(modelling_gold, gold)
        self.gold = technology.read_gold(gold, side)
        self.technology = technology.for_gold(self.gold)
        uses_references = "nrefs" in technology.gold_settings(self.gold)
        if side.references and not uses_references and not allow_unused_references:
            cause = f"{technology.key} takes no further references."
            raise InputError(cause, "Give them only for translation.")

    @cached_property
    def design(self) -> Design:
        from evalsite.reliability.sampling.design import Design

        corpus = self.gold.corpus
        design = Design.cut(
            corpus if self.kept is None else corpus_part(corpus, self.kept),
            seed=self.sampling.seed,
            validation=self.sampling.validation,
            independent=self.sampling.independent,
            modelling_sentences=self.modelling_sentences,
            cutting=self.sampling.cutting,
            passage_starts=self.passage_starts,
        )
        return replace(design, kept=self.kept)

    def on_part(self, part: Part, hidden: Bools) -> Self:
        """The same gold, scored on one part. `hidden` marks the sentences that follow the modelling gold.

        Systems still answer the whole gold, and all three parts give them the same counts. A part's
        documents, units and models are those that it would have if the other sentences did not exist.
        """
        modelling = np.ones(self.modelling_sentences, bool)
        other = copy.copy(self)
        vars(other).pop("design", None)
        other.gold = self.technology.keep_apart(self.gold, np.concatenate([~modelling, hidden]))
        other.kept = None
        other.passage_starts = ()
        if part != "whole":
            other.kept = np.concatenate([modelling, hidden if part == "hidden" else ~hidden])
        return other

    def notes(self, systems: Iterable[Counts] = (), *, on_intervals: bool = True) -> list[str]:
        """What the gold's owner should know. Never for participants: some notes draw on the answers."""
        corpus = self.gold.corpus
        notes = [self.technology.note, *self.technology.notes(self.gold, systems), *corpus.owner_notes]
        notes += [f"Gold: {warning}" for warning in (*corpus.warnings, corpus.reading) if warning]
        if on_intervals:
            notes += self.design.notes
        return [note for note in notes if note]

    def metric(self, key: str | None) -> Metric:
        """The named metric, or else the one that ranks, once it is known to suit the gold."""
        metric = self.technology.metric(key)
        self.technology.check_gold_for(self.gold, metric)
        return metric

    def signature(self, metric: Metric) -> str:
        return self.technology.signature(metric, self.gold)

    def count(self, system: Source, known_labels: Sequence[str], metrics: Iterable[Metric] = ()) -> Counts:
        """Errors and warnings draw on the system file, the input and the known labels alone.

        The counts serve the headline metrics, and any further ones among `metrics`.
        """
        counts = self.technology.count(self.gold, system)
        for metric in metrics:
            if not set(metric.columns).issubset(counts.columns):
                further = self.technology.count_further(self.gold, system, counts, metric)
                counts = replace(counts, columns=ChainMap(dict(further), counts.columns))  # type: ignore[arg-type]
        known_labels = self.technology.published_labels or known_labels
        warnings = (*counts.warnings, *unknown_label_warnings(counts, known_labels))
        return replace(counts, warnings=warnings)

    def sum(self, counts: Counts, metrics: Iterable[Metric], only: Bools | None = None) -> Sums:
        """A system's counts for each document. `only` is a mask of the sentences to count."""
        return self.design.sum_documents(counts, count_columns(metrics), only)

    def fit(self, metric: Metric, systems: Sequence[Sums], *, report: bool = False) -> Model:
        from evalsite.reliability.fitting.model import fit_model

        return fit_model(self.design, metric, systems, report=report)

    def estimate(
        self, metric: Metric, sums: Sums, model: Model | None = None, tolerance: float | None = None
    ) -> MeasuredEstimate:
        """Without a usable model, the interval is the jackknife's."""
        from evalsite.reliability.intervals.estimates import estimate

        return estimate(self.design, metric, sums, model, tolerance)

    def compare(self, metric: Metric, systems: Sequence[Sums], tolerance: float | None) -> PairedComparison:
        from evalsite.reliability.comparison.paired import compare_paired

        return compare_paired(self.design, metric, systems, tolerance)


@dataclass(frozen=True)
class ScoredSystems:
    """Named systems on one test set, under one metric. Each result is worked out when it is first used."""

    test_set: TestSet
    metric: Metric
    # By system name.
    counts: Mapping[str, Counts]
    # None leaves the metric its own, which may be relative to each score.
    asked_tolerance: float | None

    @cached_property
    def tolerance(self) -> float:
        """One figure for all the systems."""
        if self.asked_tolerance:
            return self.asked_tolerance
        design = self.test_set.design
        return self.metric.tolerance_on([design.scored_sums(sums, self.metric.columns) for sums in self.sums])

    @cached_property
    def names(self) -> list[str]:
        return list(self.counts)

    @cached_property
    def sums(self) -> list[Sums]:
        return [self.test_set.sum(counts, [self.metric]) for counts in self.counts.values()]

    @cached_property
    def verified(self) -> tuple[Model, HiddenUnits | None]:
        """The model, and the units that it was verified on. Their scores are not for participants."""
        from evalsite.reliability.fitting.model import fit_unverified, verify

        design = self.test_set.design
        return verify(fit_unverified(design, self.metric, self.sums), design, self.metric, self.sums)

    @property
    def model(self) -> Model:
        return self.verified[0]

    @cached_property
    def estimates(self) -> list[MeasuredEstimate]:
        return [
            self.test_set.estimate(self.metric, sums, self.model, self.asked_tolerance) for sums in self.sums
        ]

    @cached_property
    def comparison(self) -> PairedComparison:
        return self.test_set.compare(self.metric, self.sums, self.tolerance)

    def differences_by_domain(self, a: str, b: str) -> list[DomainDifference]:
        from evalsite.reliability.comparison.paired import difference_by_domain

        design = self.test_set.design
        return difference_by_domain(design, self.metric, self.counts[a], self.counts[b], self.tolerance)

    @property
    def size_title(self) -> str:
        """Heads a column of sizes."""
        return self.test_set.technology.size_noun.capitalize()

    def plan(self, model: Model | None, tokens: float | None = None, notes: Sequence[str] = ()) -> Plan:
        """How much data the tolerance needs, with these systems as the pilot."""
        from evalsite.reliability.planning.from_pilot import plan_from_pilot

        design = self.test_set.design
        sums = dict(zip(self.names, self.sums, strict=True))
        size_noun = self.test_set.technology.size_noun
        return plan_from_pilot(design, self.metric, sums, model, self.tolerance, tokens, notes, size_noun)

    def warnings(self) -> list[str]:
        """The warnings about the systems' files, each under its system's name."""
        warnings = []
        for name, counts in self.counts.items():
            warnings += [f"{name}: {warning}" for warning in counts.warnings]
        return warnings


def count_columns(metrics: Iterable[Metric]) -> list[str]:
    """The columns of counts that these metrics read, each once."""
    columns: list[str] = []
    for metric in metrics:
        columns += metric.columns
    return list(dict.fromkeys(columns))
