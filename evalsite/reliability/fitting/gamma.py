"""The Gamma GLM with log link and errors clustered by unit.

statsmodels makes the fit that is reported. The search for variables and the verification need about a
hundred more, so they solve the same equations for many models at once.
"""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np

from evalsite.reliability.fitting.stepwise import Variables
from evalsite.scoring.arrays import Floats, Ints

MAX_ITERATIONS = 30
# On standardised variables. Newton's method leaves an error of about the square of its last step.
LAST_STEP = 1e-3
LONGEST_STEP = 1.0
SMALLEST_SPREAD = 1e-6
SMALLEST_DETERMINANT = 1e-8
UNITS_FOR_EACH_COEFFICIENT = 4


class GammaSearch:
    """Fits y ~ exp(offset + intercept + variables). The rows of each unit lie together."""

    def __init__(self, y: Floats, offset: Floats, unit: Ints, variables: Mapping[str, Floats]) -> None:
        self._y, self._offset, self._unit, self._variables = y, offset, unit, variables
        self._ratio = y * np.exp(-offset)
        self._unit_starts = np.flatnonzero(np.concatenate([[True], unit[1:] != unit[:-1]]))
        self.units = len(self._unit_starts)
        table = np.array([np.zeros(len(y)), *variables.values()])
        self._means = table.mean(axis=1)
        table -= self._means[:, None]
        spreads = np.sqrt((table * table).mean(axis=1))
        self._rows = {name: row for row, name in enumerate(variables, 1) if spreads[row] > SMALLEST_SPREAD}
        self._spreads = np.maximum(spreads, SMALLEST_SPREAD)
        self._table = table / self._spreads[:, None]
        self._table[0] = 1
        self._solved: dict[Variables, Floats] = {(): np.log([self._ratio.mean()])}

    @property
    def candidates(self) -> list[str]:
        """The variables that are not constant."""
        return list(self._rows)

    def partial_f(self, models: Sequence[Variables]) -> list[dict[str, float] | None]:
        """Wald's F for each variable of each model. The models have the same number of variables."""
        size = len(models[0]) + 1
        found: list[dict[str, float] | None] = [None] * len(models)
        if size * UNITS_FOR_EACH_COEFFICIENT > self.units:
            return found
        x = self._table[[[0, *(self._rows[name] for name in model)] for model in models]]
        usable = np.flatnonzero(np.linalg.det(x @ x.mT / len(self._y)) > SMALLEST_DETERMINANT)
        start = np.array([self._start(model) for model in models])
        with np.errstate(all="ignore"):
            solutions, f_values = self._solve(x[usable], start[usable])
        for index, solution, f in zip(usable.tolist(), solutions, f_values, strict=True):
            if np.isfinite(f).all():
                self._solved[models[index]] = solution
                found[index] = dict(zip(models[index], f[1:].tolist(), strict=True))
        return found

    def coefficients(self, model: Variables) -> Floats:
        """Of a model that was fitted: the intercept, then each variable on its own scale."""
        rows = [self._rows[name] for name in model]
        slopes = self._solved[model][1:] / self._spreads[rows]
        return np.concatenate([[self._solved[model][0] - slopes @ self._means[rows]], slopes])

    def has_solved(self, model: Variables) -> bool:
        return model in self._solved

    def fit_with_statsmodels(self, model: Variables) -> tuple[Floats, Floats]:
        """Coefficients and their standard errors."""
        # This import takes over a second, and most callers only apply a stored model.
        from statsmodels.genmod.families import Gamma, links
        from statsmodels.genmod.generalized_linear_model import GLM

        x = np.column_stack([np.ones(len(self._y)), *(self._variables[name] for name in model)])
        # Dividing y by its offset is the same fit, and keeps y from looking like zero to statsmodels.
        glm = GLM(self._ratio, x, family=Gamma(links.Log()), hasconst=True)
        with warnings.catch_warnings(action="ignore"):
            result = glm.fit(
                self.coefficients(model), maxiter=5, cov_type="cluster", cov_kwds={"groups": self._unit}
            )
            return result.params, result.bse

    def _start(self, model: Variables) -> Floats:
        known = self._solved.get(model[:-1], self._solved[()])
        return np.concatenate([known, np.zeros(len(model) + 1 - len(known))])

    def _solve(self, x: Floats, start: Floats) -> tuple[Floats, Floats]:
        """Newton's method, on x as models by coefficients by rows. F is NaN where it does not converge."""
        _, size, rows = x.shape
        beta = start[:, None, :]
        # Keeps the matrices invertible while a diverging model is still in the batch.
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
        small_sample = self.units / (self.units - 1) * (rows - 1) / (rows - size)
        f_values = beta[:, 0] ** 2 / (small_sample * (influence * influence).sum(axis=2))
        return beta[:, 0], np.where(length[:, 0] <= LAST_STEP, f_values, np.nan)
