"""A league as the JSON of the command and of the REST API, with each pair's answer in words."""

from collections.abc import Iterable
from itertools import combinations, pairwise
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from evalsite.common.scales import none_if_nan
from evalsite.reliability.comparison.league.advice import Advice, advice_in_words
from evalsite.reliability.comparison.league.one_corpus import independent_differences
from evalsite.reliability.comparison.league.ranking import League
from evalsite.reliability.comparison.probabilities import chance_in_words
from evalsite.reliability.comparison.unshared.explanations import FURTHER_CORPORA, explain_pair, origin_notes
from evalsite.reliability.comparison.verdicts import (
    Difference,
    Verdict,
    headline,
    signed,
    signed_range,
    verdict,
)

MOST_NAMED = 5


class LeagueSystem(Struct, frozen=True):
    name: str
    rank: int
    best_rank: int
    worst_rank: int
    value: Annotated[float, Meta(description="Its score on the average corpus.")]
    low: float | None
    high: float | None
    corpora: Annotated[int, Meta(description="The number of corpora on which it was scored.")]
    linked_group: Annotated[int, Meta(description="Shared corpora join the systems of one group.")]


class LeagueCorpus(Struct, frozen=True):
    name: str
    language: str
    value: Annotated[float, Meta(description="What the average system would score on it.")]
    scores: Annotated[dict[str, float], Meta(description="As given, by system.")]


class OnOneCorpus(Difference, frozen=True):
    corpus: str
    paired: bool


class LeaguePair(Difference, frozen=True):
    a: str
    b: str
    probability: Annotated[float, Meta(description="That a is better than b, on what `about` names.")]
    shared_corpora: int
    on_one_corpus: OnOneCorpus | None
    explanation: str


class NextEvaluation(Struct, frozen=True):
    system: str
    corpus: Annotated[str | None, Meta(description="Null for a further corpus, for both systems.")]
    rival: str
    explanation: str


class DescribedLeague(Struct, frozen=True):
    metric: str
    about: str
    systems: list[LeagueSystem]
    corpora: list[LeagueCorpus]
    pairs: list[LeaguePair]
    notes: list[str]


def describe_league(league: League) -> DescribedLeague:
    pairs = combinations(range(len(league.grid.systems)), 2)
    return DescribedLeague(
        league.metric.key,
        about(league),
        league_systems(league),
        league_corpora(league),
        league_pairs(league, pairs),
        league_notes(league),
    )


def about(league: League) -> str:
    """What the probabilities and the intervals of differences hold for."""
    if not league.is_one_population:
        return FURTHER_CORPORA
    corpora = "this corpus" if len(league.grid.corpora) == 1 else "these corpora"
    return f"more text like that of {corpora}"


def league_systems(league: League) -> list[LeagueSystem]:
    """In the order given."""
    systems = []
    for system, (name, standing) in enumerate(zip(league.grid.systems, league.standings, strict=True)):
        value, low, high = league.system_scores[:, system].tolist()
        systems.append(
            LeagueSystem(
                name,
                standing.rank,
                standing.best_rank,
                standing.worst_rank,
                value,
                none_if_nan(low),
                none_if_nan(high),
                corpora=int(league.grid.filled[system].sum()),
                linked_group=int(league.linked_group[system]) + 1,
            )
        )
    return systems


def league_corpora(league: League) -> list[LeagueCorpus]:
    grid = league.grid
    corpora = []
    for name, facts, value in zip(
        grid.corpora, grid.corpus_facts, league.corpus_scores.tolist(), strict=True
    ):
        corpora.append(LeagueCorpus(name, facts.language, value, {}))
    for contender, system, corpus in zip(league.contenders, grid.system, grid.corpus, strict=True):
        corpora[corpus].scores[grid.systems[system]] = contender.value
    return corpora


def league_pairs(league: League, pairs: Iterable[tuple[int, int]]) -> list[LeaguePair]:
    names = league.grid.systems
    subject = about(league)
    shared = _SharedCorpora(league)
    pairs = list(pairs)
    chances = league.probability.tolist()
    found: list[list[Verdict]] = league.verdicts.tolist()
    described = []
    for (a, b), (difference, low, high) in zip(pairs, league.differences(pairs), strict=True):
        direct, lead = shared.answer(a, b)
        sentences = [lead, f"On {subject}, {chance_in_words(chances[a][b], names[a], names[b])}."]
        if league.two_scores:
            explanation = explain_pair(league.two_scores, league.two_scores.pairs[0])
            sentences = [explanation.summary, explanation.probability]
            sentences += [*explanation.reasons, explanation.if_alike]
        described.append(
            LeaguePair(
                names[a],
                names[b],
                chances[a][b],
                shared.count[a][b],
                direct,
                " ".join(filter(None, sentences)),
                difference=difference,
                low=none_if_nan(low),
                high=none_if_nan(high),
                verdict=found[a][b],
            )
        )
    return described


