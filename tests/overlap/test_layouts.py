"""A gold is found however it was saved or packed. The rows and sentences here are synthetic."""

import bz2
import gzip
import io
import json
import lzma
import random
import tarfile
import zipfile

import pandas as pd
import pytest

from evalsite.common.errors import InputError
from tests.overlap.corpora import answers_of, holds
from tests.tasks.builders import gold_file

LABELS = ["anger", "joy", "optimism", "sadness"]


def rows(seed, count=300, weights=None):
    rng = random.Random(seed)
    texts = [" ".join(f"w{rng.randrange(900)}" for _ in range(7)) + ', "so" é' for _ in range(count)]
    return pd.DataFrame({"id": range(count), "text": texts, "label": rng.choices(LABELS, weights, k=count)})


def csv(table, **options):
    return table.to_csv(index=False, **options)


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred(content):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        entry = tarfile.TarInfo("data/.test.csv")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


TABLES = {
    "another heading": lambda table: csv(table.rename(columns={"label": "emotion"})),
    "no header, with tabs": lambda table: csv(table, sep="\t", header=False),
    "semicolons under a title": lambda table: "Our data\n\n" + csv(table, sep=";"),
    "more columns": lambda table: csv(
        table.assign(split="x", note=table.text)[["note", "label", "id", "split"]]
    ),
    "labels as numbers": lambda table: csv(table.assign(label=table.label.map(LABELS.index))),
    "ids as floats": lambda table: csv(table.assign(id=table.id * 1.0)[["id", "label"]][::-1]),
    "labels alone": lambda table: "\n".join(table.label),
    "a stray NUL": lambda table: csv(table).replace("joy", "joy\0", 1),
    "labels alone, less the first": lambda table: "\n".join(table.label[7:]),
    "JSON Lines": lambda table: table[::-1].to_json(orient="records", lines=True),
    "nested JSON": lambda table: json.dumps({"data": table[::-1].to_dict("records")}, indent=2),
    "JSON by id": lambda table: json.dumps(dict(zip(table.id[::-1], table.label[::-1], strict=True))),
    "workbook": lambda table: saved(table[::-1].to_excel),
    "Parquet": lambda table: saved(table[::-1].to_parquet),
    "Markdown": lambda table: (
        "# Data\n" + "".join(f"| {r.id} | {r.label} |\n" for r in table[::-1].itertuples())
    ),
    "a folder for each label": lambda table: zipped(
        {f"{r.label}/{r.id}.wav": "" for r in table.itertuples()}
    ),
}


@pytest.mark.parametrize("columns", [["id", "label"], ["id", "text", "label"]])
@pytest.mark.parametrize("layout", TABLES)
def test_a_table_is_found_in_any_layout_and_a_train_set_with_its_ids_is_not(layout, columns):
    answers = answers_of(csv(rows(0)[columns]), "classification")
    assert holds(TABLES[layout](rows(0)), answers)
    assert not holds(TABLES[layout](rows(1)), answers)


def test_rows_are_known_by_their_text_under_new_ids():
    answers = answers_of(csv(rows(0)), "classification")
    mixed = pd.concat([rows(0), rows(1, 3_000)]).sample(frac=1, random_state=0).assign(id=range(3_300))
    assert holds(csv(mixed), answers).share == 1
    assert holds("".join(f"__label__{row.label} {row.text}\n" for row in mixed.itertuples()), answers)
    assert not holds(csv(rows(0)[["id", "text"]]), answers)
    assert not holds(csv(rows(0).assign(label="joy")), answers)


@pytest.mark.parametrize("weights", [None, (70, 10, 10, 10), (97, 1, 1, 1)])
@pytest.mark.parametrize("count", [100, 1_000])
def test_unrelated_labels_under_the_same_ids_pass(weights, count):
    answers = answers_of(csv(rows(0, count, weights)[["id", "label"]]))
    others = [rows(seed, count, weights)[["id", "label"]] for seed in range(1, 20)]
    assert not any(holds(csv(other), answers) for other in others)


def test_files_that_are_both_sorted_by_label_are_not_copies():
    def by_label(seed, count):
        return csv(rows(seed, count).sort_values("label").assign(id=range(count))[["id", "label"]])

    answers = answers_of(by_label(0, 300))
    assert not any(holds(by_label(1, count), answers) for count in (100, 450, 3_000))


PACKINGS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "tar": tarred,
    "tar.gz": lambda content: gzip.compress(tarred(content)),
    "zip in a tar.gz": lambda content: gzip.compress(tarred(zipped({"README": "Hello", "a.csv": content}))),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_every_kind_of_archive_is_searched(packing):
    answers = answers_of(csv(rows(0)))
    assert holds(PACKINGS[packing](csv(rows(0)[1:]).encode()), answers)
    assert not holds(PACKINGS[packing](csv(rows(1)).encode()), answers)


@pytest.mark.parametrize("content", [zipped({"a.gz": b"\x1f\x8b", "b": "c"}), b"7z\xbc\xaf\x27\x1c\0\4"])
def test_an_archive_that_cannot_be_searched_is_an_error(content):
    with pytest.raises(InputError, match="Pack it"):
        holds(content, answers_of(csv(rows(0))))


def test_a_zip_that_nobody_can_open_holds_nothing():
    assert not holds(zipped({"a": "b"})[:40], answers_of(csv(rows(0))))


def sentences(corpus):
    blocks = gold_file(corpus).text().strip().split("\n\n")
    return [[line.split("\t") for line in block.split("\n") if "\t" in line] for block in blocks]


def as_records(tagged):
    tags = sorted({tag for sentence in tagged for _, tag in sentence})
    records = [{"tokens": [w for w, _ in each], "ner": [tags.index(t) for _, t in each]} for each in tagged]
    return "\n".join(map(json.dumps, records))


def as_lines(tagged, line, between="\n"):
    return "\n".join(between.join(line.format(*token) for token in each) + "\n" for each in tagged)


SENTENCES = {
    "spaces and more columns": lambda tagged: as_lines(tagged, "7 {} NN {} _"),
    "BIOES": lambda tagged: as_lines(tagged, "{},{}").replace("B-", "S-"),
    "word/TAG": lambda tagged: as_lines(tagged, "{}/{}", " "),
    "tags alone": lambda tagged: as_lines(tagged, "{1}"),
    "tags alone, a sentence a line": lambda tagged: as_lines(tagged, "{1}", " "),
    "lists of numbered tags": as_records,
    "a file a sentence": lambda tagged: zipped(
        {str(n): as_lines([s], "{}\t{}") for n, s in enumerate(tagged)}
    ),
}


@pytest.mark.parametrize("technology", ["ner", None])
@pytest.mark.parametrize("layout", SENTENCES)
def test_tagged_sentences_are_found_in_any_layout(layout, technology):
    answers = answers_of(gold_file(0).text(), technology)
    assert holds(SENTENCES[layout](sentences(0)), answers)
    assert not holds(SENTENCES[layout](sentences(1)), answers)


def test_any_bytes_can_be_a_gold_and_a_file():
    rng = random.Random(0)
    parts = [*'\t\n\n,;| "{}[]<>:/', "id", "label", "1", "0.5", "a", "é", '{"a":', "\r", "\0", "\n\n"]
    for _ in range(400):
        gold, other = ("".join(rng.choices(parts, k=rng.randrange(60))) for _ in range(2))
        answers = answers_of(f"{gold}z", input=other)
        holds(other, answers)
        assert holds(f"{gold}z\n", answers)
