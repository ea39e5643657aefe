"""A task's Markdown pages and downloads."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse

from tasks.forms.tasks import DownloadForm, EditPageForm, NewPageForm
from tasks.services.common.validation import values_of
from tasks.services.setup import content
from tasks.views.buttons import task_button
from tasks.views.organise.editing import form_page
from tasks.views.requests import as_organiser, bind


def contents(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    return form_page(
        request,
        viewer,
        bind(DownloadForm, request),
        lambda file, description: content.add_download(viewer, file, description),
        back="content",
        done="The download is added.",
        template="organise/content.html",
        pages=content.list_pages(viewer),
        downloads=content.list_downloads(viewer),
    )


def add_page(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    save = partial(content.save_page, viewer, new=True)
    return form_page(request, viewer, bind(NewPageForm, request), save, back="content", heading="Add a page")


def edit_page(request: HttpRequest, slug: str, page: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    found = content.get_page(viewer, page)
    form = bind(EditPageForm, request, initial=values_of(found, content.PAGE_SETTINGS))
    save = partial(content.save_page, viewer, page)
    remove = reverse("remove-page", args=[slug, page])
    return form_page(request, viewer, form, save, back="content", heading=f"Page: {found}", remove=remove)


remove_page = task_button(content.remove_page, "The page is removed.", back="content")
remove_download = task_button(content.remove_download, "The download is removed.", back="content")

urlpatterns = [
    path("content/", contents, name="content"),
    path("content/add-page/", add_page, name="add-page"),
    path("content/pages/<slug:page>/", edit_page, name="edit-page"),
    path("content/pages/<slug:page>/remove/", remove_page, name="remove-page"),
    path("content/downloads/<int:download_id>/remove/", remove_download, name="remove-download"),
]
