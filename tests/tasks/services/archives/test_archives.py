import io
import json
import zipfile

import msgspec
import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import Evaluation, Task
from tasks.services import archives
from tasks.services.common import audit
from tasks.services.common.errors import Conflict, Forbidden
from tasks.services.golds import gold_versions
from tasks.services.golds.parsing import GoldFiles
from tasks.services.people import teams
from tasks.services.setup import content, phases
from tasks.services.submissions import accepting, entries, history
from tests.tasks.builders import THREE_PHASES, make_task, make_user, ranked, send, standings, system_file


def exported(task):
    with archives.export_task(Viewer.of(make_user("organiser"), task)) as file:
        return Source("task.zip", file.read())


def without_ids(board):
    board = msgspec.to_builtins(board) | {"task": None}
    for kind in ("rows", "contrastive", "disqualified", "unranked"):
        for row in board[kind]:
            row.update(team_id=None, submission_id=None, submissions=list(row["submissions"]))
    return board


def rewritten(archive, name, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive.data)) as old, zipfile.ZipFile(file, "w") as new:
        for each in old.namelist():
            new.writestr(each, change(old.read(each)) if each.startswith(name) else old.read(each))
    return Source(archive.name, file.getvalue())


def test_an_imported_task_has_the_same_leaderboards(organiser, visitor, run_jobs):
    task = make_task(
        text=THREE_PHASES, extra="validation: holdout\npages: [{title: Rules, text: Be fair.}]\n"
    )
    content.add_download(Viewer.of(organiser, task), Source("train.txt", b"data"))
    accepting.add_baseline(Viewer.of(organiser, task), system_file(0.5), phase="test", track="ner")
    chosen = send(task, track="ner", quality=0.9)
    for team, track in (("team-a", "ner"), ("team-a", "tags"), ("team-b", "ner"), ("team-b", "tags")):
        send(task, team, track=track, seed=team)
    send(task, "team-b", 0.7, track="ner", contrastive=True)
    accepting.submit(Viewer.of(make_user("team-b"), task), Source("bad.conll", b"x\n"), track="ner")
    cheat = send(task, "team-c", track="ner")
    run_jobs()
    entries.choose_primary(make_user("team-a"), chosen.pk)
    entries.disqualify_entry(organiser, cheat.pk, "Used the test set")
    teams.update_team(Viewer.of(make_user("team-b"), task), anonymous=True)
    gold_versions.set_gold(
        Viewer.of(organiser, task), GoldFiles(system_file(0.95)), phase="test", track="ner"
    )
    with pytest.raises(Conflict, match="rescoring"):
        exported(task)
    run_jobs()
    phases.close_phase(Viewer.of(organiser, task), "test")
    phases.grant_extension(Viewer.of(organiser, task), chosen.team_id, "2999-01-01", phase="test")

    owner = make_user("owner", organiser=True)
    copy = archives.import_task(owner, exported(task), slug="copy")
    assert run_jobs() == 0
    assert len(ranked(copy, owner, track="ner")) == 3
    for track in ("ner", "tags", "overall"):
        assert without_ids(standings(copy, owner, track=track)) == without_ids(
            standings(task, organiser, track=track)
        )
    assert standings(copy).rows == []
    assert content.get_page(Viewer.of(visitor, copy), "rules").text == "Be fair."
    assert (
        content.list_downloads(Viewer.of(visitor, copy)).count(),
        phases.list_extensions(Viewer.of(owner, copy)).count(),
    ) == (
        1,
        1,
    )
    reports = history.list_submissions(Viewer.of(owner, copy), everyone=True)
    assert [each.status for each in reports].count("invalid") == 1
    assert len(history.submission_scorings(*history.find_submission(owner, reports[0].id))) == 2
    assert (
        audit.audit_log(Viewer.of(owner, copy))
        .filter(action="entry disqualified", actor="organiser")
        .exists()
    )


def test_local_namesakes_get_nothing_of_an_imported_task(task, organiser, run_jobs):
    send(task)
    copy = archives.import_task(make_user("owner", organiser=True), exported(task), slug="copy")
    assert copy.teams.get().imported_members == ["team-a"]
    assert len(history.list_submissions(Viewer.of(make_user("team-a"), copy))) == 0
    with pytest.raises(Forbidden):
        archives.export_task(Viewer.of(organiser, copy))
    send(copy, quality=0.5)
    run_jobs()
    assert [team for team, _ in ranked(copy)] == ["team-a", "team-a-2"]


def test_an_undefined_score_travels_in_an_archive(task, organiser, run_jobs):
    send(task)
    run_jobs()
    undefined = dict.fromkeys(("value", "low", "high")) | {
        "reliable": False,
        "method": "none",
        "reason": "No.",
    }
    evaluation = Evaluation.objects.get()
    evaluation.estimates["recall"] = undefined
    evaluation.save()
    copy = archives.import_task(organiser, exported(task), slug="copy")
    assert Evaluation.objects.get(gold__phase__task=copy).estimates["recall"] == undefined


def test_importing_needs_approval_and_a_free_slug(task, organiser):
    with pytest.raises(Forbidden):
        archives.import_task(make_user("team-a"), exported(task), slug="copy")
    with pytest.raises(Conflict, match="taken"):
        archives.import_task(organiser, exported(task))


def _first(**changes):
    return lambda data: json.dumps([json.loads(data)[0] | changes]).encode()


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("task.json", lambda data: data.replace(b'{"format":1', b'{"format":2', 1), "later release"),
        ("task.json", lambda data: data[:100], "not part of a task archive"),
        ("submissions", _first(team="nobody"), "do not fit"),
        ("submissions", _first(evaluations=[]), "do not fit"),
        ("submissions", lambda data: data.replace(b'"link":""', b'"link":"javascript:x"'), "Bad link"),
        ("submissions", lambda data: data.replace(b'"recall"', b'"other"'), "do not fit"),
        ("counts", lambda data: data[:50], "damaged"),
        ("files", lambda data: data[:3000], "damaged|do not fit"),
    ],
)
def test_a_changed_archive_is_refused_whole(task, organiser, run_jobs, name, change, words):
    send(task)
    run_jobs()
    with pytest.raises(InputError, match=words):
        archives.import_task(organiser, rewritten(exported(task), name, change), slug="copy")
    assert Task.objects.count() == 1
