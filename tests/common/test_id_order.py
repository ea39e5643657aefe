import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalsite.common import id_order
from evalsite.common.arrays import distinct, strings
from evalsite.common.id_order import IdOrder, repeated_rows

# Ids with the long ending share a fingerprint, so that only their text tells them apart.
IDS = st.lists(st.builds(str.__add__, st.text("a0é", max_size=10), st.sampled_from(["", "-1", "x" * 200])))


@settings(derandomize=True, deadline=None)
@given(IDS, st.randoms(use_true_random=False))
def test_repeats_are_those_that_a_dictionary_finds(ids, chance):
    groups = [chance.randrange(2) for _ in ids]
    first = {}
    expected = []
    for row, key in enumerate(zip(ids, groups, strict=True)):
        if first.setdefault(key, row) != row:
            expected.append((row, first[key]))
    sliced = strings(["before", *ids])[1:]
    assert list(zip(*repeated_rows(sliced, np.array(groups, np.int32)), strict=True)) == expected
    assert IdOrder(sliced).has_repeats == (len(set(ids)) < len(ids))


@settings(derandomize=True, deadline=None)
@given(IDS, st.randoms(use_true_random=False))
def test_ids_are_paired_off_only_with_the_same_ids(ids, chance):
    ids = list(dict.fromkeys(["one", *ids]))
    others = chance.sample(ids, len(ids))
    order = IdOrder(strings(ids))
    assert order.rows_in(strings(others)).tolist() == [others.index(name) for name in ids]
    assert order.rows_in(strings(others[1:])) is None
    assert order.rows_in(strings(["b" + others[0], *others[1:]])) is None


@pytest.mark.parametrize("spelling", ["{}", "row-{}", "{}-of-the-test-set", "{:032x}"])
def test_ids_are_paired_off_across_blocks(spelling):
    numbers = list(range(2 * id_order._IDS_AT_ONCE + 5))
    order = IdOrder(strings([spelling.format(number) for number in numbers]))
    random.Random(0).shuffle(numbers)
    rows = order.rows_in(strings([spelling.format(number) for number in numbers]))
    assert rows.tolist() == np.argsort(numbers).tolist()


@pytest.mark.parametrize("texts", [["1", "0", "1", "b"], ["", "ab", "c"], ["", "é"]])
def test_short_strings_are_numbered_in_order_of_first_appearance(texts):
    code, values = distinct(strings(["before", *texts])[1:])
    assert values.to_pylist() == list(dict.fromkeys(texts))
    assert [values[number].as_py() for number in code.tolist()] == texts
