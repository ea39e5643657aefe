"""Paths with `{track}` or `{phase}` in them, and the tracks that such a path finds."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from glob import escape, iglob
from pathlib import Path as DiskPath
from typing import Any

from evalsite.scoring.files.sources import Source
from evalsite.task_file.values import Block, Path

TRACK = "{track}"
PHASE = "{phase}"
# The task file's folder, or the paths of the files that were sent with it.
Beside = DiskPath | Collection[str]


def paths_in(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, Block):
        yield from paths_in(list(value.values.values()))
    elif isinstance(value, dict):
        yield from paths_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from paths_in(item)


def filled(value: Any, placeholder: str, slug: str) -> Any:
    """A value of the task file, with the slug in each of its paths."""
    if isinstance(value, Path):
        return replace(value, name=value.name.replace(placeholder, slug))
    if isinstance(value, Block):
        inner = {key: filled(each, placeholder, slug) for key, each in value.values.items()}
        return replace(value, values=inner)
    if isinstance(value, list | tuple):
        return type(value)(filled(item, placeholder, slug) for item in value)
    return value


def name_baselines(data: Block) -> Block:
    """A baseline is known across tracks by its name, so that of a pattern must not vary with the track."""
    baselines = []
    for baseline in data.values.get("baselines", []):
        folder, name = posixpath.split(baseline.values["file"].name)
        if TRACK in name and not baseline.values.get("name"):
            parts = [*folder.split("/"), Source(name, b"").stem]
            rests = [part.replace(TRACK, "").strip("-_. ") for part in parts]
            shared_name = next(filter(None, reversed(rests)), "baseline")
            baseline = replace(baseline, values=baseline.values | {"name": shared_name[:100]})
        baselines.append(baseline)
    return replace(data, values=data.values | {"baselines": baselines}) if baselines else data


def find_tracks(pattern: str, named: Sequence[str], beside: Beside) -> list[str]:
    """The slugs for which the pattern names a file, less the files that a longer `named` path stands for."""
    if isinstance(beside, DiskPath):
        wildcard = escape(str(DiskPath(pattern).expanduser())).replace(TRACK, "*")
        pattern = DiskPath(pattern).expanduser().as_posix()
        # Not `Path.glob`, which takes no absolute pattern.
        found = iglob(wildcard, root_dir=beside)  # noqa: PTH207
        beside = [DiskPath(path).as_posix() for path in found]
    paths = [posixpath.normpath(path) for path in beside]
    named = [posixpath.normpath(path) for path in named]
    pattern = posixpath.normpath(pattern)
    if not any("/" in path for path in paths):
        # A browser sends no folders.
        pattern = posixpath.basename(pattern)
        named = [posixpath.basename(path) for path in named]
    plain = {path for path in named if TRACK not in path}
    longer = [path for path in set(named) - plain if len(path) > len(pattern)]
    own = [path for path in paths if path not in plain and not any(_slug(each, path) for each in longer)]
    slugs = {_slug(pattern, path) for path in own}
    return sorted(slug for slug in slugs if slug and not slug.startswith("."))


def _slug(pattern: str, path: str) -> str | None:
    first, *rest = map(re.escape, pattern.split(TRACK))
    found = re.fullmatch(first + "(?P<slug>[^/]+)" + "(?P=slug)".join(rest), path) if rest else None
    return found["slug"] if found else None
