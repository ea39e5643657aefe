"""Shares the tests out, so that no core is idle while a long file finishes alone."""

import os

import pytest

# Files and folders that start before the rest, in this order.
LONG_TESTS = (
    "tests/deployment/test_faults.py",
    "tests/test_package.py",
    "tests/tasks/disclosure/test_walk.py",
    "tests/tasks/api/test_schema.py",
    "tests/deployment/",
    "tests/browser/",
    "tests/test_",
    "tests/overlap/",
    "tests/cli/",
    "tests/scorers/",
    "tests/benchmarks/",
    "tests/stored_instance/",
    "tests/tasks/disclosure/",
    "tests/tasks/",
)
# Tests of real servers spend much of their time waiting.
SPARE_WORKERS = 2


def pytest_xdist_auto_num_workers():
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores + SPARE_WORKERS


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        items.sort(key=_place_in_line)


def _place_in_line(item):
    for place, start in enumerate(LONG_TESTS):
        if item.nodeid.startswith(start):
            return place
    return len(LONG_TESTS)
