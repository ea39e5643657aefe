"""Every error of the API has one shape."""

import logging
import math
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from django.core.exceptions import BadRequest, SuspiciousOperation
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from rest_framework import serializers
from rest_framework.response import Response

from evalsite.common.errors import MAX_PROBLEMS, InputError, Problem
from tasks.operations.stores.outages import is_outage
from tasks.services.common.errors import QuotaExceeded, Refusal, Unavailable

logger = logging.getLogger(__name__)


class Error(msgspec.Struct):
    code: str
    detail: str
    problems: Sequence[Problem]


def error_body(code: str, detail: str, problems: Sequence[Problem] = ()) -> dict[str, Any]:
    return msgspec.to_builtins(Error(code, detail, list(problems)))


def handle(error: Exception, context: dict[str, Any]) -> Response:
    # DRF's views import the schema class, which imports this module.
    from rest_framework.views import exception_handler

    if isinstance(error, InputError):
        return _bad_input(error.problems)
    if isinstance(error, serializers.ValidationError):
        return _bad_input(list(_field_problems(error.detail))[:MAX_PROBLEMS])
    if isinstance(error, SuspiciousOperation | BadRequest):
        return _bad_input([Problem("The request is malformed, or has too many or too large fields.")])
    if isinstance(error, Refusal):
        response = Response(error_body(error.code, str(error)), error.status)
        if isinstance(error, QuotaExceeded) and error.retry_at:
            response["Retry-After"] = max(math.ceil((error.retry_at - timezone.now()).total_seconds()), 1)
        if isinstance(error, Unavailable):
            response["Retry-After"] = 5
        return response
    if (known := exception_handler(error, context)) is not None:
        detail = known.data["detail"]
        known.data = error_body(detail.code, str(detail))
        return known
    # The error's own text may quote a gold, so only the log gets it.
    logger.error("An API request failed", exc_info=error)
    if is_outage(error):
        body = error_body("unavailable", "The database or the storage is not available. Send this again.")
        return Response(body, 503, headers={"Retry-After": "2"})
    return Response(error_body("server_error", "The service failed. Its operator's log says why."), 500)


@csrf_exempt
def no_such_endpoint(request: HttpRequest) -> JsonResponse:
    detail = "There is no such endpoint. Addresses end in a slash; /api/v1/schema/ lists them."
    return JsonResponse(error_body("not_found", detail), status=404)


def _bad_input(problems: Sequence[Problem]) -> Response:
    return Response(error_body("bad_input", "\n".join(map(str, problems)), problems), 400)


def _field_problems(detail: Any, path: tuple[str, ...] = ()) -> Iterator[Problem]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _field_problems(inner, path if name == "non_field_errors" else (*path, str(name)))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _field_problems(inner, path)
    else:
        yield Problem(f"{'.'.join(path)}: {detail}" if path else str(detail))
