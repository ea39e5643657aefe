"""Uploads take turns, so that a rush leaves the processor, the memory and the database to readers.

Submissions to one task are written one at a time in any case, so taking turns costs them little.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.core.exceptions import BadRequest, SuspiciousOperation, TooManyFilesSent
from django.http import HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from django.urls import Resolver404, resolve
from django.utils import timezone

from tasks.operations.requests.held_turn import holding
from tasks.operations.requests.refusals import malformed, too_many_files, unavailable

SUBMITTING_VIEWS = ("api:submissions", "submit")
_submissions = threading.Semaphore(2)
# Golds and archives take long to store, so they have turns of their own.
_other_uploads = threading.Semaphore(4)


def arrived_at(request: Any) -> datetime:
    """When the whole upload was in. Deadlines go by this, and not by when its turn came."""
    return request.META.get("evalsite.arrived_at") or timezone.now()


def take_turns(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def respond(request: HttpRequest) -> HttpResponse:
        if request.method != "POST" or request.content_type != "multipart/form-data":
            return get_response(request)
        try:
            # Read first: a slow sender must not hold a turn, nor an early start count as arriving.
            request.FILES  # noqa: B018
        except TooManyFilesSent:
            return too_many_files(request)
        except (MultiPartParserError, SuspiciousOperation, BadRequest):
            return malformed(request)
        except OSError as error:
            return unavailable(request, error)
        request.META["evalsite.arrived_at"] = timezone.now()
        with holding(_submissions if _is_submission(request) else _other_uploads):
            return get_response(request)

    return respond


def _is_submission(request: HttpRequest) -> bool:
    with suppress(Resolver404):
        return resolve(request.path_info).view_name in SUBMITTING_VIEWS
    return False
