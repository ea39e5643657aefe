import json
import random
import re

import numpy as np
import pytest

import evalsite
from evalsite.common.errors import InputError
from evalsite.scoring.counts import Counts
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technology import SideFiles
from tests.scoring.technologies.grammar.m2_files import (
    block,
    count,
    joined,
    random_files,
    read,
    score,
    source,
    totals,
    values,
)
from tests.shared_data import expected, gold_file, shared

CONLL = "gec-conll14"
TEAMS = ["AMU", "CAMB", "CUUI", "IITB", "INPUT", "IPN", "NTHU", "PKU", "POST", "RAC", "SJTU", "UFC", "UMC"]
SENTENCE = "My brother have two bicycle in in garage ."
GOLD = block(
    SENTENCE, (2, 3, "has", "Verb"), (4, 5, "bicycles", "Noun"), (6, 7, "", "Prep"), (7, 7, "the", "Det")
)
CHECKER = ("detected", "flagged", "corrected", "rightly_corrected")


@pytest.fixture(scope="module")
def count_conll():
    technology, gold = read(Source.open(gold_file(CONLL)))
    return lambda path: technology.count(gold, Source.open(shared(f"data/{CONLL}/{path}")))


@pytest.mark.parametrize("team", TEAMS)
def test_corrected_text_scores_as_in_m2scorer(team, count_conll):
    counts = count_conll(f"systems/{team}.txt")
    for key in ("f05", "precision", "recall"):
        assert values(counts)[key] == pytest.approx(expected(CONLL)["systems"][team][key], abs=1e-6)
    assert any("out of step" in warning for warning in counts.warnings) == (team == "NTHU")


@pytest.mark.parametrize("team", TEAMS[:3])
def test_m2_scores_as_in_errant(team, count_conll):
    counts = count_conll(f"systems-m2/{team}.m2")
    peer = expected(CONLL)["errant"]["systems"][team]
    for mode, prefix, columns in (
        ("span_correction", "", ("correct", "proposed", "gold")),
        ("span_detection", "detection_", ("detected", "flagged", "errors")),
    ):
        tp, fp, fn = (peer[mode][key] for key in ("tp", "fp", "fn"))
        assert totals(counts, *columns) == (tp, tp + fp, tp + fn)
        for key in ("precision", "recall"):
            assert values(counts)[prefix + key] == pytest.approx(peer[mode][key], abs=1e-6)
    assert values(counts)["f05"] == pytest.approx(peer["span_correction"]["f05"], abs=1e-6)
    assert counts.warnings == ()


@pytest.mark.parametrize("name", ["21-grammar-long-repetition", "23-grammar-m2-sentence-without-edit-lines"])
def test_cases(name):
    folder = shared(f"cases/{name}")
    case = json.loads((folder / "case.json").read_text())
    found = score(Source.open(folder / case["gold"]), Source.open(folder / case["system"]))
    wanted = case["expect"]["metrics"]
    assert {key: found[key] for key in wanted} == pytest.approx(wanted, abs=1e-6)


def checker(errors, edits):
    """A gold with an error in each of its first words, and a system with these edits."""
    sentence = " ".join(["word"] * 60)
    return score(block(sentence, *[(n, n + 1, "right") for n in range(errors)]), block(sentence, *edits))


@pytest.mark.parametrize(
    ("flagged", "right", "recall", "precision"),
    [
        (10, 10, 100, 100),
        (20, 10, 100, 50),
        (5, 5, 50, 100),
        (10, 5, 50, 50),
        (40, 10, 100, 25),
        (10, 0, 0, 0),
    ],
)
def test_gomez_guinovarts_detection_table(flagged, right, recall, precision):
    found = checker(10, [(n, n + 1, "", "UNK") for n in range(10 - right, 10 - right + flagged)])
    assert (100 * found["detection_recall"], 100 * found["detection_precision"]) == (recall, precision)


@pytest.mark.parametrize("flag", [("word", "UNK"), ("", "UNK"), ("word", "Other"), ("-NONE-", "Other")])
@pytest.mark.parametrize(
    ("detected", "corrected", "right", "recall", "precision"),
    [
        (10, 10, 10, 100, 100),
        (10, 10, 5, 50, 50),
        (10, 5, 5, 50, 100),
        (20, 10, 5, 25, 50),
        (20, 20, 5, 25, 25),
        (10, 10, 0, 0, 0),
    ],
)
def test_gomez_guinovarts_correction_table(detected, corrected, right, recall, precision, flag):
    answers = [("right",)] * right + [("wrong",)] * (corrected - right) + [flag] * (detected - corrected)
    false_alarm = (50, 51, "right")
    found = checker(30, [*((n, n + 1, *answer) for n, answer in enumerate(answers)), false_alarm])
    assert (100 * found["correction_recall"], 100 * found["correction_precision"]) == (recall, precision)


