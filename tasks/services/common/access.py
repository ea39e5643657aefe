"""Finds a task and its parts for a user, and takes the lock under which a task changes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from django.db import transaction
from django.db.models import F

from evalsite.common.errors import InputError, quote
from tasks.disclosure import Viewer
from tasks.models import Entry, Leaderboard, Phase, Task, Track
from tasks.services.common.errors import Forbidden, NoLeaderboard, NotFound
from tasks.services.files import stored_files
from tasks.services.people.accounts import signed_in

PhaseOrTrack = TypeVar("PhaseOrTrack", Phase, Track)


def lock_task(task_id: int, *, changed: bool = True) -> None:
    """Hold the task until the transaction ends. With one lock a task, no two writers can deadlock.

    SQLite has no row locks, and needs none: its transactions here are IMMEDIATE.
    """
    task = Task.objects.filter(pk=task_id)
    if changed:
        task.update(version=F("version") + 1)
    else:
        list(task.select_for_update(no_key=True).values_list("pk"))


def require_organiser(viewer: Viewer) -> Viewer:
    signed_in(viewer.user)
    if not viewer.is_organiser:
        raise Forbidden("Only this task's organisers may do that.")
    return viewer


@contextmanager
def changing(viewer: Viewer) -> Iterator[Viewer]:
    """A signed-in user's change: all or nothing, and no cached leaderboard outlives it.

    It gives the viewer as things stand under the lock, since someone else's change may have come first.
    """
    signed_in(viewer.user)
    with transaction.atomic(), stored_files.undoing_writes():
        lock_task(viewer.task.pk)
        yield Viewer.of(viewer.user, viewer.task)


@contextmanager
def organising(viewer: Viewer) -> Iterator[Viewer]:
    with changing(require_organiser(viewer)) as locked:
        yield require_organiser(locked)


def find_phase(viewer: Viewer, slug: str | None) -> Phase:
    """Without a slug, the task's only phase."""
    return _one(viewer.phases, slug, "phase")


def find_track(viewer: Viewer, slug: str | None) -> Track:
    """Without a slug, the task's only track."""
    return _one(list(viewer.task.tracks.all()), slug, "track")


def find_leaderboard(viewer: Viewer, phase: str | None = None, track: str | None = None) -> Leaderboard:
    """A leaderboard to read. By default, the first track of the phase that began last.

    Published results stay the default until a later phase is blind or has a team's score.
    """
    leaderboards = matching_leaderboards(viewer, phase, track)
    begun = [
        each for each in leaderboards if not each.phase.is_upcoming(viewer.now) and not viewer.waits_for(each)
    ]
    phases = list(dict.fromkeys(leaderboard.phase for leaderboard in begun or leaderboards[:1]))
    current = _phase_to_show(phases)
    return next(leaderboard for leaderboard in leaderboards if leaderboard.phase == current)


def _phase_to_show(begun: list[Phase]) -> Phase:
    published = [phase for phase in begun if phase.results_published_at]
    if not published:
        return begun[-1]
    later = begun[begun.index(published[-1]) + 1 :]
    for phase in reversed(later):
        ranked = Entry.objects.filter(primary=True, submission__leaderboard__phase=phase)
        if phase.blind or ranked.exclude(submission__team=None).exists():
            return phase
    return published[-1]


def exact_leaderboard(viewer: Viewer, phase: str | None, track: str | None) -> Leaderboard:
    """A leaderboard to change. A phase or a track may be left out only where there is no choice."""
    if phase and track:
        named = Leaderboard.objects.filter(phase__task=viewer.task, phase__slug=phase, track__slug=track)
        if leaderboard := named.select_related("phase", "track", "gold").defer("gold__profile").first():
            return leaderboard
    return only_leaderboard(matching_leaderboards(viewer, phase, track))


def only_leaderboard(leaderboards: Sequence[Leaderboard]) -> Leaderboard:
    _one(list(dict.fromkeys(leaderboard.track for leaderboard in leaderboards)), None, "track")
    _one([leaderboard.phase for leaderboard in leaderboards], None, "phase")
    return leaderboards[0]


def one_phase(leaderboards: list[Leaderboard]) -> list[Leaderboard]:
    _one(list(dict.fromkeys(leaderboard.phase for leaderboard in leaderboards)), None, "phase")
    return leaderboards


def matching_leaderboards(viewer: Viewer, phase: str | None, track: str | None) -> list[Leaderboard]:
    """The leaderboards with these slugs, in the order of the phases. There is at least one."""
    in_phase = viewer.leaderboards_in(phase) if phase else viewer.leaderboards
    leaderboards = [each for each in in_phase if not track or track == each.track.slug]
    if not leaderboards:
        raise NoLeaderboard(_why_no_leaderboard(viewer, phase, track))
    return leaderboards


def _why_no_leaderboard(viewer: Viewer, phase: str | None, track: str | None) -> str:
    """A slug that the task lacks altogether raises `NotFound`."""
    found_phase = find_phase(viewer, phase) if phase else None
    found_track = find_track(viewer, track) if track else None
    others = [each.track.slug for each in viewer.leaderboards_in(phase or "")]
    if found_phase and found_track and others:
        lack = f"The phase {quote(found_phase.title)} has no track {quote(found_track.title)}."
        return f"{lack} It has: {', '.join(others)}."
    return "The organisers have not added a gold here yet."


def _one(parts: Sequence[PhaseOrTrack], slug: str | None, noun: str) -> PhaseOrTrack:
    choices = f"Choose from: {', '.join(part.slug for part in parts)}." if parts else "The task has none yet."
    found = [part for part in parts if not slug or part.slug == slug]
    if not found:
        named = f"{noun} {quote(slug)}" if slug else noun
        raise NotFound(f"There is no {named}. {choices}")
    if len(found) > 1:
        raise InputError(f"Say which {noun} this is for.", choices)
    return found[0]
