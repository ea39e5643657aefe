"""What the classic method found."""

import numpy as np

from evalsite.reliability.fitting.classic import UNITS_IN_A_SET, ClassicFit, UnitRows
from evalsite.reliability.portable.linear import DESCRIPTIONS, describe
from evalsite.reliability.study.findings import Findings, UnitScores
from evalsite.scoring.arrays import Floats


def classic_findings(fit: ClassicFit) -> Findings:
    rows, solution, see = fit.modelling, fit.solution, fit.model.see

    def scores(of: UnitRows) -> UnitScores:
        return UnitScores(of.unit, of.system, of.tokens, of.score, of.mean, fit.half_widths(of.variables))

    def residuals(of: UnitRows) -> Floats:
        return of.deviation - (fit.model.equation(of.variables) - see)

    modelling = scores(rows)

    def band(system: int, tokens: Floats) -> tuple[Floats, Floats]:
        own = rows.system == system
        sets = [own & (rows.unit_set == number) for number in np.unique(rows.unit_set[own])]
        sizes, widths = np.array([(rows.tokens[at].mean(), modelling.half_width[at].mean()) for at in sets]).T
        arm, mean = np.interp(np.log(tokens), np.log(np.maximum(sizes, 1)), widths), rows.mean[own][-1]
        return mean - arm, mean + arm

    hidden = scores(fit.validation) if len(fit.validation.score) else None
    verdict = "Not verified: no validation unit has any targets."
    if hidden:
        units = len(np.unique(hidden.unit))
        verdict = f"Its intervals held on {hidden.held.mean():.0%} of {units} hidden units, where 95% should."
    names = ["constant", *solution.coefficients]
    coefficients = [solution.constant, *solution.coefficients.values()]
    return Findings(
        model=fit.model,
        about_units=(
            "A random fifth of the sentences was kept for validation. From the rest came sets of "
            f"{UNITS_IN_A_SET} disjoint units of random sentences, at doubling sizes. This breaks documents "
            "up, so the units differ less than real test sets do."
        ),
        about_selection="The candidates predict how far a unit's score lies from the mean of its set.",
        about_model=(
            "Least squares on the absolute deviation gives half-width = constant + SEE + Σ coefficient × "
            f"variable, where SEE, the standard error of estimate, is {see:.4g}. It applies to "
            f"{fit.model.describe_range()}."
        ),
        candidates=[
            (name, describe(name), rows.variables.get(name)) for name in DESCRIPTIONS | rows.variables
        ],
        modelling=modelling,
        unit_set=rows.unit_set,
        residual=residuals(rows) / see,
        steps=fit.steps,
        terms=list(zip(names, coefficients, solution.standard_errors, strict=True)),
        validation=hidden,
        verdict=verdict,
        mspr=float(np.mean(residuals(fit.validation) ** 2)) if hidden else None,
        mse=see**2,
        band=band,
    )
