"""Reliability studies of a leaderboard: organisers run and read them, and others get a summary."""

from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Literal

import msgspec
from django.db.models import QuerySet
from django.utils import timezone

from evalsite.common.errors import quote
from evalsite.reliability.study import content
from evalsite.reliability.study.conduct import conduct_study
from evalsite.reliability.study.report import study_files
from evalsite.reliability.test_set import ScoredSystems
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.jobs.leases import Lease
from tasks.jobs.queue import enqueue, job_state
from tasks.models import Leaderboard
from tasks.models.studies import Study
from tasks.services.common import audit
from tasks.services.common.access import exact_leaderboard, find_leaderboard, organising, require_organiser
from tasks.services.common.errors import Conflict, NotFound, first_or_not_found
from tasks.services.common.validation import check, values_of
from tasks.services.files.zips import write_zip
from tasks.services.golds.parsing import load_gold
from tasks.services.studies.outdating import Ranked, entries_changed, ranked_now, why_outdated
from tasks.services.studies.pilot_systems import StoredCounts, ranked_evaluations, shown_metric

MOST_WAITING = 5
MOST_KEPT = 100
ARCHIVE = "study.zip"
RANKING_CHANGED = (
    "The ranked entries have changed since this study, so only the leaderboard's rank ranges say which "
    "systems can be told apart now."
)
_REQUEST = ("leaderboard", "method", "metric", "purpose", "evaluation_type", "procedure")


class StudyFacts(msgspec.Struct):
    """A study as its organisers see it."""

    id: int
    phase: str
    track: str
    method: str
    metric: str
    status: Literal["queued", "running", "done", "failed"]
    problem: str
    created_at: datetime
    finished_at: datetime | None
    # Whether the gold has been corrected since, or its hidden part has taken over from the public one.
    outdated: bool
    # Whether the leaderboard, on the same data, now ranks other entries than those that were studied.
    entries_changed: bool
    summary: content.Summary | None
    has_model: bool
    # Its model's name in the library, once published.
    library_name: str | None


class DatedSummary(msgspec.Struct):
    finished_at: datetime
    summary: content.Summary
    # If so, its counts of systems and pairs are those of an earlier leaderboard.
    entries_changed: bool = False


class Reliability(msgspec.Struct):
    """The latest study of each metric and method on one leaderboard, as anyone may read it."""

    phase: str
    track: str
    # What a summary's `tokens` count.
    size_noun: str
    # Why the viewer is shown none.
    hidden: str | None = None
    # Why there are none, although a study was run.
    outdated: str | None = None
    studies: list[DatedSummary] = []


def start_study(
    viewer: Viewer,
    *,
    phase: str | None = None,
    track: str | None = None,
    method: str = "default",
    metric: str | None = None,
    purpose: str = "",
    evaluation_type: str = "",
    procedure: str = "",
) -> StudyFacts:
    """Queue a study of the baselines and primary entries. The same request twice makes one study."""
    with organising(viewer) as viewer:
        leaderboard = exact_leaderboard(viewer, phase, track)
        study = Study(
            leaderboard=leaderboard,
            gold=leaderboard.gold,
            method=method.strip().lower(),
            metric=shown_metric(leaderboard.gold, metric),
            purpose=purpose,
            evaluation_type=evaluation_type,
            procedure=procedure,
        )
        check(study)
        ranked_evaluations(leaderboard)
        waiting = _of_task(viewer).filter(status=Study.Status.QUEUED)
        if twin := waiting.filter(**values_of(study, _REQUEST)).first():
            return describe(twin)
        if waiting.count() >= MOST_WAITING:
            raise Conflict(f"This task has {MOST_WAITING} studies under way. Wait for one to finish.")
        if _of_task(viewer).count() >= MOST_KEPT:
            raise Conflict(f"A task keeps at most {MOST_KEPT} studies. Delete an old one first.")
        study.save()
        enqueue("study", study.pk, owner=f"task{viewer.task.pk}")
        audit.record(viewer, "study started", f"{leaderboard}: {study}")
        return describe(study)


def list_studies(viewer: Viewer) -> list[StudyFacts]:
    """The task's studies, newest first."""
    ranked_on = cache(ranked_now)
    return [describe(study, ranked_on) for study in _of_task(require_organiser(viewer))]


def get_study(viewer: Viewer, study_id: int) -> StudyFacts:
    return describe(find_study(require_organiser(viewer), study_id))


def read_study(viewer: Viewer, study_id: int) -> content.Study:
    """It has the scores of hidden units, so it is for organisers alone, also once results are published."""
    return content_of(find_study(require_organiser(viewer), study_id))


def study_file(viewer: Viewer, study_id: int, name: str) -> Source:
    """The report, the model, a table, or all of them in one zip."""
    files = study_files(read_study(viewer, study_id))
    if name in files:
        return Source(name, files[name]())
    if name != ARCHIVE:
        raise NotFound(f"This study has no file {quote(name)}. Choose from: {', '.join([ARCHIVE, *files])}.")
    with write_zip(name, ((each, make()) for each, make in files.items())) as packed:
        return Source(name, packed.read())


