import numpy as np
import pytest

from evalsite.reliability.sampling.hiding import agree_with, carry_over, choose_hidden
from evalsite.scoring.corpus import Corpus, Marks


@pytest.mark.parametrize("share", [0.01, 0.5, 0.7, 0.99])
def test_both_parts_get_their_share_of_any_number_of_sentences(share):
    for sentences in range(2, 120):
        hidden = choose_hidden(Corpus(np.ones(sentences, int)), share, seed=sentences)
        assert 0 < hidden.sum() < sentences
        assert abs(hidden.sum() - share * sentences) <= 1


def test_an_unmarked_gold_gives_both_parts_sentences_all_along_the_file():
    one, other = (choose_hidden(Corpus(np.ones(2000, int)), 0.7, seed) for seed in (1, 2))
    assert one.reshape(20, 100).sum(axis=1).tolist() == [70] * 20
    assert (one != other).any()


def test_documents_are_hidden_whole():
    corpus = Corpus(np.ones(300, int), Marks(document=np.arange(300) // 10))
    assert sorted(choose_hidden(corpus, 0.7, 1).reshape(30, 10).sum(axis=1)) == [0] * 9 + [10] * 21


@pytest.mark.parametrize(
    ("after", "hidden"),
    [("fedcba", "dcb"), ("acdef", "cd"), ("aXYdeZ", "XYd"), ("aXbYcdZef", "bYcd"), ("UVWXY", None)],
)
def test_a_sentence_that_may_have_been_seen_never_becomes_hidden(after, hidden):
    carried = carry_over(np.array([key in "bcd" for key in "abcdef"]), "abcdef", after)
    assert hidden == (None if carried is None else "".join(np.array([*after])[carried]))


def test_only_the_sentences_that_two_golds_share_take_the_side_of_the_other():
    agreed = agree_with(np.array([True, False, True, False]), "abXY", np.array([True, False, False]), "bca")
    assert agreed.tolist() == [False, True, True, False]
