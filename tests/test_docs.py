"""The commands and Python in the docs run as written on synthetic files, and their links and paths exist.

The blocks of `plugins.md` and `deployment.md` have tests of their own.
"""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tasks.demo.corpora import Entities, GrammarErrors, Misspellings, Transcripts
from tests.processes.service import Service
from tests.scoring.technologies.parsing.treebanks import conllu
from tests.shared_data import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
# The benchmarks' results, and the notes that stand beside the code.
DEVELOPER_PAGES = [
    page for folder in ("benchmarks", "evalsite", "tasks") for page in sorted((ROOT / folder).rglob("*.md"))
]
# `make` is what runs this test, and the benchmarks and the other tests take minutes.
NOT_RUN = ("make ", "python -m benchmarks", ".venv/bin/python -m ", "export EVALSITE_URL=")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text())


def script(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    return "\n".join(line for line in lines if not line.startswith(NOT_RUN))


def entity_files():
    corpus = Entities(12_000)
    first, second = corpus.system(0.1, "a"), corpus.system(0.2, "b")
    other = Entities(6_000, seed=1)
    files = {"gold.conll": corpus.gold(), "a.conll": first, "b.conll": second, "output.conll": first}
    return files | {"other-gold.conll": other.gold(), "other-output.conll": other.system(0.2, "c")}


def spelling_files():
    corpus = Misspellings(3_000)
    clean = b"We received their letter and believe that the answer is separate .\n" * 40
    errors = b"recieved\treceived\nbeleive\tbelieve\n"
    return {
        "gold.tsv": corpus.gold(),
        "checker.txt": corpus.system(0.2, 1),
        "clean.txt": clean,
        "real.tsv": errors,
    }


def grammar_files():
    corpus = GrammarErrors(3_000)
    edits = dict.fromkeys(("gold.m2", "edits.m2", "flags.m2"), corpus.gold())
    return edits | {"corrected.txt": corpus.system(0.2, 1), "essays.txt": corpus.documents_file()}


def translation_files():
    corpus = GrammarErrors(2_000)
    names = ("reference.txt", "reference-a.txt", "reference-b.txt", "a.txt", "b.txt")
    return {name: corpus.system(0.3, name) for name in names} | {"docs.tsv": corpus.documents_file()}


def classification_files():
    return {"gold.csv": b"id,label\n1,joy\n2,anger\n", "system.csv": b"id,label\n2,joy\n1,joy\n"}


def regression_files():
    return {"gold.csv": b"PairID,Score\n1,0.7\n2,0.4\n", "system.csv": b"PairID,Pred_Score\n2,0.5\n1,0.6\n"}


def probability_files():
    return classification_files() | {"system.csv": b"id,joy,anger\n1,0.7,0.3\n2,0.4,0.6\n"}


def multilabel_files():
    return classification_files() | {"parents.csv": b"label,parent\njoy,positive\n"}


def text_files():
    corpus = Transcripts(2_000)
    return {"gold.txt": corpus.gold(), "system.txt": corpus.system(0.1, 1)}


def span_files():
    gold = b'{"id": 1, "text": "Ada is here", "spans": [[0, 3, "PER"]]}\n'
    return {"gold.jsonl": gold, "system.jsonl": b'{"id": 1, "spans": [[0, 2, "PER"]]}\n'}


def ranking_files():
    return {"gold.qrels": b"1 0 a 1\n2 0 b 1\n", "system.run": b"1 Q0 a 1 0.5 x\n2 Q0 a 1 0.5 x\n"}


def parsing_files():
    return dict.fromkeys(("gold.conllu", "system.conllu"), conllu("Dogs/2/nsubj bark/0/root").encode())


FILES = {
    "parsing": parsing_files,
    "text": text_files,
    "spans": span_files,
    "ranking": ranking_files,
    "regression": regression_files,
    "probabilities": probability_files,
    "multilabel": multilabel_files,
    "spelling": spelling_files,
    "grammar": grammar_files,
    "translation": translation_files,
    "classification": classification_files,
}
# The task that a page takes to exist already.
TASKS = {"reference": "entities", "participating": "wnut17"}
RUNNABLE = [
    page
    for page in PAGES
    if page.stem not in ("plugins", "deployment") and (script(page) or blocks(page, "python"))
]


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.stem)
def test_what_a_page_shows_runs(page, tmp_path):
    for name, content in FILES.get(page.stem, entity_files)().items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "task.yaml").write_text("".join(blocks(page, "yaml")[:1]))
    with Service(tmp_path) as service:
        environment = service.environment
        environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
        if "evalsite submit" in script(page) or page.stem in TASKS:
            service.start()
        if page.stem in TASKS:
            environment["EVALSITE_TOKEN"] = token = service.create_user("organiser", "--organiser")
            service.create_task(token, slug=TASKS[page.stem], technology="ner", gold="gold.conll")
        python = "\n".join(["import evalsite", *blocks(page, "python")])
        for command in (["bash", "-euo", "pipefail", "-c", script(page)], [sys.executable, "-c", python]):
            done = subprocess.run(
                command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
            )
            assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES + DEVELOPER_PAGES, ids=lambda page: page.stem)
def test_links_lead_to_pages_and_headings(page):
    text = re.sub(r"(?ms)^```.*?^```$|`[^`\n]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def prose_in_backticks(page):
    """What the page quotes outside its examples, and outside the lines that name their files."""
    text = re.sub(r"(?ms)^```.*?^```$|^`[^`\n]*`$", "", page.read_text())
    return re.findall(r"`([^`\n]+)`", text)


@pytest.mark.parametrize("page", PAGES + DEVELOPER_PAGES, ids=lambda page: page.stem)
def test_named_folders_and_source_files_exist(page):
    paths = [name for name in prose_in_backticks(page) if re.fullmatch(r"\w[\w./-]*(/|\.py)", name)]
    missing = [path for path in paths if not (ROOT / path).exists() and not (page.parent / path).exists()]
    assert missing == []


@pytest.mark.parametrize("page", PAGES + DEVELOPER_PAGES, ids=lambda page: page.stem)
def test_named_modules_exist(page):
    modules = re.findall(r"python -m (benchmarks\.[a-z][\w.]*)", page.read_text())
    modules += [
        name for name in prose_in_backticks(page) if re.fullmatch(r"(evalsite\.\w+|tasks)(\.\w+)+", name)
    ]
    paths = [ROOT / module.replace(".", "/") for module in modules]
    missing = [path for path in paths if not path.is_dir() and not path.with_suffix(".py").exists()]
    assert missing == []
