"""A log line for each request."""

import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

logger = logging.getLogger(__name__)
View = Callable[[HttpRequest], HttpResponse]


def log_requests(get_response: View) -> View:
    def respond(request: HttpRequest) -> HttpResponse:
        started = time.monotonic()
        response = get_response(request)
        facts = {
            "method": request.method,
            # The pattern and not the path, which may hold an invitation or a password reset key.
            "route": request.resolver_match and request.resolver_match.route,
            "status": response.status_code,
            "seconds": round(time.monotonic() - started, 4),
        }
        logger.info("Request", extra=facts)
        return response

    return respond
