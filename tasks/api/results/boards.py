"""Comparison boards: cards, reported scores and hosted results, as a league of systems."""

from datetime import datetime
from typing import Annotated, Any

import msgspec
from django.urls import path
from msgspec import Meta, Struct
from msgspec.structs import asdict
from rest_framework import serializers

from evalsite.reliability.comparison.league.descriptions import DescribedLeague, describe_league
from evalsite.reliability.comparison.unshared.descriptions import (
    DescribedPair,
    DescribedSystem,
    describe_pairs,
    describe_systems,
)
from evalsite.reliability.comparison.unshared.explanations import comparison_notes
from tasks.api.common.endpoints import FILE, BaseView, PageOf, SignedInView, endpoint
from tasks.api.common.shapes import Shape, TypedNumber, Upload
from tasks.disclosure import Actor
from tasks.services.comparisons import board_items, board_views, boards
from tasks.services.comparisons.head_to_head import MAX_ID, rounded_figures


class NewBoardSerializer(Shape):
    title = serializers.CharField()
    same_population = serializers.BooleanField(
        required=False, help_text="Declares that all its corpora are samples of one kind of text."
    )


class BoardChangeSerializer(NewBoardSerializer):
    metric = serializers.CharField(allow_blank=True)
    shared = serializers.BooleanField(help_text="Sharing a board again gives it a new link.")


class Board(Struct):
    id: int
    title: str
    metric: str
    same_population: bool
    link_key: Annotated[str, Meta(description="Empty while the board is private.")]
    created_at: datetime


class BoardScore(DescribedSystem, frozen=True):
    item: int
    same_system: int | None
    same_corpus: int | None
    newer_submission: Annotated[int | None, Meta(description="The result that now ranks for its team.")]


class ComparedBoard(Board):
    left_out: Annotated[list[int], Meta(description="Items that cannot be seen or compared now.")]
    problem: Annotated[str, Meta(description="Why some of them cannot be compared.")]
    systems: list[BoardScore]
    pairs: Annotated[
        list[DescribedPair], Meta(description="Single scores of two systems, on a board of up to 20.")
    ]
    league: DescribedLeague | None
    next_evaluation: Annotated[board_views.BoardAdvice | None, Meta(description="For the owner alone.")]
    signature: str
    notes: list[str]


class CardUploadSerializer(Shape):
    file = Upload()


class ReportedTableSerializer(CardUploadSerializer):
    technology = serializers.CharField(required=False, help_text="For rows that name none.")


class ReportedSerializer(Shape):
    system = serializers.CharField()
    score = TypedNumber(help_text="A share above 1 is a percentage.")
    targets = TypedNumber(required=False, help_text="Or else give tokens and a density.")
    tokens = TypedNumber(required=False)
    documents = TypedNumber(required=False, help_text="Their number makes the interval closer.")
    density = TypedNumber(required=False, help_text="Targets for each token.")
    technology = serializers.CharField(required=False, help_text="By default, the board's.")
    metric = serializers.CharField(required=False, help_text="By default, the board's.")
    options = serializers.DictField(required=False)
    corpus = serializers.CharField(required=False)
    language = serializers.CharField(required=False)
    borrow = serializers.CharField(required=False, help_text="A model of the library.")


class ItemChangeSerializer(Shape):
    same_system = serializers.IntegerField(
        allow_null=True, min_value=1, max_value=MAX_ID, help_text="An item of the same system."
    )
    same_corpus = serializers.IntegerField(
        allow_null=True, min_value=1, max_value=MAX_ID, help_text="An item on the same corpus."
    )
    submission = serializers.IntegerField(
        min_value=1, max_value=MAX_ID, help_text="Replaces a hosted result."
    )
    system = serializers.CharField(help_text="Of a card or a reported score, as are corpus and language.")
    corpus = serializers.CharField(allow_blank=True)
    language = serializers.CharField(allow_blank=True)
    score = TypedNumber(help_text="Of a reported score, as are the sizes.")
    targets = TypedNumber(allow_null=True)
    tokens = TypedNumber(allow_null=True)
    documents = TypedNumber(allow_null=True)


class HostedResultsSerializer(Shape):
    submissions = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=MAX_ID),
        min_length=1,
        max_length=boards.MAX_ITEMS,
    )


def _facts(board: object) -> Board:
    return msgspec.convert(board, Board, from_attributes=True)


def describe_board(view: board_views.BoardView) -> ComparedBoard:
    found = ComparedBoard(
        **asdict(_facts(view.board)),
        left_out=[item.pk for item in view.left_out],
        problem=view.problem,
        systems=[],
        pairs=[],
        league=None,
        next_evaluation=view.advice,
        signature="",
        notes=[],
    )
    if league := view.league:
        found.league = describe_league(league)
        found.signature = league.contenders[0].signature
        found.notes = found.league.notes
        for score, system in zip(view.scores, describe_systems(league.contenders), strict=True):
            item = score.item
            found.systems.append(
                BoardScore(
                    **asdict(system),
                    item=item.pk,
                    same_system=item.same_system_id,
                    same_corpus=item.same_corpus_id,
                    newer_submission=score.hosted.newer if score.hosted else None,
                )
            )
    if league and (comparison := view.comparison):
        for pair, described in zip(comparison.pairs, describe_pairs(comparison), strict=True):
            if league.grid.system[pair.a] != league.grid.system[pair.b]:
                found.pairs.append(rounded_figures(described, league.scale))
        found.notes = comparison_notes(comparison)
    return found


