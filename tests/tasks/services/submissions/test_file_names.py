import random

import pytest

from tasks.services.submissions.uploads.file_names import tracks_named

SLUGS = ["ha", "en", "en-ewt", "de-en", "en-de", "pt", "pt_br"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("pred_ha.tsv", ["ha"]),
        ("PRED HA (1).TSV", ["ha"]),
        ("run1/en_ewt.conllu.gz", ["en-ewt"]),
        ("pt-BR.txt", ["pt_br"]),
        ("newstest.de-en.txt", ["de-en"]),
        ("ha/predictions.tsv", ["ha"]),
        ("en/pred_ha.tsv", ["ha", "en"]),
        ("en_ewt/pred_en.conllu", ["en", "en-ewt"]),
        ("en/en_ewt.conllu", ["en-ewt"]),
        ("trained_on_en/pred_ha.tsv", ["ha"]),
        ("hausa.tsv", []),
        ("ha2.tsv", []),
        ("ha_from_en.tsv", ["ha", "en"]),
        ("en_ewt_from_en.conllu", ["en", "en-ewt"]),
        ("en/ha/out.txt", ["ha", "en"]),
    ],
)
def test_a_slug_counts_as_a_whole_word(path, expected):
    assert tracks_named(path, SLUGS) == expected


@pytest.mark.parametrize(
    ("path", "pattern", "expected"),
    [
        ("run/EN_to_ha.tsv.gz", "en_to_{track}.tsv", ["ha"]),
        ("team.en_ewt.out", "*.{track}.out", ["en-ewt"]),
        ("run/pt/ha.txt", "{track}/*.txt", ["pt"]),
        ("pred_ha.tsv", "out_{track}.tsv", []),
    ],
)
def test_the_organisers_pattern_alone_decides(path, pattern, expected):
    assert tracks_named(path, SLUGS, pattern) == expected


def test_other_words_around_a_slug_change_nothing():
    rng = random.Random(0)
    for _ in range(300):
        slug = rng.choice(SLUGS)
        words = [rng.choice(["pred", "run2", "then", "shah", "é"]) for _ in range(rng.randrange(4))]
        words.insert(rng.randrange(len(words) + 1), rng.choice([slug, slug.upper()]))
        assert tracks_named(rng.choice("_-. ").join(words) + ".tsv", SLUGS) == [slug]
