"""Comparison boards: private to their owner until shared by link."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.db.models import Count, QuerySet

from evalsite.common.errors import InputError
from evalsite.common.limits import MEGABYTE
from evalsite.reliability.comparison.cards.card_checks import read_card
from evalsite.reliability.comparison.league import exports
from evalsite.reliability.comparison.league.grid import MAX_SCORES, Grid
from evalsite.reliability.comparison.reported.reported_input import reported_from
from evalsite.reliability.comparison.reported.reported_score import Reported
from evalsite.reliability.comparison.reported.reported_tables import read_reported_table
from evalsite.reliability.comparison.unshared.contenders import require_one_signature
from evalsite.scoring.files.archives import TooLargeError
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Actor
from tasks.models.boards import Board, BoardItem
from tasks.services.common.errors import Conflict, NotFound, first_or_not_found
from tasks.services.common.validation import assign, one_line
from tasks.services.comparisons.board_contenders import BoardScores, Placed
from tasks.services.comparisons.board_views import BoardView, linked, view_of
from tasks.services.files import stored_files
from tasks.services.people.accounts import signed_in
from tasks.services.studies.library import library_model

SETTINGS = ("title", "metric", "same_population")
MAX_BOARDS = 100
# Cards and hosted results, which bring counts to read. Reported scores may fill the whole grid.
MAX_ITEMS = 200
MAX_CARD_BYTES = 1 * MEGABYTE
MAX_TABLE_BYTES = 4 * MEGABYTE


def list_boards(user: Actor) -> QuerySet[Board]:
    """The user's boards, newest first, each with its `size`."""
    return Board.objects.filter(owner=signed_in(user)).annotate(size=Count("items")).order_by("-id")


def own_board(user: Actor, board_id: int) -> Board:
    return first_or_not_found(
        Board.objects.filter(owner=signed_in(user), pk=board_id), "You have no such board."
    )


def view_board(user: Actor, board_id: int) -> BoardView:
    return view_of(user, own_board(user, board_id))


def view_shared_board(user: Actor, key: str) -> BoardView:
    board = Board.objects.filter(link_key=key, owner__is_active=True).first() if key.isalnum() else None
    if board is None:
        raise NotFound("No board is shared by this link. Its owner may have made it private again.")
    return view_of(user, board)


def export_board(view: BoardView, file: str) -> Source:
    """The plot or a table, by one of `exports.FILES`."""
    if view.league is None or file not in exports.FILES:
        raise NotFound("The board has no such file.")
    return Source(file, exports.export(view.league, file, view.board.title))


def create_board(user: Actor, title: str, same_population: bool = False) -> Board:
    board = Board(owner=signed_in(user))
    assign(board, {"title": title, "same_population": same_population}, SETTINGS)
    if list_boards(user).count() >= MAX_BOARDS:
        raise Conflict(f"You have {MAX_BOARDS} boards. Delete one first.")
    board.save()
    return board


@transaction.atomic
def update_board(user: Actor, board_id: int, *, shared: bool | None = None, **settings: Any) -> Board:
    board = locked_board(user, board_id)
    metric = board.metric
    assign(board, settings, SETTINGS)
    if shared is not None:
        board.link_key = (board.link_key or secrets.token_hex(16)) if shared else ""
    if board.metric != metric:
        _change_metric(user, board)
    board.save()
    return board


def delete_board(user: Actor, board_id: int) -> None:
    own_board(user, board_id).delete()


def add_card(user: Actor, board_id: int, upload: stored_files.Upload) -> None:
    own_board(user, board_id)
    source = _small(upload, MAX_CARD_BYTES)
    document = read_card(source).to_json().decode()
    _add(user, board_id, [BoardItem(kind="card", document=document, source=one_line(source.stem)[:200])])


def add_reported(user: Actor, board_id: int, fields: Mapping[str, object]) -> None:
    """The technology and the metric default to the board's."""
    given = {name: value for name, value in fields.items() if value not in ("", None)}
    _add(user, board_id, [reported_item(reported_from(_reported_defaults(user, board_id) | given))])


