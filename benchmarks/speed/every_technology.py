"""Files of a given size for each built-in technology, with and without document marks."""

import gzip
import re
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.corpora import DATA
from benchmarks.speed.inputs import CORPORA, Files, _copy, write_files
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables.from_memory import write_json_lines
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles
from tests.shared_data import shared

SYSTEMS = 2
TOKENS_A_QUERY = 500
SENTENCES_A_DOCUMENT = 20
LABELS = ("anger", "disgust", "fear", "joy", "sadness", "surprise")


def files_for(folder: Path, technology: str, size: int) -> Files:
    """Two systems and a gold of about `size` tokens, or rows."""
    if technology in CORPORA:
        return write_files(folder, technology, size, SYSTEMS)
    if technology == "text":
        return write_files(folder, technology, size, SYSTEMS, CORPORA["translation"])
    if technology == "style":
        # From M2, since grammar is timed from plain text.
        systems = sorted((DATA / CORPORA["grammar"] / "systems-m2").iterdir())[:SYSTEMS]
        return write_files(folder, technology, size, systems, CORPORA["grammar"])
    if technology == "spans":
        return _spans(write_files(folder, "ner", size, SYSTEMS))
    folder.mkdir(parents=True)
    if technology == "parsing":
        return _written(folder, technology, ".conllu", _treebanks(size))
    if technology == "ranking":
        return _written(folder, technology, ".trec", _runs(size // TOKENS_A_QUERY))
    return _written(folder, technology, ".csv", _tables(technology, size))


def with_marks(files: Files) -> Files:
    """A corpus without documents of its own gets synthetic ones."""
    corpus = load_technology(files.technology).read_gold(Source.open(files.gold), SideFiles()).corpus
    if files.documents or corpus.marks.document is not None:
        return files
    path = Path(files.gold).with_name("documents.txt")
    path.write_text("".join(f"{row // SENTENCES_A_DOCUMENT}\n" for row in range(corpus.sentences)))
    return replace(files, documents=str(path))


def without_marks(files: Files) -> Files:
    gold = Path(files.gold)
    path = gold.with_stem("unmarked")
    path.write_bytes(re.sub(rb"(?m)^(# newdoc|-DOCSTART-).*\n", b"", gold.read_bytes()))
    return replace(files, gold=str(path), documents=None)


def in_han_characters(files: Files, folder: Path) -> Files:
    """Synthetic text without spaces: each word becomes one or two Han characters, the same in every file."""

    def characters(word: re.Match) -> str:
        number = zlib.crc32(word[0].strip().lower().encode())
        codes = divmod(number % 3_000**2, 3_000)
        return "".join(chr(0x4E00 + code) for code in codes[: 1 + (len(word[0]) > 4)])

    folder.mkdir(parents=True)
    paths = []
    for path in map(Path, [files.gold, *files.systems]):
        text = re.sub(r" ?[^\W\d_]+", characters, path.read_text(encoding="utf-8"))
        (folder / path.name).write_text(text.replace(",", "，").replace(".\n", "。\n"), encoding="utf-8")
        paths.append(str(folder / path.name))
    return replace(files, gold=paths[0], systems=paths[1:])


def _written(folder: Path, technology: str, suffix: str, texts: list[str]) -> Files:
    """The first text is the gold."""
    paths = [folder / f"{number}{suffix}" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, encoding="utf-8")
    return Files(technology, str(paths[0]), list(map(str, paths[1:])), None)


def _spans(entities: Files) -> Files:
    from tests.scoring.technologies.entity_offsets import span_records

    gold = Path(entities.gold)
    texts = []
    for path in map(Path, [entities.gold, *entities.systems]):
        path.write_bytes(re.sub(rb"(?m)^(# |-DOCSTART-).*\n", b"", path.read_bytes()))
        texts.append(write_json_lines("", span_records(gold, path)).text())
    return _written(gold.parent, "spans", ".jsonl", texts)


def _unpacked(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode()


def _treebanks(size: int) -> list[str]:
    """Whole treebanks, since systems cut their own sentences."""
    treebank, tokens = ("en_ewt", 25_000) if size >= 25_000 else ("af_afribooms", 10_000)
    task = shared("tasks/parsing-conll18")
    name = f"{treebank}.conllu.gz"
    texts = []
    for path in [task / "gold" / name, *sorted(task.glob(f"systems/*/{name}"))[:SYSTEMS]]:
        text = _unpacked(path)
        copies = range(max(1, size // tokens))
        texts.append("".join(_copy(Path("treebank.conllu"), text, number) for number in copies))
    return texts


def _runs(queries: int) -> list[str]:
    """The real queries, and after them copies under new ids."""
    task = shared("tasks/ranking-robust03")
    texts = []
    for path in [task / "gold.qrels.gz", *sorted((task / "systems").iterdir())[:SYSTEMS]]:
        by_query: dict[str, list[str]] = {}
        for line in _unpacked(path).splitlines():
            query, rest = line.split(maxsplit=1)
            by_query.setdefault(query, []).append(rest)
        real = sorted(by_query)
        lines = []
        for number in range(queries):
            lines += [f"{number + 1} {rest}\n" for rest in by_query[real[number % len(real)]]]
        texts.append("".join(lines))
    return texts


def _tables(technology: str, rows: int) -> list[str]:
    """Synthetic rows, in which each system sees the truth through noise."""
    import pandas as pd

    random = np.random.default_rng(0)
    headings = {"multilabel": LABELS, "regression": ("score",), "probabilities": ("label",)}[technology]
    truth = random.normal(size=(rows, len(headings)))
    guesses = [truth + random.normal(size=truth.shape) for _ in range(SYSTEMS)]
    if technology == "multilabel":
        tables = [(values > 1) * 1 for values in (truth, *guesses)]
    elif technology == "regression":
        tables = [truth.round(2), *(guess.round(4) for guess in guesses)]
    else:
        tables = [(truth > 0.5) * 1, *((1 / (1 + np.exp(-guess))).round(6) for guess in guesses)]
    ids = pd.Index([f"row-{number}" for number in range(rows)], name="id")
    return [pd.DataFrame(table, ids, headings).to_csv() for table in tables]
