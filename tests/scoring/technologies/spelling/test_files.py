import random

import pytest

import evalsite
from evalsite.common.errors import InputError
from tests.scoring.mutations import mutated
from tests.scoring.technologies.spelling.checking import Checked

GOLD = "helo\thello\n42\t\nwell-knwn\twell-known\n\nxqz\t\nisn't\t\nits\tit's\n,\t\n"
COLUMNS = "helo\t1\thole|hello\n42\t0\nwell-knwn\t1\twell-known\n\nxqz\t1\nisn't\t0\nits\t0\n,\t0\n"
BANNER = "@(#) International Ispell Version 3.2.06 (but really Hunspell 1.7.1)\n"
FIRST = ["& helo 2 1: hole, hello\n", "*\n", "*\n& knwn 1 6: known\n"]
SECOND = ["# xqz 1\n", "*\n", "+ it\n", ""]
PIPE = BANNER + "".join(f"{answer}\n" for answer in FIRST + SECOND)
WORDS = "helo\nknwn\nxqz\n"


@pytest.mark.parametrize(
    "system",
    [
        PIPE,
        PIPE.removeprefix(BANNER),
        PIPE.rstrip(),
        PIPE.replace("\n", "\r\n") + "\r\n",
        PIPE.replace("*\n", "").replace("+ it\n", ""),
        PIPE.replace("& helo 2", "? helo 0"),
        BANNER + "".join(f"{answer}\n" for answer in [*FIRST, "", *SECOND, ""]),
        BANNER + "".join(FIRST) + "\n" + "".join(SECOND) + "\n",
        COLUMNS.replace("\t", " "),
        COLUMNS.replace("\t1", "\tTrue").replace("\t0", "\tFalse"),
        "token\tflag\tsuggestions\n" + COLUMNS.replace("\n\n", "\n"),
    ],
    ids=[
        "a token a line",
        "no banner",
        "stripped",
        "CRLF",
        "terse",
        "guesses",
        "with blank lines",
        "a sentence a line",
        "spaces",
        "words for flags",
        "header",
    ],
)
def test_every_format_gives_the_same_scores(system):
    assert Checked(GOLD, COLUMNS).outcomes == [3, 1, 2, 1]
    assert Checked(GOLD, system).scores == Checked(GOLD, COLUMNS).scores


@pytest.mark.parametrize("system", [WORDS, "xqz\nwell-knwn\nhelo\nhelo", "1\n0\n1\n\n1\n0\n0\n0\n"])
def test_flags_without_suggestions(system):
    checked = Checked(GOLD, system)
    assert (checked.outcomes, checked.counts.warnings) == ([3, 1, 2, 1], ())
    assert checked.tally("tn_by_rank") == {"no list": 2}


def test_a_listed_word_flags_a_longer_token_only_if_it_was_cut_out_of_one():
    gold = "isn\tis\nisn't\t\nHelo\t\n"
    assert Checked(gold, "isn\n").outcomes == [2, 0, 1, 0]
    assert Checked(gold, "isn\nisn\n").outcomes == [1, 1, 1, 0]
    assert (
        "1 word that the input has not, first 'helo' at line 2"
        in Checked(gold, "isn\nhelo\n").counts.warnings[0]
    )


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (PIPE[: PIPE.index("+ it")], "answered 5 lines, but the input has 7 tokens in 2 sentences"),
        (PIPE[: PIPE.index("& knwn")], "answered 2 lines"),
        (PIPE.replace(BANNER, BANNER + "*\n\n"), "line 4: The output is out of step: it has 'helo'"),
        (PIPE + "Segmentation fault\n", "line 16: A checker does not print"),
        (COLUMNS.replace("42\t0\n", ""), "line 2: Sentence 1 has 2 tokens"),
        (
            COLUMNS.replace("42\t0", "42\tno").replace("its\t0", "its"),
            r"line 2: The flag is 'no'.*\n.*line 7",
        ),
        (GOLD, "does not hold flags.*hunspell -a"),
        ("EU\tB-ORG\nsaid\tO\n", "does not hold flags"),
        ("id,label\n1,joy\n", "with tabs between columns"),
        ("A line of running text.\n", "not words of the input"),
        (COLUMNS.replace("|", ", "), "separated by commas"),
        ("\n", "empty"),
    ],
    ids=range(12),
)
def test_refused_systems(system, message):
    with pytest.raises(InputError, match=message):
        Checked(GOLD, system)


@pytest.mark.parametrize(
    "gold",
    [
        COLUMNS,
        "EU\tB-ORG\nsaid\tO\n",
        "The\tDET\ncat\tNOUN\n",
        "1\tThe\tthe\tDET\n2\tcat\tcat\tNOUN\n",
        "teh the\ncat\n",
        "S A cat .\nA 0 1|||x|||The|||R|||-|||0\n",
        "a\t\n\tthe\n",
    ],
)
def test_golds_of_another_kind_are_refused(gold):
    with pytest.raises(InputError, match=r"gold, line \d.*token<TAB>correction"):
        Checked(gold, COLUMNS)


def test_a_correction_after_a_space_is_pointed_out():
    gold = Checked("teh\tthe\nwaz was\n", "1\n1\n").gold
    assert "'waz was' on line 2" in gold.corpus.warnings[0]


def test_a_token_that_is_its_own_correction_is_correct():
    assert Checked("a\ta\nteh\tthe\n", "0\n1\n").outcomes == [1, 0, 1, 0]


def test_tuples_in_memory():
    gold = [["The", ("teh", "the")], [("Zed", None)]]
    system = [[("The", 0), ("teh", True, ["ten", "the"])], [("Zed", 1)]]
    systems = {"cells": system, "flags": [[0, 1], [1]], "words": ["teh", "Zed"]}
    values = evalsite.score(gold, systems, technology="spelling", interval=False).values
    assert {scores["error_precision"]["value"] for scores in values.values()} == {0.5}
    assert values["cells"]["suggestion_adequacy_ranked"]["value"] == 0.5


@pytest.mark.parametrize("unit", ["tokens", "types"])
def test_damaged_files_end_in_a_score_or_an_error_that_never_depends_on_the_corrections(unit):
    other = "# newdoc id = x\nhelo\t\n42\t421\tsecret\nwell-knwn\t\n\nxqz\txyz\nisn't\t\nits\t\n,\t\n"

    def seen(gold, system):
        try:
            checked = Checked(gold, system, unit=unit)
        except InputError as error:
            return str(error)
        list(checked.technology.mistakes(checked.gold, checked.system))
        files = (
            checked.technology.input_file(checked.gold),
            checked.technology.sample_submission(checked.gold, []),
        )
        return checked.counts.warnings, *files

    random_ = random.Random(7)
    outcomes = set()
    for _ in range(200):
        system = mutated(random_, random_.choice([COLUMNS, PIPE, WORDS]).encode())
        outcomes.add(type(found := seen(GOLD, system)))
        assert found == seen(other, system)
        seen(mutated(random_, GOLD.encode()), COLUMNS)
    assert outcomes == {str, tuple}
    _, input_, sample = seen(GOLD, COLUMNS)
    assert input_.data == b"helo\n42\nwell-knwn\n\nxqz\nisn't\nits\n,\n\n"
    assert Checked(GOLD, sample).outcomes == [4, 0, 0, 3]
