"""Small synthetic tasks, teams and submissions, made through the services."""

import random

from django.contrib.auth.models import AnonymousUser, User

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.services.leaderboards import reading
from tasks.services.people import accounts, teams
from tasks.services.setup.from_file import task_files
from tasks.services.submissions import accepting, history

PASSWORD = "correct horse battery"
# In no input and no system file, so finding it in a response is a leak.
SECRET_TYPE = "SECRETTYPE"
TYPES = ("PER", "LOC", "ORG")
SMALLEST = "slug: {slug}\ntitle: Synthetic entities\ntechnology: ner\ngold: gold.conll\n"
# The blind test phase and the one after it share their gold.
THREE_PHASES = """\
slug: {slug}
title: Synthetic entities
time_zone: AoE
overall_ranking: true
tracks:
  - {{slug: ner, title: Entities, technology: ner}}
  - {{slug: tags, title: Chunks, technology: ner, ranking_metric: recall}}
phases:
  - {{slug: dev, title: Development, gold: dev.conll, closes: 2020-01-31}}
  - {{slug: test, title: Test, gold: gold.conll, blind: true, opens: 2020-02-01}}
  - {{slug: post, title: Post-evaluation, gold: gold.conll, opens: 2020-03-01}}
"""


def _documents(corpus, documents):
    """Documents of sentences of (token, tag)."""
    rng = random.Random(corpus)

    def word():
        return f"w{rng.randrange(500)}", f"B-{rng.choice(TYPES)}" if rng.random() < 0.3 else "O"

    made = [[[word() for _ in range(8)] for _ in range(5)] for _ in range(documents)]
    made[0][0][0] = ("w0", f"B-{SECRET_TYPE}")
    return made


def _lines(sentences):
    return "".join("".join(f"{token}\t{tag}\n" for token, tag in sentence) + "\n" for sentence in sentences)


def gold_file(corpus=0, documents=30, name="gold.conll"):
    """A gold for `ner`, with documents in the domains news and web. `corpus` picks its text."""
    text = "".join(
        f"# newdoc id = d{number}\n# domain = {('news', 'web')[number % 2]}\n{_lines(document)}"
        for number, document in enumerate(_documents(corpus, documents))
    )
    return Source(name, text.encode())


def system_file(quality=0.8, seed=0, corpus=0, documents=30, name="system.conll"):
    """Right about `quality` of the time, with errors that cluster in documents."""
    rng = random.Random(f"{seed}:{quality}")
    tags = ["O", *(f"B-{kind}" for kind in TYPES)]
    sentences = []
    for document in _documents(corpus, documents):
        wrong = (1 - quality) * rng.uniform(0.3, 1.7)
        for sentence in document:
            sentences.append(
                [
                    (token, rng.choice([other for other in tags if other != tag]))
                    if tag not in tags or rng.random() < wrong
                    else (token, tag)
                    for token, tag in sentence
                ]
            )
    return Source(name, _lines(sentences).encode())


def make_user(name, **roles):
    """The user of this name, made if need be. Roles are `organiser` and `operator`."""
    return User.objects.filter(username=name).first() or accounts.create_user(
        name, password=PASSWORD, **roles
    )


def make_task(slug="demo", extra="", *, text=SMALLEST, files=None):
    """A published task of the user `organiser`. `extra` is more lines of its task file."""
    named = {"gold.conll": gold_file(), "dev.conll": gold_file(corpus=1, name="dev.conll"), **(files or {})}
    source = Source("task.yaml", (text.format(slug=slug) + extra).encode())
    return task_files.create_task_from_file(make_user("organiser", organiser=True), source, named)


def send(task, username="team-a", quality=0.8, *, seed=0, corpus=0, **options):
    """Queue a submission, and give it. The `run_jobs` fixture scores it."""
    upload = system_file(quality, seed, corpus)
    return accepting.submit(Viewer.of(make_user(username), task), upload, **options).submission


def standings(task, user=None, **options):
    """As a visitor sees it, unless a user is given."""
    return reading.leaderboard(Viewer.of(user or AnonymousUser(), task), **options)


def ranked(task, user=None, **options):
    """The team and the system of each row."""
    return [(row.team, row.name) for row in standings(task, user, **options).rows]


def report(submission):
    """As its sender sees it."""
    return history.submission_report(make_user(submission.sender), submission.pk)


def team_up(task, host, guest, **options):
    invitation = teams.invite(Viewer.of(make_user(host), task), make_user(guest).username)
    return teams.accept_invitation(make_user(guest), invitation.pk, **options)
