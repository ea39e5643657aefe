"""What a participant gets for all of a phase's tracks at once: the inputs, and one format check."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

import msgspec
from django.core.files import File

from evalsite.common.errors import Problem
from evalsite.scoring.files.sources import Source
from evalsite.task_file.patterns import TRACK
from tasks.disclosure import Viewer
from tasks.models import Leaderboard
from tasks.services.common.access import one_phase
from tasks.services.common.errors import Forbidden, NotFound
from tasks.services.files import stored_files
from tasks.services.files.apart import reads_for_participant
from tasks.services.files.zips import write_zip
from tasks.services.golds.inputs import check_on, current_leaderboards, input_of, sample_of
from tasks.services.submissions.uploads.sorting import sort_files, unplaced_problems


class TrackCheck(msgspec.Struct, frozen=True):
    track: str
    title: str
    # valid, invalid or missing.
    status: str
    problems: list[Problem]
    warnings: list[str]


class UploadCheck(msgspec.Struct, frozen=True):
    # Whether every file would be scored.
    valid: bool
    tracks: list[TrackCheck]
    # Files whose names fit no track, or several.
    unplaced: list[Problem]


def all_inputs(viewer: Viewer, *, phase: str | None = None, sample: bool = False) -> "File[Any]":
    """A zip with each track's input. With `sample`, it has their samples, and is a valid upload."""
    leaderboards = _leaderboards_with_input(viewer, phase)
    kind = "samples" if sample else "inputs"
    pattern = viewer.task.submission_pattern if sample else ""
    file_of = sample_of if sample else input_of

    def files() -> Iterator[tuple[str, bytes]]:
        has_any = False
        for leaderboard in leaderboards:
            if source := file_of(leaderboard):
                has_any = True
                yield _path(leaderboard, source, pattern), source.data
        if not has_any:
            raise NotFound(f"There are no {kind} here. See the task's pages and downloads.")

    return write_zip(f"{viewer.task.slug}-{leaderboards[0].phase.slug}-{kind}.zip", files())


@reads_for_participant
def check_upload(
    viewer: Viewer, uploads: Sequence[stored_files.Upload], *, phase: str | None = None
) -> UploadCheck:
    """What scoring would say of each file, without any score. It stores nothing and costs no quota."""
    leaderboards = _leaderboards_with_input(viewer, phase)
    sent = sort_files(viewer, leaderboards, uploads)
    refused = {each.track: each.problems for each in sent.left_out}
    checks = []
    for leaderboard in leaderboards:
        slug = leaderboard.track.slug
        title = leaderboard.track.title
        if upload := sent.by_track.get(slug):
            found = check_on(leaderboard, upload)
            status = "valid" if found.valid else "invalid"
            checks.append(TrackCheck(slug, title, status, found.problems, found.warnings))
        else:
            problems = refused.get(slug, [])
            checks.append(TrackCheck(slug, title, "invalid" if problems else "missing", problems, []))
    unplaced = unplaced_problems(sent.left_out, leaderboards)
    return UploadCheck(not unplaced and not any(check.problems for check in checks), checks, unplaced)


def _leaderboards_with_input(viewer: Viewer, phase: str | None) -> list[Leaderboard]:
    leaderboards = one_phase(current_leaderboards(viewer, phase, None))
    reasons = [viewer.why_no_input(leaderboard) for leaderboard in leaderboards]
    if all(reasons):
        raise Forbidden(reasons[0])
    return [leaderboard for leaderboard, reason in zip(leaderboards, reasons, strict=True) if not reason]


def _path(leaderboard: Leaderboard, source: Source, pattern: str) -> str:
    if not pattern:
        return leaderboard.track.slug + PurePosixPath(source.name).suffix
    named = pattern.replace(TRACK, leaderboard.track.slug).replace("*", "sample").replace("?", "x")
    return "/".join(part for part in named.replace("\\", "/").split("/") if part.strip("."))
