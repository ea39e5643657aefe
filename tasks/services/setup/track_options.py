"""A track's options, among them the one that follows from its labels and the one that comes as a file."""

from typing import Any

from evalsite.common.json_form import json_form
from evalsite.scoring.files.option_files import read_parents
from evalsite.scoring.labels.labelling import OF_GOLD, Labelling
from evalsite.scoring.technologies.registry import load_technology
from tasks.disclosure import Viewer
from tasks.models import Track
from tasks.services.common.access import require_organiser
from tasks.services.files import stored_files
from tasks.services.files.apart import read_apart, reads_files


def with_task_labels(track: Track, before: Track) -> dict[str, Any]:
    """Its options, so that macro averages run over its labels, or over the gold's if it gives none.

    While its labels stay as they were, so does the way in which they are used.
    """
    if not isinstance(load_technology(track.technology), Labelling):
        return track.options
    word = track.labels[0].lower() if track.labels else OF_GOLD
    chosen = {"labels": track.declared_labels or word}
    if track.technology != before.technology:
        return chosen | track.options
    if track.labels != before.labels:
        return track.options | chosen
    return {"labels": before.options.get("labels", "")} | track.options


def as_archived(settings: dict[str, Any]) -> dict[str, Any]:
    """A track's settings from an archive, where no option `labels` means that the task had no set of them."""
    if not isinstance(load_technology(settings["technology"]), Labelling):
        return settings
    return settings | {"options": {"labels": ""} | settings["options"]}


def options_to_store(track: Track, before: Track) -> dict[str, Any]:
    """The options with their defaults, so that a later release cannot change a running task's scores."""
    options = track.load_technology().options
    if track.technology == before.technology:
        # An option that a later release added is no change, and so no reason to rescore.
        earlier = before.load_technology().options
        if options == earlier:
            return before.options
    return json_form(options)


@reads_files
def read_parents_file(viewer: Viewer, upload: stored_files.Upload) -> dict[str, list[str]]:
    require_organiser(viewer)
    return read_apart(parents_in, upload)


def parents_in(upload: stored_files.Upload) -> dict[str, list[str]]:
    """Each label's parents in this file, for `read_apart`."""
    return read_parents(stored_files.unpacked(upload))
