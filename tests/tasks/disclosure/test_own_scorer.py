"""The walk, on a task whose track has a scorer that prints the gold."""

import re

import msgspec

from evalsite.scoring.files.sources import Source
from evalsite.scoring.scorers.figures import Failed
from tasks.disclosure import Viewer
from tasks.services.submissions import accepting
from tests.scorers import hosted
from tests.tasks.disclosure import world as worlds
from tests.tasks.disclosure.requests import requests_in
from tests.tasks.disclosure.test_walk import page_faults, secrets_from
from tests.tasks.disclosure.walker import Walker
from tests.tasks.disclosure.world import SLUG, World, canary, gold_file

# In the task file's template, which doubles braces.
SCORER = "scorer: {{command: 'python scorer.py {{gold}} {{system}}', metrics: [f1, recall]}}"
ROLES = ("organiser", "visitor", "participant")
PRINTED = "".join(gold_file(phase).data.decode()[:400] for phase in ("dev", "test"))


def total_and_items(gold, system):
    hits = list(map(str.__eq__, hosted.tags(gold), hosted.tags(system)))
    return {"f1": sum(hits) / len(hits), "recall": hits[::8]}


class ScorerWorld(World):
    def __init__(self, run_jobs):
        self.run_local_jobs = run_jobs
        super().__init__(self.run_all_jobs)

    def run_all_jobs(self):
        self.run_local_jobs()
        while job := hosted.claim(SLUG, track="ner").job:
            outcome = Failed(PRINTED)
            if job.output_name != "crash":
                outcome = hosted.run(SLUG, job, total_and_items)
            hosted.post(SLUG, job, msgspec.structs.replace(outcome, log=PRINTED))
        self.run_local_jobs()

    def fail_once(self):
        viewer = Viewer.of(self.users["participant"], SLUG)
        sent = accepting.submit(viewer, Source("crash", b"crash"), phase="dev", track="ner")
        self.run_all_jobs()
        return sent.submission.pk


def test_what_the_scorer_prints_reaches_organisers_alone(run_jobs, monkeypatch, settings):
    settings.RATE_LIMITS = dict.fromkeys(settings.RATE_LIMITS, 0)
    task = worlds.TASK.replace("technology: ner", SCORER, 1).replace("overall_ranking: true\n", "")
    monkeypatch.setattr(worlds, "TASK", task)
    # A paper's score has no scorer's version, and a study of such a track has no model to publish.
    monkeypatch.setattr(worlds.boards, "add_reported", lambda *arguments: None)
    monkeypatch.setattr(World, "_publish_model", lambda world, phase: None)
    world = ScorerWorld(run_jobs)
    world.ids["model"] = "none"
    world.model_file = b"{}"
    failed = world.fail_once()
    walker = Walker(world)
    faults = []
    printed_in = set()
    for stage in world.stages():
        if stage == "blind":
            world.ids["own_dev"] = failed
        if stage not in ("blind", "finished"):
            continue
        for request in requests_in(world):
            if request.rule.method != "GET" or not (request.of_task or "board" in request.rule.name):
                continue
            for role in ROLES:
                answer = walker.send(request, role)
                seen = set(re.findall(r"canary[a-z]*", answer.text))
                wrong = [*page_faults(request, answer), *(seen & secrets_from(role, stage))]
                if answer.status >= 500:
                    wrong.append("a server error")
                faults += [f"{stage}: {role}: {request}: {each}" for each in wrong]
                if canary("comment", "dev") in seen:
                    printed_in.add(request.rule.name)
    assert not faults, "\n".join(faults)
    # The search can fail: it finds the gold where organisers read it.
    assert printed_in >= {"submission", "api:scorer-log", "api:archive"}
