import math

import msgspec

from evalsite.common.scales import PROPORTION, RealNumber
from evalsite.reliability.intervals.estimates import MeasuredEstimate
from evalsite.reports.scores import Bounded, Estimate


def test_an_interval_stays_in_its_scale_and_holds_its_score():
    assert Bounded.on_scale(PROPORTION, 0.99, 0.97, 1.01).interval == (0.97, 1)
    assert Bounded.on_scale(PROPORTION, 0.01, -0.01, 0.005).interval == (0, 0.01)
    assert Bounded.on_scale(RealNumber(), 0.5, -3, 4).interval == (-3, 4)
    assert Bounded.on_scale(PROPORTION, 0.5, math.nan, math.nan).interval is None


def test_what_a_score_lacks_is_null_in_json_and_nan_once_it_is_read():
    stored = {"value": 0.5, "low": None, "high": None, "reliable": False, "method": "none", "reason": "Flat."}
    estimate = Estimate.read(stored)
    assert math.isnan(estimate.low)
    assert estimate.to_dict() == stored
    assert msgspec.json.decode(msgspec.json.encode(estimate)) == stored


def test_the_json_of_an_estimate_has_none_of_the_figures_behind_it():
    behind = {"df": 9.0, "variance": 0.002, "targets": 263.0, "tolerance": 0.01}
    estimate = MeasuredEstimate(0.5, 0.4, 0.6, reliable=False, method="model", **behind)
    assert estimate.to_dict() == {"value": 0.5, "low": 0.4, "high": 0.6, "reliable": False, "method": "model"}
