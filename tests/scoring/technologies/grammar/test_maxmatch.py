"""MaxMatch against a slow search that follows the paper's definition word for word."""

import random
import tracemalloc
from functools import cache

import pytest

from evalsite.scoring.technologies.grammar import maxmatch
from evalsite.scoring.technologies.grammar.arcs import GoldEdit
from evalsite.scoring.technologies.grammar.lattice import Lattice, columns_in
from tests.scoring.technologies.grammar.m2_files import block, count, totals


def cheapest_steps(source, output, price):
    def steps_into(i, j):
        if i and j:
            yield (i - 1, j - 1), price * (source[i - 1] != output[j - 1])
        yield from (
            ((i - down, j - right), 1) for down, right in ((1, 0), (0, 1)) if i >= down and j >= right
        )

    @cache
    def cost(node):
        return min((cost(before) + added for before, added in steps_into(*node)), default=0)

    @cache
    def leading_to(node):
        cheapest = [before for before, added in steps_into(*node) if cost(before) + added == cost(node)]
        return {(before, node) for before in cheapest}.union(*map(leading_to, cheapest))

    return leading_to((len(source), len(output)))


def all_steps(source, output):
    return cheapest_steps(source, output, 1) | cheapest_steps(source, output, 2)


def by_definition(source, output, gold, max_unchanged):
    """The gold edits and all edits on the best path, with an arc for every run of steps."""
    steps = all_steps(source, output)

    def arcs_from(node, length=0, kept=0):
        for before, (i, j) in steps:
            if before == node:
                keeps = before == (i - 1, j - 1) and source[i - 1] == output[j - 1]
                if kept + keeps <= max_unchanged or not length:
                    yield (i, j), length + 1, kept + keeps
                if kept + keeps <= max_unchanged:
                    yield from arcs_from((i, j), length + 1, kept + keeps)

    @cache
    def best(node):
        paths = []
        for (i, j), length, kept in set(arcs_from(node)):
            made = GoldEdit(node[0], i, (tuple(output[node[1] : j]),)) in gold
            added = (-1, 0, 1) if made else (0, length, kept < length)
            paths.append(tuple(a + b for a, b in zip(added, best((i, j)), strict=True)))
        return min(paths, default=(0, 0, 0))

    made, _, edits = best((0, 0))
    return -made, edits


def random_pair(rng):
    source = rng.choices("abcd", k=rng.randint(0, 7))
    while (output := rng.choices("abce", k=rng.randint(0, 7))) == source:
        pass
    return source, output


def test_the_lattice_holds_exactly_the_cheapest_steps():
    rng = random.Random(0)
    for _ in range(500):
        source, output = random_pair(rng)
        steps = {
            ((i - down, j - right), (i, j))
            for i, row in enumerate(Lattice(source, output).rows)
            for nodes, down, right in (
                (row.kept | row.replaced, 1, 1),
                (row.deleted, 1, 0),
                (row.inserted, 0, 1),
            )
            for j in columns_in(nodes)
        }
        assert steps == all_steps(source, output)


@pytest.mark.parametrize("max_unchanged", [0, 1, 2])
def test_the_search_finds_the_papers_best_path(max_unchanged, monkeypatch):
    monkeypatch.setattr(maxmatch, "MAX_NODES_FOR_TIES", 0)
    rng = random.Random(max_unchanged)
    made_any = 0
    for _ in range(400):
        source, output = random_pair(rng)
        spans = [(start, start + rng.randint(1, 2)) for start in range(0, len(source) - 1, 2)]
        gold = [
            GoldEdit(start, end, (tuple(rng.choices("be", k=rng.randint(0, 2))),)) for start, end in spans
        ]
        gold = [edit for edit in gold if edit.corrections[0] != tuple(source[edit.start : edit.end])]
        (edits,) = maxmatch.best_edits(source, output, [gold], max_unchanged)
        made = sum(edit.is_gold for edit in edits)
        assert (made, len(edits)) == by_definition(source, output, gold, max_unchanged)
        made_any += made > 0
    assert made_any > 100


def test_the_edits_turn_the_source_into_the_output():
    rng = random.Random(1)
    for _ in range(2000):
        source, output = random_pair(rng)
        starts = sorted(rng.choices(range(len(source) + 1), k=3))
        gold = [
            GoldEdit(
                start,
                min(start + rng.randint(0, 2), len(source)),
                (tuple(rng.choices("abe", k=rng.randint(0, 2))),),
            )
            for start in starts
        ]
        (edits,) = maxmatch.best_edits(source, output, [gold], 2)
        for start, end, first, last in reversed([change for edit in edits for change in edit.changes]):
            source[start:end] = output[first:last]
        assert source == output


@pytest.mark.parametrize(
    ("edits", "right_and_proposed"),
    [([(1, 2, "has"), (2, 2, "a")], (2, 2)), ([(1, 2, "has"), (2, 4, "a new car")], (2, 2)), ([], (0, 1))],
)
def test_the_worked_example(edits, right_and_proposed):
    counts = count(block("She have new car", *edits), "She has a new car")
    assert totals(counts, "correct", "proposed") == right_and_proposed


def test_the_lattice_of_the_worked_example():
    lattice = Lattice(["She", "have", "new", "car"], ["She", "has", "a", "new", "car"])
    assert [list(columns_in(row.nodes)) for row in lattice.rows] == [[0], [1, 2, 3], [1, 2, 3], [4], [5]]


def test_an_edit_may_hold_unchanged_words_to_match_the_gold():
    gold = block("It works with word .", (3, 4, "a word||words"))
    for output in ("It works with a word .", "It works with words ."):
        assert totals(count(gold, output), "correct", "proposed") == (1, 1)
    assert totals(count(gold, "It works with a word .", max_unchanged_words=0), "correct", "proposed") == (
        0,
        1,
    )


def test_a_repeated_insertion_is_right_once():
    gold = block("I saw cat .", (2, 2, "the"))
    assert totals(count(gold, "I saw the the the cat ."), "correct", "proposed", "gold") == (1, 2, 1)


@pytest.mark.parametrize(
    ("loop", "times", "right", "warned"),
    [(" w57 w58 w59", 2_000, 1, False), (" x", 19_000, 1, False), (" x", 400_000, 0, True)],
)
def test_a_looping_output_is_one_wrong_edit_in_little_memory(loop, times, right, warned):
    sentence = " ".join(f"w{n}" for n in range(60))
    gold = block(sentence, (1, 2, "one"))
    count(gold, sentence)
    tracemalloc.start()
    counts = count(gold, sentence.replace("w1 ", "one ") + loop * times)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert totals(counts, "correct", "proposed") == (right, right + 1)
    assert any("too long" in warning for warning in counts.warnings) == warned
    assert peak < 50e6
