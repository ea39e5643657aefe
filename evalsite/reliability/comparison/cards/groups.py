"""Shuffled groups of whole documents, each from one domain and too large to give answers away."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalsite.common.arrays import Floats, Ints
from evalsite.reliability.intervals.jackknife import FEWEST_DF, deletion_effects
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Sums

FEWEST_SENTENCES = 20
# A group without entities or errors would give the answer for each of its tokens.
FEWEST_ANSWERS = 5
# A domain is named only if it fills enough groups to show its own variance.
FEWEST_GROUPS_IN_DOMAIN = 3
MAX_DOMAINS = 20
GROUPS = 40
GROUPS_IN_DOMAIN = 8
# What a group holds of the gold, beside a system's counts. The prefix keeps a technology's columns apart.
TOKENS = "#tokens"
SENTENCES = "#sentences"
ANSWERS = "#answers"

Statistic = Callable[[Sums], Floats]


def cut_groups(design: Design, seed: int) -> tuple[Ints, list[str | None]]:
    """Each sentence's group, or -1, and each group's domain. A tiny corpus has no groups."""
    corpus = design.corpus
    random = np.random.PCG64(seed)
    document = design.separate_documents()
    place = np.argsort(random.random_raw(int(document.max()) + 1))[document]
    left = design.scored_sentences.copy()

    def cut(sentences: Ints) -> Ints:
        wanted = max(round(GROUPS * len(sentences) / corpus.sentences), GROUPS_IN_DOMAIN)
        return _fill(corpus, sentences, place[sentences], wanted)

    parts: list[tuple[str | None, Ints, Ints]] = []
    if (domain := corpus.marks.domain) is not None:
        for index in np.argsort(-np.bincount(domain[left]), kind="stable")[:MAX_DOMAINS]:
            sentences = np.flatnonzero(left & (domain == index))
            if len(sentences) and (found := cut(sentences)).max() + 1 >= FEWEST_GROUPS_IN_DOMAIN:
                parts.append((corpus.marks.domains[index], sentences, found))
                left[sentences] = False
    # The other domains go unnamed, together with as many of the smallest named ones as they need.
    while left.any():
        sentences = np.flatnonzero(left)
        if (found := cut(sentences)).min() >= 0:
            parts.append((None, sentences, found))
            break
        if not parts:
            break
        left[parts.pop()[1]] = True
    group = np.full(corpus.sentences, -1)
    domains: list[str | None] = []
    for name, members, found in parts:
        group[members] = found + len(domains)
        domains += [name] * (int(found.max()) + 1)
    return group, domains


def gold_sizes(corpus: Corpus) -> dict[str, Ints]:
    """For each sentence."""
    answers = corpus.answers.sentence if corpus.answers else np.zeros(0, int)
    return {
        TOKENS: corpus.tokens,
        SENTENCES: np.ones(corpus.sentences, int),
        ANSWERS: np.bincount(answers, minlength=corpus.sentences),
    }


def _fill(corpus: Corpus, sentences: Ints, place: Ints, wanted: int) -> Ints:
    """Documents join a group in the order of `place` until it holds enough. All -1 if they never do."""
    needs: list[tuple[np.ndarray, int]] = [
        (np.ones(len(sentences)), max(FEWEST_SENTENCES, len(sentences) // wanted))
    ]
    if corpus.answers and corpus.one_answer_each:
        labels = corpus.answers.label[sentences]
        commonest = labels == np.bincount(labels).argmax()
        needs += [(commonest * 1.0, FEWEST_ANSWERS), (~commonest * 1.0, FEWEST_ANSWERS)]
    elif corpus.answers:
        needs.append((gold_sizes(corpus)[ANSWERS][sentences] * 1.0, FEWEST_ANSWERS))
    running = [(np.append(0, np.bincount(place, amounts).cumsum()), least) for amounts, least in needs]
    stops = [0]
    while True:
        stop = max(int(np.searchsorted(held, held[stops[-1]] + least)) for held, least in running)
        if stop >= len(running[0][0]):
            # What is left over joins the last group.
            return np.searchsorted(stops[:-1], place, side="right") - 1
        stops.append(stop)


@dataclass(frozen=True, eq=False)
class Groups:
    """A system's counts and the gold's sizes, by group."""

    sums: Sums
    domains: Sequence[str | None]

    @cached_property
    def strata(self) -> dict[str | None, Sums]:
        """The sums of each domain's groups, by its name in lower case."""
        members = defaultdict(list)
        for group, name in enumerate(self.domains):
            members[name and name.casefold()].append(group)
        return {name: self.sums.take(np.array(groups)) for name, groups in members.items()}

    def tokens(self, domain: str | None) -> float:
        return max(float(self.strata[domain][TOKENS].sum()), 1.0)

    def measure(
        self, statistic: Statistic, mix: dict[str, float] | None = None
    ) -> tuple[float, float, float]:
        """A statistic, its jackknife variance within domains, and its degrees of freedom.

        `mix` gives the share of the tokens that each domain is to have. Others are left out.
        """
        domains: list[str | None] = list(mix or self.strata)
        size = sum(map(self.tokens, domains))

        def weighted(domain: str | None, sums: Sums) -> Sums:
            if not mix or domain is None:
                return sums
            weight = mix[domain] * size / np.maximum(sums[TOKENS], 1)
            return sums.map(lambda column: (column.T * weight).T)

        parts = {domain: weighted(domain, self.strata[domain].total()) for domain in domains}
        first, *rest = parts.values()
        total = sum(rest, first)
        variances = []
        df = []
        for domain, part in parts.items():
            groups = self.strata[domain]
            others = total - part
            effects = deletion_effects(lambda sums: statistic(weighted(domain, sums) + others), groups)  # noqa: B023
            spare = len(effects) - 1
            variances.append(effects.var() * spare if spare else effects[0] ** 2)
            df.append(max(spare, 1))
        variance = float(sum(variances))
        # Satterthwaite's approximation.
        pooled = variance**2 / (np.square(variances) / df).sum() if variance > 1e-100 else FEWEST_DF
        return float(statistic(total)), variance, max(float(pooled), FEWEST_DF)
