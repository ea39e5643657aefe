import csv
import io
import json
import shutil
import subprocess
import zipfile

import pytest

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.services.common.errors import Forbidden
from tasks.services.paper import exports
from tasks.services.people import teams
from tasks.services.submissions import accepting
from tasks.services.submissions.zip_export import export_submissions
from tests.tasks.builders import THREE_PHASES, make_task, make_user, send, standings, system_file

AWKWARD = r"=1+1 \input{x} 50% $_#&^^M~ é ħ 中文 Ж 😀 ../.."


@pytest.fixture
def filled(task, run_jobs):
    send(task, name=AWKWARD)
    teams.update_team(Viewer.of(make_user("team-a"), task), name=AWKWARD)
    send(task, "team-b", 0.5)
    send(task, "team-b", 0.9, contrastive=True)
    run_jobs()
    return task


def compile_latex(document, folder):
    (folder / document.name).write_bytes(document.data)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", document.name]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=120)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log
    return log


def test_csv_and_json_hold_the_leaderboard(filled, visitor):
    top = standings(filled).rows[0]
    rows = list(csv.DictReader(io.StringIO(exports.export_results(Viewer.of(visitor, filled), "csv").text())))
    assert [(row["rank"], row["group"], row["entry"]) for row in rows] == [
        ("1", "1", "primary"),
        ("2", "2", "primary"),
        ("", "", "contrastive"),
    ]
    assert (rows[0]["team"], float(rows[0]["f1_low"])) == ("'" + AWKWARD, top.metrics["f1"]["low"])
    exported = json.loads(exports.export_results(Viewer.of(visitor, filled), "json").data)
    assert (exported["format"], exported["rows"][0]["metrics"]) == (1, top.metrics)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_whatever_the_names(filled, organiser, run_jobs, tmp_path):
    other = make_task("other", text=THREE_PHASES)
    for track in ("ner", "tags"):
        send(other, track=track)
    run_jobs()
    documents = [
        exports.export_results(Viewer.of(organiser, filled), "tex"),
        exports.export_results(Viewer.of(organiser, other), "tex", track="overall"),
        exports.export_results(Viewer.of(organiser, other), "tex", phase="dev"),
    ]
    score = standings(filled).rows[0].metrics["f1"]
    assert f"[{100 * score['low']:.2f}, {100 * score['high']:.2f}] & no" in documents[0].text()
    assert r"\input" not in documents[0].text()
    for document in documents:
        compile_latex(document, tmp_path)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_has_a_line_between_two_bands_and_fits_its_page(task, organiser, run_jobs, tmp_path):
    for seed, quality in enumerate([0.9, 0.9, 0.5, 0.5]):
        send(task, f"team-{seed}", quality, seed=seed)
    run_jobs()
    document = exports.export_results(Viewer.of(organiser, task), "tex")
    body = document.text().partition("\\endfoot\n")[2].partition("\\end")[0]
    assert [line.split(" & ")[:3] for line in body.splitlines()] == [
        ["1", "1--2", "a"],
        ["2", "1--2", "a"],
        [r"\midrule"],
        ["3", "3--4", "b"],
        ["4", "3--4", "b"],
    ]
    assert "Overfull" not in compile_latex(document, tmp_path)


def test_the_zip_has_each_file_as_sent_under_a_harmless_path(filled, organiser):
    upload = Source("../../e v:il.conll", system_file(0.7).data)
    accepting.submit(Viewer.of(make_user("team-a"), filled), upload)
    with export_submissions(Viewer.of(organiser, filled)) as file, zipfile.ZipFile(file) as archive:
        index = list(csv.DictReader(io.StringIO(archive.read("index.csv").decode("utf-8-sig"))))
        assert [row["status"] for row in index] == ["scored"] * 3 + ["queued"]
        assert archive.read(index[-1]["file"]) == upload.data
        assert not any(".." in name or ":" in name for name in archive.namelist())
    with pytest.raises(Forbidden):
        export_submissions(Viewer.of(make_user("team-a"), filled))
