"""The features across tracks and corpora, through REST and their pages, on synthetic tasks of four sizes."""

import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import django
import numpy as np

from benchmarks.speed.timing import print_table

# Tracks and teams. A league has as many corpora and two thirds as many systems.
SIZES = {"small": (2, 6), "usual": (8, 30), "10x tracks": (80, 30), "10x teams": (8, 300)}
READINGS = {
    "Matrix, page": "/tasks/{}/leaderboard/matrix/",
    "Matrix, REST": "/api/v1/tasks/{}/matrix/",
    "Overall ranking, page": "/tasks/{}/leaderboard/?track=overall",
    "Overall ranking, REST": "/api/v1/tasks/{}/leaderboard/?track=overall",
    "Overall ranking as LaTeX": "/tasks/{}/results.tex?track=overall",
    "Matrix as CSV": "/tasks/{}/results.csv?content=matrix",
    "Intervals as PDF": "/tasks/{}/results.pdf?track=overall&content=intervals",
    "Pairs as SVG": "/api/v1/tasks/{}/results/svg/?track=overall&content=pairs",
    "Paragraph on the method": "/tasks/{}/results.txt?track=overall",
    "Progress, page": "/tasks/{}/submissions/",
    "Progress, REST": "/api/v1/tasks/{}/progress/",
    "Announcements, on the overview": "/tasks/{}/",
    "Announcements, REST": "/api/v1/tasks/{}/announcements/",
}
Work = Iterator[tuple[str, Callable[[], object]]]


def run(folder: Path) -> None:
    """In a process of its own, which has the tests' settings."""
    subprocess.run([sys.executable, "-m", __name__], check=True)


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.core.cache import caches
    from django.core.management import call_command

    call_command("migrate", verbosity=0)
    times: dict[str, dict[str, float]] = {}
    # The first round loads the libraries and templates.
    for number, (size, (tracks, teams)) in enumerate([("small", SIZES["small"]), *SIZES.items()]):
        for works in (_readings, _league, _upload):
            for name, work in works(f"task-{number}", tracks, teams):
                caches["pages"].clear()
                # A full collection takes longer than most readings, and would fall on any one of them.
                gc.collect()
                started = time.process_time()
                work()
                times.setdefault(name, {})[size] = time.process_time() - started
    rows = []
    for name, by_size in times.items():
        growth = max(by_size.values()) / by_size["usual"]
        rows.append((name, *(round(1000 * each) for each in by_size.values()), f"{growth:.1f}"))
    print_table(("Uncached, processor time in ms", *SIZES, "Largest over usual"), rows)


def _client(name: str):
    from django.test import Client

    from tests.tasks.builders import make_user
    from tests.tasks.views.pages import bearer

    client = Client(headers=bearer(name))
    client.force_login(make_user(name))
    return client


def _answered(response):
    assert response.status_code < 300, (response.status_code, response.getvalue()[:300])
    return response


def _readings(slug: str, tracks: int, teams: int) -> Work:
    from tasks.models import Announcement, Membership
    from tests.tasks.builders import make_user
    from tests.tasks.services.overall.large_task import large_task

    task = large_task(slug, tracks, teams)
    Membership.objects.create(task=task, team=task.teams.first(), user=make_user("reader"))
    Announcement.objects.bulk_create(
        Announcement(task=task, title=f"News {number}", text="The *test data* is out.")
        for number in range(teams)
    )
    client = _client("reader")
    for name, address in READINGS.items():
        yield name, lambda address=address: _answered(client.get(address.format(slug)))


def _league(slug: str, corpora: int, teams: int) -> Work:
    from django.core.files.uploadedfile import SimpleUploadedFile

    random = np.random.default_rng(0)
    skills = random.normal(0, 3, teams * 2 // 3)
    lines = ["system,corpus,score,targets"]
    for corpus, level in enumerate(random.uniform(55, 80, corpora)):
        scores = level + skills + random.normal(0, 1, len(skills))
        lines += [f"s{system},c{corpus},{score:.2f},5000" for system, score in enumerate(scores)]
    form = {"file": SimpleUploadedFile("table.csv", "\n".join(lines).encode()), "technology": "ner"}
    client = _client("reader")
    board = client.post("/api/v1/boards/", {"title": slug}, content_type="application/json").json()["id"]
    yield "League, adding a table", lambda: _answered(client.post(f"/api/v1/boards/{board}/tables/", form))
    yield "League, page", lambda: _answered(client.get(f"/boards/{board}/"))
    yield "League, REST", lambda: _answered(client.get(f"/api/v1/boards/{board}/"))


def _upload(slug: str, tracks: int, teams: int) -> Work:
    from tasks.jobs.leases import claim_next
    from tasks.jobs.running import run as run_job
    from tests.tasks.builders import gold_file, make_task, system_file
    from tests.tasks.views.pages import upload

    golds = {f"gold/t{track}.conll": gold_file(track) for track in range(tracks)}
    text = "slug: {slug}\ntitle: Many tracks\ntechnology: ner\ngold: gold/{{track}}.conll\n"
    task = make_task(f"upload-{slug}", text=text, files=golds)
    files = [upload(system_file(corpus=track, name=f"t{track}.conll")) for track in range(tracks)]
    client = _client("sender")
    sent = {}

    def send() -> None:
        form = {"file": files, "name": "run"}
        sent.update(_answered(client.post(f"/api/v1/tasks/{task.slug}/submissions/", form)).json())

    def score() -> None:
        while lease := claim_next("score", "benchmark"):
            run_job(lease)

    yield "Upload to all tracks, accepting", send
    yield "Upload to all tracks, scoring", score
    yield "Upload to all tracks, page", lambda: _answered(client.get(f"/uploads/{sent['id']}/"))
    yield "Upload to all tracks, REST", lambda: _answered(client.get(f"/api/v1/uploads/{sent['id']}/"))


if __name__ == "__main__":
    main()
