"""`evalsite.study`: can this test set support its scores and its ranking?"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from evalsite.common.user_values import Typed
from evalsite.local.inputs import Data, Reading, Systems, read_inputs
from evalsite.local.result import Result
from evalsite.reliability.portable.saved import AnyModel
from evalsite.reliability.sampling.design import Validation
from evalsite.reliability.study.conduct import checked_method, conduct_study
from evalsite.reliability.study.content import Statements, Study
from evalsite.reliability.study.report import write_study
from evalsite.reliability.test_set import Sampling
from evalsite.scoring.files.sources import PathLike


@dataclass(frozen=True, repr=False)
class StudyResult(Result):
    study: Study

    @property
    def answer(self) -> str:
        return " ".join(self.study.summary.answer)

    @property
    def model(self) -> AnyModel | None:
        """For `evalsite.predict` and `evalsite.plan`. None where there was too little data."""
        return self.study.model

    def write(self, folder: PathLike) -> list[Path]:
        """The report, the model, and JSON and CSV of every table."""
        return write_study(self.study, Path(folder))

    def _described(self) -> object:
        return self.study.to_dict()

    def records(self) -> list[dict[str, Any]]:
        return self.study.tables["scores"].records()


def study(
    gold: Data,
    systems: Systems,
    *,
    technology: str | None = None,
    out: PathLike | None = None,
    method: str = "default",
    metric: str | None = None,
    tolerance: Typed | None = None,
    independent: bool = False,
    validation: Validation = "rotate",
    seed: int = 0,
    title: str | None = None,
    purpose: str = "",
    evaluation_type: str = "",
    procedure: str = "",
    **reading: Unpack[Reading],
) -> StudyResult:
    """Run the nine steps on a gold and its systems, by the "default" or the "classic" method.

    With `out`, the report and its tables are written to that folder. `purpose`, `evaluation_type` and
    `procedure` are the first three steps, in your own words.
    """
    chosen_method = checked_method(method)
    sampling = Sampling(seed, validation, independent)
    inputs = read_inputs(gold, systems, technology, sampling, [metric], "model", **reading)
    scored = inputs.under(metric, tolerance)
    if not title:
        title = scored.metric.title
        if isinstance(gold, str | os.PathLike):
            title += f" on {Path(gold).name}"
    statements = Statements(purpose, evaluation_type, procedure)
    found = conduct_study(scored, title, chosen_method, statements, reading.get("progress"))
    result = StudyResult(found)
    if out is not None:
        result.write(out)
    return result
