"""Each function makes one fault and returns when it is over.

A program that a fault kills outright is started again, as Docker or systemd would. Nothing else is mended.
"""

import os
import signal
import socket
import time
from contextlib import suppress

import psutil
from redis import Redis

from benchmarks.faults.traffic import SLUG
from tests.processes.running import wait_for


def _start_a_slow_job(traffic):
    """The process that is in the middle of it."""
    holder = (
        "SELECT worker FROM tasks_job JOIN tasks_evaluation ON target = tasks_evaluation.id "
        "WHERE kind = 'score' AND state = 'running' AND submission_id = {}"
    ).format(traffic.send("slow"))
    rows = wait_for(lambda: traffic.service.sql(holder), "a worker to take the slow job")
    return int(rows[0][0].partition("@")[0])


def _restart(program):
    program.kill()
    program.start(wait=False)


def kill_a_scoring_process_mid_job(traffic, seconds):
    os.kill(_start_a_slow_job(traffic), signal.SIGKILL)


def kill_the_worker_mid_job(traffic, seconds):
    _start_a_slow_job(traffic)
    _restart(traffic.service.workers[0])


def freeze_a_worker_until_its_job_has_passed_to_another(traffic, seconds):
    process = _start_a_slow_job(traffic)
    os.kill(process, signal.SIGSTOP)
    holds_a_job = f"SELECT 1 FROM tasks_job WHERE state = 'running' AND worker LIKE '{process}@%'"
    wait_for(lambda: not traffic.service.sql(holds_a_job), "the lease to end")
    time.sleep(seconds / 4)
    with suppress(ProcessLookupError):
        os.kill(process, signal.SIGCONT)


def _hold_the_organisers_scorer(traffic):
    """In the middle of a job."""
    traffic.own_scorer.hold()
    traffic.send("own")
    wait_for(traffic.own_scorer.is_holding, "the organiser's scorer to take a job")
    return traffic.own_scorer.program


def kill_the_organisers_scorer_mid_job(traffic, seconds):
    program = _hold_the_organisers_scorer(traffic)
    program.kill()
    traffic.own_scorer.release()
    time.sleep(seconds)
    program.start(wait=False)


def freeze_the_organisers_scorer_until_its_lease_has_ended(traffic, seconds):
    """To the service, this is a scorer that has lost the network. It wakes with a result to post."""
    program = _hold_the_organisers_scorer(traffic)
    program.signal(signal.SIGSTOP)
    traffic.own_scorer.release()
    holds_a_job = "SELECT 1 FROM tasks_job WHERE state = 'running' AND kind = 'scorer'"
    wait_for(lambda: not traffic.service.sql(holds_a_job), "the lease to end")
    program.signal(signal.SIGCONT)


def kill_the_web_process_mid_upload(traffic, seconds):
    head = (
        f"POST /api/v1/tasks/{SLUG}/submissions/ HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: Bearer {traffic.tokens[0]}\r\nContent-Length: 900000\r\n"
        "Content-Type: multipart/form-data; boundary=b\r\n\r\n"
        '--b\r\nContent-Disposition: form-data; name="file"; filename="half.txt"\r\n\r\n'
    )
    with socket.create_connection(("127.0.0.1", traffic.service.port)) as upload:
        upload.sendall(head.encode() + b"word\tO\n" * 10_000)
        time.sleep(0.3)
        _restart(traffic.service.web)


def kill_the_whole_service_mid_job_and_mid_upload(traffic, seconds):
    _start_a_slow_job(traffic)
    kill_the_web_process_mid_upload(traffic, seconds)


def restart_redis(traffic, seconds):
    traffic.service.redis.kill()
    time.sleep(seconds)
    traffic.service.redis.start()


def freeze_redis(traffic, seconds):
    traffic.service.redis.signal(signal.SIGSTOP)
    time.sleep(seconds)
    traffic.service.redis.signal(signal.SIGCONT)


def _with_messages_waiting(traffic, action):
    """Holds the worker still, so that there is something in Redis to lose or to double."""
    worker = traffic.service.workers[0]
    worker.signal(signal.SIGSTOP)
    try:
        with Redis.from_url(traffic.service.redis.url) as redis:
            action(redis, wait_for(lambda: redis.lrange("evalsite.score", 0, -1), "a message in Redis"))
    finally:
        worker.signal(signal.SIGCONT)


def flush_redis(traffic, seconds):
    _with_messages_waiting(traffic, lambda redis, messages: redis.flushall())


def deliver_messages_twice(traffic, seconds):
    _with_messages_waiting(traffic, lambda redis, messages: redis.lpush("evalsite.score", *messages))


def crash_and_restart_postgresql(traffic, seconds):
    _start_a_slow_job(traffic)
    postgres = traffic.service.postgres
    # Its immediate shutdown: nothing is flushed, and the next start replays the log.
    postgres.process.send_signal(signal.SIGQUIT)
    postgres.process.wait()
    time.sleep(seconds)
    postgres.start()


def fill_the_disk(traffic, seconds):
    """No process of the service can write past a file's first kilobyte, in an old file or a new one."""

    def limit(size):
        for program in traffic.service.programs:
            for process in program.family():
                with suppress(psutil.NoSuchProcess):
                    process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    _start_a_slow_job(traffic)
    limit(1024)
    time.sleep(seconds)
    limit(psutil.RLIM_INFINITY)


def send_a_job_that_kills_its_worker_each_time(traffic, seconds):
    traffic.send("crash")


_ANYWHERE = [
    kill_a_scoring_process_mid_job,
    freeze_a_worker_until_its_job_has_passed_to_another,
    kill_the_organisers_scorer_mid_job,
    freeze_the_organisers_scorer_until_its_lease_has_ended,
    fill_the_disk,
    send_a_job_that_kills_its_worker_each_time,
]
FAULTS = {
    "embedded": [*_ANYWHERE, kill_the_whole_service_mid_job_and_mid_upload],
    "postgres": [
        *_ANYWHERE,
        kill_the_worker_mid_job,
        kill_the_web_process_mid_upload,
        flush_redis,
        deliver_messages_twice,
        restart_redis,
        freeze_redis,
        crash_and_restart_postgresql,
    ],
}
