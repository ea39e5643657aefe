"""Golds that release 0.1.0 accepted keep its reading, even where a new gold is refused or read otherwise."""

import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.registry import load_technology
from evalsite.scoring.sources import Source
from evalsite.scoring.technology import SideFiles

WIDE = "1\tCats\tcat\tfeline\tNNS\t_\n2\tran\trun\tmove\tVBD\t_\n"
# A technology, a gold, and the rows and labels that release 0.1.0 found in it.
GOLDS = [
    ("ner", "Ann\tB-PER\tO\nLee\tI-PER\tB-LOC\nwon\tO\tO\n", 1, ("LOC",)),
    ("pos", WIDE, 1, ("feline", "move")),
    ("classification", "sentiment\n" + "a\nb\n" * 3, 7, ("sentiment", "a", "b")),
    ("classification", "id\tlabel\n1\t2,0\n2\t1,4\n", 2, ("2", "1,4")),
    ("classification", "id,label,gold\n1,a,x\n2,b,y\n", 2, ("a", "b")),
    ("classification", 'id\tlabel\ttext\n1\ta\t"One\nb\tc\td"\n', 2, ("a", "c")),
    ("translation", "<refset>\n<seg id=1>A cat.</seg>\n</refset>\n", 3, ()),
    ("grammar", "S A cat\nA 0 1|||UNK|||The|||REQUIRED|||-NONE-|||0\n", 1, ("UNK",)),
]


def read(key, text, *, first_release):
    technology = load_technology(key)
    technology.reads_as_first_release = first_release
    try:
        corpus = technology.read_gold(Source("gold", text.encode()), SideFiles()).corpus
    except InputError:
        return None
    return corpus.sentences, corpus.labels


@pytest.mark.parametrize(("key", "text", "rows", "labels"), GOLDS, ids=range(len(GOLDS)))
def test_the_first_reading_is_kept_and_is_not_that_of_a_new_gold(key, text, rows, labels):
    assert read(key, text, first_release=True) == (rows, labels)
    assert read(key, text, first_release=False) != (rows, labels)