@pytest.mark.parametrize("detection", ["exact", "overlap"])
def test_correction_precision_is_never_below_correction_recall(detection):
    gaps = []
    for seed in range(60):
        gold, *systems = joined(random_files(random.Random(seed)))
        for system in systems:
            counts = count(gold, system, detection=detection)
            right, corrected, detected = (
                counts.columns[n] for n in ("rightly_corrected", "corrected", "detected")
            )
            assert ((right <= corrected) & (corrected <= detected)).all()
            gaps.append(values(counts)["correction_precision"] - values(counts)["correction_recall"])
    assert min(gaps) >= 0
    assert max(gaps) > 0


@pytest.mark.parametrize("seed", range(15))
def test_summed_counts_equal_the_joined_files_with_one_annotator(seed):
    """With several, a sentence's annotator depends on the sentences before it."""
    rows = random_files(random.Random(seed), annotators=1)
    # A part whose only edits are UNK with corrections would have no types, unlike the whole.
    rows = [[re.sub(r"(?<=\|UNK\|\|\|)[^|]*", "", text) for text in row] for row in rows]
    parts = joined(rows[:3]), joined(rows[3:])
    technology, _ = read(GOLD)
    gold = technology.join_golds(*(source(part[0].strip(), "gold") for part in parts))
    for form in (1, 2):
        first, second = (count(part[0], part[form]) for part in parts)
        summed = {
            m.key: m.value(first.total(m.columns) + second.total(m.columns)) for m in technology.metrics
        }
        assert summed == score(gold, joined(rows)[form])


def test_a_gold_scores_full_marks_against_itself():
    gold = joined(random_files(random.Random(0), sentences=40))[0]
    assert set(score(gold, gold).values()) == {1}


def test_nothing_to_divide_by_gives_one_as_in_the_peers():
    assert set(score(block("It is fine ."), "It is fine .").values()) == {1}
    idle, eager = score(GOLD, SENTENCE), score(block("It is fine ."), "It was fine .")
    assert (idle["precision"], idle["recall"], idle["f05"]) == (1, 0, 0)
    assert (eager["precision"], eager["recall"], eager["f05"]) == (0, 1, 0)


def test_wrong_corrections_in_text_are_detected_even_when_they_join_into_one_edit():
    counts = count(GOLD, "My brother had two bike in in garage .")
    assert totals(counts, "correct", "proposed") == (0, 1)
    assert totals(counts, *CHECKER) == (2, 2, 2, 0)


@pytest.mark.parametrize(
    ("edits", "exact", "overlap"),
    [
        ([(1, 3, "brother has")], (0, 1, 0, 0), (1, 1, 1, 1)),
        ([(1, 3, "brothers have")], (0, 1, 0, 0), (1, 1, 1, 0)),
        ([(3, 4, "three")], (0, 1, 0, 0), (0, 1, 0, 0)),
        ([(7, 8, "the garage")], (0, 1, 0, 0), (1, 1, 1, 1)),
        ([(0, 9, "", "UNK")], (0, 1, 0, 0), (1, 1, 0, 0)),
        ([(1, 3, "", "UNK"), (2, 3, "has")], (1, 2, 1, 1), (1, 2, 1, 1)),
    ],
)
def test_overlap_pairs_one_flag_with_one_error(edits, exact, overlap):
    assert totals(count(GOLD, block(SENTENCE, *edits)), *CHECKER) == exact
    assert totals(count(GOLD, block(SENTENCE, *edits), detection="overlap"), *CHECKER) == overlap


@pytest.mark.parametrize(
    "guesses",
    [[(2, 3, "had"), (2, 3, "has")], [(2, 3, "had||has")], [(2, 3, "had"), (2, 3, "has", "Verb", 1)]],
)
def test_a_second_guess_is_not_a_right_correction(guesses):
    assert score(GOLD, block(SENTENCE, *guesses))["correction_recall"] == 0


def test_gold_alternatives_and_deletions_in_either_spelling():
    gold = block("a b c", (0, 1, "x||y z"), (2, 3, "-NONE-"))
    for system in (
        "y z b",
        block("a b c", (0, 1, "y z"), (2, 3, "")),
        block("a b c", (0, 1, "x"), (2, 3, "-NONE-")),
    ):
        assert set(score(gold, system).values()) == {1}


