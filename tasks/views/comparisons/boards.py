"""The pages of comparison boards."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.forms import Form
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tasks.attachments import attachment
from tasks.disclosure import Viewer
from tasks.forms import boards as forms
from tasks.services.common.validation import values_of
from tasks.services.comparisons import board_items, boards
from tasks.services.comparisons.board_views import BoardView
from tasks.services.comparisons.head_to_head import result_choices
from tasks.services.setup.tasks import list_tasks
from tasks.views.comparisons.board_page import league_context
from tasks.views.errors import errors_on, reporting, warn_of_outdated
from tasks.views.requests import bind, page_of, site_address


def board_list(request: HttpRequest) -> HttpResponse:
    form = bind(forms.NewBoardForm, request)
    if form.is_valid():
        with errors_on(form):
            return redirect("board", boards.create_board(request.user, **form.cleaned_data).pk)
    own = boards.list_boards(request.user) if request.user.is_authenticated else []
    return render(request, "boards/list.html", {"form": form, "boards": own})


@never_cache
def board(request: HttpRequest, board_id: int) -> HttpResponse:
    return _board_page(request, boards.view_board(request.user, board_id))


@never_cache
def shared_board(request: HttpRequest, key: str) -> HttpResponse:
    response = _board_page(request, boards.view_shared_board(request.user, key))
    response["X-Robots-Tag"] = "noindex"
    return response


def board_file(request: HttpRequest, board_id: int, file: str) -> FileResponse:
    return attachment(boards.export_board(boards.view_board(request.user, board_id), file))


def shared_board_file(request: HttpRequest, key: str, file: str) -> FileResponse:
    return attachment(boards.export_board(boards.view_shared_board(request.user, key), file))


def settings(request: HttpRequest, board_id: int) -> HttpResponse:
    view = boards.view_board(request.user, board_id)
    initial = values_of(view.board, boards.SETTINGS)
    form = bind(forms.BoardSettingsForm, request, technology=view.technology, initial=initial)
    return _form_page(request, view, "settings", form, partial(boards.update_board, request.user, board_id))


def add_card(request: HttpRequest, board_id: int) -> HttpResponse:
    view = boards.view_board(request.user, board_id)
    form = bind(forms.CardForm, request)
    return _form_page(request, view, "card", form, lambda file: boards.add_card(request.user, board_id, file))


def add_reported(request: HttpRequest, board_id: int) -> HttpResponse:
    view = boards.view_board(request.user, board_id)
    form = bind(forms.ReportedForm, request, technology=view.technology)
    add = partial(boards.add_reported, request.user, board_id)
    return _form_page(request, view, "reported", form, lambda **values: add(values))


def add_table(request: HttpRequest, board_id: int) -> HttpResponse:
    view = boards.view_board(request.user, board_id)
    form = bind(forms.ReportedTableForm, request, technology=view.technology)
    add = partial(boards.add_reported_table, request.user, board_id)
    return _form_page(request, view, "table", form, lambda file, technology="": add(file, technology))


def add_results(request: HttpRequest, board_id: int) -> HttpResponse:
    view = boards.view_board(request.user, board_id)
    if not (slug := request.GET.get("task")):
        page = page_of(list_tasks(request.user, request.GET.get("search", "")), request)
        return render(request, "boards/choose_task.html", {"view": view, "page": page})
    viewer = Viewer.of(request.user, slug)
    choices = []
    for leaderboard in viewer.leaderboards:
        where = f" in {leaderboard}" if len(viewer.leaderboards) > 1 else ""
        choices += [(submission, label + where) for submission, label in result_choices(viewer, leaderboard)]
    form = bind(forms.ResultsForm, request, choices=choices)
    add = partial(boards.add_results, request.user, board_id)
    return _form_page(request, view, "results", form, add, source=viewer.task, choices=choices)


def edit_item(request: HttpRequest, board_id: int, item_id: int) -> HttpResponse:
    view = boards.view_board(request.user, board_id)
    item = board_items.own_item(view.board, item_id)
    links = {"same_system": item.same_system_id, "same_corpus": item.same_corpus_id}
    systems, corpora = view.link_choices(item)
    initial = board_items.item_fields(item) | links
    form = bind(forms.ItemForm, request, systems=systems, corpora=corpora, initial=initial)
    score = next((score.contender for score in view.scores if score.item == item), None)
    update = partial(board_items.update_item, request.user, board_id, item_id)
    return _form_page(request, view, "item", form, lambda **values: update(values), item=item, score=score)


@require_POST
def use_newer_result(request: HttpRequest, board_id: int, item_id: int) -> HttpResponse:
    board_items.own_item(boards.own_board(request.user, board_id), item_id)
    form = forms.NewerResultForm(request.POST)
    if form.is_valid():
        with reporting(request, "The board has the newer result."):
            board_items.update_item(request.user, board_id, item_id, form.cleaned_data)
    return redirect("board", board_id)


@require_POST
def share(request: HttpRequest, board_id: int) -> HttpResponse:
    shared = request.POST.get("shared") == "yes"
    done = "The board is private, and its link is dead."
    if shared:
        done = "Anyone with the link can now read this board."
    with reporting(request, done):
        boards.update_board(request.user, board_id, shared=shared)
    return redirect("board", board_id)


@require_POST
def remove_item(request: HttpRequest, board_id: int, item_id: int) -> HttpResponse:
    with reporting(request, "The score is removed."):
        board_items.remove_item(request.user, board_id, item_id)
    return redirect("board", board_id)


@require_POST
def delete(request: HttpRequest, board_id: int) -> HttpResponse:
    with reporting(request, "The board is deleted."):
        boards.delete_board(request.user, board_id)
    return redirect("boards")


def _form_page(
    request: HttpRequest, view: BoardView, name: str, form: Form, save: Callable[..., object], **context: Any
) -> HttpResponse:
    if form.is_valid():
        with errors_on(form):
            save(**form.cleaned_data)
            warn_of_outdated(request, form)
            return redirect("board", view.board.pk)
    back = reverse("board", args=[view.board.pk])
    return render(request, f"boards/{name}.html", {"view": view, "form": form, "back": back, **context})


def _board_page(request: HttpRequest, view: BoardView) -> HttpResponse:
    context: dict[str, Any] = {"view": view, "board": view.board, "files": f"{request.path}files/"}
    if view.board.link_key:
        context["link"] = site_address(request) + reverse("shared-board", args=[view.board.link_key])
    if view.league:
        context |= league_context(view, view.league)
    return render(request, "boards/board.html", context)


urlpatterns = [
    path("boards/", board_list, name="boards"),
    path("boards/<int:board_id>/", board, name="board"),
    path("boards/<int:board_id>/settings/", settings, name="board-settings"),
    path("boards/<int:board_id>/add/card/", add_card, name="board-add-card"),
    path("boards/<int:board_id>/add/reported/", add_reported, name="board-add-reported"),
    path("boards/<int:board_id>/add/table/", add_table, name="board-add-table"),
    path("boards/<int:board_id>/add/results/", add_results, name="board-add-results"),
    path("boards/<int:board_id>/share/", share, name="board-share"),
    path("boards/<int:board_id>/items/<int:item_id>/remove/", remove_item, name="board-remove-item"),
    path("boards/<int:board_id>/items/<int:item_id>/", edit_item, name="board-edit-item"),
    path("boards/<int:board_id>/items/<int:item_id>/newer/", use_newer_result, name="board-newer-result"),
    path("boards/<int:board_id>/files/<str:file>", board_file, name="board-file"),
    path("shared-boards/<slug:key>/files/<str:file>", shared_board_file, name="shared-board-file"),
    path("boards/<int:board_id>/delete/", delete, name="board-delete"),
    path("shared-boards/<slug:key>/", shared_board, name="shared-board"),
]
