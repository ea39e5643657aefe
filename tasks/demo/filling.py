"""Creates the demo's tasks, and submits to them as participants would."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, field

from django.contrib.auth.models import User

from evalsite.scoring.files.sources import Source
from tasks.demo.corpora import Entities, GrammarErrors, Misspellings, SyntheticCorpus, Transcripts
from tasks.demo.ratings import Ratings
from tasks.demo.text import ENTITY_TYPES
from tasks.disclosure import Viewer
from tasks.jobs.queue import job_state
from tasks.models.jobs import Job
from tasks.operations.logins import Login, create_login
from tasks.services.common.errors import Conflict
from tasks.services.people.accounts import create_user
from tasks.services.setup.from_file.task_files import create_task_from_file
from tasks.services.studies.library import publish_model
from tasks.services.studies.task_studies import start_study
from tasks.services.submissions.accepting import submit

ABOUT = (
    "**Everything in this task is synthetic.** The text comes from a few sentence patterns, and each system "
    "is the gold with errors put in at random. Some documents are harder than others, so errors cluster "
    "as they do in real text.\n\nSign in with a login that `evalsite demo` printed, download the sample "
    "submission, and send it to see your own row arrive."
)
TEAMS = [f"team-{letter}" for letter in "abcdefgh"]


@dataclass(frozen=True)
class DemoTask:
    technology: str
    title: str
    corpus: type[SyntheticCorpus]
    tokens: int
    # One for each team. Close rates give rows that cannot be told apart; high ones give wide intervals.
    error_rates: tuple[float, ...]
    # Further keys of its task file.
    settings: dict[str, object] = field(default_factory=dict)

    @property
    def slug(self) -> str:
        return f"synthetic-{self.technology}"


DEMO_TASKS = (
    DemoTask(
        "ner",
        "Named entities",
        Entities,
        60_000,
        (0.06, 0.025, 0.028, 0.065, 0.11, 0.24, 0.25, 0.4),
        {"labels": ENTITY_TYPES},
    ),
    DemoTask("spelling", "Spelling checkers", Misspellings, 40_000, (0.02, 0.08, 0.085, 0.15, 0.25, 0.35)),
    DemoTask(
        "grammar",
        "Grammar correction",
        GrammarErrors,
        15_000,
        (0.3, 0.1, 0.12, 0.32, 0.45, 0.6),
        {"options": {"output": "text"}},
    ),
    DemoTask("regression", "Reading difficulty", Ratings, 20_000, (0.2, 0.06, 0.065, 0.22, 0.5, 0)),
    DemoTask(
        "text",
        "Speech recognition",
        Transcripts,
        30_000,
        (0.08, 0.04, 0.042, 0.085, 0.15, 0.3),
        {"metrics": ["wer", "cer", "exact_match"]},
    ),
)


def fill() -> list[Login]:
    """Returns the logins of the organiser and of one participant."""
    organiser = create_login("organiser", organiser=True, operator=True)
    participant = create_login(TEAMS[0])
    teams = [participant.user, *map(create_user, TEAMS[1:])]
    # The newest task is listed first.
    for demo in reversed(DEMO_TASKS):
        corpus = demo.corpus(demo.tokens)
        _create_task(organiser.user, demo, corpus)
        # The participant has a history to look at.
        for attempt, factor in enumerate((2.5, 1.5), start=1):
            early = corpus.system(demo.error_rates[0] * factor, seed=attempt)
            submit(
                Viewer.of(teams[0], demo.slug), Source("output.txt", early), name=f"synthetic draft {attempt}"
            )
        for team, rate in zip(teams, demo.error_rates, strict=False):
            output = Source("output.txt", corpus.system(rate, seed=team.username))
            submit(Viewer.of(team, demo.slug), output, name=f"synthetic system {team.username[-1].upper()}")
    return [organiser, participant]


def study_and_publish(organiser: User) -> None:
    """Give the first task a reliability study, and the library its model. Workers must be running."""
    slug = DEMO_TASKS[0].slug
    study = start_study(Viewer.of(organiser, slug), purpose="A demo study of synthetic systems.")
    while job_state("study", study.id) in (Job.State.WAITING, Job.State.RUNNING):
        time.sleep(0.5)
    # The units are cut at random, and a model that fails its verification is not for the library.
    with suppress(Conflict):
        publish_model(Viewer.of(organiser, slug), study.id)


def _create_task(organiser: User, demo: DemoTask, corpus: SyntheticCorpus) -> None:
    files = {"gold": corpus.gold(), "documents": corpus.documents_file()}
    named = {f"{key}.txt": Source(f"{key}.txt", data) for key, data in files.items() if data}
    task = {
        "slug": demo.slug,
        "title": f"{demo.title} (synthetic)",
        "summary": f"A demo task: {demo.tokens:,} tokens of synthetic text, and synthetic systems.",
        "technology": demo.technology,
        "pages": [{"title": "About", "text": ABOUT}],
        **demo.settings,
        **{source.stem: name for name, source in named.items()},
    }
    create_task_from_file(organiser, Source("task.yaml", json.dumps(task).encode()), named)
