"""All that a task file can set, as a task has it now, and what differs between two such snapshots."""

from typing import Any

import msgspec

from evalsite.common.errors import quote
from evalsite.common.json_form import json_form
from tasks.models import GoldVersion, Leaderboard, Submission, Task
from tasks.services.common.validation import values_of
from tasks.services.setup import content, phases, tasks, tracks

# A kind of part, the slugs or names that find it, then a setting: ("phase", "test", "blind").
# A part that can be added or removed also stands by itself: ("phase", "test").
Address = tuple[str, ...]
Snapshot = dict[Address, Any]
_SHOWN_DIGEST = 8


class Change(msgspec.Struct, frozen=True):
    """One difference, in words."""

    setting: str
    before: str
    after: str

    def __str__(self) -> str:
        return f"{self.setting}: from {self.before} to {self.after}"


def take_snapshot(task: Task) -> Snapshot:
    """The task's settings as plain JSON. A file is there by its digest."""
    task = Task.objects.get(pk=task.pk)
    found = addressed(("task",), values_of(task, (*tasks.SETTINGS, "draft")))
    kinds: list[tuple[str, Any, tuple[str, ...]]] = [
        ("track", task.tracks, tracks.SETTINGS),
        ("phase", task.phases, phases.SETTINGS),
        ("page", task.pages, content.PAGE_SETTINGS),
    ]
    for kind, parts, settings in kinds:
        for part in parts.all():
            found[kind, part.slug] = True
            found |= addressed((kind, part.slug), values_of(part, settings))
    leaderboards = Leaderboard.objects.filter(phase__task=task)
    for leaderboard in leaderboards.select_related("phase", "track", "gold", "next_gold"):
        found |= _gold_files(leaderboard.latest_gold)
    baselines = Submission.objects.filter(leaderboard__in=leaderboards, team=None, entry__withdrawn=False)
    for each in baselines.select_related("file", "leaderboard__phase", "leaderboard__track"):
        address = ("baseline", each.leaderboard.phase.slug, each.leaderboard.track.slug, each.name)
        found[address] = True
        found |= addressed(address, values_of(each, ("description", "link")))
        found[(*address, "file")] = {"sha256": [each.file.sha256]}
    for download in task.downloads.select_related("file"):
        found["download", download.file.name] = True
        found["download", download.file.name, "file"] = {"sha256": [download.file.sha256]}
        found["download", download.file.name, "description"] = download.description
    for username in task.organisers.values_list("username", flat=True):
        found["organiser", username] = True
    return as_json(found)


def addressed(part: Address, values: dict[str, Any]) -> Snapshot:
    return {(*part, name): value for name, value in values.items()}


def as_json(values: Snapshot) -> Snapshot:
    """The values as they come back from the database, so that the two compare equal."""
    return {address: json_form(value) for address, value in values.items()}


def differing(one: Snapshot, other: Snapshot) -> list[Address]:
    return [address for address in one | other if one.get(address) != other.get(address)]


def gold_history(task: Task) -> list[Snapshot]:
    """The files of every version of every gold."""
    versions = GoldVersion.objects.filter(phase__task=task).select_related("phase", "track").defer("profile")
    return [_gold_files(version) for version in versions]


def in_words(addresses: list[Address], before: Snapshot, after: Snapshot) -> list[Change]:
    """A part that is added or removed is one change, whatever settings it has."""
    listed = set(addresses)
    return [
        Change(_name(address), _shown(address, before), _shown(address, after))
        for address in addresses
        if address[:-1] not in listed
    ]


def _gold_files(gold: GoldVersion) -> Snapshot:
    found: Snapshot = {}
    for role, digests in gold.file_digests().items():
        key = "references" if role == "reference" else role
        found["gold", gold.phase.slug, gold.track.slug, key] = {"sha256": digests}
    return found


def _name(address: Address) -> str:
    kind, *rest = address
    if kind == "task":
        return rest[0]
    if kind == "gold":
        return f"phase {rest[0]}, track {rest[1]}, {rest[2]}"
    if kind == "baseline":
        return f"phase {rest[0]}, track {rest[1]}, baseline {', '.join(rest[2:])}"
    return f"{kind} {', '.join(rest)}"


def _shown(address: Address, snapshot: Snapshot) -> str:
    if address not in snapshot:
        return "absent"
    value = snapshot[address]
    length_of_part = 4 if address[0] == "baseline" else 2
    if address[0] != "task" and len(address) == length_of_part:
        return "present"
    if isinstance(value, dict) and "sha256" in value:
        return "the file with SHA-256 " + ", ".join(digest[:_SHOWN_DIGEST] for digest in value["sha256"])
    if value is None:
        return "none"
    return quote(value) if isinstance(value, str) else msgspec.json.encode(value).decode()
