"""The one check of whether a file, or any file packed in it, holds a gold."""

import posixpath
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

from evalsite.common import limits
from evalsite.overlap.agreement import COPY_AGREEMENT
from evalsite.overlap.index import SearchIndex
from evalsite.overlap.layouts import guess_answer_keys
from evalsite.overlap.readings import read_pieces
from evalsite.overlap.searches import (
    LEAKED_SHARE,
    MIN_EXCERPT_ITEMS,
    Found,
    Search,
    TokenSearch,
    searches_for,
)
from evalsite.scoring.answer_keys import AnswerKey
from evalsite.scoring.files.archives import ZIP_START, DamagedError, open_archive, unpack_all
from evalsite.scoring.files.sources import Source

# A part below `LEAKED_SHARE` counts where it is most of the file.
EXCERPT_SHARE = 0.5
# A second gold gives the first away by its scores even where many answers were changed.
GOLD_AGREEMENT = 0.6
MAX_MEMBERS = 200_000
MAX_BYTES = 8 * limits.MAX_FILE_BYTES
# An input with so many of the answers, or with so little else, is not just text that needs few changes.
_NEARLY_ALL = 0.97
_UNREAD_ARCHIVES = {b"7z\xbc\xaf\x27\x1c": "7z", b"Rar!\x1a\x07": "RAR", b"\x28\xb5\x2f\xfd": "Zstandard"}


@dataclass(frozen=True)
class Overlap:
    """How much of a gold a file holds."""

    # The file, or the one within it.
    path: str
    share: float


class Answers:
    """One gold, made ready to be looked for."""

    def __init__(
        self, files: Sequence[Source], keys: Iterable[AnswerKey] | None = None, input: Source | None = None
    ) -> None:
        """Without `keys`, the layout of the `files` tells them. What `input` rightly gives is left out."""
        self.files = files
        contents = []
        for file in files:
            contents += [data for _, data in _members(file, hidden=False)]
        # A gold too small to tell from chance, or one that is not text, is still known whole.
        self.wholes = {_without_layout(data) for data in contents} - {b""}
        if keys is None:
            keys = chain.from_iterable(map(guess_answer_keys, contents))
        self.searches: list[Search[Any]] = list(chain.from_iterable(map(searches_for, keys)))
        if input:
            self._leave_out_given(input)

    def _leave_out_given(self, input: Source) -> None:
        for search in self.searches:
            if not search.may_be_given:
                continue
            notes = []
            for _, data in _members(input):
                notes += [search.note(piece) for piece in read_pieces(data)]
            for found in list(search.findings(notes, 0)):
                has_all = found.share_of_gold >= _NEARLY_ALL and not search.may_be_excerpts
                if not has_all and found.share_of_file < _NEARLY_ALL:
                    search.counted[found.items] = False


def find_overlaps(
    file: Source, golds: Sequence[Answers], agreement: float = COPY_AGREEMENT
) -> list[Overlap | None]:
    """The overlap with each gold, from one reading. An archive that cannot be searched is refused."""
    overlaps: dict[Answers, Overlap] = {}
    all_notes: dict[Search[Any], list[Any]] = {search: [] for search in _searches_of(golds)}
    paths = []

    def judge(path: str, notes: dict[Search[Any], list[Any]]) -> None:
        for gold in golds:
            if gold not in overlaps and (share := _leaked_share(gold.searches, notes, agreement)):
                overlaps[gold] = Overlap(path, share)

    for path, data in _members(file):
        paths.append(path)
        whole = _without_layout(data)
        for gold in golds:
            if whole in gold.wholes:
                overlaps.setdefault(gold, Overlap(path, 1))
        notes = _take_notes(data, _searches_of(gold for gold in golds if gold not in overlaps))
        judge(path, notes)
        for search, noted in notes.items():
            all_notes[search] += noted
    if len(paths) > 1:
        # A gold may be spread over a file for each document, or be told by a folder for each label.
        judge(file.name, all_notes)
        judge(file.name, _take_notes(_listing(paths), list(all_notes)))
    return [overlaps.get(gold) for gold in golds]


