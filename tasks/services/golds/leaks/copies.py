"""Keeps a live gold out of all that participants get, and records which phases share a gold."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import TypeVar

from django.db.models import Q, QuerySet

from evalsite.common.errors import quote
from evalsite.overlap.check import Overlap
from tasks.models import GoldVersion, Task
from tasks.services.common.validation import FieldError
from tasks.services.files import stored_files
from tasks.services.files.apart import read_apart
from tasks.services.golds.leaks import overlaps
from tasks.services.golds.leaks.handouts import (
    Handout,
    golds_in_use,
    handouts_of,
    live_golds,
    text_file,
    versions_of,
)

# In the profile of an imported gold: the digests of the handouts that held it.
_HELD_BY = "held_by"

T = TypeVar("T")


@dataclass(frozen=True)
class _Leak:
    handout: Handout
    gold: GoldVersion
    overlap: Overlap


def are_same_gold(one: GoldVersion, other: GoldVersion) -> bool:
    """Whether two versions share enough items for scores on one to tell of the other."""
    return one.digest == other.digest or one.overlaps.contains(other)


def same_gold_as(versions: QuerySet[GoldVersion]) -> Q:
    """A filter on one task's versions, for those that `are_same_gold` as any of these."""
    linked = GoldVersion.overlaps.through.objects.filter(from_goldversion__in=versions)
    return Q(digest__in=versions.values("digest")) | Q(pk__in=linked.values("to_goldversion"))


def refuse_gold_in_file(task: Task, upload: stored_files.Upload, field: str, what: str) -> None:
    """Before participants get this file. `what` starts the refusal's sentence."""
    golds = live_golds(task)
    nothing: list[Overlap | None] = [None] * len(golds)
    found = read_apart(overlaps.find_gold, upload, golds, meanwhile=nothing) if golds else []
    for gold, overlap in zip(golds, found, strict=True):
        if overlap:
            cause = (
                f"{what} holds the gold of a phase whose results are not published: "
                f"{_extent(overlap, gold, stored_files.file_name(upload))}."
            )
            raise FieldError(field, cause, "Take those items out, or hand it out once the results are.")


def refuse_gold_in_text(task: Task, text: str, field: str, what: str) -> None:
    if text.strip():
        refuse_gold_in_file(task, text_file(text), field, what)


def admit_gold(task: Task, version: GoldVersion, previous: GoldVersion | None) -> None:
    """Link a gold that was just stored to those that it overlaps. Refuse it if participants could have it."""
    if previous and _content(previous) == _content(version):
        # Only the rules changed, so what was found of these files still holds.
        alike = versions_of(task).filter(same_gold_as(GoldVersion.objects.filter(pk=previous.pk)))
        version.overlaps.set(alike.exclude(digest=version.digest).values_list("pk", flat=True))
        _note_holders(version, previous.profile.get(_HELD_BY, []))
        return
    if refusal := admit_golds(task, [version]).get(version):
        raise refusal


def admit_golds(task: Task, versions: Sequence[GoldVersion]) -> dict[GoldVersion, FieldError]:
    """As `admit_gold`, for many in one pass. It gives the refusal of each that participants could have."""
    new = {version.pk for version in versions}
    refusals: dict[GoldVersion, FieldError] = {}
    for leak in _compare_new(task, new):
        handout = leak.handout
        extent = _extent(leak.overlap, leak.gold, handout.file.name)
        if handout.gold and (handout.gold == leak.gold or leak.gold.pk not in new):
            cause = f"Participants get {handout.what}, and it holds the answers: {extent}."
            refusals.setdefault(handout.gold, FieldError(handout.role, cause, "Give it without the answers."))
        else:
            cause = f"This gold is public already, as {handout.what}, which has {extent}."
            refusals.setdefault(leak.gold, FieldError("gold", cause, "Remove that, or use another gold."))
    return refusals


