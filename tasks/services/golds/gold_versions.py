"""Adds a leaderboard's gold, and corrects it."""

import hashlib
from collections.abc import Collection
from dataclasses import replace
from itertools import product
from typing import Any

import msgspec
from django.db.models import Max, QuerySet

from evalsite.common.errors import InputError, quote
from evalsite.scoring.files.column_choice import COLUMN_OPTIONS
from tasks.disclosure import Viewer
from tasks.jobs.queue import enqueue_many
from tasks.models import (
    ChangeNote,
    Evaluation,
    GoldFile,
    GoldVersion,
    Leaderboard,
    Phase,
    ScoringRules,
    StoredFile,
    Track,
)
from tasks.services.common import audit
from tasks.services.common.access import (
    exact_leaderboard,
    find_phase,
    find_track,
    organising,
    require_organiser,
)
from tasks.services.common.validation import save_checked, set_fields, values_of
from tasks.services.files import stored_files
from tasks.services.files.apart import for_each, read_apart, reads_files
from tasks.services.golds.hidden_sentences import hide_sentences, refuse_seen_hidden_part
from tasks.services.golds.input_swaps import swap_input
from tasks.services.golds.leaks.copies import admit_gold, same_gold_as
from tasks.services.golds.leaks.handouts import latest_golds
from tasks.services.golds.parsing import GoldFiles, read_gold_files
from tasks.services.golds.profiles import examine_gold
from tasks.services.golds.shared_golds import is_correction, leaderboards_sharing, mended_files
from tasks.services.leaderboards.change_notes import kind_of_change

RULES = tuple(field.name for field in ScoringRules._meta.fields)
NEW_CUTTING = str(GoldVersion.Cutting.INFERRED)


@reads_files
def set_gold(
    viewer: Viewer,
    uploads: GoldFiles[Any],
    *,
    phase: str | None = None,
    track: str | None = None,
    reason: str = "",
    keep_side_files: bool = False,
    allow_invalid: bool = False,
    everywhere: bool | None = None,
    spared: Collection[tuple[str, str]] = (),
) -> GoldVersion:
    """Check, profile and store a gold. Where there are submissions, it takes over once all are rescored.

    `keep_side_files` takes those that `uploads` lacks from the present gold. `allow_invalid` accepts a gold
    that the scored submissions no longer fit.

    Where only the input differs, and bears on no score, the present version gets it and nothing is rescored.

    A correction also mends the phases and tracks that share the gold, except the `spared` pairs of slugs.
    Another test set replaces this one alone. `everywhere` decides that, whatever the new gold is.
    """
    with organising(viewer) as viewer:
        place = find_phase(viewer, phase), find_track(viewer, track)
        leaderboard = Leaderboard.objects.filter(phase=place[0], track=place[1]).first()
        earlier = leaderboard.latest_gold if leaderboard else None
        if earlier and keep_side_files:
            given = list(uploads.by_role())
            roles = {role for role, _ in given}
            kept = [pair for pair in read_gold_files(earlier).by_role() if pair[0] not in roles]
            uploads = GoldFiles.from_roles(given + kept)
        # Noted first, since another input changes a version's files in place.
        earlier_files = earlier.file_digests() if earlier else {}
        version = install_gold(viewer, *place, uploads, reason, allow_invalid=allow_invalid)
        if earlier is None or everywhere is False:
            return version
        if version == earlier and version.digest == earlier.digest:
            return version
        others = leaderboards_sharing(earlier, spared)

        def mend(other: Leaderboard) -> None:
            mended = mended_files(other.latest_gold, earlier_files, version)
            install_gold(viewer, other.phase, other.track, mended, reason, allow_invalid=allow_invalid)

        if others and (everywhere or is_correction(earlier, version)):
            for_each(others, mend)
        return version


def gold_versions(
    viewer: Viewer, *, phase: str | None = None, track: str | None = None
) -> QuerySet[GoldVersion]:
    """A leaderboard's versions of its gold, oldest first, each with its `profile`."""
    leaderboard = exact_leaderboard(require_organiser(viewer), phase, track)
    return leaderboard.gold_versions().prefetch_related("files__file")


