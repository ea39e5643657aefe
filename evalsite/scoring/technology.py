"""The interface that every technology implements, plug-ins included."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar, Generic, Self, TypeVar

import msgspec
import numpy as np

from evalsite.common.arrays import Bools, Ints
from evalsite.common.errors import InputError, quote
from evalsite.scoring.answer_keys import AnswerKey
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Column, Counts
from evalsite.scoring.files.memory import lines_from_memory
from evalsite.scoring.files.sources import Source
from evalsite.scoring.metrics import Breakdown, Metric


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A technology's options. Each field has a default, and a `msgspec.Meta` with its description."""


def means(description: str, **limits: Any) -> msgspec.Meta:
    """An option's description, with any limits on its value."""
    return msgspec.Meta(description=description, **limits)


@dataclass(frozen=True)
class SideFiles:
    """What may come with a gold file."""

    # A line for each sentence: `id` or `domain<TAB>id`.
    documents: Source | None = None
    # The text that participants work on, where the gold does not hold it.
    input: Source | None = None
    # Further references for translation.
    references: tuple[Source, ...] = ()
    # Whether systems were made from `input_file` alone, as on a hosted task, and not with the gold at hand.
    gold_is_secret: bool = True


@dataclass(frozen=True)
class Gold:
    """A parsed gold file. Each technology adds what it needs to count a system quickly."""

    corpus: Corpus

    @property
    def line_order(self) -> Ints | None:
        """The sentence that each line of a file without ids answers; None if participants cannot know it."""
        return np.arange(self.corpus.sentences)


@dataclass(frozen=True)
class Mistake:
    """One place where a system differs from the gold. It shows answers, so only the gold's owner sees it."""

    line: int
    text: str
    gold: str
    system: str


GoldT = TypeVar("GoldT", bound=Gold)


