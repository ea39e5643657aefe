"""Good files whose answers resemble a header, JSON or another task's tags. Each line stays a row."""

import json

import pandas as pd
import pytest
from sacrebleu.metrics import BLEU, CHRF

from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles
from tests.scoring.technologies.bare_scores import bare_scores, refusal

CALLS = ['{"name": "get_time", "arguments": {"zone": "UTC"}}', '{"name": "stop", "arguments": {}}']
OTHER_CALLS = [CALLS[0], '{"name": "stop", "arguments": {"now": true}}']


def text(lines):
    return "".join(f"{line}\n" for line in lines)


def file(lines):
    return Source("file", text(lines).encode())


def chrf(references, output):
    return pytest.approx(CHRF().corpus_score(output, [references]).score / 100)


def test_a_gold_of_labels_as_long_as_sentences_is_read_with_a_warning():
    labels = [f"The patient has a disease of kind {kind}" for kind in "abcdefgh"]
    assert bare_scores("classification", text(labels), text([labels[1], *labels[1:]]))["accuracy"] == 7 / 8
    gold = load_technology("classification").read_gold(file(labels), SideFiles())
    assert "each is read as a label" in gold.corpus.warnings[0]


@pytest.mark.parametrize(
    ("technology", "lines"),
    [
        ("text", ["12 Main Street", "4 High Street", "77 Elm Road"]),
        ("text", ["1,000", "2,500", "3,750"]),
        ("multilabel", ["ja,da", "nb,sv", "en,de"]),
    ],
)
def test_lines_that_may_start_with_ids_are_read_once_the_option_says_that_they_do_not(technology, lines):
    output = text([lines[1], lines[0], lines[2]])
    assert "id_column to none" in refusal(technology, text(lines), output)
    assert bare_scores(technology, text(lines), output, id_column="none")["exact_match"] == 1 / 3


def test_numbered_labels_are_no_ids_once_the_option_says_so():
    gold, output = text(["1 star", "2 stars", "3 stars"]), text(["1 star", "3 stars", "2 stars"])
    assert bare_scores("classification", gold, output, id_column="none")["accuracy"] == 1 / 3


@pytest.mark.parametrize(
    ("technology", "lines"),
    [
        ("multilabel", ["ja,da", "ja", "da", "nb"]),
        ("multilabel", ["id,ms", "en", "ms", "de"]),
        ("multilabel", ["en", "id,ms", "ms", "id", "ms,en"]),
        ("multilabel", ["id,ms", "en,de", "id,en", "ms,de"]),
        ("multilabel", ["tags,news", "news", "sport"]),
        ("classification", ["ja,da", "Das ist ein Satz", "Und noch einer hier"]),
        ("text", ["Show your ID, please", "Thank you", "Go on"]),
        ("text", ["Yes", "Come on, answer", "No", "Maybe"]),
        ("translation", ["ja,da", "Das ist ein Satz", "Und noch einer hier"]),
        ("translation", ["Show ID, please", "Thank you", "Go on"]),
    ],
)
def test_a_line_with_the_word_of_a_heading_is_a_row_where_no_table_follows(technology, lines):
    gold = load_technology(technology).read_gold(file(lines), SideFiles())
    assert gold.corpus.sentences == len(lines)


def test_a_line_that_may_name_languages_needs_a_choice():
    lines = ["ja,da", "Nein, danke", "Doch, gern"]
    message = refusal("translation", text(lines), text(lines))
    assert "gold_column" in message
    assert "plain_lines" in message
    output = ["ja", *lines[1:]]
    scores = bare_scores("translation", text(lines), text(output), plain_lines=True)
    assert scores["chrf"] == chrf(lines, output)


@pytest.mark.parametrize("saved", [text, list])
def test_plain_lines_may_be_json(saved):
    gold, output = saved(CALLS), saved(OTHER_CALLS)
    assert bare_scores("text", gold, output, plain_lines=True)["exact_match"] == 1 / 2
    assert bare_scores("translation", gold, output, plain_lines=True)["chrf"] == chrf(CALLS, OTHER_CALLS)


@pytest.mark.parametrize("key", ["text", "translation"])
def test_a_task_of_plain_lines_is_offered_joined_and_sampled(key):
    assert "set the option plain_lines" in refusal(key, text(CALLS), text(CALLS))
    technology = load_technology(key, {"plain_lines": True})
    joined = technology.join_golds(file([*CALLS, ""]), file(CALLS))
    gold = technology.read_gold(joined, SideFiles(references=(file(OTHER_CALLS * 2),)))
    assert (gold.corpus.sentences, gold.corpus.warnings) == (4, ())
    assert technology.count(gold, file(CALLS * 2)).warnings == ()
    assert technology.count(gold, technology.sample_submission(gold, [])).sentences == 4


