"""One score in a comparison across corpora, whether it came from a card, a paper or a hosted task."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Any, Literal

import msgspec

from evalsite.common import limits
from evalsite.common.errors import InputError, quote
from evalsite.reliability.comparison.cards.groups import Groups
from evalsite.reliability.comparison.cards.item_shares import card_metric
from evalsite.reliability.comparison.reported.languages import plain_language
from evalsite.reliability.intervals.dependence import Overlap
from evalsite.reports.scores import Bounded
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import Metric
from evalsite.scoring.technology import Technology

MAX_NAME = 200
MAX_COUNT = 1e15
Name = Annotated[str, msgspec.Meta(max_length=MAX_NAME)]
Origin = Literal["card", "reported", "hosted"]


@lru_cache(1024)
def name_key(name: str) -> str:
    """Equal for the spellings of one name, such as `WNUT-17` and `wnut 17`."""
    return re.sub(r"(?<=[^\W_])[\s_-]+(?=[^\W_])", _between_words, name.strip().casefold())


def _between_words(gap: re.Match[str]) -> str:
    """A gap between two digits stays, since `1-10` is not `11-0`."""
    is_in_number = gap.string[gap.start() - 1].isdigit() and gap.string[gap.end()].isdigit()
    return "-" if is_in_number else ""


class CorpusFacts(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What is known of the corpus behind a score. Anything may be missing."""

    name: Name = ""
    language: Name = ""
    fingerprint: Name = ""
    # Each label's share of the gold's answers, for technologies whose systems give labels.
    labels: Annotated[
        dict[str, Annotated[float, msgspec.Meta(ge=0, le=1)]], msgspec.Meta(max_length=limits.MAX_LABELS)
    ] = {}
    variables: Annotated[
        dict[Name, Annotated[float, msgspec.Meta(ge=-MAX_COUNT, le=MAX_COUNT)]], msgspec.Meta(max_length=50)
    ] = {}
    notes: Annotated[
        tuple[Annotated[str, msgspec.Meta(max_length=1000)], ...], msgspec.Meta(max_length=10)
    ] = ()

    def is_same(self, other: "CorpusFacts") -> bool:
        """By fingerprint, or else by the name that people gave it."""
        if self.fingerprint and other.fingerprint:
            return self.fingerprint == other.fingerprint
        return bool(self.name) and name_key(self.name) == name_key(other.name)


@dataclass(frozen=True, eq=False)
class Contender:
    system: str
    origin: Origin
    technology: Technology[Any]
    metric: Metric
    signature: str
    value: float
    # None where nothing says how much this score varies.
    interval: tuple[float, float] | None
    method: str
    corpus: CorpusFacts
    # Where a borrowed interval came from.
    basis: str = ""
    # The file or the line that it came from, to tell two contenders of one name apart.
    source: str = ""
    df: float | None = None
    # On its own corpus, where the metric's tolerance is relative.
    tolerance: float | None = None
    groups: Groups | None = None
    # Contenders with the same key have sums for the same documents, and are compared in pairs. A card's key
    # is text and a hosted gold's a number, so that no made-up card is set against a hidden gold's counts.
    pairing: tuple[str | int, Sums] | None = None
    # Of those documents.
    overlap: Overlap = 0.0

    @property
    def bounded(self) -> Bounded | None:
        return Bounded(self.value, *self.interval, self.df) if self.interval else None

    @property
    def pairing_key(self) -> tuple[str | int, int] | None:
        """Equal for two contenders that can be compared in pairs."""
        if self.pairing is None:
            return None
        key, sums = self.pairing
        return key, len(next(iter(sums.columns.values())))

    @property
    def paired_metric(self) -> Metric:
        """The metric as a function of the sums in `pairing`."""
        return card_metric(self.metric) if self.origin == "card" else self.metric

    @property
    def remarks(self) -> str:
        return " ".join(filter(None, [self.basis, *self.corpus.notes]))


def distinct_names(contenders: Sequence[Contender]) -> list[str]:
    """Each system's name, with its corpus, its source or a number where that name stands twice."""
    names = [contender.system for contender in contenders]
    corpora = [contender.corpus.name or contender.source for contender in contenders]
    sources = [contender.source for contender in contenders]
    numbers = [str(number) for number in range(1, len(contenders) + 1)]
    for details in (corpora, sources, numbers):
        uses = Counter(names)
        for at, detail in enumerate(details):
            if uses[names[at]] > 1 and detail:
                names[at] = f"{contenders[at].system} ({detail})"
    return names


def with_languages_apart(contenders: Sequence[Contender]) -> list[Contender]:
    """A corpus name that stands for several languages, as `WikiANN` may, gets each one's code."""
    spellings = defaultdict(set)
    for contender in contenders:
        if contender.corpus.name and contender.corpus.language:
            spellings[name_key(contender.corpus.name)].add(contender.corpus.language)
    found = []
    for contender in contenders:
        facts = contender.corpus
        languages = spellings[name_key(facts.name)]
        is_pair = contender.technology.key == "translation"
        if facts.language and len(languages) > 1:
            code = plain_language(facts.language, is_pair=is_pair)
            if any(plain_language(other, is_pair=is_pair) != code for other in languages):
                facts = msgspec.structs.replace(facts, name=f"{facts.name} ({code})")
        found.append(contender if facts is contender.corpus else replace(contender, corpus=facts))
    return found


def require_one_signature(contenders: Sequence[Contender]) -> None:
    """Refuse scores that measure different things, and name the setting in which they differ."""
    if len({contender.signature for contender in contenders}) < 2:
        return
    names = distinct_names(contenders)
    first = read_signature(contenders[0].signature)
    for name, contender in zip(names[1:], contenders[1:], strict=True):
        own = read_signature(contender.signature)
        for option, value in (first | own).items():
            if first.get(option) == own.get(option):
                continue
            silent = contender if option in first else contenders[0]
            fix = "Such scores measure different things. Score both with the same settings."
            if option == "technology":
                fix = "Compare scores of one technology."
            elif option not in first.keys() & own.keys() and silent.origin == "reported":
                setting = f"options={option}={value}"
                fix = f"If the reported score has it too, give it the field {quote(setting)}."
            one = quote(first[option]) if option in first else "not stated"
            other = quote(own[option]) if option in own else "not stated"
            cause = f"it is {one} for {quote(names[0])} and {other} for {quote(name)}"
            raise InputError(f"The signatures differ in {quote(option)}: {cause}.", fix)


def read_signature(signature: str) -> dict[str, str]:
    return dict(part.partition(":")[::2] for part in signature.split("|"))
