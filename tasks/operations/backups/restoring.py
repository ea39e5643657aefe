"""Loads a backup into an empty instance, on either database and either kind of storage."""

import zlib
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import msgspec
from django.contrib.auth.models import User
from django.core.exceptions import SuspiciousFileOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from evalsite.common.errors import InputError
from tasks.operations.backups import layout
from tasks.operations.stores import loose_files, schema

BATCH_ROWS = 100
_UNREADABLE = (BadZipFile, zlib.error, EOFError, KeyError, msgspec.DecodeError)
_UNFIT = (ValidationError, IntegrityError, DataError, SuspiciousFileOperation)


def restore_backup(path: Path) -> None:
    try:
        with ZipFile(path) as archive:
            _restore(archive)
    except OSError as error:
        raise InputError(f"The backup cannot be restored: {error.strerror}.", file=str(path)) from error
    except (*_UNREADABLE, *_UNFIT) as error:
        fix = "Give a file that `evalsite backup` wrote."
        raise InputError("This is not a backup, or it is damaged.", fix, str(path)) from error


def _restore(archive: ZipFile) -> None:
    manifest = msgspec.json.decode(archive.read(layout.MANIFEST), type=layout.Manifest)
    schema.migrate()
    if User.objects.exists():
        fix = "Restore into a new EVALSITE_DATA folder or an empty database."
        raise InputError("This instance already holds data, which a restore would replace.", fix)
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    if manifest.format > layout.FORMAT or not graph.nodes.keys() >= set(manifest.migrations):
        cause = f"This backup comes from a later evalsite, version {manifest.version}."
        raise InputError(cause, "Upgrade, then restore it.", archive.filename)
    # Migrations are numbered, so in sorted order each app's last is its latest.
    executor.migrate(list(dict(sorted(manifest.migrations)).items()))
    try:
        models = layout.stored_models(executor.loader, manifest.migrations)
        _load(archive, models, set(manifest.missing_files))
    finally:
        schema.migrate()


@transaction.atomic
def _load(archive: ZipFile, models: list[type[Model]], missing_files: set[str]) -> None:
    with connection.cursor() as cursor:
        # Migrating has made permissions and content types, under ids that may not be the backup's.
        for model in models:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        for model in models:
            _load_table(archive, model)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
    for model in models:
        for column in layout.file_columns(model):
            for name in set(model._base_manager.values_list(column, flat=True)) - missing_files - {"", None}:
                _load_file(archive, name)


def _load_table(archive: ZipFile, model: type[Model]) -> None:
    fields = layout.columns(model)
    for field in fields:
        # These models exist only for this restore, and the stored times must stay.
        field.auto_now = field.auto_now_add = False
    with archive.open(layout.table_entry(model)) as entry:
        while rows := [msgspec.json.decode(line, type=dict) for line in islice(entry, BATCH_ROWS)]:
            model._base_manager.bulk_create(
                model(**{field.attname: field.to_python(row[field.attname]) for field in fields})
                for row in rows
            )


def _load_file(archive: ZipFile, name: str) -> None:
    entry = archive.getinfo(layout.file_entry(name))
    loose_files.forget(name)
    # It may be there from a restore that was cut short, or in a bucket that outlived its database.
    if default_storage.exists(name):
        if default_storage.size(name) == entry.file_size:
            return
        default_storage.delete(name)
    with archive.open(entry) as content:
        default_storage.save(name, File(content))
