"""Sorts the files of one upload to their tracks."""

import gzip
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec

from evalsite.common import limits
from evalsite.common.errors import InputError, Problem, quote
from evalsite.scoring.files.archives import HEAD_BYTES, Member, is_packed
from evalsite.scoring.files.sources import Source
from evalsite.task_file.patterns import TRACK
from tasks.disclosure import Viewer
from tasks.models import Leaderboard
from tasks.services.common.validation import one_line
from tasks.services.files import stored_files
from tasks.services.files.apart import read_apart
from tasks.services.files.zips import open_upload
from tasks.services.submissions.uploads.file_names import tracks_named

# A larger file from an archive is packed again, so that it takes little memory and little disk.
_MAX_PLAIN_BYTES = 4 * limits.MEGABYTE
_MOST_NAMED = 3


class LeftOut(msgspec.Struct, frozen=True):
    """A file of an upload that became no submission."""

    file: str
    problems: list[Problem]
    # None where its name does not tell.
    track: str | None = None
    # Whether it was the team's latest submission in its track already.
    unchanged: bool = False

    @classmethod
    def because(cls, file: str, cause: str, fix: str = "", track: str | None = None) -> "LeftOut":
        return cls(file, [Problem(cause, fix, file)], track)


@dataclass(frozen=True)
class SortedFiles:
    # By the track's slug.
    by_track: Mapping[str, stored_files.Upload]
    left_out: list[LeftOut]


def sort_files(
    viewer: Viewer, leaderboards: Sequence[Leaderboard], uploads: Sequence[stored_files.Upload]
) -> SortedFiles:
    """The files by track, in the leaderboards' order. Only an archive that comes alone is opened."""
    slugs = list(viewer.task.tracks.values_list("slug", flat=True))
    pattern = viewer.task.submission_pattern
    if len(uploads) == 1 and is_packed(next(stored_files.as_file(uploads[0]).chunks(HEAD_BYTES), b"")):
        found = read_apart(sort_archive, uploads[0], slugs, pattern)
    else:
        found = _sort_plain(uploads, slugs, pattern)
    taking = [leaderboard.track.slug for leaderboard in leaderboards]
    left_out = list(found.left_out)
    for slug, upload in found.by_track.items():
        if slug not in taking:
            cause = f"The track {quote(slug)} takes no files in this phase now."
            left_out.append(LeftOut.because(stored_files.file_name(upload), cause, track=slug))
    if not found.by_track and not left_out:
        raise InputError("The upload holds no file.", "Pack it again.")
    return SortedFiles({slug: found.by_track[slug] for slug in taking if slug in found.by_track}, left_out)


def unplaced_problems(left_out: Sequence[LeftOut], leaderboards: Sequence[Leaderboard]) -> list[Problem]:
    """The problems of the files that are for none of these leaderboards."""
    slugs = {leaderboard.track.slug for leaderboard in leaderboards}
    problems = []
    for each in left_out:
        if each.track not in slugs:
            problems += each.problems
    return problems


def sort_archive(upload: stored_files.Upload, slugs: list[str], pattern: str) -> SortedFiles:
    """Sort an archive's files, for `read_apart`. An archive within it stays whole, as its track's file."""
    archive = open_upload(upload)
    members = archive.visible
    paths = [one_line(member.path)[-300:] for member in members]
    has_named_files = any(tracks_named(path, slugs, pattern) for path in paths)
    if archive.is_workbook or (not has_named_files and tracks_named(archive.name, slugs, pattern)):
        return _sort_plain([upload], slugs, pattern)
    positions, left_out = _sort_names(paths, slugs, pattern)
    return SortedFiles({slug: _taken_out(members[at]) for slug, at in positions.items()}, left_out)


def _sort_plain(uploads: Sequence[stored_files.Upload], slugs: list[str], pattern: str) -> SortedFiles:
    positions, left_out = _sort_names([stored_files.file_name(upload) for upload in uploads], slugs, pattern)
    return SortedFiles({slug: uploads[at] for slug, at in positions.items()}, left_out)


def _sort_names(paths: list[str], slugs: list[str], pattern: str) -> tuple[dict[str, int], list[LeftOut]]:
    """The position of each track's file, and the files that go nowhere."""
    left_out = []
    candidates: dict[str, list[int]] = {}
    for position, path in enumerate(paths):
        named = tracks_named(path, slugs, pattern)
        if len(named) == 1:
            candidates.setdefault(named[0], []).append(position)
        elif named:
            cause = f"Its name fits several tracks: {_listed(named)}."
            left_out.append(LeftOut.because(path, cause, "Leave one track's slug in its path."))
        else:
            example = (pattern or f"pred_{TRACK}.txt").replace(TRACK, slugs[0])
            fix = f"Say which track this is for, or name it as in {example}."
            left_out.append(LeftOut.because(path, "Its name fits no track.", fix))
    positions = {}
    for slug, own in candidates.items():
        if len(own) == 1:
            positions[slug] = own[0]
            continue
        cause = f"Several files are for the track {quote(slug)}: {_listed([paths[at] for at in own])}."
        fix = f"Send one. If the track takes many files, pack them as {slug}.zip within the upload."
        left_out.append(LeftOut.because(paths[own[0]], cause, fix, slug))
    return positions, left_out


def _taken_out(member: Member) -> Source:
    name = posixpath.basename(member.path)
    data = member.read()
    if len(data) > _MAX_PLAIN_BYTES and not is_packed(data[:HEAD_BYTES]):
        return Source(f"{name}.gz", gzip.compress(data, 1, mtime=0))
    return Source(name, data)


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