def admit_imported_golds(task: Task) -> None:
    """An archive always opens whole. If it hands out a live gold, the task stays a draft until mended."""
    for leak in _compare_new(task, set(versions_of(task).values_list("pk", flat=True))):
        if not leak.gold.phase.results_published_at:
            _note_holders(leak.gold, [leak.handout.digest])
            Task.objects.filter(pk=task.pk).update(draft=True)


def exposed_golds(task: Task) -> Iterator[str]:
    """A sentence for each handout that held a live gold when the task was imported, and is still there."""
    golds = [gold for gold in live_golds(task) if gold.profile.get(_HELD_BY)]
    for handout in handouts_of(task, golds_in_use(task)) if golds else ():
        for gold in golds:
            if handout.digest in gold.profile[_HELD_BY]:
                yield (
                    f"The gold of {_place(gold)} is in {handout.what}. "
                    "Remove or replace that before you publish the task."
                )


def _compare_new(task: Task, new: Collection[int]) -> list[_Leak]:
    """Link the golds with these keys to the others, and find every leak that involves one of them."""
    golds = list(versions_of(task))
    # Versions of the same files are read once.
    groups = _grouped(golds, _content)
    # A gold that is being corrected is on its way out, with its side files.
    latest = list({(gold.phase_id, gold.track_id): gold for gold in golds}.values())
    live = {gold.pk for gold in latest if not gold.phase.results_published_at}

    def is_sought(gold: GoldVersion, handout: Handout) -> bool:
        is_new = gold.pk in new or (handout.gold is not None and handout.gold.pk in new)
        return is_new and (gold.pk in live or gold == handout.gold)

    handouts = _grouped(handouts_of(task, latest), lambda handout: handout.digest)
    new_groups = [index for index, group in enumerate(groups) if any(gold.pk in new for gold in group)]
    searches = []
    for same in handouts:
        is_new_file = any(each.gold is not None and each.gold.pk in new for each in same)
        searches.append((same[0].file, range(len(groups)) if is_new_file else new_groups))
    found = overlaps.Findings([], [])
    if searches or len(groups) > 1:
        distinct = [group[-1] for group in groups]
        found = read_apart(overlaps.compare, distinct, new_groups, searches, meanwhile=found)
    _link(groups, found.shared, new)
    leaks = []
    for position, index, overlap in found.held:
        for handout, gold in product(handouts[position], groups[index]):
            if is_sought(gold, handout):
                leaks.append(_Leak(handout, gold, overlap))
    return leaks


def _link(groups: list[list[GoldVersion]], shared: list[tuple[int, int]], new: Collection[int]) -> None:
    """Within each group, and between the shared pairs of groups. Versions with one digest need no link."""
    pairs: list[tuple[GoldVersion, GoldVersion]] = []
    for first, second in shared:
        pairs += product(groups[first], groups[second])
    for group in groups:
        for some, others in combinations(_grouped(group, lambda gold: gold.digest), 2):
            pairs += product(some, others)
    link = GoldVersion.overlaps.through
    links = []
    for one, other in pairs:
        if one.pk in new or other.pk in new:
            links.append(link(from_goldversion_id=one.pk, to_goldversion_id=other.pk))
            links.append(link(from_goldversion_id=other.pk, to_goldversion_id=one.pk))
    link.objects.bulk_create(links, ignore_conflicts=True)


def _grouped(items: Iterable[T], key: Callable[[T], object]) -> list[list[T]]:
    groups: dict[object, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def _content(version: GoldVersion) -> tuple[object, ...]:
    return version.technology, *((row.role, row.file.sha256) for row in version.files.all())


def _note_holders(version: GoldVersion, digests: list[str]) -> None:
    if digests:
        version.profile[_HELD_BY] = [*version.profile.get(_HELD_BY, []), *digests]
        version.save(update_fields=["profile"])


def _extent(overlap: Overlap, gold: GoldVersion, file_name: str) -> str:
    within = "" if overlap.path == file_name else f", in {quote(overlap.path)}"
    return f"about {max(overlap.share, 0.01):.0%} of the answers of {_place(gold)}{within}"


def _place(gold: GoldVersion) -> str:
    return quote(f"{gold.track}, {gold.phase}")
