"""What the classic method found."""

import numpy as np

from evalsite.common.arrays import Floats
from evalsite.reliability.fitting.classic import UNITS_IN_A_SET, ClassicFit, UnitObservations
from evalsite.reliability.fitting.verification import describe_held
from evalsite.reliability.portable.linear import DESCRIPTIONS
from evalsite.reliability.study.methods.findings import Findings, UnitScores


def classic_findings(fit: ClassicFit) -> Findings:
    units = fit.modelling
    solution = fit.solution
    see = fit.model.see

    def scores(of: UnitObservations) -> UnitScores:
        return UnitScores(of.unit, of.system, of.tokens, of.score, of.mean, fit.half_widths(of.variables))

    def residuals(of: UnitObservations) -> Floats:
        return of.deviation - (fit.model.equation(of.variables) - see)

    modelling = scores(units)

    def band(system: int, tokens: Floats) -> tuple[Floats, Floats]:
        own = units.system == system
        sets = [own & (units.unit_set == number) for number in np.unique(units.unit_set[own])]
        sizes = [max(units.tokens[unit_set].mean(), 1) for unit_set in sets]
        widths = [modelling.half_width[unit_set].mean() for unit_set in sets]
        arm = np.interp(np.log(tokens), np.log(sizes), widths)
        mean = modelling.reference_of(system)
        return mean - arm, mean + arm

    hidden = scores(fit.validation) if len(fit.validation.score) else None
    verdict = "Not verified: no validation unit has any targets."
    if hidden:
        count = len(np.unique(hidden.unit))
        verdict = f"Its {describe_held(float(hidden.held.mean()), count)}, where 95% should."
    names = ["constant", *solution.coefficients]
    coefficients = [solution.constant, *solution.coefficients.values()]
    return Findings(
        saved_model=fit.model,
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
        meanings=DESCRIPTIONS,
        variables=units.variables,
        modelling=modelling,
        unit_set=units.unit_set,
        residual=residuals(units) / see,
        steps=fit.steps,
        terms=list(zip(names, coefficients, solution.standard_errors, strict=True)),
        validation=hidden,
        verdict=verdict,
        mspr=float(np.mean(residuals(fit.validation) ** 2)) if hidden else None,
        mse=see**2,
        band=band,
    )
