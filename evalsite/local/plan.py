"""`evalsite.plan`: how much data a tolerance needs, from a pilot or from a model alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

from msgspec.structs import asdict

from evalsite.common.errors import InputError
from evalsite.common.user_values import Typed, read_count
from evalsite.local.inputs import Data, Reading, Systems, read_inputs, refuse_unused
from evalsite.local.result import Result
from evalsite.reliability.planning.from_model import plan_from_model
from evalsite.reliability.planning.from_pilot import Plan
from evalsite.reliability.portable.loading import load_model
from evalsite.reliability.portable.saved import AnyModel
from evalsite.reliability.study.sections.plans import plan_answer, plan_chart, plan_table
from evalsite.reliability.test_set import Sampling
from evalsite.scoring.files.sources import PathLike


@dataclass(frozen=True, repr=False)
class PlanResult(Result):
    plan: Plan

    def chart(self) -> str:
        """The curve of half-width against size, as SVG. Empty where nothing could be planned."""
        chart = plan_chart(self.plan)
        return chart.svg() if chart else ""

    def _described(self) -> object:
        return {**asdict(self.plan), "answer": plan_answer(self.plan)}

    def records(self) -> list[dict[str, Any]]:
        return plan_table(self.plan).records()


def plan(
    gold: Data | None = None,
    systems: Systems | None = None,
    *,
    technology: str | None = None,
    metric: str | None = None,
    tolerance: Typed | None = None,
    tokens: Typed | None = None,
    independent: bool = False,
    seed: int = 0,
    model: PathLike | AnyModel | None = None,
    score: Typed | None = None,
    variables: Mapping[str, float] | None = None,
    **reading: Unpack[Reading],
) -> PlanResult:
    """Plan a test set from a pilot's gold and systems, or from a `model` and the `score` that you expect.

    `tokens` is a size to ask about; by default it is the pilot's.
    """
    if model is not None:
        if gold is not None or systems is not None:
            raise InputError("There is both a pilot and a model to plan from.", "Give one of them.")
        refuse_unused("a plan from a model", reading, independent=independent)
        loaded = load_model(model)
        for asked, own in ((technology, loaded.technology), (metric, loaded.metric)):
            if asked and asked.lower() != own:
                raise InputError(
                    f"The model is for {loaded.technology} {loaded.metric}.", "Choose another model."
                )
        return PlanResult(plan_from_model(loaded, score, tolerance, tokens, variables))
    if gold is None or systems is None or (technology is None and not reading.get("scorer")):
        fix = "Give a technology or a scorer, a gold and a system; or else a saved or published model."
        raise InputError("There is nothing to plan from.", fix)
    if score is not None or variables:
        raise InputError("A score and variables go with a model.", "Leave them out: the pilot has its own.")
    sampling = Sampling(seed, independent=independent)
    pilot = read_inputs(gold, systems, technology, sampling, [metric], **reading).under(metric, tolerance)
    if progress := reading.get("progress"):
        progress("Fitting the reliability model", 0, 1)
    if isinstance(tokens, str):
        tokens = read_count(tokens, pilot.test_set.technology.size_noun)
    notes = pilot.test_set.notes(pilot.counts.values(), on_intervals=False) + pilot.warnings()
    return PlanResult(pilot.plan(pilot.model, tokens, notes))
