"""The cache that processes share."""

from collections.abc import Callable
from typing import Any

from django.core.cache.backends.base import BaseCache
from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache

from tasks.operations.stores.breaker import redis_breaker


def _either(method: str) -> Callable[..., Any]:
    def call(cache: "SharedCache", *args: Any, **kwargs: Any) -> Any:
        return redis_breaker.call(
            lambda: getattr(cache.redis, method)(*args, **kwargs),
            otherwise=lambda: getattr(cache.memory, method)(*args, **kwargs),
        )

    return call


class SharedCache(BaseCache):
    """Redis, or this process's memory while Redis does not answer, so that rate limits still hold."""

    def __init__(self, location: str, params: dict[str, Any]) -> None:
        super().__init__(params)
        self.redis = RedisCache(location, params)
        self.memory = LocMemCache("without-redis", {"OPTIONS": {"MAX_ENTRIES": 50_000}})

    add = _either("add")
    get = _either("get")
    set = _either("set")
    touch = _either("touch")
    incr = _either("incr")
    delete = _either("delete")
