"""The rules of an overall ranking: weights, subsets of tracks, and what a missing track means."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import msgspec

from evalsite.common.errors import InputError, quote
from tasks.disclosure import Viewer
from tasks.models import Leaderboard, Task
from tasks.services.common.validation import FieldError, converted
from tasks.services.leaderboards.change_notes import note_if_published

OVERALL = "overall"
SETTINGS = ("overall_weights", "overall_subsets", "missing_track")
MAX_SUBSETS = 50
MAX_WEIGHT = 1e9
_SLUG = re.compile(r"[-\w]{1,50}", re.ASCII)
_WEIGHTS = Annotated[dict[str, float], msgspec.Meta(max_length=1_000)]
_SUBSETS = Annotated[
    dict[str, Annotated[list[str], msgspec.Meta(max_length=1_000)]], msgspec.Meta(max_length=MAX_SUBSETS)
]


def is_overall(track: str | None) -> bool:
    """Whether this stands in a track's place for `overall`, or for a subset's `overall:NAME`."""
    return track is not None and track.partition(":")[0] == OVERALL


def overall_key(subset: str | None) -> str:
    return f"{OVERALL}:{subset}" if subset else OVERALL


def overall_title(subset: str | None) -> str:
    return f"Overall: {subset}" if subset else "Overall"


def weight_of(task: Task, leaderboard: Leaderboard) -> float:
    return float(task.overall_weights.get(leaderboard.track.slug, 1))


def subsets_in(task: Task, leaderboards: Iterable[Leaderboard]) -> list[str]:
    """The names of the subsets that have a track with a weight among these leaderboards."""
    slugs = {leaderboard.track.slug for leaderboard in leaderboards if weight_of(task, leaderboard)}
    return sorted(name for name, tracks in task.overall_subsets.items() if slugs.intersection(tracks))


def require_comparable_tracks(task: Task) -> None:
    """A mean makes sense only of metrics on one scale."""
    if not task.overall_ranking:
        return
    metrics = [each.load_ranking_metric() for each in task.tracks.all()]
    for other in metrics[1:]:
        first = metrics[0]
        if not first.scale.is_like(other.scale) or first.higher_is_better != other.higher_is_better:
            cause = f"An overall ranking cannot average {quote(first.key)} and {quote(other.key)}."
            raise InputError(cause, "Rank all tracks by metrics on one scale, such as proportions.")


def tidy_settings(task: Task) -> None:
    """Check only the form of the weights and the subsets, since a new task has no tracks yet."""
    weights = converted(task.overall_weights, _WEIGHTS, "overall_weights")
    for slug, weight in weights.items():
        _require_slug(slug, "overall_weights")
        if not 0 <= weight <= MAX_WEIGHT:
            cause = f"The weight of {quote(slug)} is not between 0 and {MAX_WEIGHT:,.0f}."
            raise FieldError("overall_weights", cause, "Write one such as 2, or 0.5.")
    subsets = converted(task.overall_subsets, _SUBSETS, "overall_subsets")
    for name, slugs in subsets.items():
        for slug in (name, *slugs):
            _require_slug(slug, "overall_subsets")
        if not slugs:
            raise FieldError("overall_subsets", f"The subset {quote(name)} is empty.", "List its tracks.")
    task.overall_weights = weights
    task.overall_subsets = {name: list(dict.fromkeys(slugs)) for name, slugs in subsets.items()}


def follow_changes(viewer: Viewer, before: Mapping[str, Any]) -> None:
    """Check changed rules against the tracks, and tell the readers of published results."""
    task = viewer.task
    changed = [name for name in SETTINGS if getattr(task, name) != before[name]]
    if not changed:
        return
    slugs = list(task.tracks.values_list("slug", flat=True))
    if "overall_weights" in changed:
        _require_tracks(task.overall_weights, slugs, "overall_weights")
        if slugs and not any(task.overall_weights.get(slug, 1) for slug in slugs):
            raise FieldError("overall_weights", "Every track has the weight 0.", "Give one a weight.")
    if "overall_subsets" in changed:
        for members in task.overall_subsets.values():
            _require_tracks(members, slugs, "overall_subsets")
    if before["overall_ranking"]:
        words = ", ".join(name.replace("_", " ") for name in changed)
        first_leaderboards = {each.phase_id: each for each in reversed(viewer.leaderboards)}
        for leaderboard in first_leaderboards.values():
            note_if_published(leaderboard, f"The rules of the overall ranking changed: {words}.")


def _require_slug(name: str, field: str) -> None:
    if not _SLUG.fullmatch(name):
        fix = "Use up to 50 letters, digits, hyphens and underscores, and part several with commas."
        raise FieldError(field, f"{quote(name)} is not a slug.", fix)


def _require_tracks(named: Iterable[str], slugs: list[str], field: str) -> None:
    for slug in named:
        if slug not in slugs:
            raise FieldError(
                field, f"There is no track {quote(slug)}.", f"The tracks are: {', '.join(slugs)}."
            )
