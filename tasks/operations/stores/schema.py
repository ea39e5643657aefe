"""Brings the database up to date, however many commands start at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from evalsite.common.errors import InputError

ADVISORY_LOCK = int.from_bytes(b"evalsite")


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
        if connection.vendor == "postgresql":
            # Commands on other hosts wait here. Closing the connection lets go.
            connection.cursor().execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            connection.close()


def connect() -> None:
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        fix = "Check DATABASE_URL, and that PostgreSQL is running."
        if connection.vendor == "sqlite":
            fix = f"Check the folder {settings.DATA_FOLDER}."
        raise InputError(f"The database cannot be opened: {str(error).splitlines()[0]}.", fix) from error
