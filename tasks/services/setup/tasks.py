"""Creates a task, changes its settings, and names its organisers."""

from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import ProtectedError, Q, QuerySet

from evalsite.common.errors import quote
from evalsite.task_file.dates import read_zone
from evalsite.task_file.patterns import TRACK
from tasks.disclosure import Actor, Viewer, visible_tasks
from tasks.models import Leaderboard, StoredFile, Submission, Task
from tasks.models.tasks import secret_seed
from tasks.services.common import audit
from tasks.services.common.access import organising
from tasks.services.common.errors import Conflict, NotFound
from tasks.services.common.same_names import find_named
from tasks.services.common.validation import FieldError, about, assign, one_line, values_of
from tasks.services.files import stored_files
from tasks.services.files.apart import reads_files, same_each_round
from tasks.services.golds.leaks.copies import exposed_golds, refuse_gold_in_text
from tasks.services.golds.leaks.handouts import PUBLIC_TEXTS
from tasks.services.overall import rules as overall_rules
from tasks.services.people.accounts import find_user, require_approved_organiser
from tasks.services.people.registration import follow_task_changes

SETTINGS = (
    "title",
    "summary",
    "terms",
    "time_zone",
    "registration",
    "max_team_size",
    "overall_ranking",
    *overall_rules.SETTINGS,
    "submission_pattern",
    "contact",
)
# Addresses beside those of tasks.
RESERVED_SLUGS = ("new", "import")


def list_tasks(user: Actor, search: str = "") -> QuerySet[Task]:
    """The tasks that the user may see, newest first, each with `organised`."""
    search = one_line(search)
    return visible_tasks(user).filter(Q(title__icontains=search) | Q(slug__icontains=search))


@transaction.atomic
def create_task(user: Actor, slug: str, title: str, **settings: Any) -> Task:
    """A draft. It needs a track, a phase and their gold before it can be published."""
    organiser = require_approved_organiser(user)
    task = Task(slug=slug, seed=same_each_round(secret_seed))
    _assign(task, {"title": title, **settings})
    if task.slug.lower() in RESERVED_SLUGS:
        raise FieldError("slug", f"The slug {quote(slug)} is reserved.", "Choose another.")
    taken = Conflict(f"The slug {quote(slug)} is taken. Choose another.")
    namesakes = Task.objects.filter(slug__iexact=task.slug)
    if namesakes.filter(organisers=organiser).exists():
        raise Conflict(
            f"The slug {quote(slug)} is taken by a task of yours that differs from this one. "
            "Update that task, or choose another slug."
        )
    if namesakes.exists():
        raise taken
    try:
        with transaction.atomic():
            task.save()
    except IntegrityError:
        # Someone may have taken it just now. Any other cause is a fault, which must reach the log.
        if namesakes.exists():
            raise taken from None
        raise
    task.organisers.add(organiser)
    audit.record(Viewer(organiser, task, True), "task created", task.title)
    return task


@reads_files
def update_task(viewer: Viewer, **settings: Any) -> Task:
    """Deadlines are moments, so a new time zone shows them anew and moves none."""
    with organising(viewer) as viewer:
        before = values_of(viewer.task, SETTINGS)
        _assign(viewer.task, settings)
        for name in PUBLIC_TEXTS:
            text = getattr(viewer.task, name)
            if text != before[name]:
                refuse_gold_in_text(viewer.task, text, name, f"The text of the {name}")
        viewer.task.save(update_fields=SETTINGS)
        with about("overall_ranking"):
            overall_rules.require_comparable_tracks(viewer.task)
        overall_rules.follow_changes(viewer, before)
        follow_task_changes(viewer, before)
        audit.record_changes(viewer, "task changed", viewer.task, before)
        return viewer.task


@reads_files
def change_task(viewer: Viewer, draft: bool | None = None, **settings: Any) -> Task:
    """Update its settings and, if `draft` is given, publish or withdraw it. All or nothing."""
    with transaction.atomic():
        changed = update_task(viewer, **settings)
        return changed if draft is None else publish_task(viewer, not draft)


def publish_task(viewer: Viewer, published: bool = True) -> Task:
    """With False, the task is a draft again, which only its organisers see."""
    with organising(viewer) as viewer:
        if published and not viewer.leaderboards:
            raise Conflict("Add a track, a phase and their gold before publishing the task.")
        if published and (exposure := next(exposed_golds(viewer.task), None)):
            raise Conflict(exposure)
        if viewer.task.draft == published:
            viewer.task.draft = not published
            viewer.task.save(update_fields=["draft"])
            audit.record(viewer, "task published" if published else "task made a draft")
        return viewer.task


def delete_task(viewer: Viewer) -> None:
    with organising(viewer) as viewer:
        delete_part(viewer.task, viewer.task, viewer.leaderboards)


def add_organiser(viewer: Viewer, username: str) -> None:
    """A co-organiser has the same rights, the gold included, and needs no approval from the operator."""
    with organising(viewer) as viewer:
        colleague = find_user(username)
        if not viewer.task.organisers.contains(colleague):
            viewer.task.organisers.add(colleague)
            audit.record(viewer, "organiser added", colleague.username)


def remove_organiser(viewer: Viewer, username: str) -> None:
    with organising(viewer) as viewer:
        colleague = find_named(viewer.task.organisers.all(), "username", username)
        if colleague is None:
            raise NotFound(f"{quote(username)} does not organise this task.")
        if viewer.task.organisers.count() == 1:
            raise Conflict("A task keeps at least one organiser. Add another first.")
        viewer.task.organisers.remove(colleague)
        audit.record(viewer, "organiser removed", colleague.username)


def delete_part(task: Task, part: Any, leaderboards: list[Leaderboard]) -> None:
    """Delete a task, a track or a phase with its files, unless that would lose a team's work."""
    submissions = Submission.objects.filter(leaderboard__in=leaderboards)
    if submissions.filter(team__isnull=False).exists():
        raise Conflict(f"Teams have submitted to {quote(part)}, so it cannot be removed.")
    stored = [
        *submissions.values_list("file", flat=True),
        *task.downloads.values_list("file", flat=True),
        *task.phases.values_list("golds__files__file", flat=True),
    ]
    part.delete()
    for file in StoredFile.objects.filter(pk__in=list(filter(None, stored))):
        try:
            stored_files.discard(file)
        except ProtectedError:
            continue  # It belongs to a part that stays.


def _assign(task: Task, settings: dict[str, Any]) -> None:
    assign(task, settings, SETTINGS)
    overall_rules.tidy_settings(task)
    if task.submission_pattern and task.submission_pattern.count(TRACK) != 1:
        cause = f"The submission pattern must hold {TRACK} once."
        raise FieldError("submission_pattern", cause, f"Write one such as pred_{TRACK}.tsv.")
    with about("time_zone"):
        task.time_zone = str(read_zone(task.time_zone))
