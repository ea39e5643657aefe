"""The kinds of job. Each has a queue and processes of its own, so none holds up another."""

from dataclasses import dataclass

from django.conf import settings


@dataclass(frozen=True)
class Kind:
    """Handlers are named by string, because they import the queue themselves."""

    run: str
    give_up: str | None = None
    # Takes the targets of failed jobs, and gives those that the operator's retry may run again.
    requeue: str | None = None
    # Work that nobody waits for at the screen yields the processor to submissions.
    niceness: int = 0
    long: bool = False
    # How often an embedded worker looks for work.
    poll_seconds: float = 0.1
    # Seconds before each further attempt at a job that failed, where the usual two are not enough.
    pauses: tuple[int, ...] = ()

    @property
    def seconds(self) -> int:
        return settings.STUDY_SECONDS if self.long else settings.JOB_SECONDS


_SCORING = (
    "tasks.services.submissions.scoring.score_evaluation",
    "tasks.services.submissions.scoring.give_up_evaluation",
    "tasks.services.submissions.retries.requeue_evaluations",
)

# The kind that an organiser's own scorer claims over the API. No worker runs it, so it is not in `KINDS`.
OWN_SCORER = "scorer"
KINDS = {
    "score": Kind(*_SCORING, poll_seconds=0.015),
    "refit": Kind("tasks.services.leaderboards.refits.refit_leaderboard", niceness=2),
    "rescore": Kind(*_SCORING, niceness=5),
    "mail": Kind(
        "tasks.operations.mail.send_mail", niceness=2, poll_seconds=0.5, pauses=(5, 60, 300, 900, 1800)
    ),
    "study": Kind(
        "tasks.services.studies.task_studies.run_study",
        "tasks.services.studies.task_studies.give_up_study",
        niceness=5,
        long=True,
    ),
}
