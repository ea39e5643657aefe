"""Aligns a system's words with the gold's, by the rules of the CoNLL 2018 shared task (Zeman et al. 2018).

Two plain tokens are aligned when they cover the same characters. The words of a multiword token have no
characters of their own, so around those the longest common subsequence of the forms decides.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from evalsite.common.arrays import Bools, Ints, take
from evalsite.scoring.technologies.parsing.treebank import FORM, Treebank

UNALIGNED = -2
# Choosing among equally long subsequences as the official scorer does takes cubic time.
MOST_WORDS_IN_OFFICIAL_ORDER = 500


class _Word(NamedTuple):
    start: int
    end: int
    in_multiword: bool
    # In lower case.
    form: str


def align(gold: Treebank, system: Treebank) -> Ints:
    """The gold word for each of the system's words, or `UNALIGNED`. Both must have the same text."""
    same_token = gold.token_spans.find(system.token_spans)[system.token]
    candidate = np.searchsorted(gold.token, same_token)
    is_anchor = (same_token >= 0) & ~system.in_multiword & ~gold.in_multiword[candidate]
    partner = np.where(is_anchor, candidate, UNALIGNED)

    # The gaps between these anchors are independent, and only those with a multiword token need work.
    is_gold_anchor = np.zeros(len(gold.words), bool)
    is_gold_anchor[partner[is_anchor]] = True
    gold_gap = np.cumsum(is_gold_anchor, dtype=np.int64)
    system_gap = np.cumsum(is_anchor, dtype=np.int64)
    gaps = np.union1d(gold_gap[gold.in_multiword], system_gap[system.in_multiword])
    if not len(gaps):
        return partner
    gold_gaps = _words_in(gaps, gold, gold_gap, is_gold_anchor)
    system_gaps = _words_in(gaps, system, system_gap, is_anchor)
    for (gold_first, wanted), (system_first, given) in zip(gold_gaps, system_gaps, strict=True):
        for in_gold, in_system in _align_gap(wanted, given):
            partner[system_first + in_system] = gold_first + in_gold
    return partner


def _words_in(
    gaps: Ints, treebank: Treebank, gap: Ints, is_anchor: Bools
) -> Iterator[tuple[int, list[_Word]]]:
    """The first word's position in each of these gaps, and the words."""
    chosen = np.flatnonzero(~is_anchor & np.isin(gap, gaps))
    token = treebank.token[chosen]
    own_forms = take(treebank.words.cells, treebank.words.first_cell[chosen] + FORM).to_pylist()
    token_forms = take(treebank.token_forms, token).to_pylist()
    in_multiword = treebank.in_multiword[chosen].tolist()
    forms = [
        (own if is_part else whole).lower()
        for own, whole, is_part in zip(own_forms, token_forms, in_multiword, strict=True)
    ]
    spans = treebank.token_spans
    words = map(_Word, spans.start[token].tolist(), spans.end[token].tolist(), in_multiword, forms)
    _, firsts, sizes = np.unique(gap[chosen], return_index=True, return_counts=True)
    for first, size in zip(chosen[firsts].tolist(), sizes.tolist(), strict=True):
        yield first, list(islice(words, size))


def _align_gap(gold: list[_Word], system: list[_Word]) -> Iterator[tuple[int, int]]:
    if gold == system:
        yield from enumerate(range(len(system)))
        return
    for in_gold, in_system in _multiword_spans(gold, system):
        wanted = [gold[word].form for word in in_gold]
        given = [system[word].form for word in in_system]
        for first, second in _common_subsequence(wanted, given):
            yield in_gold[first], in_system[second]


def _multiword_spans(gold: list[_Word], system: list[_Word]) -> Iterator[tuple[range, range]]:
    """The words of both sides in each stretch that no multiword token reaches out of."""
    in_gold = 0
    in_system = 0
    while in_gold < len(gold) and in_system < len(system):
        wanted = gold[in_gold]
        given = system[in_system]
        opening = wanted if wanted.in_multiword else given
        if not opening.in_multiword:
            if wanted.start <= given.start:
                in_gold += 1
            else:
                in_system += 1
            continue
        # One plain word that starts before the multiword token is passed over.
        if not wanted.in_multiword and wanted.start < opening.start:
            in_gold += 1
        if not given.in_multiword and given.start < opening.start:
            in_system += 1
        gold_end, system_end = _span_ends(gold, system, in_gold, in_system, opening.end)
        yield range(in_gold, gold_end), range(in_system, system_end)
        in_gold = gold_end
        in_system = system_end


def _span_ends(
    gold: list[_Word], system: list[_Word], in_gold: int, in_system: int, end: int
) -> tuple[int, int]:
    """The first word of each side past the span, which grows with each multiword token that it meets."""
    while _is_within(gold, in_gold, end) or _is_within(system, in_system, end):
        gold_is_left = in_gold < len(gold)
        if gold_is_left and (in_system == len(system) or gold[in_gold].start <= system[in_system].start):
            word = gold[in_gold]
            in_gold += 1
        else:
            word = system[in_system]
            in_system += 1
        if word.in_multiword:
            end = max(end, word.end)
    return in_gold, in_system


def _is_within(words: list[_Word], position: int, end: int) -> bool:
    if position == len(words):
        return False
    word = words[position]
    return word.start < end if word.in_multiword else word.end <= end


def _common_subsequence(wanted: Sequence[str], given: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Equal forms pair at once. Otherwise the gold's form is dropped, unless that would lose a pair."""
    if len(wanted) + len(given) > MOST_WORDS_IN_OFFICIAL_ORDER:
        for block in LCSseq.editops(wanted, given).as_matching_blocks():
            yield from enumerate(range(block.b, block.b + block.size), block.a)
        return
    pairs_left = LCSseq.similarity(wanted, given)
    first = 0
    second = 0
    while pairs_left:
        if wanted[first] == given[second]:
            yield first, second
            pairs_left -= 1
            first += 1
            second += 1
        elif LCSseq.similarity(wanted[first + 1 :], given[second:]) == pairs_left:
            first += 1
        else:
            second += 1
