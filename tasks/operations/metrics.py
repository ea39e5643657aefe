"""The queue in figures. They come from the database, so any web process speaks for all workers."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, F, Min
from django.utils import timezone
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from tasks.jobs.kinds import KINDS
from tasks.models.jobs import Job

RECENT = timedelta(minutes=10)
QUANTILES = (0.5, 0.95, 1.0)


@dataclass(frozen=True)
class QueueFigures:
    kind: str
    waiting: int
    running: int
    failed: int
    oldest_seconds: float
    # Of the jobs done recently, in rising order.
    seconds: list[float]

    def quantile(self, share: float) -> float:
        return self.seconds[round(share * (len(self.seconds) - 1))] if self.seconds else float("nan")

    @property
    def median(self) -> float:
        return self.quantile(0.5)


def queue_figures() -> list[QueueFigures]:
    now = timezone.now()
    unfinished = Job.objects.exclude(state=Job.State.DONE).values_list("kind", "state")
    counts: Counter[tuple[str, str]] = Counter()
    waits = {}
    for kind, state, count, since in unfinished.annotate(Count("pk"), Min("created_at")):
        counts[kind, state] = count
        if state == Job.State.WAITING:
            waits[kind] = (now - since).total_seconds()
    done = Job.objects.filter(state=Job.State.DONE, finished_at__gt=now - RECENT)
    times = list(done.values_list("kind", F("finished_at") - F("started_at")))
    figures = []
    for kind in KINDS:
        seconds = sorted(time.total_seconds() for name, time in times if name == kind)
        waiting, running, failed = (counts[kind, state] for state in ("waiting", "running", "failed"))
        figures.append(QueueFigures(kind, waiting, running, failed, waits.get(kind, 0.0), seconds))
    return figures


class _Queue(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        def gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
            return GaugeMetricFamily(f"evalsite_{name}", meaning, labels=["kind", *labels])

        depth = gauge("queue_depth", "Jobs that are waiting.")
        oldest = gauge("queue_oldest_seconds", "Age of the oldest waiting job.")
        running = gauge("jobs_running", "Jobs that a worker holds.")
        failed = gauge("jobs_failed", "Jobs that were given up and not tried again.")
        done = gauge("jobs_done_recently", "Jobs done in the last ten minutes.")
        seconds = gauge("job_seconds", "Run time of the jobs done in the last ten minutes.", "quantile")
        for queue in queue_figures():
            depth.add_metric([queue.kind], queue.waiting)
            oldest.add_metric([queue.kind], queue.oldest_seconds)
            running.add_metric([queue.kind], queue.running)
            failed.add_metric([queue.kind], queue.failed)
            done.add_metric([queue.kind], len(queue.seconds))
            for share in QUANTILES:
                seconds.add_metric([queue.kind, str(share)], queue.quantile(share))
        yield from (depth, oldest, running, failed, done, seconds)


def prometheus_text() -> bytes:
    registry = CollectorRegistry()
    registry.register(_Queue())
    return generate_latest(registry)
