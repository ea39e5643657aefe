"""Creates or updates a task from `task.yaml`, through the same services as the forms."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from evalsite.common import limits
from evalsite.common.errors import InputError, quote
from evalsite.scoring.files import archives
from evalsite.scoring.files.sources import Source
from evalsite.task_file.bundle_check import refuse_bundle_archive
from evalsite.task_file.reader import MAIN
from tasks.disclosure import Actor, Viewer
from tasks.models import Task
from tasks.services.common.access import organising, require_organiser
from tasks.services.files import stored_files
from tasks.services.files.apart import read_apart, reads_files
from tasks.services.files.zips import open_upload
from tasks.services.golds import gold_versions
from tasks.services.golds.parsing import GoldFiles
from tasks.services.people.accounts import require_approved_organiser
from tasks.services.setup import phases, tasks, tracks
from tasks.services.setup.creations import TaskRequest, after_its_twin, create_once
from tasks.services.setup.from_file.applying import MAIN_PHASE, MAIN_TRACK, Application
from tasks.services.setup.from_file.merging import Merge, Outcome, Side
from tasks.services.setup.from_file.sent_files import SentFile


def start_task(user: Actor, slug: str, title: str, technology: str, uploads: GoldFiles[Any]) -> Task:
    """What the smallest task file gives, as a draft."""
    digests = [(role, stored_files.describe(upload).sha256) for role, upload in uploads.by_role()]
    return create_once(
        user,
        ["gold", slug, title, technology, digests],
        lambda request: _start_task(user, request, slug, title, technology, uploads),
    )


@reads_files
def _start_task(
    user: Actor, request: TaskRequest, slug: str, title: str, technology: str, uploads: GoldFiles[Any]
) -> Task:
    with transaction.atomic(), stored_files.undoing_writes():
        viewer = Viewer(user, tasks.create_task(user, slug, title), is_organiser=True)
        tracks.add_track(viewer, MAIN, technology, **MAIN_TRACK)
        phases.add_phase(viewer, MAIN, **MAIN_PHASE)
        gold_versions.set_gold(viewer, uploads)
        return request.record(viewer.task)


@reads_files
def sort_uploads(
    user: Actor, uploads: Sequence[stored_files.Upload]
) -> tuple[stored_files.Upload, dict[str, stored_files.Upload]]:
    """The task file and the files that it may name, from a browser's pick of files or a packed folder."""
    if _is_packed_folder(uploads):
        return read_apart(_unpack_and_sort, uploads)
    return _unpack_and_sort(uploads)


@reads_files
def unpack_files(user: Actor, packed: stored_files.Upload) -> list[Source]:
    """The files that a task file names, where they came as one archive. They keep its order."""
    require_approved_organiser(user)
    return read_apart(_all_members, packed)


def _all_members(packed: stored_files.Upload) -> list[Source]:
    archive = open_upload(packed, limits.MAX_TASK_FILES, limits.MAX_FILE_BYTES)
    return [Source(member.path, member.read()) for member in archive.members]


def _is_packed_folder(uploads: Sequence[stored_files.Upload]) -> bool:
    return len(uploads) == 1 and bool(archives.SUFFIX.search(stored_files.file_name(uploads[0])))


def _unpack_and_sort(
    uploads: Sequence[stored_files.Upload],
) -> tuple[stored_files.Upload, dict[str, stored_files.Upload]]:
    named = {stored_files.file_name(upload): upload for upload in uploads}
    visible = list(named)
    if _is_packed_folder(uploads):
        archive = open_upload(uploads[0], limits.MAX_TASK_FILES)
        refuse_bundle_archive(archive)
        named = {member.path: Source(member.path, member.read()) for member in archive.members}
        visible = [member.path for member in archive.visible]
    found = [name for name in visible if name.lower().endswith((".yaml", ".yml"))]
    found = [name for name in found if posixpath.basename(name).lower().startswith("task.y")] or found
    if len(found) != 1:
        cause = f"There are {len(found)} task files here." if found else "There is no task.yaml here."
        raise InputError(cause, "Send one task.yaml with the files that it names, or a zip of their folder.")
    folder = "/" + posixpath.dirname(found[0])
    return named[found[0]], {posixpath.relpath("/" + name, folder): upload for name, upload in named.items()}


def create_task_from_file(
    user: Actor,
    task_file: stored_files.Upload,
    named: Mapping[str, stored_files.Upload],
    scorer_versions: Mapping[str, str] | None = None,
) -> Task:
    """All or nothing. `named` has each file as it was sent, by its path in the task file or its name."""
    require_approved_organiser(user)
    sent = _read_sent_file(user, task_file, named, scorer_versions)
    return create_once(user, ["task file", sent.contents()], lambda request: _create(user, request, sent))


@reads_files
def _read_sent_file(
    user: Actor,
    task_file: stored_files.Upload,
    named: Mapping[str, stored_files.Upload],
    scorer_versions: Mapping[str, str] | None,
) -> SentFile:
    return SentFile.read(task_file, named, scorer_versions)


@reads_files
def _create(user: Actor, request: TaskRequest, sent: SentFile) -> Task:
    with transaction.atomic(), stored_files.undoing_writes():
        with sent.at(sent.file.task):
            task = tasks.create_task(user, sent.file.slug, sent.file.task.values["title"])
        merge = Merge.begin(task, is_new=True)
        task = Application(Viewer.of(user, task), sent, merge).run(draft=False)
        merge.finish()
        return request.record(task)


def update_task_from_file(
    viewer: Viewer,
    task_file: stored_files.Upload,
    named: Mapping[str, stored_files.Upload],
    scorer_versions: Mapping[str, str] | None = None,
    *,
    dry_run: bool = False,
    prefer: Side | None = None,
    reason: str = "",
) -> Outcome:
    """Apply what has changed since the last file, all or nothing. A conflict is refused unless a side wins.

    A dry run makes the same changes and rolls them back, so it finds all that a real one would.
    """
    require_organiser(viewer)
    with after_its_twin(viewer.user, stored_files.describe(task_file).sha256):
        sent = _read_sent_file(viewer.user, task_file, named, scorer_versions)
        return _update(viewer, sent, dry_run, prefer, reason)


@reads_files
def _update(viewer: Viewer, sent: SentFile, dry_run: bool, prefer: Side | None, reason: str) -> Outcome:
    with organising(viewer) as viewer, stored_files.noting_writes() as written:
        if sent.file.slug != viewer.task.slug:
            cause = f"This file is for the task {quote(sent.file.slug)}, not {quote(viewer.task.slug)}."
            raise sent.source.error(cause, "A slug cannot change.", sent.file.task.lines["slug"])
        merge = Merge.begin(viewer.task, prefer)
        Application(viewer, sent, merge, reason).run(draft=viewer.task.draft)
        outcome = merge.finish()
        if dry_run:
            stored_files.delete_written(written)
            transaction.set_rollback(True)
        elif outcome.conflicts and prefer != "file":
            raise merge.refusal(outcome.conflicts)
        return outcome
