"""Looks for a task's golds in its other files. These functions read files, and never the database."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalsite.common.errors import InputError
from evalsite.overlap.check import Answers, ManyGolds, Overlap, find_overlaps
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technology import SideFiles
from tasks.models import GoldVersion, StoredFile
from tasks.services.files import stored_files
from tasks.services.golds.parsing import load_gold, read_gold_files

# A file that is stored already, or one that is about to be.
Handed = StoredFile | stored_files.Upload


@dataclass(frozen=True)
class Findings:
    """Golds and files are named by their positions in the question."""

    # Pairs of golds that share items.
    shared: list[tuple[int, int]]
    # A file, a gold that it holds, and how much of it.
    held: list[tuple[int, int, Overlap]]


def find_gold(upload: stored_files.Upload, golds: Sequence[GoldVersion]) -> list[Overlap | None]:
    """Raises `InputError` for an archive that cannot be searched."""
    return find_overlaps(stored_files.as_source(upload), [_all_answers(gold) for gold in golds])


def compare(
    golds: Sequence[GoldVersion], new: Sequence[int], searches: Sequence[tuple[Handed, Sequence[int]]]
) -> Findings:
    """Compare the new golds with all others, and search each file for the golds beside it."""
    scored = ManyGolds([_scored_answers(gold) for gold in golds])
    shared = scored.shared_pairs([gold.technology for gold in golds], set(new)) if len(golds) > 1 else []
    whole = scored
    if searches and any(map(_has_modelling_gold, golds)):
        whole = ManyGolds([_all_answers(gold) for gold in golds])
    held = []
    for position, (file, sought) in enumerate(searches):
        source = stored_files.read(file) if isinstance(file, StoredFile) else stored_files.as_source(file)
        try:
            overlaps = whole.held_by(source, whole.suspects(source).intersection(sought))
        except InputError:
            continue  # A download from before archives were searched must not block every gold.
        held += [(position, index, overlap) for index, overlap in overlaps.items()]
    return Findings(shared, held)


def _has_modelling_gold(version: GoldVersion) -> bool:
    return any(row.role == "modelling_gold" for row in version.files.all())


def _all_answers(version: GoldVersion) -> Answers:
    """The gold's answers, with those of its modelling gold and its further references."""
    parsed = load_gold(version)
    stored = read_gold_files(version)
    sources = [stored.gold, *filter(None, [stored.modelling_gold]), *stored.references]
    return Answers(sources, parsed.technology.answer_keys(parsed.gold), parsed.input)


def _scored_answers(version: GoldVersion) -> Answers:
    """Without its modelling gold, which may well be the gold of a development phase."""
    if not _has_modelling_gold(version):
        return _all_answers(version)
    stored = read_gold_files(version)
    technology = version.load_technology()
    technology.reads_as_first_release = version.first_reading
    gold = technology.read_gold(Source.unpack(stored.gold.name, stored.gold.data), SideFiles())
    return Answers([stored.gold], technology.answer_keys(gold))
