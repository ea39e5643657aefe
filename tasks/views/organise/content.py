"""A task's Markdown pages and downloads."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from tasks.disclosure import Viewer
from tasks.forms.tasks import DownloadForm, EditPageForm, NewPageForm
from tasks.services.common.access import require_organiser
from tasks.services.common.validation import values_of
from tasks.services.setup import content
from tasks.views.errors import reporting
from tasks.views.organise.editing import form_page
from tasks.views.requests import bind


def contents(request: HttpRequest, slug: str) -> HttpResponse:
    return form_page(
        request,
        require_organiser(Viewer.of(request.user, slug)),
        bind(DownloadForm, request),
        lambda file, description: content.add_download(Viewer.of(request.user, slug), file, description),
        back="content",
        done="The download is added.",
        template="organise/content.html",
        pages=content.list_pages(Viewer.of(request.user, slug)),
        downloads=content.list_downloads(Viewer.of(request.user, slug)),
    )


def add_page(request: HttpRequest, slug: str) -> HttpResponse:
    viewer, save = (
        require_organiser(Viewer.of(request.user, slug)),
        partial(content.save_page, Viewer.of(request.user, slug), new=True),
    )
    return form_page(request, viewer, bind(NewPageForm, request), save, back="content", heading="Add a page")


def edit_page(request: HttpRequest, slug: str, page: str) -> HttpResponse:
    viewer, found = (
        require_organiser(Viewer.of(request.user, slug)),
        content.get_page(Viewer.of(request.user, slug), page),
    )
    form = bind(EditPageForm, request, initial=values_of(found, content.PAGE_SETTINGS))
    save, remove = (
        partial(content.save_page, viewer, page),
        reverse("remove-page", args=[slug, page]),
    )
    return form_page(request, viewer, form, save, back="content", heading=f"Page: {found}", remove=remove)


@require_POST
def remove_page(request: HttpRequest, slug: str, page: str) -> HttpResponse:
    with reporting(request, "The page is removed."):
        content.remove_page(Viewer.of(request.user, slug), page)
    return redirect("content", slug)


@require_POST
def remove_download(request: HttpRequest, slug: str, download_id: int) -> HttpResponse:
    with reporting(request, "The download is removed."):
        content.remove_download(Viewer.of(request.user, slug), download_id)
    return redirect("content", slug)


urlpatterns = [
    path("content/", contents, name="content"),
    path("content/add-page/", add_page, name="add-page"),
    path("content/pages/<slug:page>/", edit_page, name="edit-page"),
    path("content/pages/<slug:page>/remove/", remove_page, name="remove-page"),
    path("content/downloads/<int:download_id>/remove/", remove_download, name="remove-download"),
]
