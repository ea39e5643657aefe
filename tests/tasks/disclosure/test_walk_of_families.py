"""Walks every address of a blind task of each family, in two worlds whose golds share only their text."""

import random

import pytest
from django.core.cache import caches
from django.urls import reverse

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.services.paper import exports
from tasks.services.people import accounts
from tasks.services.submissions import accepting
from tests.tasks.builders import make_task, make_user, standings
from tests.tasks.disclosure.policy import RULES
from tests.tasks.disclosure.requests import Request, Variant, site_urls
from tests.tasks.disclosure.test_technologies import TASK, TEXT, gold
from tests.tasks.disclosure.test_walk import BY_CHANCE
from tests.tasks.disclosure.walker import Walker, rolled_back
from tests.tasks.disclosure.world import restart_ids

FAMILIES = ("multilabel", "regression", "probabilities", "text", "spans", "ranking", "parsing")
SETTINGS = "blind: true\ncloses: 2998-01-01\n"


class FamilyWorld:
    """One task with one submission, which is the same whatever the `answers`."""

    def __init__(self, technology, answers, run_jobs):
        restart_ids()
        files = {"gold.txt": gold(technology, answers)}
        # Probabilities cannot be given for classes that are withheld.
        labels = "[c0, c1, c2]" if technology == "probabilities" else "withheld"
        extra = f"technology: {technology}\nlabels: {labels}\n{SETTINGS}"
        self.task = make_task("walk", extra, text=TASK, files=files)
        self.users = {"participant": make_user("participant")}
        self.tokens = {"participant": accounts.create_token(self.users["participant"], "Walk")[1]}
        sent = accepting.submit(Viewer.of(self.users["participant"], self.task), output(technology))
        self.submission = sent.submission.pk
        run_jobs()

    def requests(self):
        """Every GET that is about the task or the submission."""
        known = {"slug": "walk", "phase": "main", "track": "main"}
        known |= dict.fromkeys(("id", "submission_id"), self.submission)
        for rule in RULES:
            names = site_urls()[rule.name][1]
            for kind in exports.FORMATS if "formats" in rule.variants else [None]:
                values = known | ({"kind": kind, "file_format": kind} if kind else {})
                if rule.method == "GET" and names and set(names) <= values.keys():
                    address = reverse(rule.name, kwargs={name: values[name] for name in names})
                    yield Request(rule, Variant(), address, {}, of_task=True, is_first=True)


def output(technology):
    """It suits the answers of the first world."""
    if technology == "probabilities":
        shares = [random.Random(row).randrange(50) / 100 for row in range(len(TEXT))]
        lines = ["id,c0,c1,c2", *(f"{row},{p},{0.5 - p:.2f},0.5" for row, p in enumerate(shares))]
    else:
        lines = gold(technology, 0).text().split("\n")
    if technology == "ranking":
        judged = [line.split() for line in lines if line]
        lines = [f"{query} Q0 {document} 0 {grade} run" for query, _, document, grade in judged]
    return Source("output.txt", "\n".join(lines).encode())


def walk(technology, answers, run_jobs):
    for cache in caches.all():
        cache.clear()
    with rolled_back():
        world = FamilyWorld(technology, answers, run_jobs)
        # The organiser comes first, to leave in the caches what the others must not get.
        (row,) = standings(world.task, make_user("organiser")).rows
        walker = Walker(world)
        seen = {}
        for request in world.requests():
            for role in ("visitor", "participant"):
                answer = walker.send(request, role)
                seen[role, request.address] = (answer.status, BY_CHANCE.sub("", answer.text))
    return row.metrics, seen


@pytest.mark.parametrize("technology", FAMILIES)
def test_no_byte_of_a_blind_task_depends_on_its_answers(technology, db, run_jobs, settings):
    settings.RATE_LIMITS = dict.fromkeys(settings.RATE_LIMITS, 0)
    scores, seen = walk(technology, 0, run_jobs)
    other_scores, other_seen = walk(technology, 1, run_jobs)
    assert scores != other_scores
    assert seen.keys() == other_seen.keys()
    for key, answer in seen.items():
        assert answer == other_seen[key], key
    statuses = [status for status, _ in seen.values()]
    assert statuses.count(200) > 20
    assert max(statuses) < 500
