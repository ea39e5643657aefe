"""Plays an organiser's machine in the test's own process, through the services."""

import threading
from pathlib import Path

from evalsite.scoring.scorers.description import Description
from evalsite.scoring.scorers.messages import Claim, Offer
from evalsite.scoring.scorers.programs import Function
from evalsite.scoring.scorers.runner import Runner
from tasks.disclosure import Viewer
from tasks.services.files import stored_files
from tasks.services.scorers import claiming, results
from tests.tasks.builders import make_user

COMMAND = "python scorer.py {gold} {system}"
VERSION = "a" * 12


def tags(path):
    lines = Path(path).read_text().splitlines()
    return [line.split("\t")[1] for line in lines if "\t" in line]


def accuracy(gold, system):
    """Of the tags in two CoNLL files."""
    if len(tags(gold)) != len(tags(system)):
        return {"invalid": "It has another number of tokens than the input."}
    return {"accuracy": sum(map(str.__eq__, tags(gold), tags(system))) / len(tags(gold))}


def as_organiser(task):
    return Viewer.of(make_user("organiser"), task)


def claim(task, version=VERSION, track="main", command=COMMAND, **offer):
    offers = {track: Offer(version, Description(command).digest, **offer)}
    return claiming.claim_job(as_organiser(task), Claim(offers))


def run(task, job, function=accuracy):
    viewer = as_organiser(task)
    _, evaluation = claiming.held_job(viewer, job.lease)
    runner = Runner(
        Function(Description(parallel=1), function), stored_files.read(evaluation.gold.gold_file())
    )
    subsets = results.job_subsets(viewer, job.lease)
    return runner.score(stored_files.read(evaluation.submission.file), subsets, stop=threading.Event())


def post(task, job, outcome):
    return results.post_outcome(as_organiser(task), job.lease, outcome)


def serve(task, run_jobs, function=accuracy, **offer):
    """Until nothing waits. Gives the number of jobs."""
    run_jobs()
    served = 0
    while job := claim(task, **offer).job:
        post(task, job, run(task, job, function))
        served += 1
    run_jobs()
    return served
