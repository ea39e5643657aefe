import numpy as np
import pytest
from statsmodels.genmod.families import Gamma, links
from statsmodels.genmod.generalized_linear_model import GLM

from evalsite.reliability.fitting.gamma import GammaSearch


def observations(seed):
    random = np.random.default_rng(seed)
    unit = np.repeat(np.arange(70), 4)
    variables = {
        "of_unit": random.normal(6, 2, 70)[unit],
        "of_row": random.normal(size=280),
        "noise": random.normal(0.7, 0.01, 70)[unit],
    }
    offset = random.normal(-2, 1, 280)
    error = (random.normal(size=70)[unit] + random.normal(size=280)) ** 2 / 2
    y = error * np.exp(offset + 0.3 * variables["of_unit"] - 0.5 * variables["of_row"])
    return y, offset, unit, variables


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("model", [("noise",), ("of_unit", "of_row"), ("of_row", "noise", "of_unit")])
def test_the_search_agrees_with_statsmodels_from_a_cold_start(seed, model):
    y, offset, unit, variables = observations(seed)
    x = np.column_stack([np.ones(len(y)), *(variables[name] for name in model)])
    glm = GLM(y, x, Gamma(links.Log()), offset=offset)
    peer = glm.fit(tol=1e-12, maxiter=1_000, cov_type="cluster", cov_kwds={"groups": unit})
    search = GammaSearch(y, offset, unit, variables)
    (f_values,) = search.partial_f([model])
    assert list(f_values.values()) == pytest.approx(peer.tvalues[1:] ** 2, rel=1e-3, abs=1e-4)
    assert search.coefficients(model) == pytest.approx(peer.params, rel=1e-3, abs=1e-3)
    coefficients, errors = search.fit_with_statsmodels(model, search.coefficients(model))
    assert coefficients == pytest.approx(peer.params, rel=1e-3, abs=1e-3)
    assert errors == pytest.approx(peer.bse, rel=1e-3)


def test_a_constant_is_no_candidate_and_a_copy_fails_alone():
    y, offset, unit, variables = observations(0)
    more = {"constant": np.full(280, 0.3), "copy": 2 * variables["of_row"] + 1}
    search = GammaSearch(y, offset, unit, variables | more)
    assert search.candidates == [*variables, "copy"]
    failed, fitted = search.partial_f([("of_row", "copy"), ("of_row", "of_unit")])
    assert failed is None
    assert fitted["of_unit"] > 4
