"""Runs tests that otherwise use SQLite on a PostgreSQL server of their own: `python -m tests.on_postgres`."""

import os
import subprocess
import sys

from tests.processes import stores

# Those that lean most on locks and transactions. Arguments for pytest replace them.
DEFAULT_TESTS = (
    "tests/tasks/services/golds/test_golds.py",
    "tests/tasks/services/submissions/test_retries.py",
    "tests/tasks/services/archives/test_archives.py",
    "tests/tasks/services/studies/",
    "tests/tasks/api/test_boards.py",
    "tests/tasks/operations/test_mail.py",
)

if __name__ == "__main__":
    with stores.postgres() as server:
        command = [sys.executable, "-m", "pytest", *(sys.argv[1:] or DEFAULT_TESTS)]
        status = subprocess.call(command, env=os.environ | {"EVALSITE_TEST_DATABASE_URL": server.url()})
    sys.exit(status)
