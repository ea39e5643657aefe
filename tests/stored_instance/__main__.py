import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from tests import command
from tests.processes import stores
from tests.processes.service import Service, on_postgres
from tests.stored_instance import RELEASES, token_of
from tests.stored_instance.filling import Filling

TASK_PARTS = (
    *("", "phases/", "tracks/", "pages/", "announcements/"),
    *("team/", "teams/", "extensions/", "submissions/", "submissions/?everyone=true"),
)


def slugs_of(service, table, task):
    task_id = f"SELECT id FROM tasks_task WHERE slug = '{task}'"
    return [slug for (slug,) in service.sql(f"SELECT slug FROM tasks_{table} WHERE task_id = ({task_id})")]


def recorded_answers(service, slugs):
    """What a visitor, a team's second member and the organiser get from REST."""
    paths = ["me/", "boards/1/", "tasks/live/studies/1/"]
    for slug in slugs:
        paths += [f"tasks/{slug}/{part}" for part in TASK_PARTS]
        for phase in slugs_of(service, "phase", slug):
            for track in [*slugs_of(service, "track", slug), "overall"]:
                paths.append(f"tasks/{slug}/leaderboard/?phase={phase}&track={track}")
    answers = []
    for user in ("", "second-member", "organiser"):
        for path in paths:
            response = service.api("GET", path, user and token_of(user))
            if response.is_success:
                answers.append({"user": user, "path": path, "answer": response.json()})
    return answers


def write_lines(path, records):
    path.write_text("".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records))


def dump_on_postgres(backup, out):
    """The same release makes its tables on PostgreSQL, and moves the rows there."""
    with stores.postgres() as postgres, on_postgres(postgres, Path("postgres").resolve()) as service:
        service.run("restore", backup)
        dump = [stores.program("pg_dump"), "--format=custom", "--no-owner", "--file", out]
        subprocess.run([*dump, service.environment["DATABASE_URL"]], check=True)


def store(version, out):
    Path("data").mkdir()
    Path("data/secret-key").write_text("for tests only")
    with Service(Path.cwd()) as service:
        filling = Filling(service.start())
        printed = filling.cards_and_model()
        filling.live_task()
        filling.published_task()
        slugs = ["live", "published"]
        if version != "0.1.0":
            filling.later_task()
            slugs.append("later")
        service.wait_until_idle()
        for slug in slugs:
            filling.organiser.export_task(slug, out / f"task-{slug}.zip")
        write_lines(out / "answers.jsonl", recorded_answers(service, slugs))

    # Neither a password nor this machine's name goes into the repository.
    service.sql("UPDATE auth_user SET password = '!'")
    service.sql("UPDATE tasks_job SET worker = ''")
    service.sql("VACUUM")
    service.run("backup", out / "backup.zip")
    shutil.make_archive(out / "data-folder", "zip", "data")
    dump_on_postgres(out / "backup.zip", out / "postgres.dump")

    Path("local").mkdir()
    for name in ("inputs", "cards", "model.json"):
        shutil.move(name, "local")
    Path("local/printed.json").write_text(json.dumps(printed))
    shutil.make_archive(out / "local-files", "zip", "local")


def main():
    version = command.run("--version").stdout.split()[-1]
    release = RELEASES / version
    if release.exists():
        sys.exit(f"{release} exists, and what a release stored must stay as it is. Raise the version first.")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        out = Path("out").resolve()
        out.mkdir()
        store(version, out)
        shutil.copytree(out, release)
    print(f"Wrote {release}")


main()
