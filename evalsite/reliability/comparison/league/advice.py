"""The one further evaluation that would tell most about a league's open pairs."""

from dataclasses import dataclass

import numpy as np

from evalsite.common.arrays import Bools
from evalsite.reliability.comparison.league.ranking import League


@dataclass(frozen=True)
class Advice:
    system: int
    # None for a further corpus, on which both the system and its rival are to be scored.
    corpus: int | None
    # The other system of the open pair that it helps most.
    rival: int


def runnable_systems(league: League) -> Bools:
    """Whoever has a system's card has the system. Without any card, each may be the user's."""
    has_card = np.bincount(league.grid.system, [each.origin == "card" for each in league.contenders]) > 0
    return has_card if has_card.any() else ~has_card


def next_evaluation(league: League, systems: Bools, corpora: Bools) -> Advice | None:
    """Among these systems and corpora, the score that takes the most variance from pairs that are open."""
    chance = league.probability
    doubt = chance * (1 - chance) * (league.verdicts == "cannot tell")
    np.fill_diagonal(doubt, 0)
    doubt[~systems] = 0
    if league.is_one_population or not doubt.any():
        return None
    effects = league.effects
    count = len(systems)
    covariance = effects.covariance
    variance = covariance.diagonal()
    system, rival = np.unravel_index(doubt.argmax(), doubt.shape)
    best = Advice(int(system), None, int(rival))
    most = 0.0
    for own in np.flatnonzero(doubt.any(axis=1)).tolist():
        places = np.flatnonzero(corpora & ~league.grid.filled[own])
        if not len(places):
            continue
        # Of each effect with each possible new score.
        with_score = covariance[:, [own]] + covariance[:, count + places]
        of_score = with_score[own] + with_score[count + places, np.arange(len(places))]
        of_pair = np.maximum(variance[own] + variance[:count] - 2 * covariance[own, :count], 1e-200)
        removed = (with_score[own] - with_score[:count]) ** 2 / (of_score + effects.interaction[own])
        gain = removed * (doubt[own] / of_pair)[:, None]
        place = int(gain.sum(axis=0).argmax())
        if gain[:, place].sum() > most:
            most = gain[:, place].sum()
            best = Advice(own, int(places[place]), int(gain[:, place].argmax()))
    return best


def advice_in_words(league: League, advice: Advice) -> str:
    system = league.grid.systems[advice.system]
    rival = league.grid.systems[advice.rival]
    if advice.corpus is None:
        return f"What would help most: score {system} and {rival} on one further corpus."
    corpus = league.grid.corpora[advice.corpus]
    return (
        f"What would help most: score {system} on {corpus}. That tells most about {system} against {rival}."
    )
