"""The service behind a PgBouncer with default settings, and with no database to reach."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.processes import stores
from tests.processes.proxies import pgbouncer
from tests.processes.running import free_port
from tests.processes.service import Service

SETTINGS_IN_FORCE = """
import json
from django.db import connection, transaction
from tasks.operations.stores.connections import connect_as_worker

def show(name, rest=""):
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT current_setting('{name}') {rest}")
        return cursor.fetchone()[0]

connect_as_worker()
with transaction.atomic():
    within = show("idle_in_transaction_session_timeout")
joins = "FROM (SELECT 1) t" + "".join(f" JOIN (SELECT 1) t{number} ON true" for number in range(7))
planning = show("join_collapse_limit", joins)
print(json.dumps([within, planning, show("idle_in_transaction_session_timeout"), show("TimeZone")]))
"""
IMPATIENT_MIGRATION = """
import json
from evalsite.common.errors import InputError
from tasks.operations.stores import schema

schema.ANSWER_SECONDS = 1
try:
    schema.migrate()
except InputError as error:
    print(json.dumps(str(error)))
"""


def query(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []


def database_in_tokyo(postgres):
    url = postgres.new_database()
    query(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET timezone = 'Asia/Tokyo'")
    return url


@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_every_command_works_behind_pgbouncer(mode, postgres, open_task, corpus, tmp_path):
    direct = database_in_tokyo(postgres)
    here = "datname = current_database()"
    with (
        pgbouncer(postgres, mode) as pooler,
        stores.redis() as redis,
        Service(tmp_path / "old", DATABASE_URL=pooler.through(direct), REDIS_URL=redis.url) as service,
        Service(tmp_path / "new", DATABASE_URL=pooler.through(database_in_tokyo(postgres))) as restored,
    ):
        # Two hosts that share their files, and migrate at once.
        other_host = tmp_path / "worker"
        other_host.mkdir()
        (other_host / "files").symlink_to(tmp_path / "old/data/files")
        web = service.background("serve", "--port", service.port, "--processes", 3, ready=service.healthy)
        service.add_worker("--processes", 1, EVALSITE_DATA=str(other_host))
        web.wait_until_ready()
        advisory = f"SELECT 1 FROM pg_locks JOIN pg_database d ON d.oid = database WHERE {here}"
        assert not query(direct, f"{advisory} AND locktype = 'advisory'")
        assert service.python(SETTINGS_IN_FORCE) == ["20s", "4", "0", "UTC"]

        organiser, *teams = open_task(service, "pooled")
        sent = [service.submit("pooled", team, corpus.system(0.2, team)) for team in teams]
        # More requests at once than PgBouncer has sessions.
        with ThreadPoolExecutor(40) as pool:
            answers = pool.map(lambda _: service.api("GET", "tasks/", organiser), range(120))
            assert {answer.status_code for answer in answers} == {200}
        for number, team in zip(sent, teams, strict=True):
            assert service.result(number, team)["status"] == "scored"
        service.wait_until_idle()
        assert all(row["rank"] for row in service.leaderboard("pooled"))
        assert service.api("GET", "tasks/pooled/archive/", organiser).status_code == 200

        service.run("backup", tmp_path / "backup.zip")
        restored.run("restore", tmp_path / "backup.zip")
        results = "SELECT id, counts, finished_at FROM tasks_evaluation ORDER BY id"
        assert restored.sql(results) == service.sql(results) != []
        assert '"level"' not in service.logs()


@pytest.mark.parametrize(
    ("command", "password"), [("serve", "hush-hush"), ("worker", "hush-hush"), ("serve", "hush/hu@sh")]
)
def test_a_database_out_of_reach_stops_the_command(command, password, tmp_path):
    url = f"postgresql://evalsite:{password}@127.0.0.1:{free_port()}/evalsite"
    with Service(tmp_path, DATABASE_URL=url) as service:
        port = ["--port", service.port] if command == "serve" else []
        done = service.run(command, *port, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert "DATABASE_URL" in done.stderr
    assert "hush" not in done.stderr
    assert "Traceback" not in done.stderr


def test_a_pooler_whose_database_is_down_stops_the_command(tmp_path):
    with stores.postgres() as postgres, pgbouncer(postgres, "transaction") as pooler:
        url = pooler.through(postgres.url())
        # PgBouncer lets clients in by itself once it has reached the database.
        query(url, "SELECT 1")
        postgres.stop()
        with Service(tmp_path, DATABASE_URL=url) as service:
            assert "no answer in 1 seconds" in service.python(IMPATIENT_MIGRATION)
