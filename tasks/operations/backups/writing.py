"""Saves one moment of a running instance."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

import evalsite
from evalsite.common.errors import InputError
from tasks.operations.backups import layout
from tasks.operations.stores.batches import in_batches


def write_backup(path: Path) -> list[str]:
    """Returns the stored files that could not be found. An earlier backup is replaced only by a whole one."""
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".evalsite-") as folder:
            draft = Path(folder, "backup")
            # A file may have been deleted after its row was read. The next moment has neither.
            missing = _write(draft) and _write(draft)
            draft.chmod(0o600)
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise InputError(f"The backup cannot be written: {error.strerror}.", file=str(path)) from error
    return missing


def _write(path: Path) -> list[str]:
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with _one_moment():
            loader = MigrationLoader(connection)
            migrations = sorted(loader.applied_migrations.keys() & loader.graph.nodes.keys())
            if not migrations:
                fix = "Set EVALSITE_DATA or DATABASE_URL as for `evalsite serve`."
                raise InputError("There is no instance to back up.", fix, str(settings.DATA_FOLDER))
            models = layout.stored_models(loader, migrations)
            names = {name for model in models for name in _write_table(archive, model)}
        # Stored files never change, so they can be copied after the moment has passed.
        missing = [name for name in sorted(names) if not _write_file(archive, name)]
        manifest = layout.Manifest(layout.FORMAT, evalsite.__version__, migrations, missing)
        archive.writestr(layout.MANIFEST, msgspec.json.encode(manifest))
    return missing


@contextmanager
def _one_moment() -> Iterator[None]:
    # Not atomic(), which on SQLite takes the write lock and would hold up every upload.
    isolation = " ISOLATION LEVEL REPEATABLE READ READ ONLY" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN{isolation}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write_table(archive: ZipFile, model: type[Model]) -> set[str]:
    """Returns the names of the files that its rows point at."""
    rows = model._base_manager.order_by("pk").values(*(field.attname for field in layout.columns(model)))
    file_columns = layout.file_columns(model)
    names: set[str] = set()
    with archive.open(layout.table_entry(model), "w", force_zip64=True) as entry:
        for row in in_batches(rows, 100):
            entry.write(msgspec.json.encode(row) + b"\n")
            names.update(row[column] for column in file_columns if row[column])
    return names


def _write_file(archive: ZipFile, name: str) -> bool:
    try:
        stored = default_storage.open(name)
    except FileNotFoundError:
        return False
    with stored, archive.open(layout.file_entry(name), "w", force_zip64=True) as entry:
        shutil.copyfileobj(stored, entry)
    return True
