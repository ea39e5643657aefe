"""Gives many leaderboards their first gold at once, so that the golds are compared in one pass."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from tasks.disclosure import Viewer
from tasks.models import GoldVersion, Leaderboard
from tasks.services.common import audit
from tasks.services.common.access import organising
from tasks.services.files.apart import for_each, read_apart
from tasks.services.golds.gold_versions import NEW_CUTTING, gold_digest, refuse_shown_blind_gold, store_gold
from tasks.services.golds.hidden_sentences import hide_sentences, refuse_seen_hidden_part
from tasks.services.golds.leaks.copies import admit_golds
from tasks.services.golds.parsing import GoldFiles
from tasks.services.golds.profiles import examine_gold


@dataclass(frozen=True)
class FirstGold:
    # The slugs of a pair that has no leaderboard yet.
    phase: str
    track: str
    uploads: GoldFiles[Any]
    # Rewords an error about this gold, as with its line in a task file.
    locating: Callable[[], AbstractContextManager[None]]


def add_first_golds(viewer: Viewer, golds: Sequence[FirstGold], reason: str) -> None:
    """Store the golds with the checks of `install_gold`. Do not call it while reads are being gathered."""
    if not golds:
        return
    with organising(viewer) as viewer:
        versions = _store(viewer, golds, reason)
        refusals = admit_golds(viewer.task, list(versions))
        last_of_phase = {version.phase_id: version for version in versions}

        def open_leaderboard(version: GoldVersion) -> None:
            with versions[version].locating():
                if version in refusals:
                    raise refusals[version]
                refuse_seen_hidden_part(viewer, version, is_new=True)
                hide_sentences(viewer, version, None)
                Leaderboard.objects.create(phase=version.phase, track=version.track, gold=version)
                if version == last_of_phase[version.phase_id]:
                    refuse_shown_blind_gold(version.phase)
            detail = f"{version.track}, {version.phase}: {version}. {version.reason}"
            audit.record(viewer, "gold added", detail.strip())

        for_each(versions, open_leaderboard)


def _store(viewer: Viewer, golds: Sequence[FirstGold], reason: str) -> dict[GoldVersion, FirstGold]:
    seed = viewer.task.seed
    phases = {phase.slug: phase for phase in viewer.phases}
    tracks = {track.slug: track for track in viewer.task.tracks.all()}
    facts = {}

    def examine(gold: FirstGold) -> None:
        with gold.locating():
            found = read_apart(examine_gold, tracks[gold.track], gold.uploads, seed, NEW_CUTTING, False, None)
        facts[gold.phase, gold.track] = found

    for_each(golds, examine)
    versions = {}
    for gold in golds:
        track = tracks[gold.track]
        digest = gold_digest(track, gold.uploads, seed, NEW_CUTTING)
        version = GoldVersion(phase=phases[gold.phase], track=track, number=1, reason=reason, digest=digest)
        with gold.locating():
            store_gold(version, track, facts[gold.phase, gold.track], gold.uploads)
        versions[version] = gold
    return versions
