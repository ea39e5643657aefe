import csv
import io
import shutil
import subprocess

import pypdfium2
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tasks.disclosure import Viewer
from tasks.models import Submission, Task, Team
from tasks.services.common.errors import Forbidden, NotFound
from tasks.services.overall.matrix import matrix
from tasks.services.overall.progress import progress
from tasks.services.paper.exports import CONTENTS, export_results
from tests.tasks.builders import THREE_PHASES, make_task, make_user, report, send, standings
from tests.tasks.services.overall.large_task import large_task
from tests.tasks.services.overall.test_ranking import TWO_TRACKS, send_both
from tests.tasks.views.pages import client_of, post, words

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def test_the_matrix_agrees_with_every_leaderboard(organiser, visitor):
    task = large_task("many", tracks=4, teams=8)
    for user in (visitor, organiser):
        found = matrix(Viewer.of(user, task))
        for column in found.columns:
            rows = standings(task, user, track=column.key).rows
            entered = [row for row in found.rows if column.key in row.scores]
            assert {row.team: row.scores[column.key] for row in entered} == {
                row.team: row.metrics["f1"] for row in rows
            }
            marked = {row.team for row in found.rows if column.key in row.could_be_first}
            assert marked == {row.team for row in rows if row.best_rank == 1}
            assert 0 < len(marked) < len(rows)
        overall = standings(task, user, track="overall").rows
        assert [(row.rank, row.team, row.overall) for row in found.rows] == [
            *((row.rank, row.team, row.metrics["overall"]["value"]) for row in overall),
            (None, "Team 8", None),
        ]


def test_its_queries_do_not_grow_with_tracks_or_teams(db, client):
    large_task("small", tracks=2, teams=3)
    large_task("large", tracks=9, teams=12)
    for page in ("leaderboard/matrix/", "leaderboard/?track=overall"):
        counts = []
        for slug in ("small", "large"):
            with CaptureQueriesContext(connection) as queries:
                assert "Team 3" in client.get(f"/tasks/{slug}/{page}").text
            counts.append(len(queries))
        assert counts[0] == counts[1]


def test_tracks_that_cannot_be_averaged_have_a_matrix_too(db, client):
    task = large_task("many", tracks=2, teams=3)
    Task.objects.update(overall_ranking=False)
    Team.objects.filter(name="Team 1").update(anonymous=True)
    page = words(client.get("/tasks/many/leaderboard/matrix/"))
    assert "Team 2" in page
    assert not any(word in page for word in ("Overall", "Team 1", "xlm_roberta"))
    assert b"lang2" in export_results(Viewer.of(make_user("a"), task), "tex", content="matrix").data


def test_a_blind_phase_shows_in_no_matrix_progress_or_export(db, run_jobs):
    task = make_task(text=THREE_PHASES)
    for track in ("ner", "tags"):
        send(task, phase="test", track=track)
    run_jobs()
    viewer = Viewer.of(make_user("team-a"), task)
    assert matrix(viewer, phase="test").rows == progress(viewer, phase="test").steps == []
    for content, formats in CONTENTS.items():
        with pytest.raises(Forbidden):
            export_results(viewer, formats[0], phase="test", track="overall", content=content)


def test_a_team_sees_its_own_progress(db, run_jobs):
    task = make_task(text=TWO_TRACKS)
    plan = (("one", 0.7), ("two", 0.8), ("one", 0.9))
    sent = [send(task, "a", quality, track=track) for track, quality in plan]
    send_both(task, "b", 0.95)
    run_jobs()
    first, second, third = (report(each).metrics["f1"]["value"] for each in sent)
    steps = progress(Viewer.of(make_user("a"), task)).steps
    assert [(step.tracks, step.overall and step.overall["value"]) for step in steps] == [
        (1, None),
        (2, pytest.approx((first + second) / 2, abs=1e-4)),
        (2, pytest.approx((third + second) / 2, abs=1e-4)),
    ]
    assert "Progress in Overall" in words(client_of("a").get("/tasks/demo/submissions/"))


