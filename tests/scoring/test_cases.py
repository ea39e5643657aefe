"""Small files of kinds that break other scorers. Each `case.json` gives the right result."""

import json

import pytest

import evalsite
from tests.shared_data import SHARED, shared

FOLDERS = [*SHARED.glob("cases/*/case.json"), *SHARED.glob("layouts/*/case.json")]
CASES = sorted(str(path.parent.relative_to(SHARED)) for path in FOLDERS) or ["cases/none"]
# The files that have several readings. Any other must be scored, although its case would allow a refusal.
AMBIGUOUS = ("25-", "33-", "46-", "58-")


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    folder = shared(name)
    case = json.loads((folder / "case.json").read_text())
    expect = case["expect"]

    def score():
        return evalsite.score(folder / case["gold"], folder / case["system"], technology=case["technology"])

    if expect.get("refused") or folder.name.startswith(AMBIGUOUS):
        with pytest.raises(evalsite.InputError) as refusal:
            score()
        message = str(refusal.value).replace(str(folder), "")
        assert all(word in message for word in expect.get("mentions") or expect["or_refusal_mentions"])
        return
    metrics = score().to_dict()["systems"][0]["metrics"]
    assert {key: metrics[key]["value"] for key in expect["metrics"]} == pytest.approx(
        expect["metrics"], abs=1e-6
    )
    assert all(metric["low"] <= metric["value"] <= metric["high"] for metric in metrics.values())
