"""A task's tracks: each has its technology, metrics and ranking."""

from copy import copy
from typing import Any

from evalsite.common import limits
from evalsite.common.errors import quote
from evalsite.reliability.portable.prediction import usable_tolerance
from evalsite.scoring.technologies.registry import load_technology
from tasks.disclosure import Viewer
from tasks.models import ScoringRules, Track
from tasks.services.common import audit
from tasks.services.common.access import find_track, organising
from tasks.services.common.errors import Conflict
from tasks.services.common.validation import FieldError, about, assign, converted, one_line, values_of
from tasks.services.files.apart import reads_files
from tasks.services.golds.gold_versions import RULES, reinstall_gold
from tasks.services.overall.rules import OVERALL, require_comparable_tracks
from tasks.services.setup.tasks import delete_part
from tasks.services.setup.track_options import options_to_store, with_task_labels

SETTINGS = ("title", *RULES, "labels", "language", "position")
MAX_TRACKS = 100


def add_track(viewer: Viewer, slug: str, technology: str, **settings: Any) -> Track:
    """A new track. By default it shows all of the technology's headline metrics, and ranks by the first."""
    with organising(viewer) as viewer:
        tracks = viewer.task.tracks
        track = Track(task=viewer.task, slug=slug, title=slug, position=tracks.count())
        assign_track(track, {"technology": technology, **settings})
        if track.slug == OVERALL or tracks.filter(slug=track.slug).exists():
            raise FieldError("slug", f"The slug {quote(slug)} is taken.", "Choose another.")
        if tracks.count() >= MAX_TRACKS:
            raise Conflict(f"A task has at most {MAX_TRACKS} tracks.")
        track.save()
        require_comparable_tracks(viewer.task)
        audit.record(viewer, "track added", f"{track} ({track.technology})")
        return track


@reads_files
def update_track(viewer: Viewer, slug: str, *, regold: bool = True, **settings: Any) -> Track:
    """A change that bears on scores makes a new version of each gold, and so rescores the track.

    With `regold` off, the caller goes on to set the track's golds itself.
    """
    with organising(viewer) as viewer:
        track = find_track(viewer, slug)
        before = values_of(track, SETTINGS)
        if settings.get("technology", track.technology) != track.technology:
            settings = {"options": {}, "metrics": [], "ranking_metric": ""} | settings
        elif settings.get("metrics") and track.ranking_metric not in settings["metrics"]:
            settings = {"ranking_metric": ""} | settings
        elif "options" in settings and _shows_every_metric(track):
            # An option may bring a metric of its own, as `parents` does.
            settings = {"metrics": []} | settings
        assign_track(track, settings)
        if track.technology != before["technology"] and track.leaderboards.exclude(submissions=None).exists():
            raise Conflict("The track has submissions, so its technology stays. Add another track.")
        track.save()
        require_comparable_tracks(viewer.task)
        audit.record_changes(viewer, "track changed", track, before)
        if regold:
            apply_rules(viewer, track)
        return track


def _shows_every_metric(track: Track) -> bool:
    technology = track.load_technology()
    return set(track.metrics) == {metric.key for metric in technology.metrics}


def apply_rules(viewer: Viewer, track: Track) -> None:
    for leaderboard in track.leaderboards.all():
        if changed := _changed_rules(leaderboard.latest_gold, track):
            reinstall_gold(viewer, leaderboard, f"Changed: {', '.join(changed)}.")


def _changed_rules(earlier: ScoringRules, later: ScoringRules) -> list[str]:
    """In words for participants, so each option, such as `labels`, goes by its own name."""
    changed = [name for name in RULES if getattr(earlier, name) != getattr(later, name)]
    options = [name for name, value in later.options.items() if earlier.options.get(name) != value]
    if options and "options" in changed and "technology" not in changed:
        changed.remove("options")
        changed += options
    return [name.replace("_", " ") for name in changed]


def remove_track(viewer: Viewer, slug: str) -> None:
    with organising(viewer) as viewer:
        track = find_track(viewer, slug)
        delete_part(viewer.task, track, list(track.leaderboards.all()))
        audit.record(viewer, "track removed", track.title)


def assign_track(track: Track, settings: dict[str, Any]) -> None:
    before = copy(track)
    # It may be typed text, which is read once the ranking metric is known.
    tolerance = settings.get("tolerance", track.tolerance)
    assign(track, settings | {"tolerance": None}, SETTINGS)
    with about("technology"):
        track.technology = load_technology(track.technology).key
    labels = converted(track.labels, list[str], "labels")
    if len(labels) > limits.MAX_LABELS:
        raise FieldError("labels", f"There are more than {limits.MAX_LABELS:,} labels.", "Declare fewer.")
    track.labels = list(dict.fromkeys(filter(None, map(one_line, labels))))
    with about("options"):
        track.options = converted(track.options, dict[str, Any], "options")
        track.options = with_task_labels(track, before)
        track.options = options_to_store(track, before)
    technology = track.load_technology()
    with about("metrics"):
        metrics = [technology.metric(key) for key in converted(track.metrics, list[str], "metrics")]
    with about("ranking_metric"):
        default = (metrics or technology.metrics)[0]
        ranking = technology.metric(track.ranking_metric) if track.ranking_metric else default
    track.ranking_metric = ranking.key
    track.metrics = list(dict.fromkeys(metric.key for metric in (ranking, *(metrics or technology.metrics))))
    if tolerance is not None:
        with about("tolerance"):
            track.tolerance = usable_tolerance(tolerance, ranking.scale)
