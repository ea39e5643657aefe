"""Messages that wake a worker. One that is lost, late or doubled changes no result."""

from functools import cache

from django.conf import settings
from kombu import Connection, pools

from evalsite.celery import WORK_TASK, app, queue_name
from tasks.jobs.kinds import OWN_SCORER
from tasks.operations.stores.breaker import redis_breaker


def publish(kind: str, delay: float = 0) -> None:
    # Embedded workers watch the database themselves, and organisers' scorers ask for work.
    if not settings.EMBEDDED and kind != OWN_SCORER:
        redis_breaker.call(lambda: _send(kind, delay), otherwise=lambda: None)


def _send(kind: str, delay: float) -> None:
    with pools.producers[_publisher()].acquire(block=True, timeout=settings.REDIS_SECONDS) as producer:
        app.send_task(
            WORK_TASK, [kind], queue=queue_name(kind), countdown=delay or None, producer=producer, retry=False
        )


@cache
def _publisher() -> Connection:
    # Only publishers get timeouts: an upload must not wait on a frozen Redis, and a worker must.
    seconds = settings.REDIS_SECONDS
    return app.connection_for_write(
        transport_options={"socket_timeout": seconds, "socket_connect_timeout": seconds, "max_retries": 0}
    )
