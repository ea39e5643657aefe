"""Copies of real golds are found, and the other parts of their corpora are not taken for copies."""

import random
from itertools import combinations

import pytest

from evalsite.overlap.check import ManyGolds
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles
from tests.overlap.corpora import GOLDS, answers_of, corpus, holds, source
from tests.shared_data import gold_file, shared, system_files


def share_items(one, other):
    """Whether scores on either gold of one technology would tell of the other."""
    return bool(ManyGolds([one, other]).shared_pairs(["same", "same"], new={0, 1}))


# Of a corpus's sentences or rows, to keep these tests quick.
MOST = 1_500


def shuffled(items):
    return random.Random(1).sample(items, len(items))


def copies(whole, test, train):
    """The gold `test`, as organisers might save it by mistake."""
    half = len(test) // 2
    yield "shuffled", whole.text(shuffled(test))
    yield "recased", whole.text(test).swapcase()
    yield "less one", whole.text(test[:half] + test[half + 1 :])
    yield "second half", whole.text(test[half:])
    yield "a random fifth", whole.text(shuffled(test)[: len(test) // 5])
    yield "CRLF", whole.text(test[1:]).replace("\n", "\r\n")
    yield "UTF-16", whole.text(test[1:]).encode("utf-16")
    yield "after train", whole.text(train + test)
    yield "shuffled into train", whole.text(shuffled(train + test))
    yield "half, within train", whole.text(train[:half] + test[half:] + train[half:])


def others(whole, test, train):
    yield "train", whole.text(train)
    yield "dev", whole.text(train[-len(test) :])
    yield "a small dev", whole.text(train[:60])
    yield "train with a few duplicates", whole.text(train + shuffled(test)[: len(test) // 50])


@pytest.mark.parametrize("order", [list, shuffled])
@pytest.mark.parametrize("path", GOLDS)
def test_a_test_split_is_found_in_its_copies_and_not_in_train_or_dev(path, order):
    whole = corpus(path, MOST)
    items = order(whole.items)
    cut = len(items) * 2 // 3
    # All parts have the ids 0 to n.
    train, test = whole.renumbered(items[:cut]), whole.renumbered(items[cut:])
    answers = whole.answers(test)
    assert [name for name, text in copies(whole, test, train) if not holds(text, answers)] == []
    assert [name for name, text in others(whole, test, train) if holds(text, answers)] == []


@pytest.mark.parametrize("path", GOLDS)
def test_two_halves_are_two_golds_and_a_half_is_part_of_the_whole(path):
    whole = corpus(path, MOST)
    half = len(whole.items) // 2
    first = whole.answers(whole.renumbered(whole.items[:half]))
    second = whole.answers(whole.renumbered(whole.items[half:]))
    assert not share_items(first, second)
    assert share_items(second, whole.answers(whole.items))


@pytest.mark.parametrize("name", ["ner-wnut17", "pos-af-afribooms", "gec-conll14", "spell-en-ewt"])
def test_the_input_and_the_sample_hold_no_answers(name):
    technology = load_technology(GOLDS[f"data/{name}/{gold_file(name).name}"][0])
    text = gold_file(name).read_text()
    gold = technology.read_gold(source(text), SideFiles())
    answers = answers_of(text, technology.key)
    assert not holds(technology.input_file(gold).data, answers)
    assert not holds(technology.sample_submission(gold, gold.corpus.labels).data, answers)


@pytest.mark.parametrize(
    "name", ["ner-wnut17", "pos-af-afribooms", "gec-conll14", "mt-wmt22-de-en", "cls-tweeteval-emotion"]
)
def test_a_baseline_s_output_may_be_handed_out(name):
    answers = answers_of(gold_file(name).read_text(), GOLDS[f"data/{name}/{gold_file(name).name}"][0])
    assert [file.name for file in system_files(name)[:5] if holds(file.read_bytes(), answers)] == []


def test_references_are_found_beside_their_sources_and_in_markup():
    references = gold_file("mt-wmt22-de-en").read_text()
    sources = shared("data/mt-wmt22-de-en/source.txt").read_text()
    pairs = list(zip(sources.splitlines(), references.splitlines(), strict=True))
    both = "".join(f"{german}\t{english}\n" for german, english in pairs)
    marked_up = "<doc>" + "".join(f'<seg id="1">{english}</seg>' for _, english in pairs)
    answers = answers_of(references, "translation", sources)
    assert not holds(sources, answers)
    assert holds(marked_up, answers)
    half = "\n".join(references.splitlines()[:900])
    for input in (both, half):
        assert holds(input, answers_of(references, "translation", input))


def test_an_input_that_is_mostly_right_already_is_no_copy_of_its_corrections():
    right = gold_file("mt-wmt22-de-en").read_text().splitlines()
    wrong = [line if number % 5 else line.replace("e", "a") for number, line in enumerate(right)]
    lines = answers_of("\n".join(right), "translation", "\n".join(wrong))
    assert not holds("\n".join(wrong), lines)
    assert holds("\n".join(right[1:]), lines)


def test_corrected_sentences_give_a_spelling_or_a_grammar_gold_away():
    spelling = corpus("data/spell-en-ewt/gold.tsv", MOST)
    rows = [[line.split("\t") for line in item.split("\n") if "\t" in line] for item in spelling.items]
    corrected = "\n".join(" ".join(row[1] or row[0] for row in sentence) for sentence in rows)
    assert holds(corrected, spelling.answers(spelling.items))

    grammar = corpus("data/gec-conll14/gold.m2")
    sentences = []
    for item in grammar.items:
        text, *edits = item.split("\n")
        tokens = text.split()[1:]
        for span, _, correction, *_, annotator in (edit.split("|||") for edit in reversed(edits)):
            start, end = map(int, span.split()[1:])
            if annotator == "1" and start >= 0:
                tokens[start:end] = correction.split()
        sentences.append(" ".join(tokens))
    assert holds("\n".join(sentences), grammar.answers(grammar.items))


def test_twelve_languages_are_twelve_golds_though_four_are_sorted_by_label():
    texts = [file.read_text() for file in sorted(shared("tasks/classification-afrisenti/gold").iterdir())]
    golds = [answers_of(text, "classification") for text in texts]
    assert len(golds) == 12
    assert not any(share_items(one, other) for one, other in combinations(golds, 2))
    for text, answers in zip(texts, golds, strict=True):
        rows = text.splitlines()
        assert holds("\n".join(shuffled(rows)[: len(rows) // 2]), answers)
