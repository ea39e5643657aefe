"""Looks for a task's golds in its other files. These functions read files, and never the database."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalsite.common.errors import InputError
from evalsite.overlap.check import Answers, Overlap, find_overlaps, share_items
from evalsite.scoring.registry import load_technology
from evalsite.scoring.sources import Source
from evalsite.scoring.technology import SideFiles
from tasks.models import GoldVersion, StoredFile
from tasks.services import files
from tasks.services.golds.parsing import load_gold, stored_files

# A file that is stored already, or one that is about to be.
Handed = StoredFile | files.Upload


@dataclass(frozen=True)
class Findings:
    """Golds and files are named by their positions in the question."""

    # Pairs of golds that share items.
    shared: list[tuple[int, int]]
    # A file, a gold that it holds, and how much of it.
    held: list[tuple[int, int, Overlap]]


def find_gold(upload: files.Upload, golds: Sequence[GoldVersion]) -> list[Overlap | None]:
    """Raises `InputError` for an archive that cannot be searched."""
    return find_overlaps(files.as_source(upload), [_all_answers(gold) for gold in golds])


def compare(
    golds: Sequence[GoldVersion],
    pairs: Sequence[tuple[int, int]],
    searches: Sequence[tuple[Handed, Sequence[int]]],
) -> Findings:
    """Compare these pairs of golds, and search each file for the golds beside it."""
    scored = {index: _scored_answers(golds[index]) for index in {index for pair in pairs for index in pair}}
    shared = []
    for one, other in pairs:
        same_technology = golds[one].technology == golds[other].technology
        if share_items(scored[one], scored[other], same_technology=same_technology):
            shared.append((one, other))
    sought = {index for _, indices in searches for index in indices}
    answers = {index: _all_answers(golds[index]) for index in sought}
    held = []
    for position, (file, indices) in enumerate(searches):
        source = files.read(file) if isinstance(file, StoredFile) else files.as_source(file)
        try:
            overlaps = find_overlaps(source, [answers[index] for index in indices])
        except InputError:
            continue  # A download from before archives were searched must not block every gold.
        held += [(position, index, each) for index, each in zip(indices, overlaps, strict=True) if each]
    return Findings(shared, held)


def _all_answers(version: GoldVersion) -> Answers:
    """With those of its modelling gold and its further references."""
    parsed = load_gold(version)
    stored = stored_files(version)
    sources = [stored.gold, *filter(None, [stored.modelling_gold]), *stored.references]
    return Answers(sources, parsed.technology.answer_keys(parsed.gold), parsed.input)


def _scored_answers(version: GoldVersion) -> Answers:
    """Without its modelling gold, which may well be the gold of a development phase."""
    stored = stored_files(version)
    if stored.modelling_gold is None:
        return _all_answers(version)
    technology = load_technology(version.technology, version.options)
    gold = technology.read_gold(Source.unpack(stored.gold.name, stored.gold.data), SideFiles())
    return Answers([stored.gold], technology.answer_keys(gold))
