"""Files that resemble a simpler layout, in which they would get a wrong score or give answers away."""

import csv
import io
import random

import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.tables import read_table
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles
from tests.scoring.columns.test_token_layouts import (
    GOLD,
    POS_GOLD,
    POS_SYSTEM,
    SYSTEM,
    WORDS,
    columns,
    lines_of,
    plain,
)
from tests.scoring.tables.test_record_layouts import input_of, source, table, value

REFERENCES = ["the cat sat on the mat", "we like green tea a lot"]
SOURCES = ["eins zwei", "drei vier"]


@pytest.mark.parametrize(
    "header", ["# token pred gold", "# token\tpred\tgold", "# columns: word, pred, gold"]
)
def test_a_header_in_a_comment_tells_the_prediction_from_the_gold(header):
    system = columns("{word}\t{0}\t{1}", SYSTEM, GOLD, header=f"{header}\n")
    # 2 right, of 3 in the gold and 4 predicted.
    assert value(plain(GOLD), system, "ner", "f1") == pytest.approx(4 / 7)


def test_only_the_word_of_a_word_with_tag_and_lemma_reaches_the_input():
    def with_lemmas(tags):
        sentences = [zip(words, each, strict=True) for words, each in zip(WORDS, tags, strict=True)]
        return "\n".join(" ".join(f"{word}/{tag}/{word.lower()}" for word, tag in s) for s in sentences)

    gold = with_lemmas(POS_GOLD)
    assert input_of(gold, "pos") == columns("{word}")
    assert value(gold, with_lemmas(POS_SYSTEM), "pos") == pytest.approx(10 / 12)
    with pytest.raises(InputError, match=r"line 4: .*has 5 parts"):
        input_of(gold + "\n1/2/CD/1/2", "pos")


def test_a_list_named_sentence_holds_the_tokens():
    gold = lines_of({"labels": tags, "sentence": words} for words, tags in zip(WORDS, GOLD, strict=True))
    assert input_of(gold, "ner") == columns("{word}")


@pytest.mark.parametrize("heading", ["output", "guess", "model_output"])
def test_a_copy_of_the_gold_is_not_scored_beside_answers_in_another_spelling(heading):
    gold = {"id": "1234", "label": ["up", "down"] * 2}
    with pytest.raises(InputError, match="system_column"):
        value(table(**gold), table(**gold, **{heading: ["LABEL_0"] * 4}))


def test_a_cell_that_joins_other_labels_points_to_multilabel():
    with pytest.raises(InputError, match=r"line 3: 'joy,anger' lists several.*multilabel"):
        input_of(table(id="123", label=["joy", "joy,anger", "anger"]))


def xml(output):
    parts = {"ref": REFERENCES, "hyp": output}
    segments = {tag: "".join(f"<seg>{text}</seg>" for text in texts) for tag, texts in parts.items()}
    return '<dataset><doc id="d"><ref>{ref}</ref><hyp>{hyp}</hyp></doc></dataset>'.format(**segments)


def test_references_are_not_scored_in_place_of_an_empty_output():
    with pytest.raises(InputError, match="output has no segments"):
        value(xml([]), xml([]), "translation", "bleu")


def test_markup_may_start_with_a_comment():
    assert value(xml([]), "<!-- first run -->\n" + xml(["x", "x"]), "translation", "bleu") == 0


@pytest.mark.parametrize(
    "gold",
    [
        table(de=SOURCES, en=REFERENCES),
        lines_of({"translation": {"de": de, "en": en}} for de, en in zip(SOURCES, REFERENCES, strict=True)),
    ],
)
def test_translations_under_their_languages_need_a_choice(gold):
    with pytest.raises(InputError):
        input_of(gold, "translation")
    options = {"gold_column": "en", "text_column": "de"}
    assert input_of(gold, "translation", **options).splitlines() == SOURCES
    system = "\n".join(REFERENCES)
    assert value(gold, system, "translation", "bleu", **options) == value(
        system, system, "translation", "bleu"
    )


@pytest.mark.parametrize("above", ["word\tcorrect\n", "Test set\n\nToken\tCorrection\tType\n"])
def test_the_header_of_a_spelling_gold_is_no_error(above):
    text = source(f"{above}I\t\nlkie\tlike\ntea\t\n")
    file = load_technology("spelling").read_gold(text, SideFiles()).file
    assert file.tokens.strings().to_pylist() == ["I", "lkie", "tea"]
    assert file.line[0] == above.count("\n") + 1


def test_a_fence_around_a_spelling_gold_is_named():
    with pytest.raises(InputError, match="Markdown fence"):
        input_of("```\nI\t\nlkie\tlike\n```\n", "spelling")


@pytest.mark.parametrize("technology", ["classification", "multilabel", "regression", "text", "translation"])
def test_a_fence_around_a_table_is_named_and_is_no_row(technology):
    with pytest.raises(InputError, match=r"line 1: .*Markdown fence"):
        input_of("```csv\nid,gold\na,1\nb,2\n```\n", technology)


def test_json_lines_below_a_stray_line_get_a_warning():
    gold = "// Test set\n" + lines_of({"id": number, "answer": "yes"} for number in range(20))
    assert "JSON Lines" in load_technology("text").read_gold(source(gold), SideFiles()).corpus.warnings[0]


def test_a_single_correction_typed_unk_counts():
    m2 = "S He go home\nA 1 2|||{}|||goes|||REQUIRED|||-NONE-|||0\n"
    assert value(m2.format("Verb"), m2.format("UNK"), "grammar", "f05") == 1


@pytest.mark.parametrize("separator", ",;\t")
def test_cells_of_quotes_spaces_and_line_breaks_are_read_as_they_were_written(separator):
    rng = random.Random(2)
    # With tabs in them, the lines of a cell could be whole rows, byte for byte.
    characters = '"\n\n ,;x'
    for _ in range(150):
        rows = []
        for number in range(rng.randint(1, 4)):
            rows.append([str(number), *("".join(rng.choices(characters, k=rng.randint(0, 5))) for _ in "ab")])
        file = io.StringIO()
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        csv.writer(file, delimiter=separator, quoting=quoting).writerows([["id", "a", "b"], *rows])
        read = read_table(source(file.getvalue()), {"id": (), "a": (), "b": ()}, ["id", "a", "b"])
        found = [[read.cell(name, row) for name in ("id", "a", "b")] for row in range(len(read))]
        assert found == [[cell.strip() for cell in row] for row in rows], file.getvalue()