def listed_pairs(league: League, most_systems: int) -> list[LeaguePair]:
    """Every pair in order of rank or, with more systems than this, only neighbours in the table."""
    if len(league.order) > most_systems:
        return league_pairs(league, pairwise(league.order))
    return league_pairs(league, combinations(league.order, 2))


def describe_advice(league: League, advice: Advice) -> NextEvaluation:
    grid = league.grid
    corpus = None if advice.corpus is None else grid.corpora[advice.corpus]
    return NextEvaluation(
        grid.systems[advice.system], corpus, grid.systems[advice.rival], advice_in_words(league, advice)
    )


def league_notes(league: League) -> list[str]:
    grid = league.grid
    notes = origin_notes(league.contenders)
    if league.failed.any():
        runs = [
            f"{grid.systems[grid.system[at]]} on {grid.corpora[grid.corpus[at]]}"
            for at in np.flatnonzero(league.failed)
        ]
        notes.append(
            f"A score of 1% or less is taken for a failed run, "
            f"and counts only if its system has no other: {_some(runs)}."
        )
    if (groups := int(league.linked_group.max()) + 1) > 1 and not league.is_one_population:
        notes.append(
            f"No shared corpus links these {groups} groups of systems. Between groups, "
            "a harder corpus cannot be told from a worse system, so the order is little more than a guess."
        )
    if grid.repeats:
        repeated = [grid.systems[grid.system[later]] for _, later in grid.repeats]
        notes.append(
            f"A second score of one name on one corpus stands as a system of its own: {_some(repeated)}."
        )
    if len(grid.systems) > 2:
        notes.append(
            "Each pair is judged by itself at 95%. Possible ranks correct for one system's own pairs."
        )
    return notes


def _some(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


class _SharedCorpora:
    """What the corpora on which both systems of a pair were scored say by themselves."""

    def __init__(self, league: League) -> None:
        self.league = league
        grid = league.grid
        self.worked = grid.filled & ~league.failed[grid.cells]
        merit = np.where(self.worked, league.scores[0][grid.cells], np.nan)
        if not league.scale.higher_is_better:
            merit = -merit
        self.count: list[list[int]] = (self.worked @ self.worked.T.astype(float)).astype(int).tolist()
        self.wins: list[list[int]] = [(own > merit).sum(axis=1).tolist() for own in merit]
        self.paired: dict[tuple[int, int], tuple[int, list[float]]] = {}
        for paired in league.paired:
            systems = grid.system[paired.positions].tolist()
            corpus = int(grid.corpus[paired.positions[0]])
            for first, second in zip(*np.nonzero(np.isfinite(paired.arm)), strict=True):
                figures = paired.difference[first, second] + paired.arm[first, second] * np.array([0, -1, 1])
                self.paired.setdefault((systems[first], systems[second]), (corpus, figures.tolist()))

    def answer(self, a: int, b: int) -> tuple[OnOneCorpus | None, str]:
        """The answer on one corpus, if there is one to give, and the sentence that leads the pair's."""
        count = self.count[a][b]
        if not count:
            return None, ""
        names = self.league.grid.systems
        direct = self._on_one_corpus(a, b)
        sentences = []
        if direct:
            metric = self.league.metric
            figures = signed(metric, direct.difference)
            if direct.low is None:
                sentences.append(f"On {direct.corpus}, {names[a]} minus {names[b]} is {figures}.")
            else:
                finding = headline(direct.verdict, names[a], names[b], opening=False)
                kind = "paired 95% interval" if direct.paired else "95% interval"
                ends = signed_range(metric, direct.low, direct.high)
                sentences.append(f"On {direct.corpus}, {finding}: {figures} ({kind} {ends}).")
        if count > 1:
            sentences.append(
                f"Of {count} shared corpora, "
                f"{names[a]} is ahead on {self.wins[a][b]} and {names[b]} on {self.wins[b][a]}."
            )
        return direct, " ".join(sentences)

    def _on_one_corpus(self, a: int, b: int) -> OnOneCorpus | None:
        league = self.league
        if (a, b) in self.paired:
            corpus, figures = self.paired[a, b]
        elif self.count[a][b] == 1:
            corpus = int((self.worked[a] & self.worked[b]).argmax())
            scores = league.scores[:, league.grid.cells[[a, b], corpus]]
            figures = independent_differences(scores)[:, 0, 1].tolist()
        else:
            return None
        difference, low, high = league.shown(np.array(figures)).tolist()
        return OnOneCorpus(
            league.grid.corpora[corpus],
            (a, b) in self.paired,
            difference=difference,
            low=none_if_nan(low),
            high=none_if_nan(high),
            verdict=verdict(league.metric, figures[1], figures[2], league.tolerance),
        )
