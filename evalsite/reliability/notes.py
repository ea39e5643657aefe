"""What whoever holds a gold should know about it and its systems, beside any result."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Counts
from evalsite.scoring.technology import Technology

if TYPE_CHECKING:
    from evalsite.reliability.sampling.design import Design


def gold_notes(technology: Technology[Any], corpus: Corpus, design: "Design | None" = None) -> list[str]:
    """Never for participants: some draw on the answers."""
    repairs = (f"Gold: {warning}" for warning in corpus.warnings)
    advice = design.notes if design else ()
    return list(filter(None, [technology.note, *corpus.notes, *corpus.owner_notes, *repairs, *advice]))


def system_warnings(systems: Mapping[str, Counts]) -> list[str]:
    return [f"{name}: {warning}" for name, counts in systems.items() for warning in counts.warnings]
