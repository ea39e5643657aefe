import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from rapidfuzz.distance import OSA

import evalsite
from evalsite.common.errors import InputError
from evalsite.scoring.technologies.spelling.gold import error_kind
from tests.scoring.mutations import mutated
from tests.scoring.technologies.spelling.checking import Checked, as_source

TEXT = ["Their friend received a piece of cake.", "“Believe me,” she said—twice, in 1999; it's well-known."]
WORDS = "Their friend received a piece of cake Believe me she said twice in it's well-known"


def rows(gold):
    return [line.split("\t") for line in gold.data.decode().splitlines() if "\t" in line]


def errors_in(gold):
    return [tuple(row) for row in rows(gold) if row[1]]


def saved(tmp_path, text):
    (tmp_path / "file").write_text(text)
    return tmp_path / "file"


def test_random_edits():
    gold = evalsite.seed_errors(TEXT * 2000, density=0.2, seed=1)
    assert [row[1] or row[0] for row in rows(gold)] == WORDS.split() * 2000
    errors = errors_in(gold)
    assert len(errors) == gold.errors == 0.2 * gold.tokens == 6000
    assert all(error[0] == word[0] and OSA.distance(error, word) == 1 for error, word in errors)
    assert not {error.lower() for error, _ in errors} & set(WORDS.lower().split())
    kinds = Counter(error_kind(*pair) for pair in errors)
    weights = {"deletion": 34.4, "substitution": 26.9, "insertion": 20.3, "transposition": 13.1}
    assert {kind: n / 6000 for kind, n in kinds.items()} == pytest.approx(
        {kind: weight / 94.7 for kind, weight in weights.items()}, abs=0.02
    )


def test_no_error_is_a_word_of_the_lexicon(tmp_path):
    def seeded(**more):
        return {error for error, _ in errors_in(evalsite.seed_errors(["cart"] * 200, density=0.5, **more))}

    assert {"cat", "car"} <= seeded()
    assert not {"cat", "car"} & seeded(lexicon=saved(tmp_path, "2\nCat/S\ncar\n"))


@pytest.mark.parametrize(
    "listed",
    [
        "thier\ttheir\nfreind\tfriend\n",
        "Correction;Error\ntheir;thier\nfriend;freind\n",
        "thier->their\nfreind->friend\n",
        "# newdoc id = 1\nthier\ttheir\tswap\ncake\t\n\nfreind\tfriend\n",
    ],
)
def test_real_errors_keep_the_capitals_of_the_text(tmp_path, listed):
    gold = evalsite.seed_errors(TEXT, density=2 / 15, errors=saved(tmp_path, listed))
    assert errors_in(gold) == [("Thier", "Their"), ("freind", "friend")]


def test_rules_name_themselves_as_categories(tmp_path):
    gold = evalsite.seed_errors(
        TEXT, density=4 / 15, rules=saved(tmp_path, "^th\tf\nke$\tk\nei\tei\ned$\t\n^sh\ts\n")
    )
    assert errors_in(gold) == [
        ("Feir", "Their", "^th → f"),
        ("receiv", "received", "ed$ →"),
        ("cak", "cake", "ke$ → k"),
        ("se", "she", "^sh → s"),
    ]


def test_marks_and_sentences_are_kept():
    running = ["# newdoc id = a", "# domain = x", "One two.", "", "Three 'n four", "# newdoc id = b", "Five"]
    a_word_a_line = [*running[:2], "One", "two", "", "Three", "'n", "four", "", *running[5:]]
    gold = evalsite.seed_errors(running)
    assert gold.data == evalsite.seed_errors(a_word_a_line).data
    corpus = Checked(gold, "'n\n").gold.corpus
    assert (corpus.tokens.tolist(), corpus.marks.document.tolist()) == ([2, 3, 1], [0, 0, 1])


def test_scores_say_that_the_gold_is_seeded():
    result = evalsite.score(evalsite.seed_errors(TEXT), {"one": ["a"]}, technology="spelling", interval=False)
    assert "seeded by random edits" in result.inputs.test_set.gold.corpus.notes[0]
    assert "|seeded:random|" in result.to_dict()["signatures"]["error_recall"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"density": 5}, "such as 0.05"),
        ({"density": float("nan")}, "such as 0.05"),
        ({"density": 1}, "Only 14 of its 15 words"),
        ({"method": "list"}, "do not go together"),
        ({"method": "typos"}, "no method 'typos'"),
        ({"text": ["12 34"]}, "no words"),
        ({"text": ["teh\tthe", "cat\t"]}, "file of columns"),
        ({"text": "text.txt", "out": "text.txt"}, "also an input"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(InputError, match=message):
        evalsite.seed_errors(**{"text": TEXT} | arguments)


def test_any_text_gives_a_gold_that_reads_back_or_an_input_error():
    random_ = random.Random(8)
    read_back = 0
    for _ in range(100):
        try:
            gold = evalsite.seed_errors(
                as_source("text", mutated(random_, "\n".join(TEXT).encode())), density=0.3
            )
        except InputError:
            continue
        checked = Checked(gold, "".join(f"{row[0]}\t0\n" for row in rows(gold)))
        assert checked.outcomes == [gold.tokens - gold.errors, 0, 0, gold.errors]
        read_back += 1
    assert read_back > 50


def test_the_command_repeats_itself_for_a_seed(tmp_path):
    text = saved(tmp_path, "\n".join(TEXT * 20))
    command = [Path(sys.executable).with_name("evalsite"), "seed-errors", text, "--density", "0.1"]
    subprocess.run([*command, "--out", tmp_path / "gold.tsv"], check=True)
    assert (tmp_path / "gold.tsv").read_bytes() == evalsite.seed_errors(text, density=0.1).data
    printed = subprocess.run([*command, "--seed", "1"], check=True, capture_output=True).stdout
    assert printed == evalsite.seed_errors(text, density=0.1, seed=1).data
    assert errors_in(as_source("printed", printed)) != errors_in(evalsite.seed_errors(text, density=0.1))
