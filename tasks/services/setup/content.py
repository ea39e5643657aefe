"""A task's Markdown pages and public downloads."""

from typing import Any

from django.core.files import File
from django.db.models import QuerySet

from evalsite.common.errors import quote
from tasks.disclosure import Viewer
from tasks.models import Download, Page
from tasks.services.common import audit
from tasks.services.common.access import organising
from tasks.services.common.errors import Conflict, first_or_not_found
from tasks.services.common.validation import FieldError, assign, check, one_line, values_of
from tasks.services.files import stored_files
from tasks.services.files.apart import reads_files
from tasks.services.golds.leaks.copies import refuse_gold_in_file, refuse_gold_in_text

PAGE_SETTINGS = ("title", "text", "position")
MAX_PAGES = 50
MAX_DOWNLOADS = 200


def list_pages(viewer: Viewer) -> QuerySet[Page]:
    return viewer.task.pages.all()


def get_page(viewer: Viewer, slug: str) -> Page:
    return first_or_not_found(
        list_pages(viewer).filter(slug=one_line(slug)), f"There is no page {quote(slug)}."
    )


@reads_files
def save_page(viewer: Viewer, slug: str, *, new: bool = False, **settings: Any) -> Page:
    """Add the page, or change the one with this slug. With `new`, the slug must be free."""
    with organising(viewer) as viewer:
        pages = viewer.task.pages
        page = pages.filter(slug=one_line(slug)).first()
        if page and new:
            raise FieldError("slug", f"The slug {quote(slug)} is taken.", "Choose another.")
        if page is None and pages.count() >= MAX_PAGES:
            raise Conflict(f"A task has at most {MAX_PAGES} pages.")
        before = page and values_of(page, PAGE_SETTINGS)
        page = page or Page(task=viewer.task, slug=slug, title=slug, position=pages.count())
        assign(page, settings, PAGE_SETTINGS)
        if not before or before["text"] != page.text:
            refuse_gold_in_text(viewer.task, page.text, "text", "The page")
        page.save()
        if before != values_of(page, PAGE_SETTINGS):
            audit.record(viewer, "page changed" if before else "page added", page.title)
        return page


def remove_page(viewer: Viewer, slug: str) -> None:
    with organising(viewer) as viewer:
        page = get_page(viewer, slug)
        page.delete()
        audit.record(viewer, "page removed", page.title)


def list_downloads(viewer: Viewer) -> QuerySet[Download]:
    """Each has `file.name` and `file.size`."""
    return viewer.task.downloads.select_related("file")


def open_download(viewer: Viewer, download_id: int) -> "File[Any]":
    return stored_files.open_file(_download(viewer, download_id).file)


@reads_files
def add_download(viewer: Viewer, upload: stored_files.Upload, description: str = "") -> Download:
    """Hand out a file to anyone who can see the task. It replaces a download of the same name."""
    with organising(viewer) as viewer:
        file = stored_files.describe(upload)
        downloads = viewer.task.downloads
        download = downloads.filter(file__name=file.name).first() or Download(task=viewer.task)
        if download.pk is None and downloads.count() >= MAX_DOWNLOADS:
            raise Conflict(f"A task has at most {MAX_DOWNLOADS} downloads.")
        download.description = description
        check(download)
        replaced = download.file if download.pk else None
        if replaced is None or replaced.sha256 != file.sha256:
            refuse_gold_in_file(viewer.task, upload, "file", quote(file.name))
            download.file = stored_files.store(upload)
            audit.record(viewer, "download added", file.name)
        download.save()
        if replaced and replaced != download.file:
            stored_files.discard(replaced)
        return download


def remove_download(viewer: Viewer, download_id: int) -> None:
    with organising(viewer) as viewer:
        download = _download(viewer, download_id)
        download.delete()
        stored_files.discard(download.file)
        audit.record(viewer, "download removed", download.file.name)


def _download(viewer: Viewer, download_id: int) -> Download:
    return first_or_not_found(list_downloads(viewer).filter(pk=download_id), "There is no such download.")
