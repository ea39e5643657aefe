"""Everything that a release stored opens today, and gives the answers that the release gave."""

import json
import math
import shutil
import subprocess
from pathlib import Path

import pytest

import evalsite
from evalsite.scoring.files.sources import Source
from tasks.services.archives.importing import import_task
from tasks.services.people.accounts import create_token
from tests import command
from tests.processes import stores
from tests.processes.service import Service, on_postgres
from tests.stored_instance import RELEASES, token_of
from tests.stored_instance.corpora import CORPORA
from tests.tasks.builders import make_user

pytestmark = pytest.mark.parametrize("release", sorted(RELEASES.iterdir()), ids=lambda path: path.name)
# Sentences, whose wording may change.
PROSE = ("basis", "explanation", "notes")
RANK_RANGE = ("best_rank", "worst_rank", "group")


def recorded(release):
    return [json.loads(line) for line in (release / "answers.jsonl").read_text().splitlines()]


def as_shown_today(fields):
    kept = {key: value for key, value in fields.items() if key not in PROSE}
    if needed := kept.get("tokens_needed"):
        # It is shown to two digits, rounded up. The first release showed three.
        step = 10 ** max(len(str(needed)) - 2, 0)
        kept["tokens_needed"] = math.ceil(needed / step) * step
    if "overall" in (kept.get("metrics") or ()) and kept.get("best_rank") is None:
        # The first release gave the overall ranking no rank ranges.
        kept = {key: value for key, value in kept.items() if key not in RANK_RANGE}
    if kept.get("method") == "combined":
        # Participants now get a more cautious overall interval, which here moves only its last digit.
        kept |= {end: pytest.approx(kept[end], abs=1.5e-4) for end in ("low", "high")}
    return kept


def differences(then, now, place=""):
    """Where `now` lacks or has changed what `then` held. It may have gained fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in as_shown_today(then).items():
            yield from differences(value, now.get(key, "nothing"), f"{place}/{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for number, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{place}/{number}")
    elif now != (pytest.approx(then) if isinstance(then, float) else then):
        yield f"{place} was {then!r} and is {now!r}"


def assert_same_answers(service, release):
    found = []
    for record in recorded(release):
        user, path = record["user"], record["path"]
        response = service.api("GET", path, user and token_of(user))
        found += differences(record["answer"], response.json(), f"{user} {path}")
    assert not found, "\n".join(found)


def assert_it_carries_on(service, release):
    """A stored token sends a stored team's file, and the stored gold scores it as it did then."""
    shutil.unpack_archive(release / "local-files.zip", service.folder)
    place = {"phase": "open", "track": "ner"}
    with evalsite.Client(service.url, token_of("team-c")) as client:
        before = {row["name"]: row for row in client.leaderboard("live", **place)["rows"]}
        client.submit("live", service.folder / "inputs/ner/a.txt", name="again", wait=True, **place)
        service.wait_until_idle()
        after = {row["name"]: row for row in client.leaderboard("live", **place)["rows"]}
    assert after["again"]["metrics"]["f1"]["value"] == before["synthetic a"]["metrics"]["f1"]["value"]
    assert after["again"]["team"] == "team-c"
    assert not service.sql("SELECT kind FROM tasks_job WHERE state = 'failed'")


def test_its_data_folder_is_migrated_in_place(release, tmp_path):
    shutil.unpack_archive(release / "data-folder.zip", tmp_path / "data")
    with Service(tmp_path) as service:
        assert_same_answers(service.start(), release)
        assert_it_carries_on(service, release)


def test_its_postgresql_database_is_migrated_in_place(release, postgres, tmp_path):
    shutil.unpack_archive(release / "data-folder.zip", tmp_path / "data")
    (tmp_path / "data/evalsite.sqlite3").unlink()
    with on_postgres(postgres, tmp_path) as service:
        load = [stores.program("pg_restore"), "--dbname", service.environment["DATABASE_URL"]]
        subprocess.run([*load, release / "postgres.dump"], check=True)
        assert_same_answers(service.start(), release)
        assert_it_carries_on(service, release)


def test_its_backup_is_restored_on_sqlite(release, tmp_path):
    with Service(tmp_path) as service:
        service.run("restore", release / "backup.zip")
        assert_same_answers(service.start(), release)


def test_its_backup_is_restored_on_postgresql(release, postgres, tmp_path):
    with on_postgres(postgres, tmp_path) as service:
        service.run("restore", release / "backup.zip")
        assert_same_answers(service.start(), release)


def test_its_task_archives_give_the_same_leaderboards(release, db, client, run_jobs):
    importer = make_user("importer", organiser=True)
    for archive in release.glob("task-*.zip"):
        import_task(importer, Source(archive.name, archive.read_bytes()))
    run_jobs()
    headers = {"Authorization": f"Bearer {create_token(importer, 'tests')[1]}"}
    boards = [each for each in recorded(release) if each["user"] == "organiser" and "rows" in each["answer"]]
    assert len(boards) >= 10
    found = []
    for board in boards:
        shown = ("rank", "best_rank", "worst_rank", "team", "name", "metrics")
        rows = [{key: row[key] for key in shown} for row in board["answer"]["rows"]]
        now = client.get(f"/api/v1/{board['path']}", headers=headers).json()["rows"]
        found += differences(rows, now, board["path"])
    assert not found, "\n".join(found)


@pytest.fixture
def local_files(release, tmp_path, monkeypatch):
    shutil.unpack_archive(release / "local-files.zip", tmp_path)
    monkeypatch.chdir(tmp_path)


def test_its_cards_and_its_model_give_the_same_figures(local_files):
    for arguments, then in json.loads(Path("printed.json").read_text()).items():
        now = json.loads(command.run(*arguments.split()).stdout)
        assert not list(differences(then, now)), arguments


@pytest.mark.parametrize("technology", CORPORA)
def test_its_card_pairs_with_one_made_today(local_files, technology):
    folder = Path("inputs", technology)
    documents = next(folder.glob("documents.txt"), None)
    files = (folder / "gold.txt", folder / "a.txt")
    evalsite.card(*files, technology=technology, documents=documents, name="today", out="today.json")
    stored = Path(f"cards/{technology}.json")
    scores = [json.loads(path.read_text())["scores"] for path in (stored, Path("today.json"))]
    for metric, then in scores[0].items():
        assert scores[1][metric]["signature"] == then["signature"]
        assert scores[1][metric]["value"] == pytest.approx(then["value"])
    (pair,) = evalsite.compare(stored, Path("today.json")).to_dict()["pairs"]
    assert (pair["rule"], pair["difference"]) == ("paired", 0)
