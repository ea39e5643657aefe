"""Ordinary least squares, in the form that the stepwise procedure asks for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evalsite.common.arrays import Floats
from evalsite.reliability.fitting.stepwise import Selection

SMALLEST_SPREAD = 1e-9


@dataclass(frozen=True)
class Solution:
    constant: float
    coefficients: dict[str, float]
    # The constant's first.
    standard_errors: list[float]
    # The standard error of estimate: the root of the mean squared error.
    see: float


class LeastSquares:
    def __init__(self, y: Floats, variables: Mapping[str, Floats]) -> None:
        self._y = y
        self._variables = variables

    @property
    def candidates(self) -> list[str]:
        """The variables that are not constant."""
        return [name for name, values in self._variables.items() if values.std() > SMALLEST_SPREAD]

    def partial_f(self, selections: Sequence[Selection]) -> list[dict[str, float] | None]:
        """Each variable's squared t. None where the variables are collinear or outnumber the observations."""
        return [self._partial_f(selection) for selection in selections]

    def solve(self, selection: Selection) -> Solution:
        # This import takes over a second, and most callers only apply a stored model.
        from statsmodels.regression.linear_model import OLS

        result = OLS(self._y, self._matrix(selection), hasconst=True).fit()
        constant, *slopes = result.params.tolist()
        slope_of = dict(zip(selection, slopes, strict=True))
        return Solution(constant, slope_of, result.bse.tolist(), float(np.sqrt(result.scale)))

    def _partial_f(self, selection: Selection) -> dict[str, float] | None:
        matrix = self._matrix(selection)
        if len(matrix) <= len(selection) + 1 or np.linalg.matrix_rank(matrix) <= len(selection):
            return None
        solution = self.solve(selection)
        errors = zip(solution.coefficients.items(), solution.standard_errors[1:], strict=True)
        return {name: (slope / error) ** 2 for (name, slope), error in errors} if solution.see else None

    def _matrix(self, selection: Selection) -> Floats:
        return np.column_stack([np.ones(len(self._y)), *(self._variables[name] for name in selection)])
