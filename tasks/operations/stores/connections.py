"""How long-running processes use PostgreSQL. Each calls a `connect_as` function before it takes any work."""

from contextlib import suppress
from functools import cache

from django.conf import settings
from django.db import Error as DatabaseFault
from django.db import connection
from django.db.backends.signals import connection_created

from tasks.operations.stores.transaction_settings import TransactionSettings

POOL_SIZE = 10
# Long enough to read a large gold while a task is being created.
WEB_IDLE_SECONDS = 300


def connect_as_worker() -> None:
    if connection.vendor == "postgresql":
        _limit_transactions(settings.LEASE_SECONDS)


def connect_as_web_server() -> None:
    """Its many threads share a few connections."""
    if connection.vendor != "postgresql":
        return
    # The pool's pauses between tries double, so it gives up early and the next request starts afresh.
    pool = {"min_size": 1, "max_size": POOL_SIZE, "timeout": 20, "reconnect_timeout": 2}
    if _is_behind_pooler():
        pool |= {"min_size": 0, "max_idle": 1, "max_lifetime": 2}
    _limit_transactions(WEB_IDLE_SECONDS)
    connection.settings_dict["OPTIONS"]["pool"] = pool
    connection.settings_dict["CONN_MAX_AGE"] = 0


def return_to_pool() -> None:
    """The web threads share a few connections, so one that is about to wait gives its own back."""
    if not connection.in_atomic_block and connection.settings_dict["OPTIONS"].get("pool"):
        connection.close()


def return_to_pooler() -> None:
    """For a worker that has run out of jobs."""
    with suppress(DatabaseFault):
        if connection.vendor == "postgresql" and _is_behind_pooler():
            connection.close()


@cache
def _is_behind_pooler() -> bool:
    """Connections are then kept briefly: with session pooling, each holds one of PgBouncer's 20 sessions."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_backend_pid()")
        # A pooler greets its clients with a process id of its own making.
        return bool(cursor.fetchone()[0] != connection.connection.info.backend_pid)


def _limit_transactions(idle_seconds: int) -> None:
    connection.close()
    connection_created.connect(TransactionSettings(idle_seconds).install, weak=False)
