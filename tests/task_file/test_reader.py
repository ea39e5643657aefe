import contextlib
import random
import subprocess
import sys

import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.task_file import read_task_file

SMALLEST = "slug: demo\ntitle: Demo\ntechnology: ner\ngold: gold.conll\n"
FULL = """\
slug: demo
title: Demo
terms: terms.md
daily_quota: 5
pages:
  - {title: Data, file: pages/data.md}
downloads: [train.zip]
tracks:
  - slug: ner
    technology: ner
    gold: ner.conll
    documents: ner.docs
    baselines: [crf.conll]
  - slug: mt
    technology: translation
phases:
  - slug: dev
  - slug: test
    blind: yes
    daily_quota: unlimited
    input: source.txt
    tracks:
      ner: {gold: test.conll}
      mt: {gold: a.txt, references: [b.txt]}
"""


def read(text):
    return read_task_file(Source("task.yaml", text.encode()))


def refusal(text):
    with pytest.raises(InputError) as caught:
        read(text)
    return caught.value.problems[0]


def test_the_smallest_file_stands_for_one_track_and_one_phase():
    file = read(SMALLEST)
    assert list(file.data) == [("main", "main")]
    assert file.tracks[0].values == {"slug": "main", "technology": "ner"}


def test_a_task_file_lists_each_path_once():
    assert read_task_file(Source("task.yaml", FULL.encode())).files == [
        *("terms.md", "pages/data.md", "train.zip", "ner.conll", "ner.docs", "crf.conll"),
        *("source.txt", "test.conll", "a.txt", "b.txt"),
    ]


def test_defaults_pass_down_but_side_files_stay_with_their_gold():
    file = read(FULL)
    assert [phase.values["daily_quota"] for phase in file.phases] == [5, None]
    assert set(file.data) == {("dev", "ner"), ("test", "ner"), ("test", "mt")}
    assert set(file.data["dev", "ner"].values) == {"gold", "documents", "baselines"}
    assert set(file.data["test", "ner"].values) == {"gold", "input"}


def test_text_stays_text():
    file = read(
        "slug: 007\ntitle: a\u2028b\ntechnology: pos\ngold: 1.10\nlanguage: no\nlabels: [NO, null, 01, ~]\n"
    )
    assert file.task.values == {"slug": "007", "title": "a\u2028b"}
    assert file.files == ["1.10"]
    assert file.tracks[0].values["language"] == "no"
    assert file.tracks[0].values["labels"] == ["NO", "null", "01", "~"]


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("  ", "\xa0\xa0").replace("slug: ", "slug:\xa0"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  \n\n").rstrip("\n"),
        lambda text: f"# My task\n---\n{text}...\n",
        lambda text: text.replace("slug:", "Slug:").replace("daily_quota", "Daily-Quota"),
        lambda text: text.replace("pages/data.md", "pages\\data.md"),
    ],
)
def test_other_ways_of_saving_give_the_same_task(rewrite):
    def content(file):
        return file.files, [block.values for block in (*file.tracks, *file.phases)], list(file.data)

    assert content(read(rewrite(FULL))) == content(read(FULL))


def test_anchors_and_merges():
    file = read(SMALLEST + "phases:\n  - &dev {slug: a, daily_quota: 3}\n  - {<<: *dev, slug: b}\n")
    assert [phase.values for phase in file.phases] == [{"slug": s, "daily_quota": 3} for s in "ab"]


@pytest.mark.parametrize(
    ("extra", "line", "words"),
    [
        ("blnd: true\n", 5, "Did you mean blind?"),
        ("phases:\n  - slug: a\n    colour: red\n", 7, "'colour' is unknown"),
        ("title: Again\n", 5, "also on line 2"),
        ("blind: maybe\n", 5, "neither true nor false"),
        ("blind:\n", 5, "neither true nor false"),
        ("daily_quota: 1.5\n", 5, "not a whole number"),
        ("tolerance: nan\n", 5, "not a number"),
        ("tolerance: 1,500\n", 5, "thousands separator"),
        ("summary: a: b\n", 5, "not valid YAML"),
        ("phases:\n\t- slug: a\n", 6, "Indent with spaces"),
        ("summary: é\x07\n", 5, "control character"),
        ("phases: [{slug: a}, {slug: a}]\n", 5, "used twice"),
        ("phases: [{slug: a, tracks: {b: {gold: x}}}]\n", 5, "no track 'b'"),
        ("tracks: [{slug: a, gold: x}]\nphases: [{slug: b, gold: y}]\n", 6, "Both the track"),
        ("summary: *nothing\n", 5, "no anchor"),
        ("labels: &loop [*loop]\n", 5, "no anchor"),
        ("---\nslug: other\n", 6, "second YAML document"),
        ("options: " + "[" * 33 + "]" * 33, 5, "nests more than 32"),
        ("options: " + "[" * 500_000, 5, "nest"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_named_with_its_line(extra, line, words):
    problem = refusal(SMALLEST + extra)
    assert (problem.file, problem.line) == ("task.yaml", line)
    assert words in str(problem)


@pytest.mark.parametrize("key", ["slug", "title", "technology", "gold"])
def test_a_missing_key_is_named(key):
    text = "".join(line for line in SMALLEST.splitlines(keepends=True) if not line.startswith(key))
    assert refusal(text).cause == f"The key {key} is missing."


def test_aliases_cannot_blow_a_small_file_up():
    levels = "".join(f"  k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(12))
    assert "limit of 50,000 values" in refusal(f"{SMALLEST}options:\n  k0: &k0 x\n{levels}").cause


def test_a_large_file_is_refused():
    assert "larger than 1 MB" in refusal(SMALLEST + "#" * 2**20).cause


def test_mangled_files_end_in_a_task_or_an_input_error():
    rng, accepted = random.Random(0), 0
    for _ in range(1500):
        signs = list(FULL)
        for _ in range(rng.randint(1, 3)):
            signs[rng.randrange(len(signs))] = rng.choice(
                [*"\n :-[]{},&*!|>'\"%#?\\\t", "", "<<: ", '"\\ud800"']
            )
        with contextlib.suppress(InputError):
            accepted += bool(read("".join(signs)).files)
    assert 0 < accepted < 1500


def test_the_reader_needs_no_django():
    code = "import sys, evalsite.task_file; sys.exit('django' in sys.modules or 'pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
