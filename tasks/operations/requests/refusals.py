"""The answers to a request that is too large or malformed, or that meets a store which is down."""

import logging

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from evalsite.common.limits import MEGABYTE
from tasks.api.common.errors import error_body
from tasks.operations.stores.outages import is_outage

logger = logging.getLogger(__name__)

RETRY_SECONDS = 5


class Refusals(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        length = str(request.META.get("CONTENT_LENGTH", ""))
        if not length.isdecimal() or int(length) <= settings.MAX_UPLOAD_BYTES:
            return None
        message = (
            f"The upload is larger than this site's limit of {settings.MAX_UPLOAD_BYTES // MEGABYTE:,} MB."
        )
        return _refuse(request, 413, "too_large", message)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return unavailable(request, error) if is_outage(error) else None


def too_many_files(request: HttpRequest) -> HttpResponse:
    most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
    return _refuse(
        request, 400, "bad_input", f"One upload may have {most} files. Send fewer, or a zip of them."
    )


def malformed(request: HttpRequest) -> HttpResponse:
    return _refuse(request, 400, "bad_input", "The upload is malformed, or has too many or too large fields.")


def unavailable(request: HttpRequest, error: Exception) -> HttpResponse:
    logger.error("A request could not be served", extra={"error": str(error)})
    response = _refuse(request, 503, "unavailable", "The service cannot do this just now. Try again shortly.")
    response["Retry-After"] = RETRY_SECONDS
    return response


def _refuse(request: HttpRequest, status: int, code: str, message: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse(error_body(code, message), status=status)
    # Rendered without the request, whose user would have to come from the database.
    return HttpResponse(render_to_string(f"{status}.html", {"message": message}), status=status)