def test_a_json_string_is_one_answer_whatever_it_spells():
    answers = ["[1, 2]", '{"text": "Hello", "to": "Ann"}', ["a", "b"]]
    gold = text(json.dumps({"answer": answer}) for answer in answers)
    assert bare_scores("text", gold, [*answers[:2], "b"])["exact_match"] == 1
    assert bare_scores("text", answers, ["1", "Hello", "c"])["exact_match"] == 0


@pytest.mark.parametrize(
    ("references", "output"),
    [
        (CALLS, OTHER_CALLS),
        (["translation", "one two"], ["prediction", "one"]),
        (["1,a", "2,b"], ["2,b", "1,a"]),
    ],
)
def test_segments_in_memory_are_never_a_table(references, output):
    assert bare_scores("translation", references, output)["chrf"] == chrf(references, output)


def test_translations_in_a_mapping_or_a_frame_are_matched_by_id():
    references = {"a": "the cat sat", "b": "it rains"}
    output = {"b": "it pours", "a": "a cat sat"}
    expected = chrf(["the cat sat", "it rains"], ["a cat sat", "it pours"])
    assert bare_scores("translation", references, output)["chrf"] == expected
    frame = pd.DataFrame(output.items(), columns=["id", "translation"])
    assert bare_scores("translation", references, frame)["chrf"] == expected


@pytest.mark.parametrize("tokenize", ["intl", "13a", "zh", "char", "none"])
def test_space_at_the_start_of_a_line_counts_as_in_sacrebleu(tokenize):
    references = [" .5 of the cake is left", "(1) we like green tea", "\t-3 is cold for May"]
    output = [".5 of the cake is gone", " (1) we like green tea", "-3 is cold for May "]
    expected = BLEU(tokenize=tokenize).corpus_score(output, [references]).score / 100
    scores = bare_scores("translation", text(references), text(output), tokenize=tokenize)
    assert scores["bleu"] == pytest.approx(expected)
    assert scores["chrf"] == chrf(references, output)


@pytest.mark.parametrize(
    "output",
    [
        "He B-NP\nran B-NP\n. O\n",
        "B-NP\nB-NP\nO\n",
        "He PRP B-NP\nran VBD B-NP\n. . O\n",
        "He PRP B-NP B-NP\nran VBD B-VP B-NP\n. . O O\n",
        "word pos chunk\nHe PRP B-NP\nran VBD B-NP\n. . O\n",
    ],
)
def test_chunk_tags_are_scored_token_by_token(output):
    assert bare_scores("pos", "He B-NP\nran B-VP\n. O\n", output)["accuracy"] == 2 / 3
    beside_pos = "He PRP B-NP\nran VBD B-VP\n. . O\n"
    assert bare_scores("pos", beside_pos, output, gold_column=3)["accuracy"] == 2 / 3


def test_the_owner_of_chunk_tags_is_told_of_ner():
    gold = load_technology("pos").read_gold(file(["He B-NP", ". O"]), SideFiles())
    assert "technology ner" in gold.corpus.warnings[0]


def test_entity_tags_are_refused_beside_any_set_of_pos_tags():
    assert "entity tags" in refusal("pos", "He PRP\nran VBD\n. .\n", "He B-NP\nran B-VP\n. O\n")


@pytest.mark.parametrize(
    ("technology", "header", "options"),
    [
        ("classification", "label,note", {}),
        ("classification", "verdict,checked", {"gold_column": "verdict"}),
        ("multilabel", "labels;comment", {"id_column": "none"}),
        ("text", "answer,note", {}),
        ("translation", "reference,note", {}),
    ],
)
def test_a_header_of_known_columns_stays_one_above_short_rows(technology, header, options):
    separator = ";" if ";" in header else ","
    rows = ["yes", f"no{separator}unsure", "no", "yes"] * 5
    gold = load_technology(technology, options).read_gold(file([header, *rows]), SideFiles())
    assert gold.corpus.sentences == len(rows)


def test_a_header_of_known_columns_stays_one_where_its_words_are_labels():
    gold = text(["text,label", "Read on,text", "Your name,label", "Once more,text", "Your age,label"])
    assert bare_scores("classification", gold, ["text", "label", "label", "label"])["accuracy"] == 3 / 4


@pytest.mark.parametrize("technology", ["classification", "multilabel"])
def test_a_heading_of_the_answers_above_short_rows_is_not_taken_for_one_of_them(technology):
    table = text(["word,label", "cat,noun", "ran", "dog,noun", "sat"])
    assert "line 1: The line may be a header above rows that lack" in refusal(technology, table, table)
