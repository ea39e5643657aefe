"""An endpoint declares what it takes and gives once: for its checks, its answer and the schema."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any

import msgspec
from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.common.errors import InputError, quote
from evalsite.common.json_form import json_form
from tasks.api.common.shapes import PageQuery, Shape, Upload
from tasks.attachments import attachment
from tasks.disclosure import Viewer

Body = type[serializers.Serializer[Any]]
# The answer of an endpoint that sends a file.
FILE = OpenApiTypes.BINARY


class BaseView(APIView):
    """Anyone may read, and a change needs a token."""

    def viewer(self, slug: str) -> Viewer:
        return Viewer.of(self.request.user, slug)


class SignedInView(BaseView):
    """Asks for a token even to read."""

    permission_classes = [IsAuthenticated]


@dataclass(frozen=True)
class PageOf:
    """The answer of an endpoint that gives a list or a queryset, one page at a time."""

    shape: Any


def endpoint(
    answer: Any = None,
    *,
    status: int = 200,
    query: type[Shape] | None = None,
    body: Body | None = None,
    **schema: Any,
) -> Callable[[Callable[..., object]], Callable[..., HttpResponseBase]]:
    """Makes an endpoint of a view's method.

    The method gets the viewer where the address names a task, and otherwise the user. Then come the other
    parts of the address and the checked fields of `query` and `body`, by name. What it returns is sent as
    `answer` says: a serializer, a service's struct, `PageOf` either, `FILE`, or None for no content.
    Further options go to `extend_schema`.
    """
    schema.setdefault("request", {"multipart/form-data": body} if body and _takes_files(body) else body)
    schema["responses"] = _described(answer, status)
    if query:
        schema.setdefault("parameters", []).append(query)
    if isinstance(answer, PageOf):
        schema.setdefault("parameters", []).append(PageQuery)

    def decorate(method: Callable[..., object]) -> Callable[..., HttpResponseBase]:
        @extend_schema(**schema)
        @wraps(method)
        def respond(view: BaseView, request: Request, slug: str = "", **values: Any) -> HttpResponseBase:
            caller = view.viewer(slug) if slug else request.user
            if query:
                values |= _checked(query(data=request.query_params))
            if body:
                values |= _checked_body(body, request)
            return _response(request, method(view, caller, **values), answer, status)

        return respond

    return decorate


def _checked(shape: serializers.Serializer[Any]) -> dict[str, Any]:
    shape.is_valid(raise_exception=True)
    return dict(shape.validated_data)


def _checked_body(body: Body, request: Request) -> dict[str, Any]:
    """A misspelled field is refused: ignoring it would, say, leave a phase without its deadline."""
    shape = body(data=request.data, partial=request.method == "PATCH")
    values = _checked(shape)
    if unknown := request.data.keys() - shape.fields.keys():
        choices = ", ".join(shape.fields)
        raise InputError(f"There is no field {quote(min(unknown))}.", f"Choose from: {choices}.")
    return values


def _takes_files(body: Body) -> bool:
    fields = body._declared_fields.values()
    return any(isinstance(getattr(field, "child", field), Upload) for field in fields)


def _response(request: Request, result: Any, answer: Any, status: int) -> HttpResponseBase:
    if answer is None:
        return Response(status=204)
    if isinstance(result, HttpResponseBase):
        return result
    if answer is FILE:
        return attachment(result)
    if isinstance(answer, PageOf):
        pages = PageNumberPagination()
        pages.page_size = _checked(PageQuery(data=request.query_params))["page_size"]
        page = pages.paginate_queryset(result, request) or []
        return pages.get_paginated_response(_as_json(request, page, answer.shape, many=True))
    return Response(_as_json(request, result, answer), status)


def _as_json(request: Request, result: Any, shape: Any, *, many: bool = False) -> Any:
    # A service has already cut its struct down to what the viewer may see.
    if issubclass(shape, msgspec.Struct):
        return json_form(result)
    return shape(result, many=many, context={"user": request.user}).data


def _described(answer: Any, status: int) -> dict[Any, Any]:
    if answer is None:
        return {204: None}
    if answer is FILE:
        return {(status, "*/*"): FILE}
    return {status: _page_schema(answer.shape) if isinstance(answer, PageOf) else answer}


@cache
def _page_schema(shape: Any) -> Any:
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
