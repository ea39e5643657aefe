"""Steps 7 to 9: the spread of scores by size, the choice of variables, the model and its verification."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from evalsite.reliability.study.content import Section
from evalsite.reliability.study.methods.findings import Findings, UnitScores
from evalsite.reliability.study.sections.charts import error_chart, residual_chart, size_charts
from evalsite.reliability.test_set import ScoredSystems
from evalsite.reports.tables import Column, Table

SYSTEM = Column("system", "System")
SIGNIFICANCE = 0.05


def spread_section(scored: ScoredSystems, findings: Findings) -> Section:
    spread = _spread_by_size(scored, findings)
    columns = [
        SYSTEM,
        Column("tokens", f"{scored.size_title} in a unit", "count"),
        Column("units", "Units", "count"),
        Column("mean", "Mean score", "score"),
        Column("standard_deviation", "Standard deviation", "score"),
        Column("lowest", "Lowest", "score"),
        Column("highest", "Highest", "score"),
    ]
    tables = (
        Table.from_rows("spread", "Spread by unit size", columns, spread.itertuples(index=False)),
        _f_tests(spread),
        _unit_table("modelling_units", "Scores of the modelling units", scored, findings.modelling),
    )
    charts = size_charts(scored, findings)
    return Section("spread", "7. Metric validation", (findings.about_units,), tables, charts)


def _spread_by_size(scored: ScoredSystems, findings: Findings) -> pd.DataFrame:
    """The spread of each system's scores on each set of several units, the smallest units first."""
    units = findings.modelling
    frame = pd.DataFrame({"tokens": units.tokens, "score": units.score})
    frame["name"] = [scored.names[system] for system in units.system]
    spread = frame.groupby([units.system, findings.unit_set]).agg(
        name=("name", "first"),
        tokens=("tokens", "mean"),
        units=("score", "size"),
        mean=("score", "mean"),
        deviation=("score", "std"),
        lowest=("score", "min"),
        highest=("score", "max"),
    )
    return spread[spread["units"] > 1]


def _f_tests(spread: pd.DataFrame) -> Table:
    """Each size of unit against the next larger one."""
    larger = spread.groupby("name").shift(-1).dropna()
    smaller = spread.loc[larger.index]
    varies = larger["highest"] - larger["lowest"] > 1e-12
    f = (smaller["deviation"] / larger["deviation"].where(varies)) ** 2
    p = fdtrc(smaller["units"] - 1, larger["units"] - 1, f)
    cells = {
        SYSTEM: smaller["name"],
        Column("smaller", "Smaller units", "count"): smaller["tokens"],
        Column("larger", "Larger units", "count"): larger["tokens"],
        Column("f", "F", "number"): f,
        Column("df_smaller", "df, smaller", "count"): smaller["units"] - 1,
        Column("df_larger", "df, larger", "count"): larger["units"] - 1,
        Column("p", "p", "p"): p,
        Column("significant", "Varies less when larger", "flag"): p < SIGNIFICANCE,
    }
    note = (
        "F is the variance on the smaller units over that on the larger, tested one-sided at 0.05. With so "
        "few units the test often misses a halving, so a “no” does not show that more data is of no use."
    )
    return Table.from_columns("f_tests", "F tests between sizes", cells, note)


def selection_section(findings: Findings) -> Section:
    columns = [
        Column("step", "Step", "count"),
        Column("test", "Test"),
        Column("variable", "Variable"),
        Column("f", "F", "number"),
        Column("threshold", "Needed", "number"),
        Column("result", "Result"),
    ]
    text = (
        "At each step the candidate with the highest F enters, if it reaches the threshold; then any "
        "variable whose F has fallen below it is dropped. "
    )
    if findings.selected:
        text += f"Selected: {', '.join(findings.selected)}."
    else:
        text += "No variable was selected, which is a valid model."
    steps = Table.from_rows("stepwise", "Stepwise selection", columns, _step_rows(findings))
    return Section("selection", "8. Variable selection", (text,), (steps,))


def model_section(scored: ScoredSystems, findings: Findings) -> Section:
    columns = [
        Column("term", "Term"),
        Column("coefficient", "Coefficient", "number"),
        Column("standard_error", "Standard error", "number"),
        Column("t", "t", "number"),
    ]
    rows = ((name, value, error, value / error if error else None) for name, value, error in findings.terms)
    tables = [Table.from_rows("coefficients", "Coefficients", columns, rows)]
    charts = [residual_chart(scored, findings)]
    if hidden := findings.validation:
        cells: dict[Column, list[Any]] = {
            Column("units", "Hidden units", "count"): [len(np.unique(hidden.unit))],
            Column("held", "Intervals that held", "share"): [hidden.held.mean()],
            Column("mspr", "MSPR", "number"): [findings.mspr],
            Column("mse", "MSE", "number"): [findings.mse],
        }
        note = (
            "MSPR is the regression's mean squared error on the hidden units, and MSE the same on the "
            "units that it was fitted on. They should be of like size, but one far-off unit can multiply "
            "MSPR, so the share that held tells more."
        )
        tables.append(Table.from_columns("verification", "Verification", cells, note))
        tables.append(_unit_table("validation_units", "Scores of the hidden units", scored, hidden))
        charts.insert(0, error_chart(scored, hidden))
    text = (findings.about_model, findings.verdict)
    return Section("model", "9. Model and verification", text, tuple(tables), tuple(charts))


def _step_rows(findings: Findings) -> Iterator[tuple[Any, ...]]:
    for number, step in enumerate(findings.steps, 1):
        drops = step.action == "drop"
        for name, f in sorted(step.f_values.items(), key=lambda item: -(item[1] or 0)):
            if name == step.variable:
                result = "dropped" if drops else "entered"
            elif f is None:
                result = "cannot be fitted"
            else:
                result = "stays" if drops else "left out"
            yield number, "to stay" if drops else "to enter", name, f, step.threshold, result


def _unit_table(key: str, title: str, scored: ScoredSystems, units: UnitScores) -> Table:
    cells: dict[Column, Any] = {
        Column("unit", "Unit", "count"): units.unit + 1,
        SYSTEM: [scored.names[system] for system in units.system],
        Column("tokens", scored.size_title, "count"): units.tokens,
        Column("score", "Score", "score"): units.score,
        Column("modelling_score", "Modelling score", "score"): units.reference,
        Column("error", "Actual error", "score"): units.error,
        Column("half_width", "Predicted", "width"): units.half_width,
        Column("held", "Held", "flag"): units.held,
    }
    return Table.from_columns(key, title, cells)
