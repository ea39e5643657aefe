"""Makes creating a task safe to repeat, as after a double click or an answer that a proxy cut off."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.db import transaction

from tasks.disclosure import Actor
from tasks.models import Creation, Task
from tasks.operations.requests.held_turn import stepping_aside
from tasks.operations.stores.connections import return_to_pool
from tasks.services.common.errors import Conflict
from tasks.services.files.reading_turns import REPEATS
from tasks.services.people.accounts import require_approved_organiser
from tasks.services.setup import tasks
from tasks.services.setup.from_file.snapshots import take_snapshot


@dataclass(frozen=True)
class TaskRequest:
    """One organiser's request for a new task."""

    organiser: User
    digest: str

    def record(self, task: Task) -> Task:
        """It goes last in the transaction that makes the task, so a crash leaves both or neither."""
        Creation.objects.create(
            task=task, organiser=self.organiser, request_digest=self.digest, task_digest=_task_digest(task)
        )
        return task

    def task_made(self) -> Task | None:
        """A task that was changed since is no longer the one that this request asks for."""
        earlier = Creation.objects.filter(organiser=self.organiser, request_digest=self.digest)
        creation = earlier.select_related("task").first()
        if creation and creation.task_digest == _task_digest(creation.task):
            return creation.task
        return None


def create_once(user: Actor, sent: object, create: Callable[[TaskRequest], Task]) -> Task:
    """`create` runs unless the same request has made its task already.

    `sent` is all that the request says, as JSON values, with each file by its digest.
    """
    request = TaskRequest(require_approved_organiser(user), _digest(sent))
    with after_its_twin(request.organiser, request.digest):
        if task := request.task_made():
            return task
        try:
            return create(request)
        except Conflict:
            # While Redis is down, twins in two processes do not wait for each other.
            if task := request.task_made():
                return task
            raise


def create_draft(user: Actor, slug: str, title: str, **settings: Any) -> Task:
    """A task with no track, phase or gold yet."""

    @transaction.atomic
    def create(request: TaskRequest) -> Task:
        return request.record(tasks.create_task(user, slug, title, **settings))

    return create_once(user, ["draft", slug, title, settings], create)


@contextmanager
def after_its_twin(user: Actor, digest: str) -> Iterator[None]:
    """Wait for the same request, if it is still at work, so that its files are not read twice."""
    return_to_pool()
    with ExitStack() as stack:
        with stepping_aside():
            stack.enter_context(REPEATS.alone_with(user.pk or 0, digest))
        yield


def _task_digest(task: Task) -> str:
    snapshot = take_snapshot(task)
    return _digest([[address, snapshot[address]] for address in sorted(snapshot)])


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()