def test_breakdowns():
    def table(system, key, column):
        counts = Counts.from_bytes(count(GOLD, system).to_bytes())
        name = f"{column}_by_{key}"
        if name not in counts.columns:
            return None
        return {
            label: n for label, n in zip(counts.labels(name), counts.total([name])[name], strict=True) if n
        }

    text = "Our brother has two bike in garage ."
    assert table(text, "type", "correct") == {"Verb": 1, "Prep": 1}
    assert table(text, "operation", "gold") == {"insertion": 1, "deletion": 1, "replacement": 2}
    assert table(text, "operation", "proposed") == {"deletion": 1, "replacement": 3}
    assert table(text, "shared_type", "proposed") is None
    typed = block(SENTENCE, (0, 1, "Our", "Det"), (2, 3, "has", "Noun"), (4, 5, "bike", "Noun"))
    assert table(typed, "type", "detected") == {"Verb": 1, "Noun": 1}
    assert table(typed, "shared_type", "proposed") == {"Det": 1, "Verb": 1, "Noun": 1}
    assert table(block(SENTENCE, (0, 1, "Our", "R:DET")), "shared_type", "proposed") is None


def test_style_says_how_far_annotators_agree():
    """They mark 3 and 2 spans and share one: 2 of the 5 marks are shared."""
    edits = [(0, 1, "x"), (2, 3, "x"), (4, 5, "x"), (2, 3, "y", "Other", 1), (5, 6, "x", "Other", 1)]
    technology, gold = read(block(SENTENCE, *edits), "style")
    assert "opinion" in technology.note
    assert gold.corpus.notes == ("The 2 annotators agree on 40% of the spans that they mark.",)
    assert read(GOLD, "style")[1].corpus.notes == ()


@pytest.mark.parametrize(
    ("system", "words"),
    [
        (block("My brother", (0, 1, "x")), "tokens differ"),
        (block(SENTENCE, (9, 10, "x")), "past the end.*line 2"),
        (block(SENTENCE, (0, 1, "x"), (0, 1, "y", "Other", 1)), "first annotator.*line 3"),
        (block(SENTENCE, (6, 7, "-NONE-")), "an empty field deletes"),
        ("My brother has two bicycles in the garage.", "tokenise like the input"),
    ],
)
def test_warnings(system, words):
    (warning,) = count(GOLD, system).warnings
    assert re.search(words, warning)


def test_what_participants_see_is_the_same_for_any_answers():
    def seen(gold, systems):
        technology, parsed = read(gold)
        yield technology.input_file(parsed).data, technology.sample_submission(parsed, []).data
        for system in systems:
            try:
                yield count(gold, system).warnings
            except InputError as error:
                yield str(error)

    rows = random_files(random.Random(0), sentences=30)
    gold, *systems = joined(rows)
    systems += [*joined(rows[1:])[1:], *joined(rows[1:] + rows[:1])[1:]]
    bare = "".join(line for line in gold.splitlines(True) if line.startswith("S "))
    found = list(seen(gold, systems))
    assert found == list(seen(bare, systems))
    assert all(found[3:])


@pytest.mark.parametrize(("form", "other"), [("text", GOLD), ("m2", SENTENCE)])
def test_a_task_may_take_one_form_and_its_sample_has_that_form(form, other):
    technology, gold = read(GOLD, output=form)
    counts = technology.count(gold, technology.sample_submission(gold, []))
    assert (totals(counts, "proposed"), counts.warnings) == ((0,), ())
    with pytest.raises(InputError, match="Expected"):
        count(GOLD, other, output=form)


def test_signatures_documents_and_words():
    technology, _ = read(GOLD, detection="overlap")
    gold = technology.read_gold(source(GOLD * 2, "gold"), SideFiles(documents=source("a\nb\n", "documents")))
    assert np.array_equal(gold.corpus.marks.document, [0, 1])
    assert gold.corpus.read_words().to_pylist() == SENTENCE.split() * 2
    f05, recall = (technology.signature(technology.metric(key), gold) for key in ("f05", "detection_recall"))
    assert f05 == "technology:grammar|metric:f05|max_unchanged_words:2|annotators:1|version:1"
    assert "detection:overlap" in recall


def test_sentences_in_memory_and_their_mistakes():
    tokens = ["Our", "brother", "has", "two", "bike", "in", "the", "garage", "."]
    systems = {"tokens": [tokens], "text": [" ".join(tokens)], "m2": [GOLD]}
    result = evalsite.score([GOLD], systems, technology="grammar", interval=False)
    assert [scores["recall"]["value"] for scores in result.values.values()] == [0.75, 0.75, 1]
    assert [(m.line, m.text, m.gold, m.system) for m in result.mistakes("text")] == [
        (1, "[My] brother have two", "(unchanged)", "Our"),
        (1, "brother have two [bicycle] in in garage", "bicycles", "bike"),
    ]
