"""The three-way merge of a task file: the file that was last applied, the new one, and the task itself."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from tasks.models import AppliedFile, Task
from tasks.services.common.errors import Conflict
from tasks.services.setup.from_file.snapshots import (
    Address,
    Change,
    Snapshot,
    as_json,
    differing,
    gold_history,
    in_words,
    take_snapshot,
)

# Which side wins a conflict.
Side = Literal["file", "task"]
# What a file says of a track or a phase by leaving it out.
_UNLISTED = {"listed": False}


class Outcome(msgspec.Struct, frozen=True):
    changes: list[Change]
    # Those of the changes that undo, or may undo, something that was not done through the last file.
    conflicts: list[Change]
    # What was changed on the site, and stays so although the file names it.
    kept: list[Change]


@dataclass
class Merge:
    """It says which of a file's values to apply, and afterwards tells what applying them did."""

    task: Task
    prefer: Side | None
    has_last_file: bool
    # What the last file said, as it was written.
    last_said: Snapshot
    # Each value of the task, as a file last left it.
    last_left: Snapshot
    before: Snapshot
    golds: list[Snapshot]
    # A digest of each thing that any file so far has said.
    ever_said: set[str] = field(default_factory=set)
    said: Snapshot = field(default_factory=dict)
    applied: set[Address] = field(default_factory=set)

    @classmethod
    def begin(cls, task: Task, prefer: Side | None = None, *, is_new: bool = False) -> "Merge":
        before = take_snapshot(task)
        last = AppliedFile.objects.filter(task=task).first()
        if last is None:
            return cls(task, prefer, is_new, {}, before if is_new else {}, before, gold_history(task))
        said = {tuple(address): value for address, value in last.settings["said"]}
        left = {tuple(address): value for address, value in last.settings["left"]}
        ever_said = set(last.settings.get("ever_said", ()))
        return cls(task, prefer, True, said, left, before, gold_history(task), ever_said)

    def due(self, part: Address, said: Mapping[str, object]) -> set[str]:
        """Note what the file says of a part, and give the keys that are to be applied."""
        return {key for key, value in said.items() if self.is_due((*part, key), value)}

    def is_due(self, address: Address, said: object = True) -> bool:
        self.said |= as_json({address: said})
        is_same = address in self.last_said and self.last_said[address] == self.said[address]
        if is_same or self._yields(address):
            return False
        self.applied.add(address)
        return True

    def is_added(self, part: Address, due: bool) -> bool:
        """Whether a part that the task lacks is to be made. One that was removed on the site stays away."""
        is_new = self.is_due(part)
        return part not in self.before and (is_new or due) and not self._yields(part)

    def is_removed(self, part: Address) -> bool:
        """Whether a part that the file does not list is to go. One that was added on the site stays."""
        if self.has_last_file and part not in self.last_said:
            return False
        return not self._yields_any(part)

    def is_replaced(self, part: Address, said: Mapping[str, object]) -> bool:
        """Whether a part that can only be sent whole, such as a download, is to be sent."""
        self.is_due(part)
        return bool(self.due(part, said)) and not self._yields_any(part)

    def finish(self) -> Outcome:
        """Compare the task with how it was, and store the file as the last one."""
        after = take_snapshot(self.task)
        changed = differing(self.before, after)
        conflicts = [each for each in changed if self._is_doubtful(each)]
        settled = self.applied | set(changed)
        kept = [each for each in differing(self.last_left, self.before) if each not in settled]
        if not self.has_last_file:
            kept = [each for each in kept if each in self.said]
        left = dict(after)
        for address in kept:
            left.pop(address, None)
            if address in self.last_left:
                left[address] = self.last_left[address]
        ever_said = self.ever_said | {_digest(address, value) for address, value in self.said.items()}
        if self.last_said:
            new_parts = [each for each in self.said if _is_listed_part(each) and each not in self.last_said]
            ever_said |= {_digest(part, _UNLISTED) for part in new_parts}
        stored = {"said": list(self.said.items()), "left": list(left.items()), "ever_said": sorted(ever_said)}
        AppliedFile.objects.update_or_create(task=self.task, defaults={"settings": stored})
        named = [each for each in kept if each in self.said and each in self.last_left]
        return Outcome(
            changes=in_words(changed, self.before, after),
            conflicts=in_words(conflicts, self.before, after),
            kept=in_words(named, self.last_left, after),
        )

    def refusal(self, conflicts: list[Change]) -> Conflict:
        cause = (
            "This file would undo changes that were made in another way, or bring back an earlier gold "
            "or setting:"
        )
        if not self.has_last_file:
            cause = "No earlier file of this task is stored, so any of these changes may undo a decision:"
        way_out = (
            "Nothing was changed. Make the file agree with the task, or send it again and say which side "
            "to prefer: the file (`--prefer file`) or the task (`--prefer task`)."
        )
        return Conflict("\n".join([cause, *(f"- {each}." for each in conflicts), way_out]))

    def _is_doubtful(self, address: Address) -> bool:
        present = self.before.get(address)
        if not self.has_last_file or present != self.last_left.get(address):
            return True
        if self._goes_back(address):
            return True
        # An old copy of the folder would bring back a gold that was corrected through a later one.
        said = self.said.get(address)
        return said not in (None, present) and any(gold.get(address) == said for gold in self.golds)

    def _goes_back(self, address: Address) -> bool:
        """Whether the file says what an earlier one said, and the last one did not, as an old copy would."""
        if address[-1] == "position":
            return False
        if address not in self.said and not _is_listed_part(address):
            return False
        said = self.said.get(address, _UNLISTED)
        return said != self.last_said.get(address, _UNLISTED) and _digest(address, said) in self.ever_said

    def _yields_any(self, part: Address) -> bool:
        inside = [address for address in self.before if address[: len(part)] == part]
        return any(map(self._yields, [part, *inside]))

    def _yields(self, address: Address) -> bool:
        return self.prefer == "task" and self._is_doubtful(address)


def _is_listed_part(address: Address) -> bool:
    """Whether it is a track or a phase itself. Only those go when a file leaves them out."""
    return len(address) == 2 and address[0] in ("track", "phase")


def _digest(address: Address, said: object) -> str:
    return hashlib.sha256(msgspec.json.encode([address, said], order="sorted")).hexdigest()[:16]
