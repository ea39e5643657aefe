"""Teams that submit, and send again what got no answer, as the client does."""

import itertools
import threading
import time
from dataclasses import dataclass

import httpx

import evalsite
from benchmarks.faults.own_scorer import ITEMS, OWN_SLUG, OwnScorer, output
from tasks.demo.corpora import Entities

SLUG = "faults"
TEAMS = 20
SENDERS = 3


@dataclass(frozen=True)
class Accepted:
    name: str
    token: str
    status: str
    score: float | None
    task: str = SLUG
    metric: str = "f1"


class Traffic:
    def __init__(self, service, per_second):
        self.service = service
        self.accepted = {}
        # Answers that are neither an acceptance nor a request to try again.
        self.errors = []
        self._pause = SENDERS / per_second
        self._numbers = itertools.count()
        self._stop = threading.Event()
        self._senders = [threading.Thread(target=self._send_steadily, daemon=True) for _ in range(SENDERS)]

        corpus = Entities(3_000)
        gold = service.folder / "gold.txt"
        gold.write_bytes(corpus.gold())
        organiser = service.create_user("organiser", "--organiser")
        quotas = {"daily_quota": "unlimited", "total_quota": 100_000}
        service.create_task(organiser, slug=SLUG, technology="hazards", gold=gold, **quotas)
        self.own_scorer = OwnScorer(service, organiser)
        self.tokens = service.create_users([f"team-{number}" for number in range(TEAMS)])
        self._systems = [corpus.system(0.05 + number / 20, number) for number in range(11)]
        self._f1 = [_f1(gold, system, service.folder) for system in self._systems]

    def __enter__(self):
        for sender in self._senders:
            sender.start()
        return self

    def __exit__(self, *error):
        self._stop.set()
        for sender in self._senders:
            sender.join()

    def _send_steadily(self):
        while not self._stop.wait(self._pause):
            self.send()

    def send(self, kind="system"):
        """Returns the id, or None after an answer that should not have been given."""
        number = next(self._numbers)
        name, token, system = f"{kind}-{number}", self.tokens[number % TEAMS], number % len(self._systems)
        content, expected = self._systems[system], Accepted(name, token, "scored", self._f1[system])
        if kind == "crash":
            expected = Accepted(name, token, "failed", None)
        elif kind == "own" or (kind == "system" and number % 7 == 0):
            content = output(number % ITEMS)
            expected = Accepted(name, token, "scored", number % ITEMS / ITEMS, OWN_SLUG, "accuracy")
        elif kind == "system" and number % 23 == 0:
            content, expected = content[: len(content) // 2], Accepted(name, token, "invalid", None)
        response = self._until_answered(expected.task, token, content, name)
        if response is None or response.status_code != 202:
            self.errors.append(f"{name}: {response and (response.status_code, response.text[:200])}")
            return None
        self.accepted[response.json()["id"]] = expected
        return response.json()["id"]

    def _until_answered(self, task, token, content, name):
        deadline = time.monotonic() + 180
        while time.monotonic() < deadline:
            try:
                response = self.service.upload(task, token, content, name, headers={"Idempotency-Key": name})
                if response.status_code != 503:
                    return response
            except httpx.TransportError:
                pass
            time.sleep(0.3)
        return None


def _f1(gold, system, folder):
    path = folder / "system.txt"
    path.write_bytes(system)
    result = evalsite.score(gold, [path], technology="ner", metrics=["f1"], interval=False)
    return result.to_dict()["systems"][0]["metrics"]["f1"]["value"]
