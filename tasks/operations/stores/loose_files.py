"""Sweeps the stored files that a crash left with no row.

The storage is never listed, since it may hold the files of another instance or of a later database. Before a
file is written or deleted, an empty note named after it goes into the data folder, and the note is removed
once the change is committed. Only a file whose note stays behind can be swept.

An older copy of the database lacks the rows of good files, so the notes are dropped when one is noticed.
"""

import logging
import re
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from tasks.models import StoredFile

logger = logging.getLogger(__name__)

# Far longer than any upload, import, backup or restore takes.
GRACE_SECONDS = 7 * 24 * 3600
SWEEP_SECONDS = 600
_NOTE = re.compile(r"[0-9a-f]{2}-[0-9a-f]{30}")


def note(key: str) -> None:
    # Without its note a file is only never swept, which is no reason to refuse an upload.
    with suppress(OSError):
        path = _note_of(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def forget(key: str) -> None:
    with suppress(OSError):
        _note_of(key).unlink()


def delete(key: str) -> None:
    default_storage.delete(key)
    forget(key)


def sweep() -> None:
    # Asked anew, in case the database was replaced under this process.
    folder = _all_notes() / _database_mark()
    if not folder.exists():
        return
    notes = [path for path in folder.glob("*") if _NOTE.fullmatch(path.name)]
    record = folder.with_suffix(".last-id")
    # Read before the database is, since another sweeper may write a later id meanwhile.
    seen_id = _recorded_id(record)
    last_id = _last_file_id()
    for path in notes:
        # Its writer, or another sweeper, may have removed it.
        with suppress(FileNotFoundError):
            if last_id < seen_id:
                path.unlink()
            else:
                _settle(path)
    if last_id != seen_id:
        record.write_text(str(last_id))


def keep_sweeping() -> None:
    """In a thread, so that a slow storage holds up nothing else. Any number may run at once."""

    def run() -> None:
        while True:
            try:
                sweep()
            except Exception:
                logger.exception("Loose files could not be swept, and will be tried again")
            connection.close()
            time.sleep(SWEEP_SECONDS)

    threading.Thread(target=run, daemon=True).start()


def _settle(path: Path) -> None:
    key = path.name.replace("-", "/")
    is_old = time.time() - path.stat().st_mtime > GRACE_SECONDS
    if StoredFile.objects.filter(content=key).exists():
        path.unlink()
    elif is_old:
        default_storage.delete(key)
        path.unlink()
        logger.warning("Swept a file that no row names", extra={"key": key})


def _recorded_id(record: Path) -> int:
    try:
        return int(record.read_text())
    except (FileNotFoundError, ValueError):
        return 0


def _last_file_id() -> int:
    """The last id given out. Unlike the highest one in use, it falls only when the database goes back."""
    query = "SELECT max(seq) FROM sqlite_sequence WHERE name = %s"
    if connection.vendor == "postgresql":
        query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id')::regclass)"
    with connection.cursor() as cursor:
        cursor.execute(query, [StoredFile._meta.db_table])
        return cursor.fetchone()[0] or 0


def _all_notes() -> Path:
    return Path(settings.DATA_FOLDER, "loose-files")


def _note_of(key: str) -> Path:
    return _all_notes() / _first_database_mark() / key.replace("/", "-")


def _database_mark() -> str:
    """When the database was first migrated. An empty or a restored one has another mark."""
    first = MigrationRecorder(connection).migration_qs.earliest("id")
    return f"{first.applied:%Y%m%dT%H%M%S%f}"


_first_database_mark = cache(_database_mark)
