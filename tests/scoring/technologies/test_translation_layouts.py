"""Translations with ids and no header, and plain text that starts as another format does."""

import pytest
import sacrebleu

import evalsite
from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source

GERMAN = ["Der Zug kommt heute", "Es regnet sehr", "Gehen wir jetzt"]
CHINESE = ["今天火车来了", "外面下大雨了", "我们现在走吧"]


def chrf(gold, output):
    files = [Source("file.txt", "\n".join(lines).encode()) for lines in (gold, output)]
    scores = evalsite.score(*files, technology="translation", metrics=["chrf"], interval=False)
    return 100 * scores.values["file"]["chrf"]["value"]


@pytest.mark.parametrize(
    ("separator", "references"),
    [("\t", GERMAN), ("\t", CHINESE), (",", GERMAN), (",", CHINESE), (",", ["Haus", "Baum", "Garten"])],
)
def test_ids_without_a_header_match_the_segments(separator, references):
    def with_ids(lines):
        return [f"{number}{separator}{line}" for number, line in enumerate(lines, 1)]

    output = [line[:-1] for line in references]
    expected = sacrebleu.corpus_chrf(output, [references]).score
    assert chrf(with_ids(references), with_ids(output)[::-1]) == pytest.approx(expected)


@pytest.mark.parametrize("first", ['{"name": "Peter"}', '{"name": "Peter"} ergibt:'])
def test_a_first_segment_may_be_json(first):
    references = [first, *GERMAN]
    output = [line.replace("e", "a") for line in references]
    assert chrf(references, output) == pytest.approx(sacrebleu.corpus_chrf(output, [references]).score)


@pytest.mark.parametrize(
    ("header", "row"), [('"id","translation"', '"{0}","{1}"'), ('"translation"', '"{1}"')]
)
def test_a_table_with_every_cell_in_quotes_is_no_list_of_json_strings(header, row):
    gold = [header, *(row.format(*each) for each in enumerate(GERMAN, 1))]
    output = [line[:-1] for line in GERMAN]
    assert chrf(gold, output) == pytest.approx(sacrebleu.corpus_chrf(output, [GERMAN]).score)


def test_a_missing_key_is_named_as_the_file_has_it():
    with pytest.raises(InputError, match="line 2: The object has no 'Target'"):
        chrf(['{"id": 1, "Target": "Es regnet"}', '{"id": 2}'], GERMAN[:2])
