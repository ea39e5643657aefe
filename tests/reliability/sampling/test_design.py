from dataclasses import replace

import numpy as np
import pytest

from evalsite.common.arrays import strings
from evalsite.common.errors import InputError
from evalsite.reliability.sampling.design import MAX_DOCUMENTS, Design
from evalsite.scoring.corpus import Corpus, Marks
from tests.reliability.synthetic import classified, corpus_of, counts_of


def members(units):
    return [set(units.documents[start:stop]) for start, stop in zip(units.starts, units.stops, strict=True)]


def test_marked_documents_stay_whole_whatever_their_numbers():
    marks = np.array([7, 7, 2, 7, 40, 40])
    document = Design.cut(Corpus(np.ones(6, int), Marks(marks))).document
    assert set(document) == {0, 1, 2}
    assert ((document[:, None] == document) == (marks[:, None] == marks)).all()


@pytest.mark.parametrize("corpus", [corpus_of(40, marked=False), corpus_of(1, 200)])
def test_without_separate_documents_there_are_ten_consecutive_blocks_and_advice(corpus):
    design = Design.cut(corpus, seed=5, cutting="blocks")
    assert design.document.tolist() == np.repeat(range(10), 20).tolist()
    assert "10 blocks of consecutive sentences" in design.notes[0]


def test_independent_sentences_are_each_a_document():
    design = Design.cut(corpus_of(4), independent=True)
    assert (design.documents, design.notes) == (20, ())


def test_blocks_of_sorted_rows_take_a_tenth_of_each_label():
    labels = np.repeat([0, 1, 2], [500, 300, 200])
    design = Design.cut(classified(labels, labels)[0], cutting="blocks")
    assert design.grouping == "label blocks"
    for block in range(10):
        assert np.bincount(labels[design.document == block]).tolist() == [50, 30, 20]
    shuffled = np.random.default_rng(0).permutation(labels)
    assert Design.cut(classified(shuffled, shuffled)[0], cutting="blocks").grouping == "blocks"


def test_very_many_documents_are_merged_and_still_counted():
    design = Design.cut(corpus_of(25_000, 2))
    assert (design.documents, design.scored_documents) == (MAX_DOCUMENTS, 25_000)
    assert (design.document[::2] == design.document[1::2]).all()


@pytest.mark.parametrize(("documents", "cuts"), [(12, [10]), (25, [10, 20]), (400, [10, 20, 40])])
def test_each_cut_shares_out_all_the_documents(documents, cuts):
    design = Design.cut(corpus_of(documents))
    units = design.modelling_units
    assert units.cut.tolist() == np.repeat(cuts, cuts).tolist()
    for cut in cuts:
        parts = [part for part, own in zip(members(units), units.cut, strict=True) if own == cut]
        assert sorted(document for part in parts for document in part) == list(range(documents))
        assert max(map(len, parts)) - min(map(len, parts)) <= 1


@pytest.mark.parametrize(("validation", "folds", "hidden"), [("rotate", 5, 200), ("holdout", 1, 40)])
def test_no_validation_unit_is_in_the_data_that_predicts_it(validation, folds, hidden):
    design = Design.cut(corpus_of(200), validation=validation)
    units = [unit for fold in design.folds for unit in members(fold.validation)]
    assert (len(design.folds), len(units), sum(map(len, units))) == (folds, 20, hidden)
    assert set().union(*units) == set(np.flatnonzero(design.scored))
    for fold in design.folds:
        assert len(fold.modelling.documents) == 160
        assert not set(fold.modelling.documents) & set(fold.validation.documents)


def test_the_seed_alone_decides_which_documents_are_held_out():
    first, again, other = (
        Design.cut(corpus_of(100), validation="holdout", seed=s) for s in (2**62, 2**62, 1)
    )
    assert (first.scored_sentences == again.scored_sentences).all()
    assert (first.scored_sentences != other.scored_sentences).any()


def test_holdout_without_marks_still_scores_ten_blocks():
    design = Design.cut(corpus_of(200, marked=False), validation="holdout", cutting="blocks")
    assert (design.scored_documents, design.scored_sentence_count) == (10, 200)


@pytest.mark.parametrize("marked", [True, False])
def test_a_second_gold_file_is_scored_alone(marked):
    design = Design.cut(corpus_of(60, marked=marked), modelling_sentences=102)
    assert design.scored_sentences.tolist() == [False] * 102 + [True] * 198


def test_only_the_masked_sentences_are_summed():
    corpus = corpus_of(3, 2)
    sums = Design.cut(corpus).sum_documents(counts_of(corpus, np.arange(6)), ["correct"], np.arange(6) > 2)
    assert sorted(sums["correct"]) == [0, 3, 9]


def test_an_unknown_validation_is_refused():
    with pytest.raises(InputError, match="rotate or holdout"):
        Design.cut(corpus_of(3), validation="rotated")


def test_variables_do_not_depend_on_the_size_of_a_unit():
    random = np.random.default_rng(0)
    corpus = corpus_of(2_000)
    words = strings([str(word) for word in random.integers(100, size=corpus.tokens.sum())])
    marks = Marks(corpus.marks.document, corpus.marks.document % 4, tuple("abcd"))
    design = Design.cut(replace(corpus, marks=marks, read_words=lambda: words))
    values = design.variables.of(design.modelling_units)
    # 100 draws from 100 words, 4 equal domains, and documents of 100 tokens.
    expected = {"type_token_ratio": 1 - 0.99**100, "heterogeneity": 0.75, "document_length": np.log(100)}
    for cut in (10, 40):
        means = {
            name: column[:-1][design.modelling_units.cut == cut].mean() for name, column in values.items()
        }
        assert means == pytest.approx(expected, abs=0.01)