def add_reported_table(user: Actor, board_id: int, upload: stored_files.Upload, technology: str = "") -> None:
    defaults = _reported_defaults(user, board_id) | ({"technology": technology} if technology else {})
    source = _small(upload, MAX_TABLE_BYTES)
    items = []
    for line, score in read_reported_table(source, defaults, choose_metric=True):
        try:
            items.append(reported_item(score))
        except (InputError, NotFound) as error:
            raise source.error(str(error), line=line) from None
    _add(user, board_id, items)


def add_results(user: Actor, board_id: int, submissions: Sequence[int]) -> None:
    _add(user, board_id, [BoardItem(kind="hosted", submission_id=pk) for pk in dict.fromkeys(submissions)])


def locked_board(user: Actor, board_id: int) -> Board:
    return Board.objects.select_for_update().get(pk=own_board(user, board_id).pk)


def admit(user: Actor, board: Board, new: Sequence[BoardItem]) -> None:
    """Refuses new or changed items that do not fit the others. The first score fixes the board's metric."""
    changed = {item.pk for item in new}
    others = [item for item in board.items.all() if item.pk not in changed]
    with_counts = sum(item.kind != BoardItem.Kind.REPORTED for item in (*others, *new))
    if with_counts > MAX_ITEMS or len(others) + len(new) > MAX_SCORES:
        raise Conflict(
            f"A board holds at most {MAX_SCORES:,} scores, and {MAX_ITEMS} cards and hosted results."
        )
    held = {(item.document, item.submission_id) for item in others}
    if any((item.document, item.submission_id) in held for item in new):
        raise Conflict("That score is already on the board.")
    public = BoardScores(AnonymousUser(), None)
    for item in new:
        if item.kind == BoardItem.Kind.HOSTED:
            # The earlier result of a changed item must not vouch for this one.
            item.was_public = False
            item.was_public = public.find_result(item) is not None
    present = [score for score in view_of(user, board).scores if score.item.pk not in changed]
    if not board.metric:
        first = present[0] if present else BoardScores(user, None).place(new[0])
        board.metric = first.contender.metric.key if first else ""
    reader = BoardScores(user, board.metric or None)
    added = [score for score in map(reader.place, new) if score]
    if len(added) < len(new):
        raise NotFound("There is no such result that you can see.")
    _require_metric(board, [*present, *added])
    try:
        Grid([score.contender for score in linked([*present, *added])])
    except InputError as error:
        raise Conflict(str(error)) from None


def _reported_defaults(user: Actor, board_id: int) -> dict[str, str]:
    league = view_board(user, board_id).league
    if league is None:
        return {}
    return {"technology": league.contenders[0].technology.key, "metric": league.metric.key}


@transaction.atomic
def _add(user: Actor, board_id: int, new: Sequence[BoardItem]) -> None:
    board = locked_board(user, board_id)
    admit(user, board, new)
    board.save()
    for item in new:
        item.board = board
    BoardItem.objects.bulk_create(new, batch_size=2000)


def _change_metric(user: Actor, board: Board) -> None:
    reader = BoardScores(user, board.metric or None)
    scores = [score for score in map(reader.place, board.items.all()) if score]
    _require_metric(board, scores)
    if scores:
        board.metric = scores[0].contender.metric.key


def _require_metric(board: Board, scores: Sequence[Placed]) -> None:
    require_one_signature([score.contender for score in scores])
    if scores and board.metric and (key := scores[0].contender.metric.key) != board.metric.lower():
        raise InputError(f"The reported scores are of {key}.", "Remove them to change the metric.")


def reported_item(score: Reported) -> BoardItem:
    # Refuses a model that is not in the library, or does not fit.
    score.contender(library_model)
    return BoardItem(kind="reported", document=msgspec.json.encode(score).decode())


def _small(upload: stored_files.Upload, most: int) -> Source:
    try:
        return stored_files.unpacked(upload, most)
    except TooLargeError:
        cause = f"A board takes such files of up to {most // MEGABYTE} MB."
        fix = "Rank larger ones on your own machine."
        raise InputError(cause, fix, stored_files.file_name(upload)) from None
