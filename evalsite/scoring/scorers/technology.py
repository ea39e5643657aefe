"""The technology of a scorer. It knows the gold's items and the metrics' scales, and runs nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from evalsite.common.errors import InputError, quote
from evalsite.scoring.counts import Counts
from evalsite.scoring.files.sources import Source
from evalsite.scoring.metrics import ItemMetric, Metric
from evalsite.scoring.scorers.corpus import corpus_of
from evalsite.scoring.scorers.cutting import Cuttable, find_items, ids_of
from evalsite.scoring.scorers.description import MAX_METRICS, TECHNOLOGY, ItemKind, StatedMetric
from evalsite.scoring.scorers.folders import read_files
from evalsite.scoring.technology import Gold, Options, SideFiles, Technology, means

# Each group of documents costs one run of a scorer that gives only totals.
MOST_GROUPS = 40
# Stands in until a scorer has reported its metrics.
UNKNOWN_METRIC = StatedMetric("score", "Score")


class ScorerOptions(Options, frozen=True):
    scorer: Annotated[str, means("The scorer's version.", pattern=r"\A\w{0,64}\Z")] = ""
    metrics: Annotated[tuple[StatedMetric, ...], means("The scorer's metrics.", max_length=MAX_METRICS)] = ()
    items: Annotated[ItemKind, means("What the files are cut into.")] = "auto"
    id_column: Annotated[str, means("The column by which rows are matched.")] = ""


@dataclass(frozen=True)
class ScorerGold(Gold):
    cuttable: Cuttable


class OwnScorer(Technology[ScorerGold]):
    key = TECHNOLOGY
    title = "The organisers' own scorer"
    gold_format = "One file or a folder of files, as the scorer reads it."
    system_format = "One file, or a zip of files, in the form that the task describes."
    options_type = ScorerOptions

    @cached_property
    def metrics(self) -> Sequence[Metric]:
        return [_metric(stated) for stated in self.options.metrics or [UNKNOWN_METRIC]]

    def metric(self, key: str | None = None) -> Metric:
        """Keys keep their capitals. While no metric is stated, any key names a real number."""
        for metric in self.metrics:
            if key is None or key.casefold() == metric.key.casefold():
                return metric
        if key and not self.options.metrics:
            return _metric(StatedMetric(key))
        keys = ", ".join(metric.key for metric in self.metrics)
        raise InputError(f"The scorer has no metric {quote(key)}.", f"Choose from: {keys}.")

    def read_gold(self, source: Source, side: SideFiles) -> ScorerGold:
        """The source may be an archive."""
        files = read_files(source)
        if not any(data.strip() for data in files.contents.values()):
            raise source.error("The file is empty.", "Check that it was written and saved in full.", 1)
        cuttable = find_items(files, self.options.items, self.options.id_column)
        return ScorerGold(corpus_of(cuttable, side.documents), cuttable)

    def count(self, gold: ScorerGold, system: Source) -> Counts:
        raise system.error("Only the task's own scorer can score this file.", "Run it with --scorer.")

    def join_golds(self, first: Source, second: Source) -> Source:
        raise first.error("A task with its own scorer takes no modelling gold.", "Leave it out.")

    def sentence_keys(self, gold: ScorerGold) -> list[str]:
        keys = super().sentence_keys(gold)
        for path, item in gold.cuttable.item_of_file.items():
            keys[item] = path
        for path, file in gold.cuttable.cut_files.items():
            place = path if gold.cuttable.files.is_folder else ""
            for item, name in zip(file.item, ids_of(file.pieces, self.options.id_column) or (), strict=False):
                keys[item] = ascii([place, name])
        return keys

    def signed_options(self, metric: Metric) -> dict[str, Any]:
        return {"scorer": self.options.scorer}


def _metric(stated: StatedMetric) -> ItemMetric:
    """The mean, where the scorer gives a number for each item. Otherwise its column holds its scores."""
    return ItemMetric(
        stated.key,
        stated.title or stated.key,
        (stated.key,),
        np.mean,
        scale=stated.to_scale(),
        undefined="The scorer gave no value for this output.",
        most_groups=MOST_GROUPS,
    )
