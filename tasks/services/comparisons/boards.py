"""Comparison boards: private to their owner until shared by link."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Count, QuerySet

from evalsite.common.errors import InputError
from evalsite.common.limits import MEGABYTE
from evalsite.reliability.comparison.card_checks import read_card
from evalsite.reliability.comparison.contenders import Contender, require_one_signature
from evalsite.reliability.comparison.reported import Reported
from evalsite.reliability.comparison.reported_input import reported_from
from evalsite.reliability.comparison.reported_tables import read_reported_table
from evalsite.reliability.comparison.unshared import UnsharedComparison
from evalsite.scoring.archives import TooLargeError
from evalsite.scoring.sources import Source
from evalsite.scoring.technology import Technology
from tasks.disclosure import Actor
from tasks.models.boards import Board, BoardItem
from tasks.services import files
from tasks.services.comparisons.board_contenders import contenders_for
from tasks.services.errors import Conflict, NotFound
from tasks.services.people.accounts import signed_in
from tasks.services.studies.library import library_model
from tasks.services.validation import assign, one_line

SETTINGS = ("title", "metric", "same_population")
MAX_BOARDS = 100
MAX_ITEMS = 20
MAX_UPLOAD_BYTES = 1 * MEGABYTE


@dataclass(frozen=True)
class BoardView:
    """A board as one viewer may see it now."""

    board: Board
    is_owner: bool
    # The items behind the comparison's contenders, in their order, and those that are left out of it.
    items: list[BoardItem]
    left_out: list[BoardItem]
    comparison: UnsharedComparison | None
    # Why the scores can no longer be compared, as when a task has changed its options.
    problem: str = ""

    @property
    def technology(self) -> Technology[Any] | None:
        return self.comparison.contenders[0].technology if self.comparison else None


def list_boards(user: Actor) -> QuerySet[Board]:
    """Each with its `size`."""
    return Board.objects.filter(owner=signed_in(user)).annotate(size=Count("items")).order_by("-id")


def own_board(user: Actor, board_id: int) -> Board:
    board = Board.objects.filter(owner=signed_in(user), pk=board_id).first()
    if board is None:
        raise NotFound("You have no such board.")
    return board


def view_board(user: Actor, board_id: int) -> BoardView:
    return _view(user, own_board(user, board_id))


def view_shared_board(user: Actor, key: str) -> BoardView:
    board = Board.objects.filter(link_key=key, owner__is_active=True).first() if key.isalnum() else None
    if board is None:
        raise NotFound("No board is shared by this link. Its owner may have made it private again.")
    return _view(user, board)


def create_board(user: Actor, title: str, same_population: bool = False) -> Board:
    board = Board(owner=signed_in(user))
    assign(board, {"title": title, "same_population": same_population}, SETTINGS)
    if list_boards(user).count() >= MAX_BOARDS:
        raise Conflict(f"You have {MAX_BOARDS} boards. Delete one first.")
    board.save()
    return board


@transaction.atomic
def update_board(user: Actor, board_id: int, *, shared: bool | None = None, **settings: Any) -> Board:
    board = _locked(user, board_id)
    metric = board.metric
    assign(board, settings, SETTINGS)
    if shared is not None:
        board.link_key = (board.link_key or secrets.token_hex(16)) if shared else ""
    if board.metric != metric:
        _settle_metric(user, board, list(board.items.all()))
    board.save()
    return board


def delete_board(user: Actor, board_id: int) -> None:
    own_board(user, board_id).delete()


def add_card(user: Actor, board_id: int, upload: files.Upload) -> None:
    own_board(user, board_id)
    source = _small(upload)
    document = read_card(source).to_json().decode()
    _add(user, board_id, [BoardItem(kind="card", document=document, source=one_line(source.stem)[:200])])


def add_reported(user: Actor, board_id: int, fields: Mapping[str, object]) -> None:
    """The technology and the metric default to the board's."""
    given = {name: value for name, value in fields.items() if value not in ("", None)}
    _add(user, board_id, [_reported_item(reported_from(_reported_defaults(user, board_id) | given))])


