"""Scores small files that a test writes as text."""

import json

import pytest

import evalsite
from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tests.shared_data import shared


def bare_scores(technology, gold, system, **options):
    """One system's values. A string is a file's content, and anything else is passed as it is."""
    gold, system = (
        Source("file", data.encode()) if isinstance(data, str) else data for data in (gold, system)
    )
    result = evalsite.score(gold, system, technology=technology, interval=False, options=options)
    (values,) = result.values.values()
    return {key: score["value"] for key, score in values.items()}


def refusal(technology, gold, system, **options):
    with pytest.raises(InputError) as caught:
        bare_scores(technology, gold, system, **options)
    return str(caught.value)


def check_shared_task(name, without=()):
    folder = shared(f"tasks/{name}")
    expected = json.loads((folder / "expected.json").read_text())
    systems = sorted((folder / "systems").iterdir())
    gold = next(folder.glob("gold.*"))
    values = evalsite.score(gold, systems, technology=expected["technology"], interval=False).values
    assert values.keys() == expected["systems"].keys()
    for system, figures in expected["systems"].items():
        for key in figures.keys() - set(without):
            assert values[system][key]["value"] == pytest.approx(figures[key], abs=1e-6), (system, key)
