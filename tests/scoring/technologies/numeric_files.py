"""What the tests of regression, probabilities and multi-label classification share."""

import json

import pytest

import evalsite
from evalsite.scoring.files.sources import Source
from tests.shared_data import shared


def scores(technology, gold, system, **options):
    """Bare scores by metric. A text stands for a file that holds it."""
    gold, system = (
        Source("file", each.encode()) if isinstance(each, str) else each for each in (gold, system)
    )
    result = evalsite.score(gold, system, technology=technology, interval=False, options=options)
    (found,) = result.values.values()
    return {key: score["value"] for key, score in found.items()}


def refusal(technology, gold, system, **options):
    with pytest.raises(evalsite.InputError) as caught:
        scores(technology, gold, system, **options)
    return caught.value.problems[0]


def check_real_task(name):
    folder = shared(f"tasks/{name}")
    expected = json.loads((folder / "expected.json").read_text())
    for system, wanted in expected["systems"].items():
        found = scores(expected["technology"], folder / "gold.csv", folder / f"systems/{system}.csv")
        assert {key: found[key] for key in wanted} == pytest.approx(wanted, abs=1e-9)
