"""Stands for the technology of reported scores that name none. It scores no files."""

from collections.abc import Sequence

from evalsite.common.errors import InputError
from evalsite.scoring.counts import Counts
from evalsite.scoring.files.sources import Source
from evalsite.scoring.metrics import Metric, share
from evalsite.scoring.technology import Gold, SideFiles, Technology

# Several technologies have each of these, and in all of them it is a share of which more is better.
_TITLES = {
    "score": "Score",
    "f1": "F1",
    "accuracy": "Accuracy",
    "macro_f1": "Macro F1",
    "precision": "Precision",
    "recall": "Recall",
}


class Unstated(Technology[Gold]):
    key = "unstated"
    title = "Unstated"
    gold_format = ""
    system_format = ""
    note = "No technology is named, so the scores are taken for shares, of which more is better."

    @property
    def metrics(self) -> Sequence[Metric]:
        return [share(key, title, "hits", "targets", "targets") for key, title in _TITLES.items()]

    def read_gold(self, source: Source, side: SideFiles) -> Gold:
        raise _no_files()

    def count(self, gold: Gold, system: Source) -> Counts:
        raise _no_files()


def _no_files() -> InputError:
    return InputError("Files cannot be scored without a technology.", "Name theirs.")
