"""Gives a gold version another input, where that leaves its scores and intervals as they are."""

from typing import Any

import numpy as np

from evalsite.common.errors import InputError
from tasks.disclosure import Viewer
from tasks.models import Evaluation, GoldFile, GoldVersion, Leaderboard, StoredFile
from tasks.services.common import audit
from tasks.services.common.validation import set_fields
from tasks.services.files import stored_files
from tasks.services.files.apart import read_apart
from tasks.services.golds.leaks.copies import admit_gold
from tasks.services.golds.parsing import GoldFiles, ParsedGold, load_gold, parse_gold
from tasks.services.golds.profiles import gold_facts

# So many files are counted again. All are, if the input changes the order of a file without ids.
FILES_TRIED = 20
_MUST_STAY = ("sentences", "tokens", "layout", "domains", "signatures")
_MAY_CHANGE = ("has_input", "notes", "profile")


def swap_input(viewer: Viewer, leaderboard: Leaderboard, uploads: GoldFiles[Any], digest: str) -> bool:
    """Whether it was done. `uploads` differ from the latest gold's files in their input alone.

    The caller holds the task's lock.
    """
    version = GoldVersion.objects.select_related("phase__task", "track").get(pk=leaderboard.latest_gold.pk)
    valid = leaderboard.submissions.exclude(entry__evaluation__status=Evaluation.Status.INVALID)
    primary_first = valid.select_related("file").order_by("-entry__primary", "id")
    scored = [] if version.has_own_scorer else [each.file for each in primary_first]
    keeps_cut = leaderboard.submissions.exists()
    facts = read_apart(examine_input, version, uploads, viewer.task.seed, scored, keeps_cut)
    if facts is None:
        return False
    # Until now their common digest showed these to be the same gold.
    twins = GoldVersion.objects.filter(phase__task=viewer.task, digest=version.digest)
    version.overlaps.add(*twins.exclude(pk=version.pk))
    for row in version.files.filter(role=GoldFile.Role.INPUT):
        row.delete()
        stored_files.discard(row.file)
    detail = "none"
    if uploads.input is not None:
        file = stored_files.store(uploads.input)
        GoldFile.objects.create(gold=version, role=GoldFile.Role.INPUT, file=file)
        detail = file.name
    set_fields(version, facts | {"digest": digest})
    version.save()
    admit_gold(viewer.task, version, None)
    audit.record(viewer, "input changed", f"{leaderboard}: {detail}")
    return True


def examine_input(
    version: GoldVersion, uploads: GoldFiles[Any], seed: int, scored: list[StoredFile], keeps_cut: bool
) -> dict[str, Any] | None:
    """For `read_apart`: the version's new fields, or None where the input bears on scores.

    An input's text may show passages. Unless `keeps_cut`, they call for a new version.
    """
    whole = parse_gold(version, uploads, seed, cutting=version.cutting, first_reading=version.first_reading)
    if not keeps_cut and gold_facts(whole)["passage_starts"]["whole"] != version.passage_starts.get("whole"):
        return None
    if keeps_cut:
        whole.use_passages(version.passage_starts)
    later = whole.split(version.part, bytes(version.hidden_sentences), version.passage_starts)
    earlier = load_gold(version)
    before = gold_facts(earlier)
    after = gold_facts(later)
    if any(before[name] != after[name] for name in _MUST_STAY):
        return None
    if _keeps_order(earlier, later):
        scored = scored[:FILES_TRIED]
    if any(_counted(earlier, file) != _counted(later, file) for file in scored):
        return None
    return {name: after[name] for name in _MAY_CHANGE}


def _keeps_order(earlier: ParsedGold, later: ParsedGold) -> bool:
    """Where no order was known, no file without ids was scored."""
    before = earlier.gold.line_order
    after = later.gold.line_order
    return before is None or (after is not None and np.array_equal(before, after))


def _counted(parsed: ParsedGold, file: StoredFile) -> str | None:
    try:
        return parsed.count(stored_files.unpacked(stored_files.read(file)), [], parsed.metrics).digest()
    except InputError:
        return None
