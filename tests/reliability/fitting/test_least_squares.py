"""The stepwise procedure on least squares, against a worked example and on data with known predictors."""

import numpy as np
import pytest
from scipy.stats import f as f_distribution

from evalsite.reliability.fitting.least_squares import LeastSquares
from evalsite.reliability.fitting.stepwise import stepwise

# Hald's cement data (Woods, Steinour and Starke 1932): four ingredients, and the heat given off in setting.
CEMENT = {
    "x1": np.array([7, 1, 11, 11, 7, 11, 3, 1, 2, 21, 1, 11, 10.0]),
    "x2": np.array([26, 29, 56, 31, 52, 55, 71, 31, 54, 47, 40, 66, 68.0]),
    "x3": np.array([6, 15, 8, 8, 6, 9, 17, 22, 18, 4, 23, 9, 8.0]),
    "x4": np.array([60, 52, 20, 47, 33, 22, 6, 44, 22, 26, 34, 12, 12.0]),
}
HEAT = np.array([78.5, 74.3, 104.3, 87.6, 95.9, 109.2, 102.7, 72.5, 93.1, 115.9, 83.8, 113.3, 109.4])


def select(y, variables, threshold=None):
    squares = LeastSquares(y, variables)
    return stepwise(
        squares.candidates, squares.partial_f, threshold or f_distribution.ppf(0.95, 1, len(y) - 2)
    )


def test_the_cement_data_enters_three_variables_and_drops_the_first():
    # The first two F values are from SAS's output at merlot.stat.uconn.edu/~nalini/fcilmweb/ex13.txt.
    # The others are the squares of the t values that R's lm prints for y ~ x1 + x2 + x4.
    steps = select(HEAT, CEMENT, threshold=4)
    taken = [(step.action, step.variable) for step in steps]
    assert taken == [("enter", "x4"), ("enter", "x1"), ("enter", "x2"), ("drop", "x4"), ("stop", None)]
    f_values = [step.f_values[step.variable] for step in steps[:-1]]
    assert f_values == pytest.approx([22.80, 108.22, 2.242**2, 1.365**2], abs=0.005)


def test_the_cement_model_has_the_coefficients_that_r_prints():
    solution = LeastSquares(HEAT, CEMENT).solve(select(HEAT, CEMENT, threshold=4)[-1].selected)
    assert solution.constant == pytest.approx(52.57735, abs=5e-6)
    assert solution.coefficients == pytest.approx({"x1": 1.46831, "x2": 0.66225}, abs=5e-6)
    assert solution.standard_errors == pytest.approx([2.28617, 0.12130, 0.04585], abs=5e-6)
    assert solution.see == pytest.approx(2.406, abs=5e-4)


def test_known_predictors_are_found_and_a_proxy_that_enters_first_is_dropped():
    random, dropped, noise_kept, runs = np.random.default_rng(0), 0, 0, 100
    for _ in range(runs):
        a, b, noise, blur, error = random.normal(size=(5, 200))
        steps = select(a + b + 0.5 * error, {"a": a, "b": b, "proxy": a + b + 0.6 * blur, "noise": noise})
        assert steps[0].variable == "proxy"
        assert {"a", "b"} <= set(steps[-1].selected)
        dropped += any(step.action == "drop" and step.variable == "proxy" for step in steps)
        noise_kept += "noise" in steps[-1].selected
    # A variable without an effect passes a test at 0.05 about five times in a hundred.
    assert dropped >= 0.88 * runs
    assert noise_kept <= 0.12 * runs


def test_constant_and_collinear_candidates_are_passed_over():
    steps = select(HEAT, {"x4": CEMENT["x4"], "twice": 2 * CEMENT["x4"], "flat": np.ones(13)})
    assert len(steps[-1].selected) == 1
    assert list(steps[-1].f_values.values()) == [None]