class Technology(ABC, Generic[GoldT]):
    """Turns a gold file and a system file into counts, and names the metrics of those counts."""

    key: ClassVar[str]
    title: ClassVar[str]
    # One or two sentences each, shown to organisers and to participants.
    gold_format: ClassVar[str]
    system_format: ClassVar[str]
    # Shown beside this technology's scores.
    note: ClassVar[str] = ""
    # What `Corpus.tokens` counts.
    size_noun: ClassVar[str] = "tokens"
    options_type: ClassVar[type[Options]] = Options
    # How deeply one system's values nest in memory: 1 for a value a row, 2 for a list for each sentence.
    memory_depth: ClassVar[int] = 1
    # Put between two gold files to make them one.
    sentence_break: ClassVar[bytes] = b"\n"
    # Pairs (part, whole) of columns, "tokens" or "sentences", where no card may have part > whole.
    count_limits: ClassVar[Sequence[tuple[str, str]]] = ()
    # The columns that count only at the gold's errors. Scaling them gives scores at another error density.
    error_columns: ClassVar[tuple[str, ...]] = ()
    # Set for a gold that release 0.1.0 stored. Its counts hold only if it is read as it was then.
    reads_as_first_release = False

    def __init__(self, options: Mapping[str, object] | None = None) -> None:
        try:
            self.options: Any = msgspec.convert(dict(options or {}), self.options_type, strict=False)
        except msgspec.ValidationError as error:
            names = ", ".join(self.options_type.__struct_fields__)
            fix = f"Its options are: {names}." if names else "It has no options."
            raise InputError(f"Bad option for {self.key}: {error}.", fix) from None

    @property
    @abstractmethod
    def metrics(self) -> Sequence[Metric]:
        """The headline metrics. The first ranks a leaderboard unless the task says otherwise."""

    @property
    def further_metrics(self) -> Sequence[Metric]:
        """Metrics that are worked out only when they are asked for by name."""
        return ()

    @property
    def all_metrics(self) -> Sequence[Metric]:
        return (*self.metrics, *self.further_metrics)

    @property
    def breakdowns(self) -> Sequence[Breakdown]:
        return ()

    @abstractmethod
    def read_gold(self, source: Source, side: SideFiles) -> GoldT: ...

    @abstractmethod
    def count(self, gold: GoldT, system: Source) -> Counts:
        """Raises `InputError`. Whether it does, and its words, never depend on the answers."""

    def count_further(
        self, gold: GoldT, system: Source, counts: Counts, metric: Metric
    ) -> Mapping[str, Column]:
        """The columns of a further metric that `count` left out of `counts`. It refuses no file."""
        return {}

    def check_gold_for(self, gold: GoldT, metric: Metric) -> None:
        """Raises `InputError`, for the gold's owner, if the gold lacks something that this metric needs."""
        return

    def answer_keys(self, gold: GoldT) -> Sequence[AnswerKey] | None:
        """The items and answers by which a copy of the gold is known. With None, its layout tells them."""
        return None

    def input_file(self, gold: GoldT) -> Source | None:
        """The test text without its answers, built from an allow-list. A task's own `input` file wins."""
        return None

    def sample_submission(self, gold: GoldT, labels: Sequence[str]) -> Source | None:
        """A valid system file, made from the input and the task's declared labels alone."""
        return None

    def largest_output(self, gold: GoldT, input_bytes: int) -> int:
        """The bytes that a hosted system file may have, unpacked. It must not depend on the answers.

        `input_bytes` is the size of the input, or 0 without one. The service always allows 16 MB.
        """
        return 100 * input_bytes + 4_096 * gold.corpus.sentences

    def mistakes(self, gold: GoldT, system: Source) -> Iterator[Mistake]:
        return iter(())

    def from_memory(self, name: str, values: Sequence[Any], *, gold: bool) -> Source:
        """The file that holds these labels or segments. By default, one value a line."""
        return lines_from_memory(name, values)

    def is_one_record(self, value: Any) -> bool | None:
        """Whether a filled list or mapping in memory answers one record, and is not a whole system.

        With None, `memory_depth` tells them apart.
        """
        return None

    def join_golds(self, first: Source, second: Source) -> Source:
        """One gold file with the sentences of both, for a task that holds out a second file."""
        text = first.text().removesuffix("\n").encode() + b"\n" + self.sentence_break + second.text().encode()
        return Source(second.name, text)

    def keep_apart(self, gold: GoldT, hidden: Bools) -> GoldT:
        """The gold, such that the answers of `hidden` sentences move no count of the other sentences.

        Only a technology whose counts for one sentence depend on other sentences has anything to do here.
        """
        return gold

    def sentence_keys(self, gold: GoldT) -> list[str]:
        """What tells each sentence again in a corrected gold: its words or, failing those, its number."""
        corpus = gold.corpus
        if corpus.read_words is None:
            return [str(number) for number in range(corpus.sentences)]
        words = iter(corpus.read_words().to_pylist())
        return [" ".join(islice(words, length)) for length in corpus.tokens.tolist()]

    def gold_settings(self, gold: GoldT) -> Mapping[str, object]:
        """Facts of the gold that belong in a signature, such as the number of references."""
        return {}

    def for_gold(self, gold: GoldT) -> Self:
        """This technology, with the options that were left to the gold filled in."""
        return self

    def with_options(self, **changed: object) -> Self:
        other = type(self)(msgspec.structs.asdict(self.options) | changed)
        other.reads_as_first_release = self.reads_as_first_release
        return other

    @property
    def published_labels(self) -> tuple[str, ...]:
        """The task's labels, where participants may know them."""
        return ()

    def notes(self, gold: GoldT, systems: Iterable[Counts] = ()) -> tuple[str, ...]:
        """What anyone who sees these systems' scores should know."""
        return gold.corpus.notes

    def described_options(self) -> dict[str, tuple[object, str]]:
        """Each option's default, and what it means."""
        schema = msgspec.json.schema(self.options_type)["$defs"][self.options_type.__name__]
        described = {}
        for name, field in schema["properties"].items():
            meaning = field.get("description", "")
            if choices := field.get("enum"):
                meaning += f" One of: {', '.join(map(str, choices))}."
            described[name] = (field["default"], meaning)
        return described

    def metric(self, key: str | None = None) -> Metric:
        """The named metric, or else the one that ranks."""
        for metric in self.all_metrics:
            if key is None or key.lower() == metric.key:
                return metric
        keys = ", ".join(metric.key for metric in self.all_metrics)
        raise InputError(f"{self.key} has no metric {quote(key)}.", f"Choose from: {keys}.")

    def signed_options(self, metric: Metric) -> dict[str, Any]:
        """The options that change this metric's value."""
        options = msgspec.structs.asdict(self.options)
        if metric.options is None:
            return options
        return {name: options[name] for name in metric.options}

    def signature(self, metric: Metric, gold: GoldT | None = None) -> str:
        """`name:value` pairs joined by `|`. Scores with different signatures are not compared."""
        settings = {} if gold is None else self.gold_settings(gold)
        parts = {
            "technology": self.key,
            "metric": metric.key,
            **self.signed_options(metric),
            **settings,
            "version": metric.version,
        }
        return "|".join(f"{name}:{value}" for name, value in parts.items())


def listed_names(option: str | int | Sequence[str | int]) -> list[str]:
    """The names in an option, which is a list or one text with commas. YAML may make a number of either."""
    texts = str(option).split(",") if isinstance(option, str | int) else list(map(str, option))
    return [text.strip() for text in texts if text.strip()]
