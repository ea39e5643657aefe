"""How far one user's slow or swollen files hold up the others, on a real `evalsite serve`.

Run with `python -m benchmarks.hold_ups [embedded|postgres]`. A plug-in makes files slow by their name.
"""

import gzip
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from evalsite.common.limits import MEGABYTE
from tasks.demo.corpora import Entities
from tests.processes.hazards import install_hazards
from tests.processes.service import PASSWORD, running_service

# Longer than the 20 s that a writer waits for SQLite's lock.
SLOW_SECONDS = 25


class Scene:
    """Two tasks. A team and the organiser send slow files to one, and a bystander submits to the other."""

    def __init__(self, service):
        self.service = service
        self.corpus = Entities(3_000)
        self.sent = 0
        gold = service.folder / "gold.txt"
        gold.write_bytes(self.corpus.gold())
        self.organiser = service.create_user("organiser", "--organiser")
        self.team = service.create_user("team")
        (self.bystander,) = service.create_users(["bystander"])
        service.create_task(self.organiser, slug="slow", technology="hazards", gold=gold)
        service.create_task(self.organiser, slug="other", technology="ner", gold=gold)

    def system(self):
        self.sent += 1
        return self.corpus.system(0.1, self.sent)

    def bystander_submits(self):
        """The upload's status, and the seconds until it was refused or scored."""
        started = time.monotonic()
        response = self.service.upload("other", self.bystander, self.system())
        if response.status_code == 202:
            self.service.result(response.json()["id"], self.bystander)
        return response.status_code, time.monotonic() - started

    def check_in_browser(self):
        form = {
            "check": "1",
            "place": "main/main",
            "csrfmiddlewaretoken": self.service.http.cookies["csrftoken"],
        }
        files = {"file": ("slow.txt", self.system())}
        return self.service.http.post("/tasks/slow/submit/", data=form, files=files)

    def sign_in(self):
        http = self.service.http
        http.get("/accounts/login/")
        form = {"login": "team", "password": PASSWORD, "csrfmiddlewaretoken": http.cookies["csrftoken"]}
        http.post("/accounts/login/", data=form)


def wait_during_checks(scene, pool):
    scene.sign_in()
    checks = [pool.submit(scene.check_in_browser) for _ in range(2)]
    time.sleep(2)
    _, seconds = scene.bystander_submits()
    for check in checks:
        assert "The format is right" in check.result().text
    return f"{seconds:.1f} s"


def memory_during_swollen_check(scene, pool):
    swollen = gzip.compress(b"a\tO\n" * (85 * MEGABYTE))
    parent = psutil.Process(scene.service.web.process.pid)
    # gunicorn's workers are forks of it. Readers and scorers have another command line.
    web = [each for each in (parent, *parent.children()) if each.cmdline() == parent.cmdline()]
    sizes = [sum(each.memory_info().rss for each in web)]
    files = {"file": ("swollen.gz", swollen)}
    path = "tasks/other/format-checks/"
    check = pool.submit(scene.service.api, "POST", path, scene.team, files=files)
    while not check.done():
        sizes.append(sum(each.memory_info().rss for each in web))
        time.sleep(0.01)
    assert check.result().json()["valid"] is False
    return f"{(max(sizes) - sizes[0]) // MEGABYTE} MB, for {len(swollen) // 1000} KB"


def uploads_during_baseline(scene, pool):
    files = {"file": ("slow.txt", scene.system())}
    baseline = pool.submit(scene.service.api, "POST", "tasks/slow/baselines/", scene.organiser, files=files)
    time.sleep(2)
    uploads = [pool.submit(scene.bystander_submits) for _ in range(2)]
    statuses = Counter(upload.result()[0] for upload in uploads)
    baseline.result().raise_for_status()
    scene.service.wait_until_idle()
    return f"{dict(statuses)}, within {max(upload.result()[1] for upload in uploads):.1f} s"


def wait_behind_slow_jobs(scene, pool):
    for _ in range(4):
        scene.service.submit("slow", scene.team, scene.system(), "slow")
    return f"{scene.bystander_submits()[1]:.1f} s"


MEASURES = {
    "Another task's submission during two slow checks": wait_during_checks,
    "Growth of the web process while it checks a swollen gzip": memory_during_swollen_check,
    "Answers to other uploads during a slow baseline": uploads_during_baseline,
    "Another task's submission behind four slow ones": wait_behind_slow_jobs,
}


def main(mode="embedded"):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        variables = install_hazards(folder) | {"HAZARD_SECONDS": str(SLOW_SECONDS)}
        with running_service(mode, folder, **variables) as service, ThreadPoolExecutor(4) as pool:
            scene = Scene(service)
            scene.bystander_submits()
            for title, measure in MEASURES.items():
                print(f"{title}: {measure(scene, pool)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