def delete_study(viewer: Viewer, study_id: int) -> None:
    with organising(viewer) as viewer:
        study = find_study(viewer, study_id)
        if hasattr(study, "library_model"):
            raise Conflict("This study's model is in the library. Withdraw it first.")
        audit.record(viewer, "study deleted", f"{study.leaderboard}: {study}")
        study.delete()


def reliability(viewer: Viewer, *, phase: str | None = None, track: str | None = None) -> Reliability:
    """A summary tells of scores, so it shows exactly when they do."""
    leaderboard = find_leaderboard(viewer, phase, track)
    size_noun = leaderboard.gold.load_technology().size_noun
    found = Reliability(leaderboard.phase.slug, leaderboard.track.slug, size_noun)
    found.hidden = viewer.why_no_scores(leaderboard)
    if found.hidden:
        return found
    latest = {}
    for study in leaderboard.studies.filter(status=Study.Status.DONE).order_by("id").defer("content"):
        found.outdated = why_outdated(study)
        if not found.outdated:
            # The default method comes first, and within it the metric that ranks.
            order = study.method != "default", study.metric != leaderboard.gold.ranking_metric, study.metric
            latest[order] = study
    if latest:
        ranked = ranked_now(leaderboard)
        found.outdated = None
        found.studies = [_shown_summary(latest[key], ranked) for key in sorted(latest)]
    return found


def run_study(target: int, lease: Lease) -> None:
    study = _unfinished(target).select_related("leaderboard__gold", "leaderboard__phase__task").first()
    if study is None:
        return
    leaderboard = study.leaderboard
    try:
        ranked = ranked_evaluations(leaderboard)
    except Conflict as error:
        with lease.commit():
            _fail(target, str(error))
        return
    parsed = load_gold(leaderboard.gold)
    task = leaderboard.phase.task
    metric = parsed.technology.metric(study.metric)
    evaluation_ids = sorted(ranked.values_list("pk", flat=True))
    counts = StoredCounts(ranked, metric.columns, parsed.design)
    tolerance = parsed.tolerance(metric)
    found = conduct_study(
        ScoredSystems(parsed, metric, counts, tolerance),
        f"{metric.title} in {task.title} ({leaderboard})",
        "classic" if study.method == Study.Method.CLASSIC else "default",
        content.Statements(study.purpose, study.evaluation_type, study.procedure),
    )
    with lease.commit():
        _unfinished(target).update(
            gold=leaderboard.gold,
            status=Study.Status.DONE,
            problem="",
            finished_at=timezone.now(),
            content=msgspec.json.encode(found),
            summary=msgspec.to_builtins(found.summary),
            has_model=found.model is not None,
            evaluation_ids=evaluation_ids,
        )


def give_up_study(target: int, reason: str) -> None:
    _fail(target, f"{reason} Run it again, and tell the operator if it fails once more.")


def find_study(viewer: Viewer, study_id: int) -> Study:
    return first_or_not_found(_of_task(viewer).filter(pk=study_id), "This task has no such study.")


def content_of(study: Study) -> content.Study:
    if study.status != Study.Status.DONE:
        raise Conflict(
            f"This study {'failed' if study.problem else 'has not finished'}, so it has no report."
        )
    return msgspec.json.decode(bytes(study.content), type=content.Study)


def describe(study: Study, ranked_on: Callable[[Leaderboard], Ranked] = ranked_now) -> StudyFacts:
    leaderboard = study.leaderboard
    status = study.status
    if status == Study.Status.QUEUED and job_state("study", study.pk) == "running":
        status = "running"
    is_done = status == Study.Status.DONE
    outdated = is_done and why_outdated(study) is not None
    return StudyFacts(
        id=study.pk,
        phase=leaderboard.phase.slug,
        track=leaderboard.track.slug,
        method=study.method,
        metric=study.metric,
        status=str(status),  # type: ignore[arg-type]
        problem=study.problem,
        created_at=study.created_at,
        finished_at=study.finished_at,
        outdated=outdated,
        entries_changed=is_done and not outdated and entries_changed(study, ranked_on(leaderboard)),
        summary=msgspec.convert(study.summary, content.Summary | None),
        has_model=study.has_model,
        library_name=study.library_model.name if hasattr(study, "library_model") else None,
    )


def _shown_summary(study: Study, ranked: Ranked) -> DatedSummary:
    shown = msgspec.convert(study, DatedSummary, from_attributes=True)
    shown.entries_changed = entries_changed(study, ranked)
    if shown.entries_changed and shown.summary.method == "default":
        # Its second sentence is a verdict on the ranking, which the leaderboard may now contradict.
        answer = (shown.summary.answer[0], RANKING_CHANGED)
        shown.summary = msgspec.structs.replace(shown.summary, answer=answer)
    return shown


def _of_task(viewer: Viewer) -> QuerySet[Study]:
    studies = Study.objects.filter(leaderboard__phase__task=viewer.task).defer("content")
    return studies.select_related("leaderboard__phase", "leaderboard__track", "library_model")


def _unfinished(target: int) -> QuerySet[Study]:
    return Study.objects.filter(pk=target).exclude(status=Study.Status.DONE)


def _fail(target: int, problem: str) -> None:
    _unfinished(target).update(status=Study.Status.FAILED, problem=problem, finished_at=timezone.now())
