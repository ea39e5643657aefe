import signal
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import AnonymousUser, User

from tasks.operations.requests import rate_limits
from tasks.operations.requests.rate_limits import seconds_to_wait
from tasks.operations.stores.breaker import redis_breaker
from tasks.operations.stores.cache import SharedCache
from tests.processes import stores


@pytest.fixture
def clock(monkeypatch, settings):
    settings.RATE_LIMITS = {"api": 3, "upload": 3, "format_check": 0}
    clock = SimpleNamespace(now=6015.0)
    monkeypatch.setattr(rate_limits, "time", SimpleNamespace(time=lambda: clock.now))
    return clock


@pytest.fixture
def call(rf, clock):
    def call(user=None, scope="api", **meta):
        request = rf.get("/", **meta)
        request.user = User(pk=user) if user else AnonymousUser()
        return seconds_to_wait(scope, request)

    return call


def test_each_user_and_scope_has_its_own_minute(call, clock):
    assert [call(1) for _ in range(4)] == [0, 0, 0, 45]
    assert (call(2), call(1, "upload"), call()) == (0, 0, 0)
    assert not any(call(1, "format_check") for _ in range(10))
    clock.now += 45
    assert call(1) == 0


def test_a_forwarded_address_counts_only_when_our_proxy_wrote_it(call, settings):
    assert [call(HTTP_X_FORWARDED_FOR=f"192.0.2.{n}") for n in range(4)][-1] == 45
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    assert [call(HTTP_X_FORWARDED_FOR=f"192.0.2.{n}, 198.51.100.1") for n in range(4)] == [0, 0, 0, 45]
    assert call(HTTP_X_FORWARDED_FOR="198.51.100.2") == 0


def test_processes_share_a_count_and_limits_hold_while_redis_is_frozen(call, monkeypatch):
    monkeypatch.setattr(redis_breaker, "_rest_until", 0.0)
    with stores.redis() as redis:

        def call_from_a_new_process(user, timeout):
            cache = SharedCache(redis.url, {"OPTIONS": {"socket_timeout": timeout}})
            monkeypatch.setattr(rate_limits, "cache", cache)
            return call(user), cache

        waits, caches = zip(*(call_from_a_new_process(1, 30) for _ in range(4)), strict=True)
        assert waits == (0, 0, 0, 45)
        assert caches[0].redis.get("rate:api:user-1:100") == 4
        redis.signal(signal.SIGSTOP)
        assert [call_from_a_new_process(2, 0.2)[0] for _ in range(4)] == [0, 0, 0, 45]