def test_the_rules_are_set_on_the_page_and_each_subset_has_its_head_to_head(db, run_jobs, client):
    task = make_task(text=TWO_TRACKS)
    send_both(task, "a", 0.95)
    send_both(task, "b", 0.7)
    run_jobs()
    organiser = client_of("organiser")
    address = "/tasks/demo/organise/settings/"
    fields = {"title": "T", "time_zone": "UTC", "registration": "open", "overall_ranking": "on"}
    assert "Line 1: " in post(organiser, address, **fields, overall_weights="one: heavy")
    assert "There is no track" in post(organiser, address, **fields, overall_subsets="pair: one, three")
    post(organiser, address, **fields, overall_weights="one: 2\r\ntwo: 0.5", overall_subsets="pair: one, two")
    task.refresh_from_db()
    assert (task.overall_weights, task.overall_subsets) == ({"one": 2, "two": 0.5}, {"pair": ["one", "two"]})
    assert "one: 2\ntwo: 0.5" in organiser.get(address).text
    assert "Overall: pair" in words(client.get("/tasks/demo/leaderboard/"))
    assert "(a) is better than" in words(client.get("/tasks/demo/head-to-head/?track=overall:pair"))


def test_the_chart_of_pairs_shows_what_the_ranges_rest_on(organiser, visitor, run_jobs):
    task = make_task(text=TWO_TRACKS)
    for team, quality in (("a", 0.95), ("b", 0.81), ("c", 0.8)):
        send_both(task, team, quality)
    run_jobs()
    for user in (visitor, organiser):
        for track in ("one", "overall"):
            chart = export_results(Viewer.of(user, task), "svg", track=track, content="pairs").text()
            # The first beats the two others, which cannot be told apart.
            assert [chart.count(f'fill="{colour}"') for colour in ("#3546c8", "#f3cf95", "#f1f2f6")] == [
                2,
                2,
                2,
            ]
    with pytest.raises(NotFound, match="svg, pdf"):
        export_results(Viewer.of(visitor, task), "csv", content="pairs")


def compiled(folder, document):
    (folder / "paper.tex").write_bytes(document)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    log = subprocess.run(command, cwd=folder, capture_output=True, timeout=120).stdout.decode(
        errors="replace"
    )
    assert "Output written" in log, log
    pages = pypdfium2.PdfDocument((folder / "paper.pdf").read_bytes())
    return log, " ".join(page.get_textpage().get_text_range() for page in pages)


@needs_latex
def test_the_tables_hold_every_track_and_no_name_leaves_its_column(visitor, db, tmp_path):
    task = large_task("many", tracks=28, teams=5)
    Team.objects.filter(name="Team 2").update(name="W" * 40)
    Team.objects.filter(name="Team 3").update(name="北京大学自然语言处理")
    Submission.objects.filter(team__name="Team 1").update(by_organiser=True)
    viewer = Viewer.of(visitor, task)
    log, text = compiled(tmp_path, export_results(viewer, "tex", track="overall").data)
    assert r"Overfull \hbox" not in log
    assert {f"lang{number}" for number in range(1, 29)} <= set(text.split())
    assert "(organiser)" in text
    rows = list(csv.DictReader(io.StringIO(export_results(viewer, "csv", content="matrix").text())))
    best = standings(task, track="lang28").rows[0]
    (row,) = (row for row in rows if row["team"] == best.team)
    assert (float(row["lang28"]), row["lang28.could_be_first"].lower()) == (
        best.metrics["f1"]["value"],
        "true",
    )
    assert (rows[-1]["rank"], rows[-1]["lang28"]) == ("", "")


@needs_latex
def test_the_method_cites_what_it_used(visitor, db, tmp_path):
    viewer = Viewer.of(visitor, large_task("many", tracks=2, teams=3))
    text, tex, bib = (
        export_results(viewer, each, track="overall", content="method") for each in CONTENTS["method"]
    )
    assert "the mean of F1 over 2 tracks" in text.text()
    assert "(Efron, 1982)" in text.text()
    assert "Eiselen" not in text.text()
    assert bib.text().count("@") == tex.text().count(r"\citep") == 4
    opening = rb"\documentclass{article}\usepackage{natbib}\begin{document}"
    assert "95%" in compiled(tmp_path, opening + tex.data + rb"\end{document}")[1]


def test_the_matrix_opens_from_any_track_even_without_results(db, client):
    make_task(text=TWO_TRACKS)
    assert "No scores yet" in words(client.get("/tasks/demo/leaderboard/matrix/?track=one"))
