"""What each job is about, in words for the operator, who learns no more of a task than any other user."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlencode

from django.urls import reverse

from tasks.disclosure import Actor, Viewer
from tasks.models import Evaluation, Leaderboard, OutgoingMail, Submission
from tasks.models.jobs import Job
from tasks.models.studies import Study

_ACTIONS = {
    "score": "Scoring",
    "rescore": "Rescoring",
    "refit": "Refitting the intervals",
    "study": "Running a study",
    "mail": "Sending mail",
}
_DELETED = "It has been deleted since."


@dataclass(frozen=True)
class JobSubject:
    job: Job
    action: str
    about: str
    # The nearest page that this operator may open.
    link: str = ""


def job_subjects(operator: Actor, jobs: Iterable[Job]) -> list[JobSubject]:
    @cache
    def viewer_of(slug: str) -> Viewer | None:
        return Viewer.find(operator, slug)

    subjects = []
    for job in jobs:
        action = _ACTIONS.get(job.kind, "Scoring")
        if job.kind == "mail":
            subjects.append(JobSubject(job, action, _mail_in_words(job.target)))
            continue
        leaderboard, submission = _place_of(job)
        if leaderboard is None:
            subjects.append(JobSubject(job, action, _DELETED))
        elif viewer := viewer_of(leaderboard.phase.task.slug):
            about = _place_in_words(viewer, leaderboard, submission)
            subjects.append(JobSubject(job, action, about, _link(viewer, job, leaderboard, submission)))
        else:
            subjects.append(JobSubject(job, action, "In a draft, which only its organisers see."))
    return subjects


def _mail_in_words(target: int) -> str:
    mail = OutgoingMail.objects.filter(pk=target).first()
    return f"“{mail.subject}” to {', '.join(mail.recipients)}" if mail else _DELETED


def _place_of(job: Job) -> tuple[Leaderboard | None, Submission | None]:
    leaderboards = Leaderboard.objects.select_related("phase__task", "track")
    if job.kind == "refit":
        return leaderboards.filter(pk=job.target).first(), None
    if job.kind == "study":
        return leaderboards.filter(
            pk__in=Study.objects.filter(pk=job.target).values("leaderboard")
        ).first(), None
    scored = Evaluation.objects.filter(pk=job.target).values("submission")
    submission = Submission.objects.select_related("team").filter(pk__in=scored).first()
    if submission is None:
        return None, None
    return leaderboards.get(pk=submission.leaderboard_id), submission


def _place_in_words(viewer: Viewer, leaderboard: Leaderboard, submission: Submission | None) -> str:
    place = f"{viewer.task} ({leaderboard})"
    if submission is None:
        return place
    if submission.team is None:
        return f"A baseline in {place}"
    return f"Submission {submission.pk} of {viewer.team_name(submission.team, leaderboard.phase)} in {place}"


def _link(viewer: Viewer, job: Job, leaderboard: Leaderboard, submission: Submission | None) -> str:
    if submission and viewer.sees_submission(submission):
        return reverse("submission", args=[submission.pk])
    if job.kind == "study" and viewer.is_organiser:
        return reverse("task-study", args=[viewer.task.slug, job.target])
    place = urlencode({"phase": leaderboard.phase.slug, "track": leaderboard.track.slug})
    return f"{reverse('leaderboard', args=[viewer.task.slug])}?{place}"
