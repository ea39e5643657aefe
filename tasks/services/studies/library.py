"""The model library: the thesis's models, and those that organisers publish from their tasks."""

from collections.abc import Iterator

import msgspec
from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet
from msgspec.structs import replace

from evalsite.common.errors import quote
from evalsite.reliability.fitting.variables import DENSITY
from evalsite.reliability.portable.linear import LinearModel
from evalsite.reliability.portable.loading import read_model
from evalsite.reliability.portable.published import PublishedModel, find_published, published_models
from evalsite.reliability.portable.saved import AnyModel, SavedModel, SavedTerm
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import Leaderboard
from tasks.models.studies import LibraryModel
from tasks.services.common import audit
from tasks.services.common.access import organising
from tasks.services.common.errors import Conflict, NotFound
from tasks.services.studies.outdating import why_outdated
from tasks.services.studies.task_studies import content_of, find_study

_TERM_FIGURES = ("low", "high", "corpus_value")


class LibraryEntry(msgspec.Struct):
    name: str
    title: str
    technology: str
    metric: str
    # The slug of the task that it comes from; None for the thesis's.
    task: str | None
    source: str
    range: str
    verification: str
    # False for the one that does not reproduce its own table.
    offered: bool
    # The variables that it takes beside a score and a size.
    inputs: list[str]
    model: SavedModel | PublishedModel
    # The slugs of its leaderboard in that task.
    phase: str | None = None
    track: str | None = None
    # Why it is not of the data that this leaderboard now ranks on.
    outdated: str | None = None


def library_models() -> list[LibraryEntry]:
    """The library, which is the same for everyone: tasks' models, newest first, and then the thesis's."""
    return [*_from_tasks(LibraryModel.objects.all()), *map(_from_thesis, published_models())]


def library_entry(name: str) -> LibraryEntry:
    if published := find_published(name):
        return _from_thesis(published)
    if name.isprintable():
        for entry in _from_tasks(LibraryModel.objects.filter(name=name.strip())):
            return entry
    raise NotFound(f"The library has no model {quote(name)}.")


def library_model(name: str) -> AnyModel:
    """The model with this name. It never opens a path."""
    return library_entry(name).model


def publish_model(viewer: Viewer, study_id: int) -> LibraryEntry:
    with organising(viewer) as viewer:
        study = find_study(viewer, study_id)
        model = content_of(study).model
        if model is None:
            raise Conflict("This study had too little data for a model.")
        if isinstance(model, LinearModel):
            raise Conflict(
                "A classic model's intervals do not hold on real test sets. Publish a default study's."
            )
        if not (model.verification and model.verification.passed):
            raise Conflict("Only a model that passed its verification can be published.")
        if why := _why_private(study.leaderboard):
            raise Conflict(f"The model tells of this leaderboard's scores, which are not public yet. {why}")
        name = f"{viewer.task.slug}-{study.metric.replace('_', '-')}-{study.pk}"
        content = _blurred(model).to_json().decode()
        row, is_new = LibraryModel.objects.get_or_create(
            study=study, defaults={"name": name, "content": content}
        )
        if is_new:
            audit.record(viewer, "model published", row.name)
        return library_entry(row.name)


def withdraw_model(viewer: Viewer, study_id: int) -> None:
    with organising(viewer) as viewer:
        if row := LibraryModel.objects.filter(study=find_study(viewer, study_id)).first():
            audit.record(viewer, "model withdrawn", row.name)
            row.delete()


def _why_private(leaderboard: Leaderboard) -> str | None:
    task = leaderboard.phase.task
    if task.draft:
        return "The task is a draft."
    return Viewer(AnonymousUser(), task, is_organiser=False).why_hidden(leaderboard)


def _blurred(model: SavedModel) -> SavedModel:
    """The model, rounded so that it tells no count of the gold's answers. It keeps its level."""

    def rounded(term: SavedTerm) -> SavedTerm:
        decimals = 1 if term.variable == DENSITY else 2
        return replace(term, **{name: round(getattr(term, name), decimals) for name in _TERM_FIGURES})

    rough = {
        name: float(f"{getattr(model, name):.2g}")
        for name in ("tokens", "documents", "targets_per_token", "df")
    }
    blurred = replace(model, terms=tuple(map(rounded, model.terms)), **rough)
    score = sum(model.score_range) / 2
    level = float(f"{model.calibration * model.design_effect(score) / blurred.design_effect(score):.3g}")
    return replace(blurred, calibration=level)


def _from_tasks(rows: QuerySet[LibraryModel]) -> Iterator[LibraryEntry]:
    """A model leaves the library for as long as its leaderboard's scores are not public."""
    joined = rows.select_related(
        *(f"study__leaderboard__{part}" for part in ("phase__task", "track", "gold"))
    )
    for row in joined.defer("study__content", "study__leaderboard__gold__profile"):
        leaderboard = row.study.leaderboard
        model = read_model(Source(row.name, row.content.encode()))
        if isinstance(model, SavedModel) and not _why_private(leaderboard):
            task = leaderboard.phase.task
            language = leaderboard.track.language
            source = f"{task.title} ({', '.join(filter(None, [str(leaderboard), language]))})"
            entry = _entry(row.name, f"{model.metric_title} in {task.title}", task.slug, source, model)
            entry.phase = leaderboard.phase.slug
            entry.track = leaderboard.track.slug
            entry.outdated = why_outdated(row.study)
            yield entry


def _from_thesis(model: PublishedModel) -> LibraryEntry:
    title = f"{model.metric_title} ({model.technology}), Eiselen 2013"
    return _entry(model.name, title, None, model.citation, model)


def _entry(
    name: str, title: str, task: str | None, source: str, model: SavedModel | PublishedModel
) -> LibraryEntry:
    return LibraryEntry(
        name=name,
        title=title,
        technology=model.technology,
        metric=model.metric,
        task=task,
        source=source,
        range=model.describe_range(),
        verification=model.describe_verification(),
        offered=isinstance(model, SavedModel) or model.reproduces,
        inputs=[] if isinstance(model, SavedModel) else model.inputs,
        model=model,
    )