def add_reported_table(user: Actor, board_id: int, upload: files.Upload, technology: str = "") -> None:
    defaults = _reported_defaults(user, board_id) | ({"technology": technology} if technology else {})
    source, items = _small(upload), []
    for line, score in read_reported_table(source, defaults):
        try:
            items.append(_reported_item(score))
        except (InputError, NotFound) as error:
            raise source.error(str(error), line=line) from None
    _add(user, board_id, items)


def add_results(user: Actor, board_id: int, submissions: Sequence[int]) -> None:
    _add(user, board_id, [BoardItem(kind="hosted", submission_id=pk) for pk in dict.fromkeys(submissions)])


@transaction.atomic
def remove_item(user: Actor, board_id: int, item_id: int) -> None:
    board = _locked(user, board_id)
    if not board.items.filter(pk=item_id).delete()[0]:
        raise NotFound("The board has no such score.")
    if not board.items.exists():
        Board.objects.filter(pk=board.pk).update(metric="")


def _reported_defaults(user: Actor, board_id: int) -> dict[str, str]:
    comparison = view_board(user, board_id).comparison
    return (
        {"technology": comparison.contenders[0].technology.key, "metric": comparison.metric.key}
        if comparison
        else {}
    )


def _view(user: Actor, board: Board) -> BoardView:
    items, is_owner = list(board.items.all()), board.owner_id == user.pk
    try:
        contenders = contenders_for(user, items, board.metric or None)
        seen = [contender for contender in contenders if contender]
        comparison = UnsharedComparison(seen, same_population=board.same_population) if seen else None
    except InputError as error:
        return BoardView(board, is_owner, [], items, None, str(error))
    hidden = [item for item, contender in zip(items, contenders, strict=True) if contender is None]
    return BoardView(board, is_owner, [item for item in items if item not in hidden], hidden, comparison)


def _locked(user: Actor, board_id: int) -> Board:
    return Board.objects.select_for_update().get(pk=own_board(user, board_id).pk)


@transaction.atomic
def _add(user: Actor, board_id: int, new: Sequence[BoardItem]) -> None:
    board = _locked(user, board_id)
    items = list(board.items.all())
    if len(items) + len(new) > MAX_ITEMS:
        raise Conflict(f"A board holds at most {MAX_ITEMS} scores, and this one has {len(items)}.")
    held = {(item.document, item.submission_id) for item in items}
    if any((item.document, item.submission_id) in held for item in new):
        raise Conflict("That score is already on the board.")
    if None in _settle_metric(user, board, [*items, *new])[len(items) :]:
        raise NotFound("There is no such result that you can see.")
    board.save()
    for item in new:
        item.board = board
        item.save()


def _settle_metric(user: Actor, board: Board, items: Sequence[BoardItem]) -> list[Contender | None]:
    """The first score fixes the metric for every viewer. Refuses scores that do not all measure it."""
    if not board.metric and (first := next(filter(None, contenders_for(user, items[:1], None)), None)):
        board.metric = first.metric.key
    contenders = contenders_for(user, items, board.metric or None)
    seen = [contender for contender in contenders if contender]
    require_one_signature(seen)
    if seen and seen[0].metric.key != (board.metric or seen[0].metric.key).lower():
        raise InputError(
            f"The reported scores are of {seen[0].metric.key}.", "Remove them to change the metric."
        )
    board.metric = seen[0].metric.key if seen else board.metric
    return contenders


def _reported_item(score: Reported) -> BoardItem:
    # Refuses a model that is not in the library, or does not fit.
    score.contender(library_model)
    return BoardItem(kind="reported", document=msgspec.json.encode(score).decode())


def _small(upload: files.Upload) -> Source:
    try:
        return files.unpacked(upload, MAX_UPLOAD_BYTES)
    except TooLargeError:
        cause = f"A board takes files of up to {MAX_UPLOAD_BYTES // MEGABYTE} MB."
        fix = "Compare larger ones with `evalsite compare`."
        raise InputError(cause, fix, files.file_name(upload)) from None
