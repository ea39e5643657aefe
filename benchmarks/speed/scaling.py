"""How time and memory grow with ten times the input, for scores with intervals, on synthetic files."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import evalsite
from benchmarks.speed.inputs import Files
from benchmarks.speed.timing import print_table, seconds, time_function

HEADER = ("Work", "Usual, s", "10x, s", "Growth", "Usual, MB", "10x, MB", "Growth", "Target")
LARGEST_GROWTH = 12
USUAL_ROWS = 50_000
WORDS_A_TEXT = 20

# The lines of a gold and of a system.
Lines = tuple[list[str], list[str]]


def run(folder: Path) -> None:
    print_table(HEADER, _rows(folder))


def every_interval(files: Files) -> int:
    return len(evalsite.score(files.gold, files.systems, technology=files.technology).records())


def _rows(folder: Path) -> Iterator[tuple[str, ...]]:
    for work, technology, make_lines in CASES:
        warm_up = write_files(folder, technology, make_lines, USUAL_ROWS // 10)
        timings = []
        for rows in (USUAL_ROWS, 10 * USUAL_ROWS):
            files = write_files(folder, technology, make_lines, rows)
            timings.append(time_function(every_interval, files, warm_up, repeats=3))
        usual, large = timings
        time_growth = large.seconds / usual.seconds
        memory_growth = large.megabytes / usual.megabytes
        is_met = max(time_growth, memory_growth) <= LARGEST_GROWTH
        yield (
            work,
            *(seconds(timing.seconds) for timing in timings),
            f"{time_growth:.1f}x",
            *(f"{timing.megabytes:,.0f}" for timing in timings),
            f"{memory_growth:.1f}x",
            f"{LARGEST_GROWTH}x" if is_met else f"{LARGEST_GROWTH}x, **missed**",
        )


def write_files(folder: Path, technology: str, make_lines: Callable[..., Lines], rows: int) -> Files:
    """The system's lines below the first are shuffled."""
    random = np.random.default_rng(0)
    gold, system = make_lines(random, rows)
    system[1:] = [system[line] for line in 1 + random.permutation(len(system) - 1)]
    paths = [folder / f"{name}-{rows}.txt" for name in ("gold", "system")]
    for path, lines in zip(paths, (gold, system), strict=True):
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return Files(technology, str(paths[0]), [str(paths[1])], None)


def _tables(heading: str, gold, system, spelling: str = "row-{}", rows_a_document: int = 0) -> Lines:
    gold_lines, system_lines = (
        [f"id\t{heading}", *(f"{spelling.format(row)}\t{answer}" for row, answer in enumerate(answers))]
        for answers in (gold, system)
    )
    if rows_a_document:
        documents = ["document", *(f"d{row // rows_a_document}" for row in range(len(gold)))]
        gold_lines = list(map("{}\t{}".format, gold_lines, documents))
    return gold_lines, system_lines


def _drawn(random, shape, kinds: int) -> tuple[np.ndarray, np.ndarray]:
    """Numbers of which few are common, and the same with a third drawn anew."""
    gold, other = (kinds ** random.random((2, *shape))).astype(int)
    return gold, np.where(random.random(shape) < 1 / 3, other, gold)


def _classes(random, rows: int, labels: int = 6, **layout) -> Lines:
    return _tables("label", *(answers.tolist() for answers in _drawn(random, (rows,), labels)), **layout)


def _numbers(random, rows: int, **layout) -> Lines:
    gold = random.normal(size=rows)
    return _tables("score", gold.tolist(), (gold + random.normal(size=rows)).tolist(), **layout)


def _probabilities(random, rows: int, **layout) -> Lines:
    truth = random.normal(size=rows)
    guess = 1 / (1 + np.exp(-truth - random.normal(size=rows)))
    return _tables("label", ((truth > 0.5) * 1).tolist(), guess.tolist(), **layout)


def _label_sets(random, rows: int, labels: int = 12) -> Lines:
    sides = _drawn(random, (rows, 3), labels)
    return _tables("labels", *([",".join(f"c{n}" for n in set(row)) for row in s.tolist()] for s in sides))


def _texts(random, words: int) -> Lines:
    sides = _drawn(random, (words // WORDS_A_TEXT, WORDS_A_TEXT), 20_000)
    return _tables("answer", *([" ".join(f"w{n}" for n in row) for row in s.tolist()] for s in sides))


def _spans(random, words: int) -> Lines:
    text = "word " * WORDS_A_TEXT
    files = [], []
    for lines, side in zip(files, _drawn(random, (words // WORDS_A_TEXT, 3), 6), strict=True):
        for row, kinds in enumerate(side.tolist()):
            spans = [
                {"start": 30 * place, "end": 30 * place + 5 * kind - 1, "label": f"c{kind % 3}"}
                for place, kind in enumerate(kinds)
            ]
            lines.append(json.dumps({"id": f"row-{row}", "text": text, "spans": spans}))
    return files


def _runs(random, pairs: int, depth: int) -> Lines:
    grades = random.choice(3, pairs, p=(0.8, 0.15, 0.05))
    scores = grades + random.normal(size=pairs)
    gold = [f"{pair // depth} 0 doc-{pair} {grade}" for pair, grade in enumerate(grades.tolist())]
    run = [f"{pair // depth} Q0 doc-{pair} 0 {score:.3f} run" for pair, score in enumerate(scores.tolist())]
    return gold, run


_LONG_ID = "https://example.org/collections/shared-task/test-set/{}/annotations/final-version.json"
CASES = (
    ("Classification", "classification", _classes),
    ("Classification, 1,000 labels", "classification", partial(_classes, labels=1_000)),
    ("Classification, long ids", "classification", partial(_classes, spelling=_LONG_ID)),
    ("Classification, 5 rows a document", "classification", partial(_classes, rows_a_document=5)),
    ("Regression", "regression", _numbers),
    ("Regression, 5 rows a document", "regression", partial(_numbers, rows_a_document=5)),
    ("Probabilities", "probabilities", _probabilities),
    ("Probabilities, 5 rows a document", "probabilities", partial(_probabilities, rows_a_document=5)),
    ("Multi-label", "multilabel", _label_sets),
    ("Multi-label, 1,000 labels", "multilabel", partial(_label_sets, labels=1_000)),
    ("Text", "text", _texts),
    ("Spans", "spans", _spans),
    ("Ranking, 10 documents a query", "ranking", partial(_runs, depth=10)),
    ("Ranking, 1,000 documents a query", "ranking", partial(_runs, depth=1_000)),
)
