"""A call that reads files, on its way to a reader process and back.

Pickle carries it between the service's own processes. No user's bytes are ever unpickled, and none is stored.
"""

import hashlib
import io
import logging
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from django.core.files import File
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import connection, models
from django.db.models.fields.files import FieldFile

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tasks.models import GoldVersion, StoredFile
from tasks.operations.stores.outages import is_outage
from tasks.services.common.errors import Refusal, Unavailable
from tasks.services.files import stored_files

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def key(self) -> bytes:
        """Equal for calls on the same content, though their rows were made anew. It comes before `pack`."""
        buffer = io.BytesIO()
        pickler = _KeyPickler(buffer)
        # Equal values then give equal bytes, whether or not they are the same object.
        pickler.fast = True
        pickler.dump(self)
        return hashlib.sha256(buffer.getvalue()).digest()

    def pack(self) -> bytes:
        buffer = io.BytesIO()
        _CallPickler(buffer).dump(self)
        return buffer.getvalue()


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    # An exception's class, arguments and attributes. Pickle alone would call its constructor wrongly.
    error: tuple[type[Exception], tuple[Any, ...], dict[str, Any]] | None = None

    @classmethod
    def of_error(cls, error: Exception) -> "Outcome":
        return cls(error=(type(error), error.args, vars(error)))

    def result(self) -> Any:
        if self.error is None:
            return self.value
        error_type, arguments, attributes = self.error
        error = error_type.__new__(error_type, *arguments)
        vars(error).update(attributes)
        raise error


def answer(packed_call: bytes) -> bytes:
    """What the reader process runs. It returns the pickled `Outcome`."""
    try:
        with connection.execute_wrapper(_refuse_query):
            call = pickle.loads(packed_call)
            return pickle.dumps(Outcome(call.function(*call.arguments)))
    except (InputError, Refusal) as error:
        failure: Exception = error
    except MemoryError:
        failure = InputError("Reading this needed more memory than the service has.")
    except Exception as error:
        # An exception's own text may quote the gold, so it goes to the log alone.
        logger.exception("A reader failed")
        if is_outage(error):
            failure = Unavailable("The storage is not available. Send this again.")
        else:
            failure = RuntimeError("A reader failed. The log says why.")
    return pickle.dumps(Outcome.of_error(failure))


def _refuse_query(*query: Any) -> NoReturn:
    raise RuntimeError("A reader has no database. Look the rows up first, and pass them as arguments.")


class _CallPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, TemporaryUploadedFile):
            return _read_from_disk, (stored_files.file_name(value), value.temporary_file_path())
        if isinstance(value, File) and not isinstance(value, FieldFile):
            source = stored_files.as_source(value)
            return Source, (source.name, source.data)
        return NotImplemented


class _KeyPickler(pickle.Pickler):
    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, Source | File):
            value = stored_files.describe(value)
        if isinstance(value, StoredFile):
            return value.name, value.sha256
        if isinstance(value, GoldVersion):
            # All that `load_gold` asks of the database, fetched now because a rollback may take the rows.
            models.prefetch_related_objects([value], "files__file", "phase__task")
            return value.digest
        if isinstance(value, models.Model):
            fields = [field for field in value._meta.fields if not (field.primary_key or field.is_relation)]
            return [getattr(value, field.name) for field in fields]
        return None


def _read_from_disk(name: str, path: str) -> Source:
    return Source(name, Path(path).read_bytes())
