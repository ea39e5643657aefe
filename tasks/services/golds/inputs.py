"""What a participant gets before submitting: the input, a sample, a format check, and the state of play."""

from dataclasses import dataclass
from datetime import datetime

import msgspec

from evalsite.common.errors import InputError, Problem
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import GoldVersion, Leaderboard, Phase, Track
from tasks.services.common.access import find_leaderboard, matching_leaderboards, only_leaderboard
from tasks.services.common.errors import Forbidden, NotFound
from tasks.services.files import stored_files
from tasks.services.files.apart import read_apart, reads_for_participant
from tasks.services.golds.parsing import load_gold
from tasks.services.scorers.outputs import ONLY_PACKING, check_packing
from tasks.services.setup.schedule import State, deadline, leaderboard_state, why_closed
from tasks.services.submissions.limits.quotas import Quota, quota_of
from tasks.services.submissions.scoring import count_system


class FormatCheck(msgspec.Struct, frozen=True):
    valid: bool
    problems: list[Problem]
    warnings: list[str]


@dataclass(frozen=True)
class Opening:
    """One track in one phase, as it stands for one user."""

    phase: Phase
    track: Track
    # Both take in the team's extension.
    state: State
    deadline: datetime | None
    # Why a submission would be refused now, quota aside; and why the input would be. None where it is not.
    closed: str | None
    input_closed: str | None
    has_input: bool
    # Those that participants are told of, once the phase has opened.
    labels: list[str]
    # None for a visitor.
    quota: Quota | None


def openings(viewer: Viewer) -> list[Opening]:
    not_admitted = viewer.obstacle.reason if viewer.obstacle else None
    return [
        Opening(
            phase=leaderboard.phase,
            track=leaderboard.track,
            state=leaderboard_state(viewer, leaderboard, viewer.team),
            deadline=deadline(leaderboard.phase, viewer.team),
            closed=why_closed(viewer, leaderboard) or not_admitted,
            input_closed=viewer.why_no_input(leaderboard),
            has_input=leaderboard.gold.has_input,
            labels=_labels_shown(viewer, leaderboard),
            quota=quota_of(viewer, leaderboard) if viewer.user.is_authenticated else None,
        )
        for leaderboard in viewer.leaderboards
    ]


def input_file(viewer: Viewer, *, phase: str | None = None, track: str | None = None) -> Source:
    """The test text without its answers."""
    source = input_of(_leaderboard_with_input(viewer, phase, track))
    if source is None:
        raise NotFound("The organisers offer no input file here. See the task's pages and downloads.")
    return source


def input_of(leaderboard: Leaderboard) -> Source | None:
    source = load_gold(leaderboard.gold).input_file()
    return Source(_unpacked_name(source.name), source.data) if source else None


def sample_of(leaderboard: Leaderboard) -> Source | None:
    parsed = load_gold(leaderboard.gold)
    return parsed.technology.sample_submission(parsed.gold, leaderboard.labels)


def sample_submission(viewer: Viewer, *, phase: str | None = None, track: str | None = None) -> Source:
    leaderboard = _leaderboard_with_input(viewer, phase, track)
    sample = sample_of(leaderboard)
    if sample is None:
        parsed = load_gold(leaderboard.gold)
        raise NotFound(f"There is no sample submission here. {parsed.technology.system_format}")
    return sample


@reads_for_participant
def check_format(
    viewer: Viewer, upload: stored_files.Upload, *, phase: str | None = None, track: str | None = None
) -> FormatCheck:
    """What scoring would say of the file, without any score. It stores nothing and costs no quota."""
    return check_on(_leaderboard_with_input(viewer, phase, track), upload)


def check_on(leaderboard: Leaderboard, upload: stored_files.Upload) -> FormatCheck:
    try:
        warnings = read_apart(format_warnings, leaderboard.gold, upload, leaderboard.track.declared_labels)
    except InputError as error:
        return FormatCheck(valid=False, problems=error.problems, warnings=[])
    return FormatCheck(valid=True, problems=[], warnings=warnings)


def format_warnings(gold: GoldVersion, upload: stored_files.Upload, labels: list[str]) -> list[str]:
    """A system file's warnings, for `read_apart`. A file that cannot be scored raises `InputError`."""
    if gold.has_own_scorer:
        check_packing(upload)
        return [ONLY_PACKING]
    return count_system(load_gold(gold), upload, labels).remarks


def _labels_shown(viewer: Viewer, leaderboard: Leaderboard) -> list[str]:
    if leaderboard.phase.is_upcoming(viewer.now) and not viewer.is_organiser:
        return leaderboard.track.declared_labels
    return leaderboard.labels


def current_leaderboards(viewer: Viewer, phase: str | None, track: str | None) -> list[Leaderboard]:
    """Where a submission would go or, with no phase open, the one that began last."""
    leaderboards = matching_leaderboards(viewer, phase, track)
    latest = find_leaderboard(viewer, phase, track).phase_id
    is_open = [leaderboard for leaderboard in leaderboards if not why_closed(viewer, leaderboard)]
    return is_open or [leaderboard for leaderboard in leaderboards if leaderboard.phase_id == latest]


def _leaderboard_with_input(viewer: Viewer, phase: str | None, track: str | None) -> Leaderboard:
    leaderboard = only_leaderboard(current_leaderboards(viewer, phase, track))
    if reason := viewer.why_no_input(leaderboard):
        raise Forbidden(reason)
    return leaderboard


def _unpacked_name(name: str) -> str:
    return name.rsplit(".", 1)[0] if name.lower().endswith((".gz", ".zip")) else name
