"""A card: one system's scores and grouped counts on a corpus that stays with its owner."""

import hashlib
import math
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from evalsite.common.arrays import Ints
from evalsite.common.errors import InputError, quote
from evalsite.reliability.comparison.cards.groups import (
    ANSWERS,
    SENTENCES,
    TOKENS,
    Groups,
    cut_groups,
    gold_sizes,
)
from evalsite.reliability.comparison.cards.item_shares import card_columns, card_metric
from evalsite.reliability.comparison.unshared.contenders import (
    MAX_COUNT,
    Contender,
    CorpusFacts,
    Name,
    read_signature,
)
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.sampling.design import Design
from evalsite.reliability.sampling.units import cut_units
from evalsite.reliability.test_set import count_columns
from evalsite.reports.scores import Bounded
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Counts, Sums
from evalsite.scoring.files.sources import PathLike
from evalsite.scoring.metrics import ItemMetric, Metric
from evalsite.scoring.scorers.description import TECHNOLOGY as OWN_SCORER
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import Technology

FORMAT_VERSION = 1
MAX_GROUPS = 500
DISTINCTIVE_NUMBERS = 200
DISTINCTIVE_CHECKSUMS = 10
Number = int | float
Size = Annotated[int, msgspec.Meta(ge=0, le=int(MAX_COUNT))]