class ManyGolds:
    """Golds, named by their positions. A file is searched only for those of which it shows a sign."""

    def __init__(self, golds: Sequence[Answers]) -> None:
        self.golds = golds
        self.owners: dict[Search[Any], int] = {}
        self.by_whole: dict[bytes, list[int]] = {}
        for position, gold in enumerate(golds):
            self.owners.update(dict.fromkeys(gold.searches, position))
            for whole in gold.wholes:
                self.by_whole.setdefault(whole, []).append(position)
        self.index = SearchIndex(self.owners)

    def suspects(self, file: Source) -> set[int]:
        """All the golds that the file holds, and perhaps others."""
        suspects: set[int] = set()
        paths = []
        for path, data in _members(file):
            paths.append(path)
            suspects.update(self.by_whole.get(_without_layout(data), ()))
            suspects.update(self.owners[search] for search in self._met(data))
        if len(paths) > 1:
            suspects.update(self.owners[search] for search in self._met(_listing(paths)))
        return suspects

    def held_by(
        self, file: Source, sought: Iterable[int], agreement: float = COPY_AGREEMENT
    ) -> dict[int, Overlap]:
        positions = sorted(sought)
        if not positions:
            return {}
        overlaps = find_overlaps(file, [self.golds[position] for position in positions], agreement)
        return {position: each for position, each in zip(positions, overlaps, strict=True) if each}

    def shared_pairs(self, technologies: Sequence[str], new: Container[int]) -> list[tuple[int, int]]:
        """The pairs with a new gold in which scores on either gold would tell of the other."""
        shared: set[tuple[int, int]] = set()
        for own, gold in enumerate(self.golds):
            for file in gold.files:
                others = {other for other in self.suspects(file) - {own} if (other, own) not in shared}
                if own not in new:
                    others = {other for other in others if other in new}
                alike = [other for other in others if technologies[other] == technologies[own]]
                same_text = self._with_text_of(file, alike)
                held = self.held_by(file, others - same_text, GOLD_AGREEMENT)
                shared.update((own, other) for other in same_text | held.keys())
        return sorted(shared)

    def _with_text_of(self, file: Source, positions: Sequence[int]) -> set[int]:
        """One text that was annotated twice for one technology is one gold."""
        searches = _searches_of(self.golds[position] for position in positions)
        by_tokens = [search for search in searches if isinstance(search, TokenSearch)]
        found = set()
        for _, data in _members(file) if by_tokens else ():
            met = list(self._met(data).intersection(by_tokens))
            notes = _take_notes(data, met)
            found |= {self.owners[search] for search in met if _leaked_share([search], notes, 0)}
        return found

    def _met(self, data: bytes) -> set[Search[Any]]:
        return set(chain.from_iterable(map(self.index.searches_met, read_pieces(data))))


def _searches_of(golds: Iterable[Answers]) -> list[Search[Any]]:
    return list(chain.from_iterable(gold.searches for gold in golds))


def _listing(paths: Sequence[str]) -> bytes:
    rows = (posixpath.splitext(path)[0].replace("/", "\t") for path in paths)
    return "\n".join(rows).encode(errors="replace")


def _take_notes(data: bytes, searches: Sequence[Search[Any]]) -> dict[Search[Any], list[Any]]:
    notes: dict[Search[Any], list[Any]] = {search: [] for search in searches}
    for piece in read_pieces(data) if searches else ():
        for search in searches:
            notes[search].append(search.note(piece))
    return notes


def _leaked_share(
    searches: Sequence[Search[Any]], notes: dict[Search[Any], list[Any]], agreement: float
) -> float:
    findings = chain.from_iterable(search.findings(notes[search], agreement) for search in searches)
    return max((float(found.share_of_gold) for found in findings if _is_leak(found)), default=0)


def _is_leak(found: Found) -> bool:
    is_excerpt = len(found.items) >= MIN_EXCERPT_ITEMS and found.share_of_file >= EXCERPT_SHARE
    return is_excerpt or found.share_of_gold >= LEAKED_SHARE


def _members(file: Source, *, hidden: bool = True) -> Iterator[tuple[str, bytes]]:
    if _is_sealed_zip(file):
        return
    for path, data in unpack_all(file.name, file.data, MAX_MEMBERS, MAX_BYTES, hidden=hidden):
        for signature, kind in _UNREAD_ARCHIVES.items():
            if data.startswith(signature):
                raise file.error(f"A {kind} archive cannot be read here.", "Pack it as a zip or a tar.")
        yield path, data


def _is_sealed_zip(file: Source) -> bool:
    """Whether no file comes out of this zip, as when organisers lock it on purpose."""
    if not file.data.startswith(ZIP_START):
        return False
    try:
        members = open_archive(file.name, file.data, MAX_MEMBERS, MAX_BYTES).members
    except DamagedError:
        return True
    for member in members:
        with suppress(DamagedError):
            member.read()
            return False
    return True


def _without_layout(data: bytes) -> bytes:
    return data.removeprefix(b"\xef\xbb\xbf").translate(None, b" \t\r\n").lower()
