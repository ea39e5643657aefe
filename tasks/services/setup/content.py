"""A task's Markdown pages and public downloads."""

from typing import Any

from django.core.files import File
from django.db.models import QuerySet

from evalsite.common.errors import quote
from tasks.disclosure import Actor, TaskRef, Viewer
from tasks.models import Download, GoldFile, Page, StoredFile
from tasks.services import audit, files
from tasks.services.access import organising
from tasks.services.errors import Conflict, NotFound
from tasks.services.golds.copies import ANSWER_ROLES, gives_away
from tasks.services.golds.parsing import load_gold
from tasks.services.validation import FieldError, assign, check, one_line, values_of

PAGE_SETTINGS = ("title", "text", "position")
MAX_PAGES = 50
MAX_DOWNLOADS = 200


def list_pages(user: Actor, task: TaskRef) -> QuerySet[Page]:
    return Viewer.of(user, task).task.pages.all()


def get_page(user: Actor, task: TaskRef, slug: str) -> Page:
    page = list_pages(user, task).filter(slug=one_line(slug)).first()
    if page is None:
        raise NotFound(f"There is no page {quote(slug)}.")
    return page


def save_page(user: Actor, task: TaskRef, slug: str, *, new: bool = False, **settings: Any) -> Page:
    """Add the page, or change the one with this slug. With `new`, the slug must be free."""
    with organising(user, task) as viewer:
        pages = viewer.task.pages
        page = pages.filter(slug=one_line(slug)).first()
        if page and new:
            raise FieldError("slug", f"The slug {quote(slug)} is taken.", "Choose another.")
        if page is None and pages.count() >= MAX_PAGES:
            raise Conflict(f"A task has at most {MAX_PAGES} pages.")
        before = page and values_of(page, PAGE_SETTINGS)
        page = page or Page(task=viewer.task, slug=slug, title=slug, position=pages.count())
        assign(page, settings, PAGE_SETTINGS)
        page.save()
        if before != values_of(page, PAGE_SETTINGS):
            audit.record(viewer, "page changed" if before else "page added", page.title)
        return page


def remove_page(user: Actor, task: TaskRef, slug: str) -> None:
    with organising(user, task) as viewer:
        page = get_page(user, task, slug)
        page.delete()
        audit.record(viewer, "page removed", page.title)


def list_downloads(user: Actor, task: TaskRef) -> QuerySet[Download]:
    """Each has `file.name` and `file.size`."""
    return Viewer.of(user, task).task.downloads.select_related("file")


def open_download(user: Actor, task: TaskRef, download_id: int) -> "File[Any]":
    return files.open_file(_download(user, task, download_id).file)


def add_download(user: Actor, task: TaskRef, upload: files.Upload, description: str = "") -> Download:
    """For anyone who can see the task. It replaces a download of the same name."""
    with organising(user, task) as viewer:
        file, downloads = files.describe(upload), viewer.task.downloads
        if _is_live_gold(viewer, file, upload):
            cause = f"{quote(file.name)} holds the gold of a phase whose results are not published."
            raise FieldError("file", cause, "Hand it out once they are.")
        download = downloads.filter(file__name=file.name).first() or Download(task=viewer.task)
        if download.pk is None and downloads.count() >= MAX_DOWNLOADS:
            raise Conflict(f"A task has at most {MAX_DOWNLOADS} downloads.")
        download.description = description
        check(download)
        replaced = download.file if download.pk else None
        if replaced is None or replaced.sha256 != file.sha256:
            download.file = files.store(upload)
            audit.record(viewer, "download added", file.name)
        download.save()
        if replaced and replaced != download.file:
            files.discard(replaced)
        return download


def remove_download(user: Actor, task: TaskRef, download_id: int) -> None:
    with organising(user, task) as viewer:
        download = _download(user, task, download_id)
        download.delete()
        files.discard(download.file)
        audit.record(viewer, "download removed", download.file.name)


def _is_live_gold(viewer: Viewer, file: StoredFile, upload: files.Upload) -> bool:
    live = [board for board in viewer.boards if not board.phase.results_published_at]
    answers = GoldFile.objects.filter(gold__phase__in=[board.phase for board in live], role__in=ANSWER_ROLES)
    stored = [each.file for each in answers.select_related("file")]
    return gives_away(file, upload, stored, (load_gold(board.gold) for board in live))


def _download(user: Actor, task: TaskRef, download_id: int) -> Download:
    download = list_downloads(user, task).filter(pk=download_id).first()
    if download is None:
        raise NotFound("There is no such download.")
    return download
