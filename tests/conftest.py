import gc
import os
from datetime import timedelta

import pytest
from django.core.cache import caches
from django.utils import timezone

pytest_plugins = ["tests.live", "tests.scheduling"]


def pytest_configure():
    # As the command does. The default has the collector look for garbage far too often.
    gc.set_threshold(50_000)


def pytest_collection_finish():
    # The libraries and the collected tests last to the end, so the collector need not walk them again.
    gc.freeze()


def _fail_skips_in_ci(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skips_in_ci((yield))


@pytest.fixture(autouse=True)
def _empty_caches():
    for cache in caches.all():
        cache.clear()


@pytest.fixture(scope="session", autouse=True)
def _no_waiting_for_the_disk():
    """As with the tests' database, nothing that this process stores has to outlast a power cut."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: None)
        yield


@pytest.fixture
def run_jobs(db):
    """Runs the waiting jobs in this process, delayed ones too, and lets their exceptions through.

    `run_jobs("score")` runs only that kind. It returns the number of jobs that it ran.
    """
    from tasks.jobs.kinds import KINDS
    from tasks.jobs.leases import claim_next
    from tasks.jobs.running import run
    from tasks.models.jobs import Job

    def run_all(*kinds):
        for count in range(10_000):
            Job.objects.update(not_before=None)
            # As if time had passed, so that no refit is put off for a rush.
            Job.objects.filter(state=Job.State.DONE).update(finished_at=timezone.now() - timedelta(minutes=1))
            lease = next(filter(None, (claim_next(kind, "tests") for kind in kinds or KINDS)), None)
            if lease is None:
                return count
            run(lease)
        raise AssertionError("Jobs keep queueing more jobs.")

    return run_all
