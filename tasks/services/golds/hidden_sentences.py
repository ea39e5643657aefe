"""Gives a new version of a gold its hidden part, and keeps every leaderboard on that gold to the same one."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from django.db.models import QuerySet

from evalsite.common.arrays import Bools
from evalsite.common.errors import quote
from evalsite.reliability.sampling.hiding import agree_with, carry_over, choose_hidden
from tasks.disclosure import Viewer
from tasks.models import GoldVersion, Phase
from tasks.services.common.validation import FieldError, set_fields
from tasks.services.files.apart import read_apart
from tasks.services.golds.leaks.copies import same_gold_as
from tasks.services.golds.leaks.handouts import latest_golds
from tasks.services.golds.parsing import ParsedGold, load_gold
from tasks.services.golds.profiles import part_facts

# Golds by their `hidden_sentences`.
Splits = dict[bytes, GoldVersion]


def hide_sentences(viewer: Viewer, version: GoldVersion, earlier: GoldVersion | None) -> None:
    """Give its hidden part to a version that replaces `earlier`. The caller holds the task's lock."""
    phase = version.phase
    if not phase.hidden_share:
        return
    version.hidden_share = phase.hidden_share
    # The same sentences stay hidden in each track and phase, and through corrections once teams have scores.
    splits = _sharing_golds(viewer, version).filter(hidden_share=phase.hidden_share).order_by("-id")
    one_for_each = {bytes(hidden): pk for hidden, pk in splits.values_list("hidden_sentences", "pk")}
    others = _with_share(phase, GoldVersion.objects.filter(pk__in=one_for_each.values()).order_by("id"))
    seen = _with_share(phase, [earlier] if earlier and phase.has_team_submissions() else [])
    part = GoldVersion.Part.HIDDEN if phase.results_published_at else GoldVersion.Part.PUBLIC
    facts = read_apart(split_facts, version, version.hidden_share, str(part), seen, others, meanwhile={})
    set_fields(version, facts)
    version.save()


def split_facts(
    version: GoldVersion, share: float, part: str, seen: Splits, others: Splits
) -> dict[str, Any]:
    """Fields of the version. `seen` has its earlier version, and `others` the golds that it overlaps."""
    parsed = load_gold(version)
    hidden = choose_hidden(
        parsed.gold.corpus,
        share,
        parsed.sampling.seed,
        independent=parsed.sampling.independent,
        first=parsed.modelling_sentences,
    )
    keys = _keys(parsed) if seen or others else []
    unseen = np.ones(len(hidden), bool)
    for earlier_hidden, earlier_keys in _unpacked(seen):
        carried = carry_over(earlier_hidden, earlier_keys, keys)
        if carried is not None:
            hidden = unseen = carried
    for other_hidden, other_keys in _unpacked(others):
        hidden = agree_with(hidden, keys, other_hidden, other_keys) & unseen
    if hidden.all():
        cause = "All of this gold lies in a hidden part, so any score on it would give that part away."
        raise FieldError("gold", cause, "Use another gold, or set the hidden share to 0.")
    if not hidden.any():
        return {}
    return part_facts(parsed.split(part, np.packbits(hidden).tobytes()))


def refuse_seen_hidden_part(viewer: Viewer, version: GoldVersion, *, is_new: bool) -> None:
    """No phase may call sentences hidden that another has shown scores on, or would show them on first.

    `is_new`: the version brings its leaderboard's first gold, or another hidden share.
    """
    phase = version.phase
    if not phase.hidden_share and not any(each.hidden_share for each in viewer.phases):
        return
    sharing = _sharing_golds(viewer, version).exclude(phase=phase)
    for other in Phase.objects.filter(pk__in=sharing.values("phase")):
        # A phase that has waited for the other's results may still have its gold corrected.
        has_waited = not is_new and other.results_published_at
        if _would_show_first(other, phase) or (_has_shown(other, phase) and not has_waited):
            raise _seen(other, phase)
        if _would_show_first(phase, other):
            raise _seen(phase, other)


def _with_share(phase: Phase, golds: Iterable[GoldVersion]) -> Splits:
    splits: Splits = {}
    for gold in golds:
        if gold.hidden_sentences and gold.hidden_share == phase.hidden_share:
            splits.setdefault(bytes(gold.hidden_sentences), gold)
    return splits


def _unpacked(splits: Splits) -> Iterator[tuple[Bools, list[str]]]:
    """Each gold's hidden sentences, and the keys of all its sentences."""
    for hidden_sentences, gold in splits.items():
        parsed = load_gold(gold)
        yield parsed.unpack(hidden_sentences), _keys(parsed)


def _keys(parsed: ParsedGold) -> list[str]:
    return parsed.technology.sentence_keys(parsed.gold)[parsed.modelling_sentences :]


def _sharing_golds(viewer: Viewer, version: GoldVersion) -> QuerySet[GoldVersion]:
    """The latest golds of the other leaderboards, where this version shares them."""
    others = latest_golds(viewer.task).exclude(phase=version.phase, track=version.track)
    return others.filter(same_gold_as(GoldVersion.objects.filter(pk=version.pk)))


def _would_show_first(shown: Phase, hiding: Phase) -> bool:
    """A phase that scores the whole gold can wait for a hidden part only if it opens later."""
    if not hiding.hidden_share or hiding.results_published_at or shown.hidden_share or shown.blind:
        return False
    return not shown.opens_after(hiding)


def _has_shown(shown: Phase, hiding: Phase) -> bool:
    if not hiding.hidden_share or hiding.results_published_at or not shown.has_team_submissions():
        return False
    if shown.results_published_at:
        return True
    return not shown.blind and shown.hidden_share != hiding.hidden_share


def _seen(shown: Phase, hiding: Phase) -> FieldError:
    return FieldError(
        "hidden_share",
        f"The phase {quote(shown)} has the same gold as {quote(hiding)}, and its scores give away the part "
        f"that {quote(hiding)} is to hide.",
        f"Give each phase a gold of its own, or set the hidden share of {quote(hiding)} to 0.",
    )
