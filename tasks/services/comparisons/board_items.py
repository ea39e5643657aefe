"""Changes one score of a board: its fields, its system and corpus, or its hosted result."""

from collections.abc import Mapping
from typing import Any

import msgspec
from django.db import transaction

from evalsite.common.errors import InputError, quote
from evalsite.reliability.comparison.cards.card import Card
from evalsite.reliability.comparison.reported.reported_input import fields_of, reported_from
from evalsite.reliability.comparison.reported.reported_score import Reported
from evalsite.reliability.comparison.unshared.contenders import MAX_NAME
from tasks.disclosure import Actor
from tasks.models.boards import Board, BoardItem
from tasks.services.common.errors import first_or_not_found
from tasks.services.common.validation import one_line
from tasks.services.comparisons import boards

LINKS = ("same_system", "same_corpus")


def own_item(board: Board, item_id: int) -> BoardItem:
    return first_or_not_found(board.items.filter(pk=item_id), "The board has no such score.")


def item_fields(item: BoardItem) -> dict[str, str]:
    """What its owner may edit, as text. The figures of a card or a hosted result are not theirs to change."""
    if item.kind == BoardItem.Kind.REPORTED:
        return fields_of(msgspec.json.decode(item.document, type=Reported))
    if item.kind == BoardItem.Kind.CARD:
        card = msgspec.json.decode(item.document, type=Card)
        return {"system": card.system, "corpus": card.corpus.name, "language": card.corpus.language}
    return {}


@transaction.atomic
def update_item(user: Actor, board_id: int, item_id: int, changes: Mapping[str, Any]) -> None:
    """`same_system` and `same_corpus` name another item, or None. `submission` replaces a hosted result."""
    board = boards.locked_board(user, board_id)
    item = own_item(board, item_id)
    changes = dict(changes)
    for link in LINKS:
        if link in changes:
            other = changes.pop(link)
            setattr(item, link, own_item(board, other) if other and other != item.pk else None)
    if item.kind == BoardItem.Kind.HOSTED and "submission" in changes:
        item.submission_id = changes.pop("submission")
        boards.admit(user, board, [item])
    fields = item_fields(item)
    if refused := changes.keys() - fields.keys():
        raise InputError(f"This score has no {quote(min(refused))} to change.", "Remove it, and add another.")
    if changes:
        item.document = _document(item, fields | changes)
        boards.admit(user, board, [item])
    item.save()


@transaction.atomic
def remove_item(user: Actor, board_id: int, item_id: int) -> None:
    board = boards.locked_board(user, board_id)
    item = own_item(board, item_id)
    for link in LINKS:
        # The scores that were joined through this one stay joined.
        followers = board.items.filter(**{link: item})
        heir = getattr(item, link) or followers.first()
        followers.exclude(pk=heir.pk if heir else 0).update(**{link: heir})
    item.delete()
    if not board.items.exists():
        Board.objects.filter(pk=board.pk).update(metric="")


def _document(item: BoardItem, fields: Mapping[str, Any]) -> str:
    if item.kind == BoardItem.Kind.REPORTED:
        return boards.reported_item(reported_from(fields)).document
    names = {field: one_line(text) for field, text in fields.items()}
    if not names["system"] or max(map(len, names.values())) > MAX_NAME:
        raise InputError("A name is missing or too long.", f"Keep each within {MAX_NAME} characters.")
    card = msgspec.json.decode(item.document, type=Card)
    corpus = msgspec.structs.replace(card.corpus, name=names["corpus"], language=names["language"])
    return msgspec.structs.replace(card, system=names["system"], corpus=corpus).to_json().decode()
