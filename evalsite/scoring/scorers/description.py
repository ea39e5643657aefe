"""What a user states about a scorer. Nothing here runs it."""

import hashlib
import re
import shlex
from collections.abc import Iterable
from typing import Annotated, Any, Literal

import msgspec

from evalsite.common.errors import InputError, quote
from evalsite.common.scales import Correlation, Loss, Proportion, Rate, RealNumber, Scale

# The technology of a track or card that a scorer scores.
TECHNOLOGY = "scorer"
# The key by which a scorer calls a file invalid.
INVALID = "invalid"
MAX_METRICS = 100
GOLD = "{gold}"
SYSTEM = "{system}"
# A signature joins its parts with bars.
MetricKey = Annotated[str, msgspec.Meta(pattern=r"\A[^\x00-\x1f|]{1,100}\Z")]
ItemKind = Literal["auto", "lines", "rows", "blocks", "files"]
ScaleName = Literal["real", "proportion", "percentage", "correlation", "rate", "loss"]
SCALES: dict[str, Scale] = {
    "real": RealNumber(),
    # What a scorer counts is unknown, so its proportions are not taken for hits among the items.
    "proportion": Proportion(counted=False),
    "percentage": Proportion(counted=False, percent=False, highest=100.0),
    "correlation": Correlation(),
    "rate": Rate(),
    "loss": Loss(),
}
_SHELL_OPERATOR = re.compile(r"\|\|?|&&?|;|\d?>>?(&\d)?|<")


class StatedMetric(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    key: MetricKey
    title: Annotated[str, msgspec.Meta(max_length=200)] = ""
    scale: ScaleName = "real"
    # Which way is better. None leaves it to the scale.
    direction: Literal["higher", "lower"] | None = None
    tolerance: Annotated[float, msgspec.Meta(gt=0, le=1e12)] | None = None
    # For a metric that the scorer does not report itself: how it comes of others that it does.
    computed: Literal["mean", "sum", "min", "max"] | None = None
    of: Annotated[tuple[MetricKey, ...], msgspec.Meta(max_length=MAX_METRICS)] = ()

    def __post_init__(self) -> None:
        if bool(self.computed) != bool(self.of):
            raise ValueError("`computed` and `of` go together")

    def to_scale(self) -> Scale:
        scale = msgspec.structs.replace(SCALES[self.scale], tolerance=self.tolerance)
        if self.direction is None:
            return scale
        return msgspec.structs.replace(scale, higher_is_better=self.direction == "higher")


class Description(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What `scorer:` gives in a task file. Paths are relative to that file."""

    # Empty for a Python function.
    command: str = ""
    # The folder of a Codabench or CodaLab scoring program, which reads and writes their folders.
    program: str = ""
    # With none, the metrics are those that the scorer reports.
    metrics: Annotated[tuple[StatedMetric, ...], msgspec.Meta(max_length=MAX_METRICS)] = ()
    items: ItemKind = "auto"
    # A heading, a column's number from 1, or "none" to match by position.
    id_column: str = ""
    # Of one run, in seconds and in megabytes. None is three quarters of the machine's memory.
    time_limit: Annotated[float, msgspec.Meta(gt=0)] = 3600.0
    memory_limit: Annotated[float, msgspec.Meta(gt=0)] | None = None
    # How many runs on cuts go at once. None is one for each processor, up to eight.
    parallel: Annotated[int, msgspec.Meta(ge=1, le=256)] | None = None
    # The user's own mark of a change that no file shows, such as a new library.
    version: str = ""

    @property
    def words(self) -> list[str]:
        try:
            return shlex.split(self.command)
        except ValueError:
            raise InputError("A quote in the scorer's command is not closed.", "Close it.") from None

    @property
    def digest(self) -> str:
        """Changes with all that the description says of how scores come about, and not with their display."""
        return self.digest_with([self.words, self.program])

    def digest_with(self, code: object) -> str:
        computed = [(metric.key, metric.computed, metric.of) for metric in self.metrics if metric.computed]
        stated = [code, self.items, self.id_column, self.version, computed]
        return hashlib.sha256(msgspec.json.encode(stated)).hexdigest()[:12]

    def options(self, version: str | None = None) -> dict[str, Any]:
        """The options of the technology `scorer`. They hold no command."""
        return {
            "scorer": version or self.digest,
            "metrics": [msgspec.to_builtins(metric) for metric in self.metrics],
            "items": self.items,
            "id_column": self.id_column,
        }

    def check_command(self) -> None:
        words = self.words
        if not words or "\0" in self.command:
            raise InputError("The scorer has no command.", f"Give one such as: python s.py {GOLD} {SYSTEM}")
        for word in words:
            if _SHELL_OPERATOR.fullmatch(word):
                cause = f"The scorer's command holds {quote(word)}, but no shell runs it."
                raise InputError(cause, "Put the steps in a script, and name the script.")
        if not self.program and SYSTEM not in self.command:
            fix = f"Write {GOLD} and {SYSTEM} where the scorer takes its two files."
            raise InputError(f"The scorer's command has no {SYSTEM}.", fix)


def describe(stated: object) -> Description:
    """A description from plain values, which may all be text. Metrics may be a mapping by key."""
    if isinstance(stated, str):
        stated = {"command": stated}
    if isinstance(stated, dict) and isinstance(stated.get("metrics"), dict):
        metrics = [_keyed(key, settings) for key, settings in stated["metrics"].items()]
        stated = {**stated, "metrics": metrics}
    try:
        description = msgspec.convert(stated, Description, strict=False)
    except msgspec.ValidationError as error:
        fix = f"A metric's scale is one of {', '.join(SCALES)}, and its direction is higher or lower."
        raise InputError(f"Bad scorer: {error}.", fix if "$.metrics" in str(error) else "") from None
    keys = [metric.key.casefold() for metric in description.metrics]
    for key in keys:
        if keys.count(key) > 1:
            raise InputError(f"The scorer's metric {quote(key)} is stated twice.", "State it once.")
    return description


def with_reported(metrics: Iterable[StatedMetric], reported: Iterable[str]) -> tuple[StatedMetric, ...]:
    """The stated metrics, then a real number for each other key that a scorer reported."""
    found = {metric.key.casefold(): metric for metric in metrics}
    for key in reported:
        found.setdefault(key.casefold(), StatedMetric(key))
    return tuple(found.values())


def _keyed(key: str, settings: object) -> object:
    if isinstance(settings, dict):
        return {"key": key, **settings}
    return {"key": key, "scale": settings} if settings else {"key": key}