def _compared(user: Actor, board: int) -> ComparedBoard:
    return describe_board(boards.view_board(user, board))


class BoardsView(SignedInView):
    @endpoint(PageOf(Board))
    def get(self, user: Actor) -> object:
        """The caller's comparison boards."""
        return list(map(_facts, boards.list_boards(user)))

    @endpoint(ComparedBoard, status=201, body=NewBoardSerializer)
    def post(self, user: Actor, **sent: Any) -> object:
        """Start a private board."""
        return _compared(user, boards.create_board(user, **sent).pk)


class BoardView(SignedInView):
    @endpoint(ComparedBoard)
    def get(self, user: Actor, board: int) -> object:
        """One of the caller's boards, with its verdicts."""
        return _compared(user, board)

    @endpoint(ComparedBoard, body=BoardChangeSerializer)
    def patch(self, user: Actor, board: int, **sent: Any) -> object:
        """Change its settings, share it, or make it private again."""
        boards.update_board(user, board, **sent)
        return _compared(user, board)

    @endpoint()
    def delete(self, user: Actor, board: int) -> None:
        """Delete the board."""
        boards.delete_board(user, board)


class SharedBoardView(BaseView):
    @endpoint(ComparedBoard)
    def get(self, user: Actor, key: str) -> object:
        """A board by its `link_key`, with the hosted results that are public."""
        return describe_board(boards.view_shared_board(user, key))


class BoardFileView(SignedInView):
    @endpoint(FILE)
    def get(self, user: Actor, board: int, file: str) -> object:
        """`plot` as .svg or .pdf, or the table `league`, `pairs`, `corpora` or `scores` as .csv or .tex."""
        return boards.export_board(boards.view_board(user, board), file)


class SharedBoardFileView(BaseView):
    @endpoint(FILE)
    def get(self, user: Actor, key: str, file: str) -> object:
        """The plot or a table of a shared board, named as for its owner."""
        return boards.export_board(boards.view_shared_board(user, key), file)


class BoardCardsView(BaseView):
    @endpoint(ComparedBoard, status=201, body=CardUploadSerializer)
    def post(self, user: Actor, board: int, file: Any) -> object:
        """Add a card that `evalsite card` wrote."""
        boards.add_card(user, board, file)
        return _compared(user, board)


class BoardReportedView(BaseView):
    @endpoint(ComparedBoard, status=201, body=ReportedSerializer)
    def post(self, user: Actor, board: int, **sent: Any) -> object:
        """Add a score from a paper. It gets a borrowed interval."""
        boards.add_reported(user, board, sent)
        return _compared(user, board)


class BoardTablesView(BaseView):
    @endpoint(ComparedBoard, status=201, body=ReportedTableSerializer)
    def post(self, user: Actor, board: int, file: Any, technology: str = "") -> object:
        """Add a table of reported scores: all of its rows, or none."""
        boards.add_reported_table(user, board, file, technology)
        return _compared(user, board)


class BoardResultsView(BaseView):
    @endpoint(ComparedBoard, status=201, body=HostedResultsSerializer)
    def post(self, user: Actor, board: int, **sent: Any) -> object:
        """Add results from hosted tasks, by their submissions' ids."""
        boards.add_results(user, board, **sent)
        return _compared(user, board)


class BoardItemView(BaseView):
    @endpoint(ComparedBoard, body=ItemChangeSerializer)
    def patch(self, user: Actor, board: int, item: int, **sent: Any) -> object:
        """Edit a score, or join its system or its corpus to another score's."""
        board_items.update_item(user, board, item, sent)
        return _compared(user, board)

    @endpoint()
    def delete(self, user: Actor, board: int, item: int) -> None:
        """Take a score off the board."""
        board_items.remove_item(user, board, item)


urlpatterns = [
    path("boards/", BoardsView.as_view(), name="boards"),
    path("boards/<int:board>/", BoardView.as_view(), name="board"),
    path("boards/<int:board>/cards/", BoardCardsView.as_view(), name="board-cards"),
    path("boards/<int:board>/reported/", BoardReportedView.as_view(), name="board-reported"),
    path("boards/<int:board>/tables/", BoardTablesView.as_view(), name="board-tables"),
    path("boards/<int:board>/results/", BoardResultsView.as_view(), name="board-results"),
    path("boards/<int:board>/items/<int:item>/", BoardItemView.as_view(), name="board-item"),
    path("boards/<int:board>/files/<str:file>", BoardFileView.as_view(), name="board-file"),
    path(
        "shared-boards/<slug:key>/files/<str:file>", SharedBoardFileView.as_view(), name="shared-board-file"
    ),
    path("shared-boards/<slug:key>/", SharedBoardView.as_view(), name="shared-board"),
]
