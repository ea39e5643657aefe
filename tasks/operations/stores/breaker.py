"""Keeps requests from waiting on a Redis that is down or frozen."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from kombu.exceptions import KombuError
from redis import RedisError

logger = logging.getLogger(__name__)
T = TypeVar("T")


class Breaker:
    """After a failure, calls go the other way for a few seconds without trying."""

    REST_SECONDS = 5.0

    def __init__(self) -> None:
        self._rest_until = 0.0

    def call(self, action: Callable[[], T], otherwise: Callable[[], T]) -> T:
        if time.monotonic() >= self._rest_until:
            try:
                return action()
            except (RedisError, KombuError, OSError) as error:
                self._rest_until = time.monotonic() + self.REST_SECONDS
                logger.warning("Redis does not answer; carrying on without it", extra={"error": str(error)})
        return otherwise()


redis_breaker = Breaker()
