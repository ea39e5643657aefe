"""What `evalsite scorer` and a service tell each other. None of it is a command."""

from typing import Annotated

import msgspec

from evalsite.common.limits import MEGABYTE
from evalsite.scoring.scorers.description import MAX_METRICS, ItemKind, StatedMetric
from evalsite.scoring.scorers.figures import Outcome

MAX_RESULT_BYTES = 64 * MEGABYTE
Version = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{12}$", max_length=12)]


class Offer(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One track's scorer, as the organiser's machine has it."""

    version: Version
    # Of its description alone, which is all that a service can tell from a task file.
    digest: Version
    metrics: Annotated[tuple[StatedMetric, ...], msgspec.Meta(max_length=MAX_METRICS)] = ()
    items: ItemKind = "auto"
    id_column: str = ""


class Claim(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    # By the track's slug.
    tracks: Annotated[dict[str, Offer], msgspec.Meta(min_length=1, max_length=1_000)]


class ScorerJob(msgspec.Struct, frozen=True):
    # It names the job for as long as it is renewed.
    lease: str
    lease_seconds: float
    submission: int
    track: str
    gold_name: str
    gold_sha256: str
    output_name: str


class ClaimAnswer(msgspec.Struct, frozen=True):
    job: ScorerJob | None
    # By the track's slug: why this scorer gets none of its jobs.
    refusals: dict[str, str]


class ScorerResult(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    outcome: Outcome


class Verdict(msgspec.Struct, frozen=True):
    """What the service made of a result: scored, invalid or failed, and why."""

    status: str
    message: str
