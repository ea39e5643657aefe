"""A Celery worker for one kind of job. It runs one job at a time, in its own process."""

import os
import threading
import time

from django.conf import settings
from django.db import Error as DatabaseFault
from django.db import connection

from evalsite.celery import WORK_TASK, app, queue_name
from tasks.jobs.kinds import KINDS
from tasks.jobs.processes.worker_names import worker_name
from tasks.jobs.queue import due, waiting
from tasks.jobs.running import drain
from tasks.operations.stores.connections import connect_as_worker, return_to_pooler

_idle = threading.Event()


@app.task(name=WORK_TASK)
def work(kind: str) -> None:
    try:
        drain(kind, worker_name(os.getpid()))
        return_to_pooler()
    finally:
        _idle.set()


def consume(kind: str) -> None:
    connect_as_worker()
    # Before the broker is asked for anything: a worker that cannot reach it still empties the queue.
    work(kind)
    if settings.EMBEDDED:
        app.conf.broker_transport_options = {"polling_interval": KINDS[kind].poll_seconds}
        threading.Thread(target=_feed, args=[kind], daemon=True).start()
    app.WorkController(
        hostname=worker_name(os.getpid()),
        queues=[queue_name(kind)],
        pool_cls="solo",
        concurrency=1,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _feed(kind: str) -> None:
    """Nothing outside this process can reach the memory transport, so it is fed from the database."""
    # Compiled once: building the query would be most of an idle worker's work.
    any_waiting = waiting(kind).values("pk")[:1].query.sql_with_params()
    while _idle.wait():
        time.sleep(KINDS[kind].poll_seconds)
        try:
            with connection.cursor() as cursor:
                cursor.execute(*any_waiting)
                found = cursor.fetchall() and due(kind).exists()
        except DatabaseFault:
            connection.close()
            continue
        if found:
            _idle.clear()
            work.apply_async([kind], queue=queue_name(kind))
