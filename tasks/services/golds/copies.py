"""Keeps a live gold out of all that participants get, and records which phases share a gold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evalsite.common.errors import quote
from evalsite.overlap.check import Overlap
from tasks.models import GoldVersion, Task
from tasks.services import files
from tasks.services.file_reads.apart import read_apart
from tasks.services.golds import overlaps
from tasks.services.golds.handouts import (
    Handout,
    golds_in_use,
    handouts_of,
    live_golds,
    text_file,
    versions_of,
)
from tasks.services.validation import FieldError

# In the profile of an imported gold: the digests of the handouts that held it.
_HELD_BY = "held_by"


@dataclass(frozen=True)
class _Leak:
    handout: Handout
    gold: GoldVersion
    overlap: Overlap


def are_same_gold(one: GoldVersion, other: GoldVersion) -> bool:
    """Whether two versions share enough items for scores on one to tell of the other."""
    return one == other or one.overlaps.contains(other)


def refuse_gold_in_file(task: Task, upload: files.Upload, field: str, what: str) -> None:
    """Before participants get this file. `what` starts the refusal's sentence."""
    golds = live_golds(task)
    nothing: list[Overlap | None] = [None] * len(golds)
    found = read_apart(overlaps.find_gold, upload, golds, meanwhile=nothing) if golds else []
    for gold, overlap in zip(golds, found, strict=True):
        if overlap:
            cause = (
                f"{what} holds the gold of a phase whose results are not published: "
                f"{_extent(overlap, gold, files.file_name(upload))}."
            )
            raise FieldError(field, cause, "Take those items out, or hand it out once the results are.")


def refuse_gold_in_text(task: Task, text: str, field: str, what: str) -> None:
    if text.strip():
        refuse_gold_in_file(task, text_file(text), field, what)


def admit_gold(task: Task, version: GoldVersion, previous: GoldVersion | None) -> None:
    """Link a gold that was just stored to those that it overlaps. Refuse it if participants could have it."""
    if previous and _content(previous) == _content(version):
        # Only the rules changed, so what was found of these files still holds.
        version.overlaps.set([previous, *previous.overlaps.all()])
        _note_holders(version, previous.profile.get(_HELD_BY, []))
        return
    for leak in _compare_new(task, [version.pk]):
        handout = leak.handout
        extent = _extent(leak.overlap, leak.gold, handout.file.name)
        if handout.gold == version:
            cause = f"Participants get {handout.what}, and it holds the answers: {extent}."
            raise FieldError(handout.role, cause, "Give it without the answers.")
        cause = f"This gold is public already, as {handout.what}, which has {extent}."
        raise FieldError("gold", cause, "Remove that, or use another gold.")


def admit_imported_golds(task: Task) -> None:
    """An archive always opens whole. If it hands out a live gold, the task stays a draft until mended."""
    for leak in _compare_new(task, list(versions_of(task).values_list("pk", flat=True))):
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


def _compare_new(task: Task, new: Sequence[int]) -> list[_Leak]:
    """Link the golds with these keys to the others, and find every leak that involves one of them."""
    golds = list(versions_of(task))
    is_new = [gold.pk in new for gold in golds]
    pairs = []
    for later, gold in enumerate(golds):
        for earlier, other in enumerate(golds[:later]):
            if not is_new[later] and not is_new[earlier]:
                continue
            if _content(gold) == _content(other):
                gold.overlaps.add(other)
            else:
                pairs.append((earlier, later))
    # A gold that is being corrected is on its way out, with its side files.
    latest = list({(gold.phase_id, gold.track_id): gold for gold in golds}.values())
    live = [gold for gold in latest if not gold.phase.results_published_at]
    searched = []
    for handout in handouts_of(task, latest):
        is_new_file = handout.gold is not None and handout.gold.pk in new
        sought = []
        for index, gold in enumerate(golds):
            if (is_new[index] or is_new_file) and (gold in live or gold == handout.gold):
                sought.append(index)
        if sought:
            searched.append((handout, sought))
    if not pairs and not searched:
        return []
    searches = [(handout.file, sought) for handout, sought in searched]
    found = read_apart(overlaps.compare, golds, pairs, searches, meanwhile=overlaps.Findings([], []))
    for earlier, later in found.shared:
        golds[earlier].overlaps.add(golds[later])
    return [_Leak(searched[position][0], golds[index], overlap) for position, index, overlap in found.held]


def _content(version: GoldVersion) -> tuple[object, ...]:
    return version.technology, [(row.role, row.file.sha256) for row in version.files.all()]


def _note_holders(version: GoldVersion, digests: list[str]) -> None:
    if digests:
        version.profile[_HELD_BY] = [*version.profile.get(_HELD_BY, []), *digests]
        version.save(update_fields=["profile"])


def _extent(overlap: Overlap, gold: GoldVersion, file_name: str) -> str:
    within = "" if overlap.path == file_name else f", in {quote(overlap.path)}"
    return f"about {max(overlap.share, 0.01):.0%} of the answers of {_place(gold)}{within}"


def _place(gold: GoldVersion) -> str:
    return quote(f"{gold.track}, {gold.phase}")
