import random
import re
import unicodedata

import pytest

from evalsite.common import limits
from evalsite.common.errors import MAX_PROBLEMS, InputError
from evalsite.scoring.files.sources import Source
from tests.scoring.technologies.grammar.m2_files import (
    block,
    count,
    edit,
    joined,
    random_files,
    read,
    score,
    totals,
)

GOLD = block("He go home .", (1, 2, "goes")) + block("It is fine .") + block("A cats sat .", (1, 2, "cat"))
NOOP = (-1, -1, "-NONE-", "noop")
ANY_FILE = [
    lambda text: "\ufeff" + text,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: text.rstrip("\n"),
    lambda text: text.replace("\n", "\r"),
    lambda text: text.replace("\n", " \t\n"),
    lambda text: text.replace(" ", "  "),
    lambda text: text + "\n\n",
    lambda text: unicodedata.normalize("NFD", text),
]
M2_ONLY = [
    lambda text: text.replace("\n\n", "\n"),
    lambda text: "\n" + text.replace("\n", "\n\n"),
    lambda text: text.replace(" ", "\t"),
    lambda text: text.replace("|||", " ||| "),
    lambda text: "# saved by hand\n" + text,
    lambda text: re.sub(r"(?m)^(S .*\n)\n", lambda bare: bare[1] + edit(*NOOP) + "\n", text),
]


@pytest.mark.parametrize("seed", range(8))
def test_rewriting_a_file_never_changes_a_score(seed):
    gold, annotated, corrected = joined(random_files(random.Random(seed)))
    for system, rewrites in ((annotated, ANY_FILE + M2_ONLY), (corrected, ANY_FILE)):
        clean = score(gold, system)
        assert all(score(rewrite(gold), system) == clean for rewrite in ANY_FILE + M2_ONLY)
        assert all(score(gold, rewrite(system)) == clean for rewrite in rewrites)


def test_an_m2_file_without_edits_proposes_nothing():
    bare = re.sub(r"(?m)^A .*\n", "", GOLD)
    assert totals(count(GOLD, bare), "proposed", "flagged", "gold") == (0, 0, 2)


def test_sentences_that_start_with_s_or_hold_odd_breaks_are_text():
    assert score(block("S is an letter", (2, 3, "a")), "S is a letter\n")["f05"] == 1
    assert score(block("# a\u2028b c", (3, 4, "d")), "# a\u2028b d\n")["f05"] == 1


def test_an_annotator_without_edits_is_a_choice():
    gold = block("He go home .", (1, 2, "goes"), (*NOOP, 1))
    assert totals(count(gold, "He go home ."), "gold") == (0,)


def test_every_bad_line_is_listed_with_its_number():
    lines = [
        "My results\n",
        edit(0, 1, "x"),
        "S He go\n",
        "A 1 2|||Verb|||go\n",
        edit(2, 1, "x"),
        edit("a", 1, "x"),
    ]
    with pytest.raises(InputError) as caught:
        read("".join([*lines, edit(0, 1, "x", annotator="me")]))
    causes = ["neither", "before any sentence", "fewer than 6", "span", "span", "annotator"]
    assert [problem.line for problem in caught.value.problems] == [1, 2, 4, 5, 6, 7]
    for problem, cause in zip(caught.value.problems, causes, strict=True):
        assert cause in problem.cause
        assert problem.file == "gold.m2"
        assert problem.fix
    with pytest.raises(InputError) as caught:
        read(block("He go", *[(2, 1, "x")] * 100))
    assert len(caught.value.problems) == MAX_PROBLEMS


@pytest.mark.parametrize(
    "gold", ["He go home .\nIt is fine .\n", "Anna B-PER\nS O\nsang O\n", "id,label\n1,a\n", "# x\n"]
)
def test_a_gold_of_another_technology_is_refused(gold):
    with pytest.raises(InputError, match=r"not an M2 file\. Expected: M2"):
        read(gold)


@pytest.mark.parametrize(
    ("system", "words"),
    [
        ("He goes home .\nIt is fine .\n", "line 2: It has 2 lines, but the test set has 3"),
        ("Anna B-PER\nsang O\n. O\n", "tagged tokens.*Expected: Corrected text"),
        (GOLD.replace(block("It is fine ."), ""), "line 4: It has 2 sentences, but the test set has 3"),
        (GOLD + block("More ."), "line 9: It has 4 sentences"),
        (GOLD[:-20], "line 7: The edit has fewer than 6 fields"),
        ("\n\n\n", "empty"),
        (Source("system", "café\n\n\n".encode("latin-1")), "line 1: The text is not UTF-8"),
        (GOLD + edit(0, 1, "x") * 200, "more than 10 edits for each token"),
        (GOLD + "".join(edit(0, 1, "x", annotator=n) for n in range(101)), "more than 100 annotators"),
        (
            GOLD + "".join(edit(0, 1, "x", n) for n in range(limits.MAX_LABELS)),
            "more than 10,000 error types",
        ),
        ("a" * (limits.MAX_LINE_BYTES + 1) + "\nb\nc\n", "line 1: The line is longer"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(system, words):
    with pytest.raises(InputError, match=words):
        count(GOLD, system)


def test_a_gold_edit_past_the_end_is_reported_and_counted_as_each_peer_does():
    gold = block("He go", (1, 2, "goes"), (5, 6, "x"))
    assert "line 3" in read(gold)[1].corpus.warnings[0]
    assert score(gold, "He goes")["recall"] == 1
    assert score(gold, block("He go", (1, 2, "goes")))["recall"] == 0.5


def test_damaged_files_end_in_a_score_or_an_input_error():
    rng = random.Random(0)
    scraps = [
        b"",
        b"\n",
        b"\nS",
        b"\nA ",
        b"|||",
        b"||",
        b"-1",
        b"9" * 30,
        b"7",
        b" ",
        b"\xff",
        b"\r",
        "٣".encode(),
    ]
    outcomes = []
    for _ in range(1200):
        gold, *systems = joined(random_files(rng, sentences=rng.randint(1, 3)))
        files = [bytearray(text.encode()) for text in (gold, rng.choice(systems))]
        for _ in range(rng.randint(1, 2)):
            data = rng.choice(files)
            start = rng.randrange(len(data) + 1)
            data[start : start + rng.choice([0, 1, 5, 500])] = rng.choice(scraps)
        try:
            found = score(
                *(Source("x", bytes(data)) for data in files), detection=rng.choice(["exact", "overlap"])
            )
        except InputError:
            outcomes.append("refused")
        else:
            assert all(0 <= value <= 1 for value in found.values())
            outcomes.append("scored")
    assert min(outcomes.count("refused"), outcomes.count("scored")) > 200
