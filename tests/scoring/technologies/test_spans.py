import json
import random
from contextlib import suppress
from statistics import mean

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment

import evalsite
from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles
from tests.scoring.mutations import mutated
from tests.scoring.technologies.bare_scores import bare_scores, refusal
from tests.scoring.technologies.entity_offsets import span_records
from tests.shared_data import expected, gold_file, system_files

GOLD = """{"id": 1, "text": "Ada in Oslo", "spans": [[0, 3, "PER"], [7, 11, "LOC"]]}
{"id": 2, "text": "No", "spans": []}
"""


def scores(gold, system, **options):
    return bare_scores("spans", gold, system, **options)


def answering(spans):
    return f'{{"id": 2, "spans": []}}\n{{"id": 1, "spans": {spans}}}\n'


def test_entities_as_offsets_equal_seqeval():
    gold = gold_file("ner-wnut17")
    for path in system_files("ner-wnut17"):
        found = scores(span_records(gold, gold), span_records(gold, path))
        for key in ("f1", "precision", "recall"):
            assert found[key] == pytest.approx(expected("ner-wnut17")["systems"][path.stem][key], abs=1e-6)


@pytest.mark.parametrize("seed", range(30))
def test_overlapping_spans_equal_a_plain_count(seed):
    rng = random.Random(seed)

    def spans():
        return {(*sorted(rng.sample(range(9), 2)), rng.choice("AB")) for _ in range(rng.randrange(6))}

    def characters(spans):
        return {(at, label) for start, end, label in spans for at in range(start, end)}

    def most_pairs(wanted, given):
        touching = np.array([bool(characters([a]) & characters([b])) for a in wanted for b in given], int)
        touching = touching.reshape(len(wanted), len(given))
        return touching[linear_sum_assignment(touching, maximize=True)].sum()

    def f1(pairs, shared):
        return 2 * sum(shared(a, b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)

    pairs = [(spans(), spans()) for _ in range(12)]
    marked = [(characters(a), characters(b)) for a, b in pairs]
    found = scores([{"text": "abcdefgh", "spans": list(a)} for a, _ in pairs], [list(b) for _, b in pairs])
    assert found["f1"] == pytest.approx(f1(pairs, lambda a, b: len(a & b)))
    assert found["overlap_f1"] == pytest.approx(f1(pairs, most_pairs))
    assert found["char_f1"] == pytest.approx(f1(marked, lambda a, b: len(a & b)))
    assert found["iou"] == pytest.approx(mean(len(a & b) / len(a | b) if a | b else 1 for a, b in marked))


@pytest.mark.parametrize(
    "system",
    [
        answering('[{"start": 0, "end": 3, "label": "PER"}]'),
        answering('[{"start_offset": 0.0, "end_offset": "3", "label": "per"}]'),
        answering('[[0, 3, "PER"], [0, 3, "PER"]]'),
        '{"text": "Ada in Oslo", "label": [[0, 3, "PER"]]}\n{"text": "No", "label": []}\n',
        [("Ada in Oslo", {"entities": [(0, 3, "PER")]}), ("No", {"entities": []})],
        {1: [{"start": np.int64(0), "end": 3, "label": "PER"}], 2: []},
        pd.DataFrame({"id": [2, 1], "spans": [[], [(0, 3, "PER")]]}),
    ],
)
def test_every_layout_gives_the_same_score(system):
    assert scores(GOLD, system)["f1"] == pytest.approx(2 / 3)


def test_labels_are_optional():
    assert scores(GOLD, answering('[[0, 3, "LOC"]]'), ignore_labels=True)["precision"] == 1
    unlabelled = GOLD.replace(', "PER"', "").replace(', "LOC"', "")
    assert scores(unlabelled, answering('[[0, 3, "LOC"]]'))["precision"] == 1
    assert scores(GOLD, answering("[[0, 3]]"))["precision"] == 0


def test_offsets_count_the_text_as_it_is_written():
    text = "  e\N{COMBINING ACUTE ACCENT} \N{GRINNING FACE} Ada\n"
    source = Source("gold", json.dumps({"id": "a", "text": text, "spans": [[7, 10, "PER"]]}).encode())
    technology = load_technology("spans")
    gold = technology.read_gold(source, SideFiles())
    assert json.loads(technology.input_file(gold).data) == {"id": "a", "text": text}
    (mistake,) = evalsite.score(source, [[(7, 10, "LOC")]], technology="spans", interval=False).mistakes(
        "system1"
    )
    assert (mistake.text, mistake.gold, mistake.system) == ("Ada", "PER", "LOC")


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (answering("[[7, 12]]"), "line 2: The span from 7 to 12 lies outside its text of 11 characters"),
        (answering("[[-1, 2]]"), "line 2: The span from -1 to 2 lies outside"),
        (answering("[[3, 3]]"), "line 2: The span from 3 to 3 holds no character"),
        (answering("[[0.5, 3]]"), "line 2: The start '0.5' is not a whole number"),
        (answering('[{"start": 0}]'), "line 2: A span has no `end`"),
        (answering("[0, 3]"), "line 2: '0' is not a span"),
        ('{"id": 1, "spans": []}\n', "It is missing 1 id: '2'"),
        (GOLD.replace("Ada in", "Ada at"), "line 1: The text is not the input's"),
        (GOLD.replace('"spans"', '"pred": [], "spans"'), "system_column"),
        (GOLD.replace('"spans"', '"mine": [], "spans"'), "system_column"),
        ("Ada\tB-PER\n", "use the technology ner"),
    ],
)
def test_bad_output_gets_its_line_and_cause(system, message):
    assert message in refusal("spans", GOLD, system)


def test_damaged_files_are_scored_or_refused():
    rng = random.Random(0)
    for _ in range(300):
        damaged = Source("file", mutated(rng, GOLD.encode()))
        for gold, system in ((damaged, GOLD), (GOLD, damaged)):
            with suppress(InputError):
                found = scores(gold, system)
                assert 0 <= found["f1"] <= found["overlap_f1"] <= 1
