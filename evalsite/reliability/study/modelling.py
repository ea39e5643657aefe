"""Steps 7 to 9: the spread of scores by size, the choice of variables, the model and its verification."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import fdtrc

from evalsite.reliability.study.content import Section
from evalsite.reliability.study.findings import Findings, UnitScores
from evalsite.reliability.study.pictures import error_chart, residual_chart, size_charts
from evalsite.reliability.test_set import ScoredSystems
from evalsite.reports.tables import Column, Table, table

SYSTEM = Column("system", "System")
SIGNIFICANCE = 0.05


def spread_section(scored: ScoredSystems, findings: Findings) -> Section:
    units, spreads, tests = findings.modelling, [], []
    for system in np.unique(units.system):
        own, name = units.system == system, scored.names[system]
        sets = [own & (findings.unit_set == number) for number in np.unique(findings.unit_set[own])]
        sizes = [(units.tokens[at].mean(), units.score[at]) for at in sets if at.sum() > 1]
        spreads += [(name, size, len(x), x.mean(), x.std(ddof=1), x.min(), x.max()) for size, x in sizes]
        for (small, x), (large, y) in pairwise(sizes):
            f = x.var(ddof=1) / y.var(ddof=1) if np.ptp(y) > 1e-12 else np.nan
            p = fdtrc(len(x) - 1, len(y) - 1, f)
            tests.append((name, small, large, f, len(x) - 1, len(y) - 1, p, p < SIGNIFICANCE))
    spread_columns = [
        *(SYSTEM, Column("tokens", "Tokens in a unit", "count"), Column("units", "Units", "count")),
        *(Column("mean", "Mean score", "score"), Column("standard_deviation", "Standard deviation", "score")),
        *(Column("lowest", "Lowest", "score"), Column("highest", "Highest", "score")),
    ]
    test_columns = [
        *(SYSTEM, Column("smaller", "Smaller units", "count"), Column("larger", "Larger units", "count")),
        *(Column("f", "F", "number"), Column("df_smaller", "df, smaller", "count")),
        *(Column("df_larger", "df, larger", "count"), Column("p", "p", "p")),
        Column("significant", "Varies less when larger", "flag"),
    ]
    note = (
        "F is the variance on the smaller units over that on the larger, tested one-sided at 0.05. With so "
        "few units the test often misses a halving, so a “no” does not show that more data is of no use."
    )
    tables = (
        table("spread", "Spread by unit size", spread_columns, spreads),
        table("f_tests", "F tests between sizes", test_columns, tests, note),
        _unit_table("modelling_units", "Scores of the modelling units", scored, units),
    )
    return Section(
        "spread", "7. Metric validation", (findings.about_units,), tables, size_charts(scored, findings)
    )


def selection_section(findings: Findings) -> Section:
    columns = [
        *(Column("step", "Step", "count"), Column("test", "Test"), Column("variable", "Variable")),
        *(Column("f", "F", "number"), Column("threshold", "Needed", "number"), Column("result", "Result")),
    ]
    selected = findings.steps[-1].selected
    text = (
        "At each step the candidate with the highest F enters, if it reaches the threshold; then any "
        "variable whose F has fallen below it is dropped. "
        + (
            f"Selected: {', '.join(selected)}."
            if selected
            else "No variable was selected, which is a valid model."
        )
    )
    steps = table("stepwise", "Stepwise selection", columns, _step_rows(findings))
    return Section("selection", "8. Variable selection", (text,), (steps,))


def model_section(scored: ScoredSystems, findings: Findings) -> Section:
    columns = [
        *(Column("term", "Term"), Column("coefficient", "Coefficient", "number")),
        *(Column("standard_error", "Standard error", "number"), Column("t", "t", "number")),
    ]
    rows = ((name, value, error, value / error if error else None) for name, value, error in findings.terms)
    tables, charts = (
        [table("coefficients", "Coefficients", columns, rows)],
        [residual_chart(scored, findings)],
    )
    if hidden := findings.validation:
        columns = [
            *(Column("units", "Hidden units", "count"), Column("held", "Intervals that held", "share")),
            *(Column("mspr", "MSPR", "number"), Column("mse", "MSE", "number")),
        ]
        row = (len(np.unique(hidden.unit)), hidden.held.mean(), findings.mspr, findings.mse)
        note = (
            "MSPR is the regression's mean squared error on the hidden units, and MSE the same on the "
            "units that it was fitted on. They should be of like size, but one far-off unit can multiply "
            "MSPR, so the share that held tells more."
        )
        tables.append(table("verification", "Verification", columns, [row], note))
        tables.append(_unit_table("validation_units", "Scores of the hidden units", scored, hidden))
        charts.insert(0, error_chart(scored, hidden))
    text = (findings.about_model, findings.verdict)
    return Section("model", "9. Model and verification", text, tuple(tables), tuple(charts))


def _step_rows(findings: Findings) -> Iterator[tuple[Any, ...]]:
    for number, step in enumerate(findings.steps, 1):
        test, chosen, other = (
            ("to stay", "dropped", "stays") if step.action == "drop" else ("to enter", "entered", "")
        )
        for name, f in sorted(step.f_values.items(), key=lambda item: -(item[1] or 0)):
            result = "cannot be fitted" if f is None else other or "left out"
            yield number, test, name, f, step.threshold, chosen if name == step.variable else result


def _unit_table(key: str, title: str, scored: ScoredSystems, units: UnitScores) -> Table:
    columns = [
        *(Column("unit", "Unit", "count"), SYSTEM, Column("tokens", "Tokens", "count")),
        *(Column("score", "Score", "score"), Column("modelling_score", "Modelling score", "score")),
        *(Column("error", "Actual error", "score"), Column("half_width", "Predicted", "width")),
        Column("held", "Held", "flag"),
    ]
    names = [scored.names[system] for system in units.system]
    figures = (units.tokens, units.score, units.reference, units.error, units.half_width, units.held)
    return table(key, title, columns, zip(units.unit + 1, names, *figures, strict=True))
