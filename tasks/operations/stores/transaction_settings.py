"""Settings of PostgreSQL that last for one transaction.

Nothing is set for a session or at its start: PgBouncer refuses start-up options, and with transaction
pooling it gives each transaction whichever session is free.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from psycopg.pq import TransactionStatus

# Trying every order of an eight-table join takes far longer than running it.
JOINS_TO_ORDER = 4
# With fewer, planning costs less than the round trips that limiting it takes.
MANY_JOINS = 6


@dataclass(frozen=True)
class TransactionSettings:
    """One of Django's `execute_wrappers`."""

    # The server then releases the locks of a process that froze, or whose host died, inside a transaction.
    idle_seconds: int

    def install(self, connection: BaseDatabaseWrapper, **signal: Any) -> None:
        if self not in connection.execute_wrappers:
            connection.execute_wrappers.insert(0, self)

    def __call__(
        self, execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]
    ) -> Any:
        database = context["connection"]
        session = database.connection
        with database.wrap_database_errors:
            if session is not None and session.info.transaction_status == TransactionStatus.IDLE:
                if not session.autocommit:
                    session.execute(self._statement())
                elif sql.count(" JOIN ") >= MANY_JOINS:
                    with session.transaction():
                        session.execute(self._statement())
                        return execute(sql, params, many, context)
        return execute(sql, params, many, context)

    def _statement(self) -> str:
        return (
            f"SET LOCAL idle_in_transaction_session_timeout = '{self.idle_seconds:d}s'; "
            f"SET LOCAL join_collapse_limit = {JOINS_TO_ORDER}"
        )
