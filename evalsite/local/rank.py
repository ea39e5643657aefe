"""`evalsite.rank`: a league table of systems, from cards and reported scores on many corpora."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import asdict

from evalsite.common.errors import InputError, quote
from evalsite.common.saving import write_file
from evalsite.common.user_values import Typed
from evalsite.local.compare import flattened
from evalsite.local.compare_cards import gather_contenders
from evalsite.local.result import Result
from evalsite.reliability.comparison.league import exports
from evalsite.reliability.comparison.league.advice import next_evaluation, runnable_systems
from evalsite.reliability.comparison.league.descriptions import (
    NextEvaluation,
    describe_advice,
    describe_league,
)
from evalsite.reliability.comparison.league.ranking import League
from evalsite.reliability.portable.prediction import tolerance_for
from evalsite.scoring.files.sources import PathLike


@dataclass(frozen=True, repr=False)
class LeagueResult(Result):
    league: League

    @cached_property
    def next_evaluation(self) -> NextEvaluation | None:
        corpora = np.ones(len(self.league.grid.corpora), bool)
        advice = next_evaluation(self.league, runnable_systems(self.league), corpora)
        return describe_advice(self.league, advice) if advice else None

    def _described(self) -> object:
        return {
            **asdict(describe_league(self.league)),
            "next_evaluation": self.next_evaluation,
            "signature": self.league.contenders[0].signature,
        }

    def records(self) -> list[dict[str, Any]]:
        return exports.league_table(self.league).records()

    def save(self, folder: PathLike) -> None:
        """Write the plot as SVG and PDF, and each table as CSV and LaTeX."""
        for file in exports.FILES:
            write_file(Path(folder, file), exports.export(self.league, file))


def rank(
    *sources: Any,
    technology: str | None = None,
    metric: str | None = None,
    options: Mapping[str, object] | None = None,
    tolerance: Typed | None = None,
    same_population: bool = False,
) -> LeagueResult:
    """Rank systems over all the corpora on which any of them was scored.

    Each source is a card, a table of reported scores (a file or a DataFrame), one such score, as in
    `{"system": "x", "corpus": "y", "score": 0.91}`, or a list of these. Scores of one name are one system.
    """
    contenders = gather_contenders(list(flattened(sources)), technology, metric, options, for_league=True)
    tolerance = tolerance_for(contenders[0].metric, tolerance)
    league = League(contenders, same_population=same_population, tolerance=tolerance)
    for first, later in league.grid.repeats:
        places = " and ".join(filter(None, (contenders[first].source, contenders[later].source)))
        corpus = league.grid.corpora[league.grid.corpus[first]]
        cause = f"{quote(contenders[first].system)} has two scores on {quote(corpus)}"
        raise InputError(
            f"{cause}: {places}." if places else f"{cause}.",
            "Keep one or their mean. If they are of two systems, give them different names.",
        )
    return LeagueResult(league)
