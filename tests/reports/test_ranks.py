from types import SimpleNamespace

import numpy as np

from evalsite.common.scales import Proportion
from evalsite.reports.axis import Axis
from evalsite.reports.precision import describe_precision
from evalsite.reports.ranks import MOST_LANES, UNPLACED, lay_out, lines_before
from evalsite.reports.tables import Table


def placed(*rows):
    return lay_out(
        [SimpleNamespace(best_rank=best, worst_rank=worst, group=group) for best, worst, group in rows]
    )


def test_close_neighbours_share_overlapping_bands_and_only_a_clear_gap_gets_a_line():
    places = placed((1, 2, 1), (1, 3, 1), (2, 3, 1), (4, 4, 2))
    assert [place.band_names for place in places] == ["a", "a b", "b", ""]
    assert [place.line_above for place in places] == [False, False, False, True]
    table = Table.of(["Name"], [["w"], ["x"], ["y"], ["z"]]).to_text(rules_before=lines_before(places))
    assert table.split() == ["Name", "----", "w", "x", "y", "----", "z"]


def test_a_stored_group_that_ends_between_close_neighbours_gets_no_line():
    assert not any(place.line_above for place in placed((1, 2, 1), (1, 3, 1), (2, 3, 2)))


def test_nothing_is_drawn_while_a_range_is_missing():
    assert placed((1, 1, 1), (None, None, None)) == [UNPLACED, UNPLACED]


def test_a_long_ranking_keeps_to_a_few_lanes_and_links_all_close_neighbours():
    for reach in (1, 3, 4, 30):
        ranges = [(max(rank - reach, 1), min(rank + reach, 200), 1) for rank in range(1, 201)]
        places = placed(*ranges)
        for at, place in enumerate(places):
            lanes = [band.lane for band in place.bands]
            assert len(set(lanes)) == len(lanes) and max(lanes) < MOST_LANES
            assert all(ranges[at][0] <= band.first + 1 and band.last < ranges[at][1] for band in place.bands)
            assert at == 0 or set(place.bands) & set(places[at - 1].bands)


def test_the_precision_names_the_size_that_would_do_for_every_score():
    scores = [
        {"low": 0.80, "high": 0.81, "reliable": True},
        {"low": 0.70, "high": 0.74, "reliable": False, "tokens_needed": 40_000},
        {"low": 0.60, "high": 0.66, "reliable": False, "tokens_needed": 90_000},
    ]
    text = describe_precision(scores, Proportion(), "rows", 0.01)
    assert all(part in text for part in ("±2.00", "±1.00", "1 of these 3 is", "90,000 rows"))
    assert "Every score is reliable" in describe_precision(scores[:1], Proportion(), "rows", 0.01)


def test_a_fitted_axis_ends_with_its_values_and_has_ticks_between_them():
    random = np.random.default_rng(0)
    for low, span in zip(random.uniform(-5, 5, 500), 10 ** random.uniform(-2.9, 3, 500), strict=True):
        axis = Axis.fitting([low, low + span])
        assert (axis.share(low), axis.share(low + span)) == (0, 1)
        assert 2 <= len(axis.ticks) <= 9
