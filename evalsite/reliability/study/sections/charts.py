"""The charts of steps 7 and 9."""

from typing import Literal

import numpy as np

from evalsite.common.arrays import Bools, Floats
from evalsite.reliability.fitting.regression import evenly_spaced
from evalsite.reliability.study.methods.findings import Findings, UnitScores
from evalsite.reliability.test_set import ScoredSystems
from evalsite.reports.charts import AxisLabel, Chart, Dot, Line

MOST_SIZE_CHARTS = 4
MOST_DOTS = 600


def size_charts(scored: ScoredSystems, findings: Findings) -> tuple[Chart, ...]:
    """For systems from the best to the worst."""
    units = findings.modelling
    merit = scored.metric.scale.merit
    systems = sorted(set(units.system.tolist()), key=lambda system: -merit(units.reference_of(system)))
    return tuple(_size_chart(scored, findings, system) for system in evenly_spaced(systems, MOST_SIZE_CHARTS))


def error_chart(scored: ScoredSystems, hidden: UnitScores) -> Chart:
    factor = scored.metric.scale.factor
    predicted = hidden.half_width * factor
    actual = np.abs(hidden.error) * factor
    top = float(predicted.max())
    return Chart(
        title="Predicted against actual error",
        caption=(
            "One mark for each hidden unit and system. 95% should lie under the line; crosses lie above it."
        ),
        x=AxisLabel(scored.metric.scale.axis_title("Predicted half-width")),
        y=AxisLabel(scored.metric.scale.axis_title("Actual error")),
        dots=_dots(predicted, actual, ~hidden.held, hidden=True),
        lines=(Line(((0, 0), (top, top)), "guide"),),
    )


def residual_chart(scored: ScoredSystems, findings: Findings) -> Chart:
    predicted = findings.modelling.half_width * scored.metric.scale.factor
    ends = (float(predicted.min()), float(predicted.max()))
    return Chart(
        title="Residuals",
        caption="One mark for each modelling unit and system. They should scatter alike from left to right.",
        x=AxisLabel(scored.metric.scale.axis_title("Predicted half-width")),
        y=AxisLabel("Residual (standard errors)"),
        dots=_dots(predicted, findings.residual, np.zeros(len(predicted), bool)),
        lines=(Line(tuple((x, 0) for x in ends), "guide"),),
        band=tuple((x, -2, 2) for x in ends),
    )


def _size_chart(scored: ScoredSystems, findings: Findings, system: int) -> Chart:
    metric = scored.metric
    factor = scored.metric.scale.factor
    dots: list[Dot] = []
    for units in filter(None, (findings.modelling, findings.validation)):
        own = units.system == system
        tokens = np.maximum(units.tokens[own], 1)
        scores = units.score[own]
        low, high = findings.band(system, tokens)
        missed = (scores < low) | (scores > high)
        dots += _dots(tokens, scores * factor, missed, hidden=units is findings.validation)
    sizes = np.geomspace(min(dot.x for dot in dots) / 1.1, max(dot.x for dot in dots) * 1.1, 24)
    low, high = np.clip(findings.band(system, sizes), *metric.scale.bounds) * factor
    score = findings.modelling.reference_of(system) * factor
    return Chart(
        title=f"Scores of units: {scored.names[system]}",
        caption=(
            "95% should lie in the band. Dots are modelling units, rings hidden ones; crosses lie outside."
        ),
        x=AxisLabel(f"{scored.size_title} in the unit", log=True),
        y=AxisLabel(metric.title),
        # Under rotation a hidden unit is a modelling unit too, and is drawn once.
        dots=tuple({(dot.x, round(dot.y, 9)): dot for dot in dots}.values()),
        lines=(Line(((float(sizes[0]), score), (float(sizes[-1]), score)), "guide"),),
        band=tuple(zip(sizes.tolist(), low.tolist(), high.tolist(), strict=True)),
    )


def _dots(x: Floats, y: Floats, missed: Bools, *, hidden: bool = False) -> tuple[Dot, ...]:
    """A random sample where there are too many to draw."""
    drawn = np.sort(np.random.default_rng(0).permutation(len(x))[:MOST_DOTS])
    within: Literal["hidden", "plain"] = "hidden" if hidden else "plain"
    return tuple(Dot(float(x[at]), float(y[at]), "miss" if missed[at] else within) for at in drawn)