def install_gold(
    viewer: Viewer,
    phase: Phase,
    track: Track,
    uploads: GoldFiles[Any],
    reason: str,
    *,
    allow_invalid: bool = False,
    cut_anew: bool = False,
) -> GoldVersion:
    """Store a gold under the track's present rules. The caller holds the task's lock."""
    leaderboard = Leaderboard.objects.filter(phase=phase, track=track).first()
    earlier = leaderboard.latest_gold if leaderboard else None
    keeps_share = earlier is not None and earlier.hidden_share == phase.hidden_share
    first_reading = earlier is not None and _keeps_first_reading(earlier, track, uploads)
    seed = viewer.task.seed
    if leaderboard and earlier and keeps_share and not cut_anew:
        digest = gold_digest(track, uploads, seed, earlier.cutting, first_reading)
        if digest == earlier.digest:
            return earlier
        only_input = _only_input_differs(earlier, track, uploads, seed)
        if only_input and swap_input(viewer, leaderboard, uploads, digest):
            return GoldVersion.objects.get(pk=earlier.pk)
    cutting = NEW_CUTTING
    # Another cut would move published intervals, and would score other sentences of a holdout.
    if earlier and not cut_anew and (phase.results_published_at or earlier.validation == "holdout"):
        cutting = earlier.cutting
    digest = gold_digest(track, uploads, seed, cutting, first_reading)
    had_references = earlier is not None and earlier.files.filter(role="reference").exists()
    must_fit = _scored_file(leaderboard) if leaderboard and not allow_invalid else None
    facts = read_apart(examine_gold, track, uploads, seed, cutting, had_references, must_fit, first_reading)
    last = phase.golds.filter(track=track).aggregate(last=Max("number", default=0))["last"]
    version = GoldVersion(phase=phase, track=track, number=last + 1, reason=reason, digest=digest)
    store_gold(version, track, facts, uploads)
    admit_gold(viewer.task, version, earlier)
    refuse_seen_hidden_part(viewer, version, is_new=not keeps_share)
    hide_sentences(viewer, version, earlier)
    if leaderboard is None:
        action = "gold added"
        Leaderboard.objects.create(phase=phase, track=track, gold=version)
    else:
        corrected = kind_of_change(leaderboard.latest_gold, version) == ChangeNote.Kind.CORRECTION
        action = "gold corrected" if corrected else "scoring settings changed"
        _replace(leaderboard, version)
    refuse_shown_blind_gold(phase)
    audit.record(viewer, action, f"{track}, {phase}: {version}. {version.reason}".strip())
    return version


def reinstall_gold(viewer: Viewer, leaderboard: Leaderboard, reason: str, *, cut_anew: bool = False) -> None:
    """Store the same files again, under the present settings of the leaderboard's track and phase."""
    uploads = read_gold_files(leaderboard.latest_gold)
    install_gold(viewer, leaderboard.phase, leaderboard.track, uploads, reason, cut_anew=cut_anew)


def _keeps_first_reading(earlier: GoldVersion, track: Track, uploads: GoldFiles[Any]) -> bool:
    """A gold of release 0.1.0 keeps its reading until its file changes, or an option names its columns."""
    names_columns = any(track.options.get(name) for name in COLUMN_OPTIONS)
    if not earlier.first_reading or earlier.technology != track.technology or names_columns:
        return False
    return earlier.files.filter(role="gold", file__sha256=stored_files.describe(uploads.gold).sha256).exists()


def _only_input_differs(earlier: GoldVersion, track: Track, uploads: GoldFiles[Any], seed: int) -> bool:
    stored = earlier.files.filter(role=GoldFile.Role.INPUT).first()
    as_before = replace(uploads, input=stored_files.read(stored.file) if stored else None)
    return earlier.digest == gold_digest(track, as_before, seed, earlier.cutting, earlier.first_reading)


def gold_digest(
    rules: ScoringRules, uploads: GoldFiles[Any], seed: int, cutting: str, first_reading: bool = False
) -> str:
    hashes = [(role, stored_files.describe(upload).sha256) for role, upload in uploads.by_role()]
    facts = [values_of(rules, RULES), hashes, seed]
    # The digests that release 0.1.0 stored name no cutting and no reading.
    if cutting != GoldVersion.Cutting.BLOCKS:
        facts.append(cutting)
    if not first_reading:
        facts.append("declared columns")
    return hashlib.sha256(msgspec.json.encode(facts, order="sorted")).hexdigest()


def store_gold(
    version: GoldVersion, rules: ScoringRules, facts: dict[str, Any], uploads: GoldFiles[Any]
) -> None:
    set_fields(version, values_of(rules, RULES) | facts)
    save_checked(version)
    for role, upload in uploads.by_role():
        GoldFile.objects.create(gold=version, role=role, file=stored_files.store(upload))


def refuse_shown_blind_gold(changed: Phase) -> None:
    """A phase that shows scores may share a blind phase's gold only if it comes later, and so can wait."""
    phases = list(changed.task.phases.all())
    golds = latest_golds(changed.task)
    blind_phases = [phase for phase in phases if phase.is_still_blind]
    shown_phases = [phase for phase in phases if not phase.blind]
    for blind, shown in product(blind_phases, shown_phases):
        shared = golds.filter(same_gold_as(golds.filter(phase=blind)), phase=shown)
        if changed in (shown, blind) and not shown.opens_after(blind) and shared.exists():
            raise InputError(
                f"The phase {quote(shown)} would show scores on the gold of the blind phase {quote(blind)}.",
                "Give it a gold of its own, or let it open after the blind phase.",
            )


def _replace(leaderboard: Leaderboard, version: GoldVersion) -> None:
    submissions = list(leaderboard.submissions.order_by("id").values_list("pk", flat=True))
    if submissions:
        leaderboard.next_gold = version
    else:
        leaderboard.gold = version
        leaderboard.next_gold = None
        leaderboard.fit = None
    leaderboard.save()
    waiting = Evaluation.objects.bulk_create(Evaluation(submission_id=pk, gold=version) for pk in submissions)
    enqueue_many("rescore", (evaluation.pk for evaluation in waiting), owner=f"leaderboard {leaderboard.pk}")


def _scored_file(leaderboard: Leaderboard) -> tuple[str, StoredFile] | None:
    scored = leaderboard.submissions.filter(entry__primary=True).select_related("file").first()
    return (scored.name, scored.file) if scored else None
