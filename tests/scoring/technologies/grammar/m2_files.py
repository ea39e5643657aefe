"""Builds small synthetic M2 files, and scores them."""

from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles

WORDS = ["the", "a", "café", "cat", "sat", "on", "#", "NA", '"', ",", "S", "A"]


def edit(start, end, correction, kind="Other", annotator=0):
    return f"A {start} {end}|||{kind}|||{correction}|||REQUIRED|||-NONE-|||{annotator}\n"


def block(sentence, *edits):
    return f"S {sentence}\n" + "".join(edit(*fields) for fields in edits) + "\n"


def source(text, name):
    return text if isinstance(text, Source) else Source(name, text.encode())


def read(gold, key="grammar", **options):
    technology = load_technology(key, options)
    return technology, technology.read_gold(source(gold, "gold.m2"), SideFiles())


def count(gold, system, **options):
    technology, parsed = read(gold, **options)
    return technology.count(parsed, source(system, "system"))


def values(counts):
    return {m.key: float(m.value(counts.total(m.columns))) for m in load_technology("grammar").metrics}


def score(gold, system, **options):
    return values(count(gold, system, **options))


def totals(counts, *columns):
    return tuple(int(counts.columns[name].sum()) for name in columns)


def random_edits(rng, length, annotator=0):
    edits, start = [], rng.randrange(3)
    while (end := start + rng.choice([0, 1, 1, 2])) <= length:
        correction = " ".join(rng.choices(WORDS[:4], k=rng.randint(start == end, 2)))
        edits.append((start, end, correction, rng.choice(["Det", "Noun", "Noun", "UNK"]), annotator))
        start = end + rng.randint(1, 3)
    return edits


def random_files(rng, annotators=2, sentences=8):
    """For each sentence: a gold block, a system's M2 block, and that system's corrected line."""
    rows = []
    for _ in range(sentences):
        tokens = ["So", *rng.choices(WORDS, k=rng.randint(1, 8))]
        gold = [edit for number in range(annotators) for edit in random_edits(rng, len(tokens), number)]
        system = (
            [edit for edit in gold if edit[-1] == 0] if rng.random() < 0.4 else random_edits(rng, len(tokens))
        )
        corrected = list(tokens)
        for start, end, correction, *_ in reversed(system):
            corrected[start:end] = correction.split()
        text = " ".join(tokens)
        rows.append((block(text, *gold), block(text, *system), " ".join([*corrected, "."]) + "\n"))
    return rows


def joined(rows):
    return ["".join(column) for column in zip(*rows, strict=True)]
