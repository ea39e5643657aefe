"""Limits on how often one caller may do a thing. allauth limits signing in and signing up."""

import math
import time
from typing import Any

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.core.cache import cache
from django.core.exceptions import PermissionDenied

WINDOW_SECONDS = 60


def seconds_to_wait(scope: str, request: Any) -> int:
    """Count a call in one of `settings.RATE_LIMITS`. Zero means that it may go ahead."""
    limit = settings.RATE_LIMITS[scope]
    if not limit:
        return 0
    window, elapsed = divmod(time.time(), WINDOW_SECONDS)
    if _count(f"rate:{scope}:{_caller(request)}:{window:.0f}") <= limit:
        return 0
    return math.ceil(WINDOW_SECONDS - elapsed)


def _caller(request: Any) -> str:
    if request.user.is_authenticated:
        return f"user-{request.user.pk}"
    try:
        return get_adapter(request).get_client_ip(request)
    except PermissionDenied:
        # Callers whose address cannot be told share one limit.
        return "unknown"


def _count(key: str) -> int:
    for _ in range(2):
        try:
            return cache.incr(key)
        except ValueError:
            if cache.add(key, 1, timeout=2 * WINDOW_SECONDS):
                break
    return 1
