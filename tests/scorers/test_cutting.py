"""A cut of the gold and of an output holds the same items, in the form in which each file was written."""

import json
import random
import re

import numpy as np
import pytest

from evalsite.scoring.scorers.corpus import corpus_of
from evalsite.scoring.scorers.cutting import find_items, match_items
from evalsite.scoring.scorers.folders import Files

NUMBERS = list(range(30))
SHUFFLED = random.Random(0).sample(NUMBERS, len(NUMBERS))


def written(form, numbers=NUMBERS, head=""):
    return head + "".join(form.replace("#N", f"n{number}n") for number in numbers)


def files(contents):
    if isinstance(contents, str):
        contents = {"file": contents}
    return Files({name: text.encode() for name, text in contents.items()}, len(contents) > 1)


def marks(cut):
    return sorted(set(re.findall(rb"n\d+n", b"".join(cut.contents.values()))))


CASES = {
    "lines": (written("say #N\n"), written("said, #N\r\n").rstrip()),
    "empty lines": (written("say #N\n") + "\n", written("#N\n")),
    "rows by id": (written("#N,a\n", head="id,label\n"), written("b;#N\n", SHUFFLED, "\ufeffpred;ID\n")),
    "no header": (written("#N\ta\n"), written("#N\tb\n", SHUFFLED)),
    "answers alone": (written("#N,a\n", head="id,label\n"), written("#N\n")),
    "quoted": (written('#N,"a\n\nb",c\n', head="id,text,label\n"), written("#N,c\n", SHUFFLED, "id,label\n")),
    "blocks": (written("# id = 1\n#N\tO\nx\tO\n\n", head="-DOCSTART- O\n\n"), written("#N O\nx O\n\n\n")),
    "json lines": (written('{"id": "#N", "a": 1}\n'), written('{"a": 2, "id": "#N"}\n', SHUFFLED)),
    "json": (json.dumps([{"id": f"n{n}n"} for n in NUMBERS]), json.dumps({f"n{n}n": 1 for n in SHUFFLED})),
    "side by side": ({"ref.txt": written("a #N\n"), "src.txt": written("b #N\n")}, written("#N\n")),
    "two sets": (
        {
            "gold_a.txt": written("#N\n", range(10)),
            "gold_b.txt": written("#N\n", range(10, 30)),
            "README": "x",
        },
        {"out-b.tsv": written("#N\n", range(10, 30)), "out-a.tsv": written("#N\n", range(10))},
    ),
    "files": ({f"{n}.ann": f"n{n}n\nx\n" for n in NUMBERS}, {f"{n}.out": f"n{n}n" for n in SHUFFLED}),
}


@pytest.mark.parametrize("case", CASES)
def test_both_cuts_hold_the_same_items(case):
    gold_files, system_files = map(files, CASES[case])
    gold = find_items(gold_files, "auto", "")
    system = match_items(gold, system_files, "")
    assert gold.items == corpus_of(gold, None).sentences == 30
    for seed in range(20):
        kept = np.random.default_rng(seed).random(30) < 0.7
        assert marks(gold.cut(kept)) == marks(system.cut(kept))
        assert len(marks(gold.cut(kept))) == kept.sum()
    if case != "json":
        assert gold.cut(np.ones(30, bool)).contents == gold_files.contents
        assert system.cut(np.ones(30, bool)).contents == system_files.contents


def test_rows_that_share_a_stated_id_are_one_item():
    gold = find_items(files(written("#N 0 d1 1\n#N 0 d2 0\n")), "lines", "1")
    system = match_items(gold, files(written("#N Q0 d3 1 0.5 run\n" * 3, SHUFFLED)), "1")
    kept = np.arange(30) % 2 == 0
    assert gold.items == 30
    assert marks(gold.cut(kept)) == marks(system.cut(kept))


def test_an_empty_row_does_not_make_a_table_blocks():
    table = written("#N,a\n", range(10), "id,label\n") + written("#N,a\n", range(10, 30), "\n")
    assert find_items(files(table), "auto", "").items == 30


def test_an_output_of_another_length_is_not_cut():
    gold = find_items(files(written("say #N\n")), "auto", "")
    assert match_items(gold, files(written("say #N\n", range(20))), "") is None