class CardScore(Bounded, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A score on a card. Its interval is from single documents, which say more than the groups do."""

    signature: Annotated[str, msgspec.Meta(max_length=2000)]
    df: Annotated[float, msgspec.Meta(ge=1, le=MAX_COUNT)]
    method: Name
    # On this corpus, where the metric's tolerance is relative.
    tolerance: Annotated[float, msgspec.Meta(gt=0, le=MAX_COUNT)] | None = None


class CardGroups(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each list has an item for each group. A column that counts by label has a list of lists."""

    # The same for two cards exactly when their groups hold the same sentences. Empty if nothing shows that.
    digest: Name
    domain: Annotated[list[str | None], msgspec.Meta(min_length=1, max_length=MAX_GROUPS)]
    tokens: list[Size]
    sentences: list[Size]
    answers: list[Size]
    counts: dict[Name, list[Number | list[Number]]]

    def sums(self) -> Sums:
        columns = {TOKENS: self.tokens, SENTENCES: self.sentences, ANSWERS: self.answers} | self.counts
        return Sums({name: np.array(column, np.float64) for name, column in columns.items()})


class Card(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    system: Name
    technology: Name
    options: dict[Name, Any]
    corpus: CorpusFacts
    # By metric key.
    scores: Annotated[dict[Name, CardScore], msgspec.Meta(min_length=1, max_length=100)]
    # None for a corpus so small that any counts would give its answers away.
    groups: CardGroups | None

    def load_technology(self) -> Technology[Any]:
        return load_technology(self.technology, self.options)

    def counts_hold(self, metric: Metric) -> bool:
        """Whether the groups give this metric. Counts made for an earlier version of it do not."""
        version = read_signature(self.scores[metric.key].signature).get("version")
        if self.groups is None or version != str(metric.version):
            return False
        if isinstance(metric, ItemMetric):
            return card_metric(metric).columns[0] in self.groups.counts
        return not math.isnan(self.scores[metric.key].value)

    def contender(self, metric_key: str | None = None, source: str = "") -> Contender:
        technology = self.load_technology()
        metric = technology.metric(metric_key)
        if metric.key not in self.scores:
            raise InputError(f"The card of {quote(self.system)} has no {metric.key}.", "Make it again.")
        score = self.scores[metric.key]
        if math.isnan(score.value):
            cause = f"The card of {quote(self.system)} has no {metric.key}. {metric.undefined}"
            raise InputError(cause, "Leave it out, or compare by another metric.")
        groups = None
        pairing = None
        if self.groups and self.counts_hold(metric):
            sums = self.groups.sums()
            if self.groups.digest:
                pairing = (self.groups.digest, sums.only(card_metric(metric).columns))
            # Shares of a score do not give the scores of domains.
            if not isinstance(metric, ItemMetric):
                groups = Groups(sums.only([*metric.columns, TOKENS, SENTENCES, ANSWERS]), self.groups.domain)
        return Contender(
            self.system,
            "card",
            technology,
            metric,
            score.signature,
            score.value,
            score.interval,
            score.method,
            self.corpus,
            source=source,
            df=score.df,
            tolerance=score.tolerance,
            groups=groups,
            pairing=pairing,
        )

    def to_json(self) -> bytes:
        """A line for each field, so that people can read what they send."""
        fields = []
        for name, value in msgspec.structs.asdict(self).items():
            fields.append(b' "%s": %s' % (name.encode(), msgspec.json.encode(value)))
        return b"{\n" + b",\n".join(fields) + b"\n}\n"


def looks_like_card(path: PathLike) -> bool:
    """By its opening alone, so that a damaged card counts and no large file is read."""
    try:
        with Path(path).open("rb") as file:
            start = file.read(1 << 20)
    except OSError:
        return False
    return all(field in start for field in (b'"format"', b'"technology"', b'"system"', b'"corpus"'))


@lru_cache(64)
def corpus_key(fingerprint: str) -> bytes:
    """Only who has the gold can compute this. The hash is slow, so that guesses at the answers are too."""
    return hashlib.scrypt(fingerprint.encode(), salt=b"evalsite card", n=2**14, r=8, p=1, dklen=24)


def make_card(
    system: str,
    technology: Technology[Any],
    signatures: dict[str, str],
    design: Design,
    counts: Counts,
    key: bytes,
    *,
    corpus_name: str = "",
    language: str = "",
) -> Card:
    """A card for the metrics in `signatures`. The start of `key` is its fingerprint; the rest shuffles it."""
    corpus = design.corpus
    counts = design.own_counts(counts)
    metrics = [technology.metric(metric) for metric in signatures]
    scores = {}
    for metric in metrics:
        found = estimate(design, metric, design.sum_documents(counts, metric.columns))
        scores[metric.key] = CardScore(
            signature=signatures[metric.key],
            value=found.value,
            low=found.low,
            high=found.high,
            df=found.df,
            method=found.method,
            tolerance=None if metric.tolerance else found.tolerance,
        )
    distinctive = _is_distinctive(corpus)
    groups = _card_groups(design, counts, metrics, key, distinctive)
    facts = CorpusFacts(
        corpus_name,
        language,
        key[:8].hex() if groups and distinctive else "",
        _label_shares(design) if groups and _gives_labels(counts, metrics) else {},
        corpus_variables(design) if groups else {"tokens": design.scored_tokens},
        corpus.notes,
    )
    used = set(chain.from_iterable(map(read_signature, signatures.values())))
    if technology.key == OWN_SCORER:
        # Whoever reads the card has no other source of the metrics' scales.
        used.add("metrics")
    options = {name: value for name, value in msgspec.to_builtins(technology.options).items() if name in used}
    return Card(FORMAT_VERSION, system, technology.key, options, facts, scores, groups)


def card_grouping(design: Design, key: bytes) -> tuple[Ints, list[str | None]]:
    """Each sentence's group on a card, and each group's domain."""
    return cut_groups(design, int.from_bytes(key[8:]))


def corpus_variables(design: Design) -> dict[str, float]:
    """Of the scored data: its sizes, then the candidate variables of the reliability model."""
    scored = design.scored_sentences
    sizes = {name: int(size[scored].sum()) for name, size in gold_sizes(design.corpus).items()}
    variables: dict[str, float] = {
        "tokens": sizes[TOKENS],
        "sentences": sizes[SENTENCES],
        "blocks" if design.has_blocks else "documents": design.scored_documents,
    }
    if sizes[ANSWERS]:
        variables["answers"] = sizes[ANSWERS]
    measured = design.variables.of(cut_units(np.flatnonzero(design.scored), design.tokens, (1,)))
    values = {name: float(column[-1]) for name, column in measured.items()}
    length = values.pop("document_length")
    if not design.has_blocks:
        variables["document_length"] = round(math.exp(length))
    return variables | {name: round(value, 3) for name, value in values.items() if value}


def _is_distinctive(corpus: Corpus) -> bool:
    """Without text, two corpora can have one fingerprint, as any two with 500 rows of each label in order."""
    if corpus.read_words:
        return True
    sequences = [corpus.tokens]
    if corpus.answers:
        sequences.append(corpus.answers.label)
    if corpus.answer_numbers is not None:
        sequences.append(np.unique(corpus.answer_numbers, return_inverse=True)[1])
        # Sorted or not, so many different numbers are no other corpus's.
        enough = DISTINCTIVE_CHECKSUMS if corpus.numbers_are_checksums else DISTINCTIVE_NUMBERS
        if sequences[-1].max(initial=0) >= enough:
            return True
    as_given = sum(_packed_size(each[:100_000]) for each in sequences)
    in_order = sum(_packed_size(np.sort(each[:100_000])) for each in sequences)
    return as_given > 1.5 * in_order


def _packed_size(numbers: np.ndarray) -> int:
    return len(zlib.compress(numbers.astype("<u2").tobytes()))


def _card_groups(
    design: Design, counts: Counts, metrics: Sequence[Metric], key: bytes, distinctive: bool
) -> CardGroups | None:
    group, domains = card_grouping(design, key)
    if not domains:
        return None
    sizes = Counts(counts.sentences, gold_sizes(design.corpus))
    by_group = sizes.sum_by(group, len(domains), sizes.columns)
    tokens, sentences, answers = map(_plain, by_group.columns.values())
    sums = counts.sum_by(group, len(domains), count_columns(metrics))
    columns = {}
    for metric in metrics:
        for name, column in card_columns(metric, sums).items():
            columns[name] = _plain(column)
    digest = hashlib.sha256(key + group.astype("<i8").tobytes()).hexdigest()[:16] if distinctive else ""
    return CardGroups(digest, domains, tokens, sentences, answers, columns)


def _plain(column: np.ndarray) -> list[Any]:
    is_whole = (column == column.round()) & (np.abs(column) <= MAX_COUNT)
    return (column.astype(np.int64) if is_whole.all() else column).tolist()


def _gives_labels(counts: Counts, metrics: Sequence[Metric]) -> bool:
    return bool(counts.predicted_labels) or any(map(counts.labels, count_columns(metrics)))


def _label_shares(design: Design) -> dict[str, float]:
    if not (answers := design.corpus.answers):
        return {}
    totals = answers.sum_by(design.scored_sentences.astype(int) - 1, 1)[0]
    shares = zip(answers.labels, (totals / totals.sum()).tolist(), strict=True)
    return {label: round(share, 4) for label, share in sorted(shares) if share}
