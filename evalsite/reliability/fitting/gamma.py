"""The Gamma GLM with log link and errors clustered by unit.

statsmodels gives the standard errors of a fit that is reported. The search for variables and the verification
need about a hundred fits, so they solve the same equations for many selections of variables at once.
"""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np

from evalsite.common.arrays import Floats, Ints
from evalsite.reliability.fitting.stepwise import Selection

MAX_ITERATIONS = 30
# On standardised variables. Newton's method leaves an error of about the square of its last step.
LAST_STEP = 1e-3
LONGEST_STEP = 1.0
SMALLEST_SPREAD = 1e-6
SMALLEST_DETERMINANT = 1e-8
UNITS_FOR_EACH_COEFFICIENT = 4


class GammaSearch:
    """Fits y ~ exp(offset + intercept + variables). The observations of each unit lie together."""

    def __init__(self, y: Floats, offset: Floats, unit: Ints, variables: Mapping[str, Floats]) -> None:
        self._y = y
        self._unit = unit
        self._variables = variables
        self._ratio = y * np.exp(-offset)
        self._unit_starts = np.flatnonzero(np.concatenate([[True], unit[1:] != unit[:-1]]))
        self.units = len(self._unit_starts)
        columns = np.array([np.zeros(len(y)), *variables.values()])
        self._means = columns.mean(axis=1)
        columns -= self._means[:, None]
        spreads = np.sqrt((columns * columns).mean(axis=1))
        self._position = {name: at for at, name in enumerate(variables, 1) if spreads[at] > SMALLEST_SPREAD}
        self._spreads = np.maximum(spreads, SMALLEST_SPREAD)
        self._standardised = columns / self._spreads[:, None]
        self._standardised[0] = 1
        self._solved: dict[Selection, Floats] = {(): np.log([self._ratio.mean()])}

    @property
    def candidates(self) -> list[str]:
        """The variables that are not constant."""
        return list(self._position)

    def partial_f(self, selections: Sequence[Selection]) -> list[dict[str, float] | None]:
        """Wald's F for each variable of each selection. The selections have the same number of variables."""
        size = len(selections[0]) + 1
        found: list[dict[str, float] | None] = [None] * len(selections)
        if size * UNITS_FOR_EACH_COEFFICIENT > self.units:
            return found
        x = self._standardised[[[0, *self._positions(selection)] for selection in selections]]
        usable = np.flatnonzero(np.linalg.det(x @ x.mT / len(self._y)) > SMALLEST_DETERMINANT)
        start = np.array([self._start(selection) for selection in selections])
        with np.errstate(all="ignore"):
            solutions, f_values = self._solve(x[usable], start[usable])
        for index, solution, f in zip(usable.tolist(), solutions, f_values, strict=True):
            if np.isfinite(f).all():
                self._solved[selections[index]] = solution
                found[index] = dict(zip(selections[index], f[1:].tolist(), strict=True))
        return found

    def coefficients(self, selection: Selection) -> Floats:
        """Of a selection that was fitted: the intercept, then each variable on its own scale."""
        positions = self._positions(selection)
        slopes = self._solved[selection][1:] / self._spreads[positions]
        return np.concatenate([[self._solved[selection][0] - slopes @ self._means[positions]], slopes])

    def has_solved(self, selection: Selection) -> bool:
        return selection in self._solved

    def fit_with_statsmodels(self, selection: Selection, start: Floats) -> tuple[Floats, Floats]:
        """Coefficients and their standard errors, from the coefficients that a search found."""
        # This import takes over a second, and most callers only apply a stored model.
        from statsmodels.genmod.families import Gamma, links
        from statsmodels.genmod.generalized_linear_model import GLM

        x = np.column_stack([np.ones(len(self._y)), *(self._variables[name] for name in selection)])
        # Dividing y by its offset is the same fit, and keeps y from looking like zero to statsmodels.
        glm = GLM(self._ratio, x, family=Gamma(links.Log()), hasconst=True)
        with warnings.catch_warnings(action="ignore"):
            result = glm.fit(start, maxiter=5, cov_type="cluster", cov_kwds={"groups": self._unit})
            return result.params, result.bse

    def _positions(self, selection: Selection) -> list[int]:
        return [self._position[name] for name in selection]

    def _start(self, selection: Selection) -> Floats:
        known = self._solved.get(selection[:-1], self._solved[()])
        return np.concatenate([known, np.zeros(len(selection) + 1 - len(known))])

    def _solve(self, x: Floats, start: Floats) -> tuple[Floats, Floats]:
        """Newton's method, on x as selections by coefficients by observations. F is NaN if it diverges."""
        _, size, observations = x.shape
        beta = start[:, None, :]
        # Keeps the matrices invertible while a diverging selection is still in the batch.
        ridge = 1e-9 * np.eye(size)
        totals = x.sum(axis=2, keepdims=True)
        for _ in range(MAX_ITERATIONS):
            weighted = x * (self._ratio * np.exp(-(beta @ x)))
            hessian = weighted @ x.mT + ridge
            try:
                step = np.linalg.solve(hessian, hessian[:, :, :1] - totals).mT
            except np.linalg.LinAlgError:
                return start, np.full(start.shape, np.nan)
            length = np.abs(step).max(axis=2, keepdims=True)
            beta = beta + step / np.maximum(length / LONGEST_STEP, 1)
            if not (length > LAST_STEP).any():
                break
        weighted = x * (self._ratio * np.exp(-(beta @ x)))
        scores = np.add.reduceat(weighted - x, self._unit_starts, axis=2)
        influence = np.linalg.solve(weighted @ x.mT + ridge, scores)
        small_sample = self.units / (self.units - 1) * (observations - 1) / (observations - size)
        f_values = beta[:, 0] ** 2 / (small_sample * (influence * influence).sum(axis=2))
        return beta[:, 0], np.where(length[:, 0] <= LAST_STEP, f_values, np.nan)
