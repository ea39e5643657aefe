"""Comparison boards: cards, reported scores and hosted results, as a league of systems."""

from datetime import datetime
from typing import Annotated

import msgspec
from django.http import FileResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from msgspec import Meta, Struct
from msgspec.structs import asdict
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.reliability.comparison.league.descriptions import DescribedLeague, describe_league
from evalsite.reliability.comparison.unshared.descriptions import (
    DescribedPair,
    DescribedSystem,
    describe_pairs,
    describe_systems,
)
from evalsite.reliability.comparison.unshared.explanations import comparison_notes
from tasks.api.common.base import (
    FILE,
    NOTHING,
    PageQuery,
    Shape,
    SignedInView,
    Upload,
    body,
    done,
    page_of,
    paged,
    respond,
)
from tasks.attachments import attachment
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
    score = serializers.FloatField(help_text="A share above 1 is a percentage.")
    targets = serializers.FloatField(required=False, help_text="Or else give tokens and a density.")
    tokens = serializers.FloatField(required=False)
    documents = serializers.FloatField(required=False, help_text="Their number makes the interval closer.")
    density = serializers.FloatField(required=False, help_text="Targets for each token.")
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
    score = serializers.FloatField(help_text="Of a reported score, as are the sizes.")
    targets = serializers.FloatField(allow_null=True)
    tokens = serializers.FloatField(allow_null=True)
    documents = serializers.FloatField(allow_null=True)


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


def _compared(request: Request, board: int, status: int = 200) -> Response:
    return respond(describe_board(boards.view_board(request.user, board)), status)


class BoardsView(SignedInView):
    @extend_schema(parameters=[PageQuery], responses=page_of(Board))
    def get(self, request: Request) -> Response:
        """The caller's comparison boards."""
        return paged(request, list(map(_facts, boards.list_boards(request.user))), Board)

    @extend_schema(request=NewBoardSerializer, responses={201: ComparedBoard})
    def post(self, request: Request) -> Response:
        """Start a private board."""
        return _compared(
            request, boards.create_board(request.user, **body(NewBoardSerializer, request)).pk, 201
        )


class BoardView(SignedInView):
    @extend_schema(responses=ComparedBoard)
    def get(self, request: Request, board: int) -> Response:
        """One of the caller's boards, with its verdicts."""
        return _compared(request, board)

    @extend_schema(request=BoardChangeSerializer, responses=ComparedBoard)
    def patch(self, request: Request, board: int) -> Response:
        """Change its settings, share it, or make it private again."""
        boards.update_board(request.user, board, **body(BoardChangeSerializer, request, partial=True))
        return _compared(request, board)

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, board: int) -> Response:
        """Delete the board."""
        boards.delete_board(request.user, board)
        return done()


class SharedBoardView(APIView):
    @extend_schema(responses=ComparedBoard)
    def get(self, request: Request, key: str) -> Response:
        """A board by its `link_key`, with the hosted results that are public."""
        return respond(describe_board(boards.view_shared_board(request.user, key)))


class BoardFileView(SignedInView):
    @extend_schema(responses=FILE)
    def get(self, request: Request, board: int, file: str) -> FileResponse:
        """`plot` as .svg or .pdf, or the table `league`, `pairs`, `corpora` or `scores` as .csv or .tex."""
        return attachment(boards.export_board(boards.view_board(request.user, board), file))


class SharedBoardFileView(APIView):
    @extend_schema(responses=FILE)
    def get(self, request: Request, key: str, file: str) -> FileResponse:
        """The plot or a table of a shared board, named as for its owner."""
        return attachment(boards.export_board(boards.view_shared_board(request.user, key), file))


class BoardCardsView(APIView):
    @extend_schema(request=CardUploadSerializer, responses={201: ComparedBoard})
    def post(self, request: Request, board: int) -> Response:
        """Add a card that `evalsite card` wrote."""
        boards.add_card(request.user, board, body(CardUploadSerializer, request)["file"])
        return _compared(request, board, 201)


class BoardReportedView(APIView):
    @extend_schema(request=ReportedSerializer, responses={201: ComparedBoard})
    def post(self, request: Request, board: int) -> Response:
        """Add a score from a paper. It gets a borrowed interval."""
        boards.add_reported(request.user, board, body(ReportedSerializer, request))
        return _compared(request, board, 201)


class BoardTablesView(APIView):
    @extend_schema(request=ReportedTableSerializer, responses={201: ComparedBoard})
    def post(self, request: Request, board: int) -> Response:
        """Add a table of reported scores: all of its rows, or none."""
        sent = body(ReportedTableSerializer, request)
        boards.add_reported_table(request.user, board, sent["file"], sent.get("technology", ""))
        return _compared(request, board, 201)


class BoardResultsView(APIView):
    @extend_schema(request=HostedResultsSerializer, responses={201: ComparedBoard})
    def post(self, request: Request, board: int) -> Response:
        """Add results from hosted tasks, by their submissions' ids."""
        boards.add_results(request.user, board, **body(HostedResultsSerializer, request))
        return _compared(request, board, 201)


class BoardItemView(APIView):
    @extend_schema(request=ItemChangeSerializer, responses=ComparedBoard)
    def patch(self, request: Request, board: int, item: int) -> Response:
        """Edit a score, or join its system or its corpus to another score's."""
        board_items.update_item(request.user, board, item, body(ItemChangeSerializer, request, partial=True))
        return _compared(request, board)

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, board: int, item: int) -> Response:
        """Take a score off the board."""
        board_items.remove_item(request.user, board, item)
        return done()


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
