"""What was measured on real corpora, for scores that do not bring it themselves."""

from functools import cache
from pathlib import Path

import msgspec

FILE = Path(__file__).parents[2] / "data" / "comparison-constants.json"


class Constants(msgspec.Struct, frozen=True, omit_defaults=True):
    """Of one metric. Spreads are standard deviations of the logit of a score, or the log of a rate."""

    # The ratio of a score's variance to that of independent targets, where the documents are not known.
    design_effect: float | None = None
    # Between corpora.
    spread: float | None = None
    # What remains once both corpora have one error density, or once other systems link them.
    spread_at_one_density: float | None = None
    linked_spread: float | None = None
    # The same between corpora in different languages or with different label sets.
    linked_spread_if_unlike: float | None = None
    # Gives the design effect from the length of documents, in `borrowing.clustered_effect`.
    clustering: float | None = None
    # Gives a corpus's tokens where only its targets are known.
    tokens_per_target: float | None = None


class Spreads(msgspec.Struct, frozen=True):
    """Standard deviations of the logit of a score, or the log of a rate."""

    system: float
    corpus: float
    # How much a system's lead changes from one corpus to the next.
    interaction: float


class ConstantsFile(msgspec.Struct, frozen=True):
    format: int
    method: dict[str, str]
    # By technology, then by metric.
    technologies: dict[str, dict[str, Constants]]
    broad_spreads: Spreads


@cache
def _shipped() -> ConstantsFile:
    return msgspec.json.decode(FILE.read_bytes(), type=ConstantsFile)


def constants_for(technology: str, metric: str) -> Constants:
    return _shipped().technologies.get(technology, {}).get(metric, Constants())


def broad_spreads() -> Spreads:
    """Across many languages. They stand in where nothing was measured for a metric, until scores say more."""
    return _shipped().broad_spreads
