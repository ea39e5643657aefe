"""How long-running processes use PostgreSQL. Each calls one of these before it takes any work."""

from typing import Any

from django.conf import settings
from django.db import connection

POOL_SIZE = 10
# Long enough to read a large gold while a task is being created.
WEB_IDLE_SECONDS = 300


def connect_as_worker() -> None:
    _configure(settings.LEASE_SECONDS)


def connect_as_web_server() -> None:
    """Its many threads share a few connections."""
    # The pool's pauses between tries double, so it gives up early and the next request starts afresh.
    pool = {"min_size": 1, "max_size": POOL_SIZE, "timeout": 20, "reconnect_timeout": 2}
    if _configure(WEB_IDLE_SECONDS, pool=pool):
        connection.settings_dict["CONN_MAX_AGE"] = 0


def return_to_pool() -> None:
    """The web threads share a few connections, so one that is about to wait gives its own back."""
    if not connection.in_atomic_block and connection.settings_dict["OPTIONS"].get("pool"):
        connection.close()


def _configure(idle_seconds: int, **options: Any) -> bool:
    if connection.vendor != "postgresql":
        return False
    connection.close()
    current = connection.settings_dict["OPTIONS"]
    # The server then releases the locks of a process that froze, or whose host died, inside a transaction.
    limit = f"-c idle_in_transaction_session_timeout={idle_seconds}s"
    # Trying every order of an eight-table join takes far longer than running it.
    planning = "-c join_collapse_limit=4"
    current.update(options, options=f"{limit} {planning} {current.get('options', '')}")
    return True
