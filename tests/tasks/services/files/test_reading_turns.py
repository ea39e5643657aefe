import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tasks.operations.serving.process import THREADS
from tasks.services.common.errors import QuotaExceeded, Unavailable
from tasks.services.files.reading_turns import READING_AT_ONCE, WAITING_FOR_ONE_PERSON, WAITING_IN_ALL, Line
from tests.processes.running import wait_for


@contextmanager
def asking(lines_and_people):
    """Each asks for a turn and keeps it. Gives those who have one, and the requests."""
    release = threading.Event()
    reading = []

    def read(line, person):
        with line.turn(person):
            reading.append(person)
            release.wait(60)

    with ThreadPoolExecutor(len(lines_and_people)) as pool:
        try:
            yield reading, [pool.submit(read, *each) for each in lines_and_people]
        finally:
            release.set()


def refusals(requests):
    return [type(request.exception()) for request in requests if request.done()]


def test_one_person_reads_one_file_at_a_time_and_the_others_pass():
    line = Line("test")
    with asking([(line, 1)] * (WAITING_FOR_ONE_PERSON + 1) + [(line, 2)]) as (reading, requests):
        wait_for(lambda: refusals(requests) and len(reading) >= 2, "a refusal")
        assert (sorted(reading), refusals(requests)) == ([1, 2], [QuotaExceeded])
    assert reading.count(1) == WAITING_FOR_ONE_PERSON


def test_a_turn_holds_across_web_processes(settings):
    settings.JOB_SECONDS = 0.2
    with Line("test").turn(1), pytest.raises(QuotaExceeded, match="still being read"), Line("test").turn(1):
        pass


def test_a_crowd_leaves_most_web_threads_free():
    line = Line("test")
    with asking([(line, person) for person in range(THREADS)]) as (reading, requests):
        wait_for(lambda: len(refusals(requests)) >= THREADS - WAITING_IN_ALL, "the refusals")
        wait_for(lambda: len(reading) >= READING_AT_ONCE, "the readers")
        assert len(reading) == READING_AT_ONCE
        assert refusals(requests) == [Unavailable] * (THREADS - WAITING_IN_ALL)
