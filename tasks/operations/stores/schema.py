"""Brings the database up to date, however many commands start at once."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager

from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import DatabaseError, OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from evalsite.common.errors import InputError

ADVISORY_LOCK = int.from_bytes(b"evalsite")
ANSWER_SECONDS = 15


def migrate() -> None:
    with _alone():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)


@contextmanager
def _alone() -> Iterator[None]:
    with (settings.DATA_FOLDER / "migration.lock").open("w") as file:
        locks.lock(file, locks.LOCK_EX)
        connect()
        try:
            with _other_hosts_waiting():
                yield
        except OperationalError as error:
            raise _unusable(error) from error
        finally:
            connection.close()


@contextmanager
def _other_hosts_waiting() -> Iterator[None]:
    """A second connection holds the lock in a transaction. A session's lock would outlive us in a pooler."""
    if connection.vendor != "postgresql":
        yield
        return
    # While it waits, a command takes up one connection only.
    connection.close()
    with closing(connection.copy()) as holder:
        holder.set_autocommit(False)
        with holder.cursor() as cursor:
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [ADVISORY_LOCK])
        yield
        holder.rollback()


def connect() -> None:
    try:
        if connection.vendor == "postgresql":
            _ask_within(ANSWER_SECONDS)
        else:
            _ask()
    except DatabaseError as error:
        raise _unusable(error) from error


def _ask() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def _ask_within(seconds: int) -> None:
    """A pooler accepts the connection although its database is down, and then holds the query for minutes."""
    answer: Future[None] = Future()

    def ask() -> None:
        try:
            with closing(connection):
                _ask()
        except Exception as error:
            answer.set_exception(error)
        else:
            answer.set_result(None)

    # An executor's thread would keep the command from exiting.
    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(seconds)
    if not answer.done():
        raise OperationalError(f"it gave no answer in {seconds} seconds")
    answer.result()


def _unusable(error: DatabaseError) -> InputError:
    fix = "Check DATABASE_URL, and that PostgreSQL is running."
    if connection.vendor == "sqlite":
        fix = f"Check the folder {settings.DATA_FOLDER}."
    return InputError(f"The database cannot be opened: {str(error).splitlines()[0]}.", fix)
