"""What the endpoints share: checked input, pages of results, uploads and downloads."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import msgspec
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field, inline_serializer
from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.common.errors import InputError, quote
from evalsite.common.json_form import json_form

# The response of an endpoint that sends a file, for `extend_schema(responses=…)`.
FILE = {(200, "*/*"): OpenApiTypes.BINARY}
FILES_HELP = "One file. For several tracks: a zip or a tar, or this field once for each file."
NOTHING = {204: None}
MAX_PAGE_SIZE = 500


class SignedInView(APIView):
    """Asks for a token even to read."""

    permission_classes = [IsAuthenticated]


class Shape(serializers.Serializer[Any]):
    """The fields of a body or a query. Rules about their values are in the services."""


@extend_schema_field(OpenApiTypes.BINARY)
class Upload(serializers.FileField):
    """A file as it was sent: still packed, and perhaps empty, which its reader says in better words."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_empty_file=True, **options)


class PageQuery(Shape):
    page = serializers.IntegerField(min_value=1, default=1)
    page_size = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=100)


class PlaceQuery(Shape):
    phase = serializers.CharField(required=False, help_text="Its slug. Needed only where there is a choice.")
    track = serializers.CharField(required=False, help_text="Its slug. Needed only where there is a choice.")


class Moment(serializers.CharField):
    """Read as text, so that the task's time zone and its spellings of dates apply."""

    def to_representation(self, value: Any) -> str:
        return value.isoformat()


def body(
    shape: type[serializers.Serializer[Any]], request: Request, *, partial: bool = False
) -> dict[str, Any]:
    """A misspelled field is refused: ignoring it would, say, leave a phase without its deadline."""
    serializer = shape(data=request.data, partial=partial)
    values = _checked(serializer)
    if unknown := request.data.keys() - serializer.fields.keys():
        raise InputError(
            f"There is no field {quote(min(unknown))}.", f"Choose from: {', '.join(serializer.fields)}."
        )
    return values


def query(shape: type[Shape], request: Request) -> dict[str, Any]:
    return _checked(shape(data=request.query_params))


def paged(
    request: Request, rows: Any, shape: type, prepare: Callable[[Sequence[Any]], Sequence[Any]] = list
) -> Response:
    """One page of a list or a queryset. Its schema is `parameters=[PageQuery], responses=page_of(shape)`."""
    pages = PageNumberPagination()
    pages.page_size = query(PageQuery, request)["page_size"]
    page = prepare(pages.paginate_queryset(rows, request) or [])
    is_struct = issubclass(shape, msgspec.Struct)
    return pages.get_paginated_response(
        json_form(page) if is_struct else shape(page, many=True, context={"user": request.user}).data
    )


@cache
def page_of(shape: Any) -> Any:
    """`shape` is a serializer, or one of the services' structures."""
    name = f"PageOf{shape.__name__.removesuffix('Serializer')}"
    if issubclass(shape, msgspec.Struct):
        links = [("count", int), ("next", str | None), ("previous", str | None)]
        return msgspec.defstruct(name, [*links, ("results", list[shape])])
    fields = {
        "count": serializers.IntegerField(),
        "next": serializers.CharField(allow_null=True),
        "previous": serializers.CharField(allow_null=True),
        "results": shape(many=True),
    }
    return inline_serializer(name, fields)


def respond(result: object, status: int = 200) -> Response:
    """For a structure that a service has already cut down to what its viewer may see."""
    return Response(json_form(result), status)


def done() -> Response:
    return Response(status=204)


def _checked(shape: serializers.Serializer[Any]) -> dict[str, Any]:
    shape.is_valid(raise_exception=True)
    return dict(shape.validated_data)
