"""`read_apart` runs a function on users' files in a reader process, and never within a transaction.

A change often learns which files it must read only once it holds the task's lock. So a service that is marked
`reads_files` is rolled back when it first asks for a read. The read is done with no lock held, and the
service runs again with the answer at hand. If the task has changed meanwhile, it asks for another read.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from django.conf import settings
from django.db import transaction

from evalsite.common.errors import InputError
from tasks.disclosure import Actor, Viewer
from tasks.jobs.processes.readers import ReaderStoppedError, run_in_reader
from tasks.operations.requests.held_turn import stepping_aside
from tasks.operations.stores.connections import return_to_pool
from tasks.services.common.errors import Conflict
from tasks.services.files import stored_files
from tasks.services.files.reader_calls import Call, Outcome, answer
from tasks.services.files.reading_turns import ORGANISERS, PARTICIPANTS, Line

MAX_ROUNDS = 100
P = ParamSpec("P")
T = TypeVar("T")
# A service that makes a task has no viewer yet.
Asker = TypeVar("Asker", bound=Actor | Viewer)


@dataclass
class _Reads:
    """The reads of one call of a service, by their keys."""

    person: int
    line: Line
    wanted: dict[bytes, Callable[[], Outcome]] = field(default_factory=dict)
    done: dict[bytes, Outcome] = field(default_factory=dict)
    chosen: dict[Callable[[], Any], Any] = field(default_factory=dict)
    gathering: bool = False

    def ask(self, key: bytes, read: Callable[[], Outcome], meanwhile: Any = None) -> Any:
        if key not in self.done and not stored_files.in_transaction():
            self.done[key] = read()
        if key in self.done:
            return self.done[key].result()
        self.wanted[key] = read
        if self.gathering and meanwhile is not None:
            return meanwhile
        raise _ReadFirst

    def read_wanted(self) -> None:
        wanted = self.wanted
        self.wanted = {}
        for key, read in wanted.items():
            self.done[key] = read()
            if self.done[key].error:
                return

    def read(self, call: Call) -> Outcome:
        packed = call.pack()
        return_to_pool()
        with stepping_aside(), self.line.turn(self.person):
            try:
                return pickle.loads(run_in_reader(answer, packed) if settings.READ_APART else answer(packed))
            except ReaderStoppedError as error:
                return Outcome.of_error(InputError(str(error), "Check that it is the right file."))


class _ReadFirst(BaseException):
    """Rolls the transaction back. Like a cancellation, it passes through `except Exception`."""


_reads: ContextVar[_Reads | None] = ContextVar("reads", default=None)


def reads_files(
    service: Callable[Concatenate[Asker, P], T], line: Line = ORGANISERS
) -> Callable[Concatenate[Asker, P], T]:
    """Mark a service that may call `read_apart`. It must do nothing that a rollback leaves behind."""

    @wraps(service)
    def run(asker: Asker, /, *arguments: P.args, **options: P.kwargs) -> T:
        if _reads.get() is not None:
            return service(asker, *arguments, **options)
        user = asker.user if isinstance(asker, Viewer) else asker
        reads = _Reads(user.pk or 0, line)
        token = _reads.set(reads)
        try:
            return _run_in_rounds(lambda: service(asker, *arguments, **options), reads)
        finally:
            _reads.reset(token)

    return run


def reads_for_participant(service: Callable[Concatenate[Asker, P], T]) -> Callable[Concatenate[Asker, P], T]:
    return reads_files(service, PARTICIPANTS)


def read_apart(function: Callable[..., T], *arguments: Any, meanwhile: Any = None) -> T:
    """`function(*arguments)`, in a reader process. It has no database there, and returns plain data.

    An argument may be or hold an upload, a `StoredFile`, a `Track`, or a `GoldVersion` for `load_gold`. The
    answer is remembered by their content, which for a gold is its digest alone.

    Within `gathering_reads`, `meanwhile` stands in for the answer during a round that will be rolled back.
    """
    reads = _present_reads()
    call = Call(function, arguments)
    return reads.ask(call.key(), lambda: reads.read(call), meanwhile)


def read_here(key: str, read: Callable[[], T]) -> T:
    """Read a stored gold that a change needs whole. It is parsed in this process."""
    reads = _reads.get()
    if reads is None:
        # Only a service that is marked can be rolled back and run again.
        return read()
    return reads.ask(key.encode(), lambda: Outcome(read()))


def same_each_round(choose: Callable[[], T]) -> T:
    """Choose a random value once for all rounds. A new one in each would ask for a new read."""
    reads = _reads.get()
    if reads is None:
        return choose()
    return reads.chosen.setdefault(choose, choose())


@contextmanager
def gathering_reads() -> Iterator[None]:
    """Within a transaction, note all the reads that the block asks for, so that one rollback serves them."""
    reads = _present_reads()
    if reads.gathering:
        yield
        return
    reads.gathering = True
    try:
        yield
    except Exception:
        # With a read still to be done, the error may only come of the missing answer.
        if not reads.wanted:
            raise
    finally:
        reads.gathering = False
    if reads.wanted:
        raise _ReadFirst


def for_each(items: Iterable[T], step: Callable[[T], Any]) -> None:
    """A loop that gathers reads. A step that cannot go on without its answer is left for the next round."""
    with gathering_reads():
        for item in items:
            with suppress(_ReadFirst), transaction.atomic():
                step(item)


def _present_reads() -> _Reads:
    reads = _reads.get()
    if reads is None:
        raise RuntimeError("A service that reads files must be marked with `reads_files`.")
    return reads


def _run_in_rounds(service: Callable[[], T], reads: _Reads) -> T:
    if stored_files.in_transaction():
        raise RuntimeError("A service that reads files was called within a transaction.")
    for _ in range(MAX_ROUNDS):
        with stored_files.noting_writes() as written:
            try:
                return service()
            except _ReadFirst:
                pass
        try:
            reads.read_wanted()
        finally:
            # Only now, since a read may be of a file that the rolled-back round had stored.
            stored_files.delete_written(written)
    raise Conflict("The task kept changing while its files were being read. Send this again.")
