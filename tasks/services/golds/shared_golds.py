"""Finds the other phases and tracks that a corrected gold also belongs to."""

from collections.abc import Collection
from itertools import pairwise
from typing import Any

from evalsite.scoring.scorers.folders import read_files
from tasks.models import GoldFile, GoldVersion, Leaderboard, StoredFile
from tasks.services.files import stored_files
from tasks.services.files.apart import read_apart
from tasks.services.golds.leaks.copies import are_same_gold
from tasks.services.golds.parsing import GoldFiles, read_gold_files

# A new gold that keeps this share of an old one's lines is a correction of it.
KEPT_SHARE = 0.8
# A file with fewer different lines holds bare labels, which tell nothing unless they stay in their places.
FEW_LINES = 100


def leaderboards_sharing(gold: GoldVersion, spared: Collection[tuple[str, str]] = ()) -> list[Leaderboard]:
    """The task's other leaderboards whose latest gold is the same file, less the `spared` pairs of slugs."""
    digest = gold.gold_file().sha256
    leaderboards = Leaderboard.objects.filter(phase__task=gold.phase.task_id)
    others = leaderboards.exclude(phase=gold.phase, track=gold.track).select_related("phase", "track")
    same = GoldFile.objects.filter(gold__phase__task=gold.phase.task_id, role="gold", file__sha256=digest)
    versions = set(same.values_list("gold", flat=True))
    sharing = [each for each in others if (each.next_gold_id or each.gold_id) in versions]
    return [each for each in sharing if (each.phase.slug, each.track.slug) not in spared]


def is_correction(earlier: GoldVersion, later: GoldVersion) -> bool:
    """Whether the later version mends the earlier one, and is not another test set in its place."""
    if earlier.sentences == later.sentences and are_same_gold(earlier, later):
        return True
    return read_apart(keeps_most_lines, earlier.gold_file(), later.gold_file())


def keeps_most_lines(earlier: StoredFile, later: StoredFile) -> bool:
    old = _lines(earlier)
    new = _lines(later)
    if len(set(old)) < FEW_LINES:
        in_place = sum(one == other for one, other in zip(old, new, strict=False))
        return in_place >= KEPT_SHARE * max(len(old), len(new))
    # Pairs of lines, since two texts in one language share most of their words.
    old_pairs = set(pairwise(old))
    new_pairs = set(pairwise(new))
    return len(old_pairs & new_pairs) >= KEPT_SHARE * max(len(old_pairs), len(new_pairs))


def mended_files(other: GoldVersion, old: dict[str, list[str]], later: GoldVersion) -> GoldFiles[Any]:
    """The files of `other`, with the correction made to each that is among the `old` digests, by role."""
    own = other.file_digests()
    apart = {role for role in own | old if own.get(role) != old.get(role)}
    kept = [pair for pair in read_gold_files(other).by_role() if pair[0] in apart]
    mended = [pair for pair in read_gold_files(later).by_role() if pair[0] not in apart]
    return GoldFiles.from_roles(kept + mended)


def sharing_in_words(gold: GoldVersion) -> list[str]:
    """For the organiser who has sent this version: who else has it, and who keeps the one before."""
    sentences = []
    sharing = leaderboards_sharing(gold)
    if sharing:
        sentences.append(f"These share this gold, and have the same file now: {_listed(sharing)}.")
    earlier = GoldVersion.objects.filter(phase=gold.phase, track=gold.track, number=gold.number - 1).first()
    shared_before = leaderboards_sharing(earlier) if earlier else []
    if apart := [each for each in shared_before if each not in sharing]:
        sentences.append(f"These keep the earlier file: {_listed(apart)}.")
    return sentences


def _lines(gold: StoredFile) -> list[bytes]:
    """The gold of an organiser's own scorer may be several files."""
    return b"\n".join(read_files(stored_files.read(gold)).contents.values()).splitlines()


def _listed(leaderboards: list[Leaderboard]) -> str:
    return "; ".join(map(str, leaderboards))
