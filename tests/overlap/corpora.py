"""Real golds as lists of sentences or rows, to be split and saved again in many ways."""

import gzip
from dataclasses import dataclass
from functools import cache

from evalsite.overlap.check import Answers, find_overlaps
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles
from tests.shared_data import shared

# The technology, where the gold is not left to its layout; what ends an item; whether there is a header.
GOLDS = {
    "data/ner-wnut17/gold.conll": ("ner", "\n\n", False),
    "data/ner-uner-en/gold.conll": ("ner", "\n\n", False),
    "data/pos-af-afribooms/gold.conllu": ("pos", "\n\n", False),
    "data/pos-en-ewt/gold.conllu": ("pos", "\n\n", False),
    "data/pos-pt-bosque/gold.conllu": ("pos", "\n\n", False),
    "data/spell-en-ewt/gold.tsv": ("spelling", "\n\n", False),
    "data/gec-conll14/gold.m2": ("grammar", "\n\n", False),
    "data/mt-wmt22-de-en/gold.txt": ("translation", "\n", False),
    "data/cls-tweeteval-emotion/gold.csv": ("classification", "\n", True),
    "data/cls-tweeteval-sentiment/gold.csv": ("classification", "\n", True),
    "tasks/classification-afrisenti/gold/pt.tsv": ("classification", "\n", True),
    "tasks/multilabel-emotions/gold.csv": (None, "\n", True),
    "tasks/regression-emotions/gold.csv": (None, "\n", True),
    "tasks/regression-semrel/gold.csv": (None, "\n", True),
    "tasks/probabilities-anger/gold.csv": (None, "\n", True),
    "tasks/ranking-robust03/gold.qrels.gz": (None, "\n", False),
    "tasks/text-sigmorphon22/gold.tsv": (None, "\n", False),
    "tasks/parsing-conll18/gold/en_ewt.conllu.gz": (None, "\n\n", False),
    "tasks/parsing-conll18/gold/vi_vtb.conllu.gz": (None, "\n\n", False),
}


@dataclass(frozen=True)
class Corpus:
    technology: str | None
    ending: str
    header: str
    items: list[str]

    def text(self, items):
        return self.header + "".join(item + self.ending for item in items)

    def answers(self, items):
        return answers_of(self.text(items), self.technology)

    def renumbered(self, items):
        """With the ids 0 to n, where the rows have ids."""
        if not self.header:
            return items
        separator = "\t" if "\t" in self.header else ","
        return [f"{number}{separator}{item.partition(separator)[2]}" for number, item in enumerate(items)]


@cache
def corpus(path, most=None):
    technology, ending, has_header = GOLDS[path]
    data = shared(path).read_bytes()
    text = (gzip.decompress(data) if path.endswith(".gz") else data).decode().replace("\r\n", "\n")
    items = [item.strip("\n") for item in text.split(ending) if item.strip()]
    header = items.pop(0) + "\n" if has_header else ""
    if most and "qrels" in path:
        # The first rows are all of one query, and few rows are relevant.
        most *= 4
        items = items[:: len(items) // most]
    return Corpus(technology, ending, header, items[:most])


def source(content, name="file"):
    return Source(name, content if isinstance(content, bytes) else content.encode())


def answers_of(text, technology=None, input=None):
    keys = None
    if technology:
        reader = load_technology(technology)
        keys = reader.answer_keys(reader.read_gold(source(text), SideFiles()))
    return Answers([source(text)], keys, input and source(input))


def holds(content, answers):
    return find_overlaps(source(content), [answers])[0]
