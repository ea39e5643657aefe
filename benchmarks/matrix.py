"""Times the matrix and the overall ranking of a large synthetic task, each from an empty cache.

python -m benchmarks.matrix [--tracks 80] [--teams 30]
"""

import argparse
import os
import statistics
import time

import django

RUNS = 7
PAGES = {
    "Matrix, page": "/tasks/many/leaderboard/matrix/",
    "Matrix, REST": "/api/v1/tasks/many/matrix/",
    "Overall ranking, page": "/tasks/many/leaderboard/?track=overall",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracks", type=int, default=80)
    parser.add_argument("--teams", type=int, default=30)
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.core.management import call_command

    from tests.tasks.services.overall.large_task import large_task

    call_command("migrate", verbosity=0)
    large_task("many", options.tracks, options.teams)
    print("| What | Queries | Processor time | Time | Time when cached |\n|---|--:|--:|--:|--:|")
    for name, address in PAGES.items():
        queries, *seconds = measure(address)
        print(f"| {name} | {queries} | {' | '.join(f'{1000 * each:.0f} ms' for each in seconds)} |")


def measure(address: str) -> tuple[int, float, float, float]:
    """For a visitor. The times are medians."""
    from django.core.cache import caches
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    client = Client()
    with CaptureQueriesContext(connection) as captured:
        caches["pages"].clear()
        assert client.get(address).status_code == 200
    queries = len(captured)
    runs = []
    for _ in range(RUNS):
        caches["pages"].clear()
        processor_start = time.process_time()
        start = time.perf_counter()
        client.get(address)
        processor = time.process_time() - processor_start
        end = time.perf_counter()
        client.get(address)
        runs.append((processor, end - start, time.perf_counter() - end))
    return queries, *map(statistics.median, zip(*runs, strict=True))


if __name__ == "__main__":
    main()
