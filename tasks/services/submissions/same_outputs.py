"""Finds the outputs that several teams have sent.

Two outputs are the same where the scorer counts the same in each sentence, however their files were saved.
"""

import hashlib
import io
import zipfile
from collections.abc import Iterator
from dataclasses import replace

import msgspec
from django.core.cache import caches
from django.db.models.fields.json import KeyTextTransform, KeyTransform

from evalsite.common.errors import InputError, counted
from evalsite.scoring.counts import Counts
from tasks.disclosure import Viewer
from tasks.models import Evaluation, Leaderboard
from tasks.services.access import require_organiser
from tasks.services.golds.inputs import sample_of
from tasks.services.golds.parsing import load_gold

_MOST_NAMED = 5
_KEPT_SECONDS = 7 * 24 * 3600


class SameOutput(msgspec.Struct, frozen=True):
    phase: str
    track: str
    teams: list[str]
    # Their ids, in order of arrival.
    submissions: list[int]


class _Scored(msgspec.Struct, frozen=True):
    evaluation: int
    submission: int
    # None for a baseline.
    team: str | None
    file_digest: str


def same_outputs(viewer: Viewer) -> list[SameOutput]:
    """For organisers. The sample and the baselines are anyone's to send."""
    require_organiser(viewer)
    found = []
    for board, tied in _ties(viewer):
        by_content: dict[str, list[_Scored]] = {}
        for each in tied:
            by_content.setdefault(_stored_digest(each), []).append(each)
        for digest, same in by_content.items():
            teams = list(dict.fromkeys(each.team for each in same))
            if len(teams) > 1 and None not in teams and digest != _sample_digest(board):
                ids = [each.submission for each in same]
                found.append(SameOutput(board.phase.slug, board.track.slug, list(map(str, teams)), ids))
    return found


def same_output_notices(viewer: Viewer) -> Iterator[str]:
    """One for each set of teams."""
    by_teams: dict[tuple[str, ...], list[SameOutput]] = {}
    for same in same_outputs(viewer):
        by_teams.setdefault(tuple(sorted(same.teams)), []).append(same)
    for teams, outputs in by_teams.items():
        places = [
            f"{same.track}, {same.phase}: submissions {', '.join(map(str, same.submissions))}"
            for same in outputs[:_MOST_NAMED]
        ]
        more = len(outputs) - _MOST_NAMED
        if more > 0:
            places.append(f"and {counted(more, 'more output')}")
        yield f"The teams {' and '.join(teams)} sent the same output ({'; '.join(places)})."


def _ties(viewer: Viewer) -> Iterator[tuple[Leaderboard, list[_Scored]]]:
    """Submissions of several teams with one score. Only their counts need reading."""
    boards = {board.gold_id: board for board in viewer.boards}
    ties: dict[tuple[int, str], list[_Scored]] = {}
    for metric in {board.gold.ranking_metric for board in viewer.boards}:
        scored = Evaluation.objects.filter(
            gold__phase__task=viewer.task,
            gold__ranking_metric=metric,
            status=Evaluation.Status.SCORED,
            entry__isnull=False,
        ).annotate(score=KeyTextTransform("value", KeyTransform(metric, "estimates")))
        fields = ("pk", "submission", "submission__team__name", "submission__file__sha256")
        for gold, score, *row in scored.order_by("submission").values_list("gold", "score", *fields):
            ties.setdefault((gold, score), []).append(_Scored(*row))
    for (gold, _), tied in ties.items():
        if gold in boards and len({each.team for each in tied} - {None}) > 1:
            yield boards[gold], tied


def _stored_digest(scored: _Scored) -> str:
    def work_out() -> str:
        stored = Evaluation.objects.values_list("counts", flat=True).get(pk=scored.evaluation)
        return _digest(Counts.from_bytes(bytes(stored)))

    return str(
        caches["default"].get_or_set(
            f"output:{scored.evaluation}:{scored.file_digest}", work_out, _KEPT_SECONDS
        )
    )


def _sample_digest(board: Leaderboard) -> str | None:
    sample = None if board.gold.has_own_scorer else sample_of(board)
    if sample is None:
        return None
    try:
        return _digest(load_gold(board.gold).count(sample, board.track.declared_labels))
    except InputError:
        return None


def _digest(counts: Counts) -> str:
    """Without the warnings, which are about the file's form."""
    digest = hashlib.sha256()
    with zipfile.ZipFile(io.BytesIO(replace(counts, warnings=(), predicted_labels={}).to_bytes())) as arrays:
        for name in sorted(arrays.namelist()):
            digest.update(name.encode() + arrays.read(name))
    return digest.hexdigest()
