"""A board as it is seen: its scores, which of them are one system or one corpus, and their league."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

import msgspec
import numpy as np
from django.contrib.auth.models import AnonymousUser

from evalsite.common.errors import InputError
from evalsite.reliability.comparison.league.advice import next_evaluation
from evalsite.reliability.comparison.league.descriptions import NextEvaluation, describe_advice
from evalsite.reliability.comparison.league.ranking import League
from evalsite.reliability.comparison.unshared.contenders import (
    Contender,
    name_key,
    require_one_signature,
    with_languages_apart,
)
from evalsite.reliability.comparison.unshared.pairs import UnsharedComparison
from evalsite.scoring.technology import Technology
from tasks.disclosure import Actor, Viewer
from tasks.models.boards import Board, BoardItem
from tasks.services.comparisons.board_contenders import BoardScores, Placed
from tasks.services.setup.schedule import why_closed

# With more scores, they are compared only as systems.
MOST_SCORES_IN_PAIRS = 20
Choices = list[tuple[int, str]]


class BoardAdvice(NextEvaluation, frozen=True):
    # The slug of the task to submit to, if the corpus is a hosted one.
    task: str | None


@dataclass(frozen=True)
class BoardView:
    """A shared board holds what a visitor may see, for its owner too."""

    board: Board
    user: Actor
    # In the order of the league's contenders.
    scores: list[Placed]
    # Each item that is left out, with the reason. That is empty for a result that may not be seen.
    reasons: dict[BoardItem, str]
    league: League | None

    @property
    def is_owner(self) -> bool:
        return self.board.owner_id == self.user.pk

    @property
    def items(self) -> list[BoardItem]:
        return [score.item for score in self.scores]

    @property
    def left_out(self) -> list[BoardItem]:
        return list(self.reasons)

    @property
    def problem(self) -> str:
        return " ".join(dict.fromkeys(filter(None, self.reasons.values())))

    @property
    def technology(self) -> Technology[Any] | None:
        return self.league.contenders[0].technology if self.league else None

    @cached_property
    def comparison(self) -> UnsharedComparison | None:
        """The scores in pairs, if they are few."""
        league = self.league
        if league is None or len(league.contenders) > MOST_SCORES_IN_PAIRS:
            return None
        return UnsharedComparison(
            league.contenders, same_population=league.same_population, tolerance=league.tolerance
        )

    @cached_property
    def advice(self) -> BoardAdvice | None:
        """What to evaluate next. It is for the owner alone, since it tells which systems are theirs."""
        if self.league is None or not self.is_owner:
            return None
        grid = self.league.grid
        own_systems = np.zeros(len(grid.systems), bool)
        is_open = np.ones(len(grid.corpora), bool)
        tasks = {}
        own_view = cache(partial(Viewer.find, self.user))
        for score, system, corpus in zip(self.scores, grid.system, grid.corpus, strict=True):
            if score.item.kind == BoardItem.Kind.CARD:
                own_systems[system] = True
            if score.hosted:
                viewer = own_view(score.hosted.slug)
                if viewer and viewer.sees_submission(score.hosted.submission):
                    own_systems[system] = True
                is_open[corpus] = bool(viewer and not why_closed(viewer, score.hosted.leaderboard))
                tasks[corpus] = score.hosted.slug
        if not own_systems.any():
            own_systems = np.bincount(grid.system, [not score.hosted for score in self.scores]) > 0
        advice = next_evaluation(self.league, own_systems, is_open)
        if advice is None:
            return None
        described = describe_advice(self.league, advice)
        return BoardAdvice(**msgspec.structs.asdict(described), task=tasks.get(advice.corpus))

    def link_choices(self, item: BoardItem) -> tuple[Choices, Choices]:
        """The other systems, and the other corpora, each by one of its items."""
        if self.league is None:
            return [], []
        grid = self.league.grid
        return (
            self._choices(item, item.same_system_id, grid.system.tolist(), grid.systems),
            self._choices(item, item.same_corpus_id, grid.corpus.tolist(), grid.corpora),
        )

    def _choices(self, item: BoardItem, chosen: int | None, places: list[int], names: list[str]) -> Choices:
        place_of = {score.item.pk: place for score, place in zip(self.scores, places, strict=True)}
        first_items: dict[int, int] = {}
        for pk, place in place_of.items():
            if place != place_of.get(item.pk):
                first_items.setdefault(place, pk)
        choices = {pk: names[place] for place, pk in first_items.items()}
        if chosen:
            choices[chosen] = names[place_of[chosen]] if chosen in place_of else "A score that is left out"
        return sorted(choices.items(), key=lambda choice: choice[1].casefold())


def view_of(user: Actor, board: Board) -> BoardView:
    reader = BoardScores(AnonymousUser() if board.link_key else user, board.metric or None)
    scores = []
    reasons = {}
    for item in board.items.all():
        try:
            score = reader.place(item)
        except InputError as error:
            reasons[item] = str(error)
            continue
        if score:
            scores.append(score)
        else:
            reasons[item] = ""
    scores = linked(_of_one_signature(scores, reasons))
    if not scores:
        return BoardView(board, user, [], reasons, None)
    # The strictest task's, so that no pair is equivalent here and not on its task.
    tolerance = min((score.hosted.tolerance for score in scores if score.hosted), default=None)
    contenders = [score.contender for score in scores]
    try:
        league = League(contenders, same_population=board.same_population, tolerance=tolerance, rounded=True)
    except InputError as error:
        reasons |= {score.item: str(error) for score in scores}
        return BoardView(board, user, [], reasons, None)
    return BoardView(board, user, scores, reasons, league)


def linked(scores: Sequence[Placed]) -> list[Placed]:
    """The scores under the names that make them one system, and one corpus, where the owner says so."""
    contenders = with_languages_apart(_without_teams(scores))
    position = {score.item.pk: at for at, score in enumerate(scores)}
    for at, score in enumerate(scores):
        if (other := position.get(score.item.same_system_id or 0)) is not None:
            _join_systems(contenders, at, other)
        if (other := position.get(score.item.same_corpus_id or 0)) is not None:
            _join_corpora(contenders, at, other)
    return [replace(score, contender=each) for score, each in zip(scores, contenders, strict=True)]


def _of_one_signature(scores: list[Placed], reasons: dict[BoardItem, str]) -> list[Placed]:
    """The scores of the commonest signature. The others, whose task has changed, join `reasons`."""
    uses = Counter(score.contender.signature for score in scores)
    usual = max(scores, key=lambda score: uses[score.contender.signature], default=None)
    kept = []
    for score in scores:
        try:
            require_one_signature([(usual or score).contender, score.contender])
            kept.append(score)
        except InputError as error:
            reasons[score.item] = error.problems[0].cause
    return kept


def _without_teams(scores: Sequence[Placed]) -> list[Contender]:
    """A hosted system goes by its own name where a card or a paper has that name, and only one team does."""
    elsewhere = {name_key(score.contender.system) for score in scores if not score.hosted}
    full_names = defaultdict(set)
    for score in scores:
        if score.hosted:
            full_names[name_key(score.hosted.name)].add(score.contender.system)
    contenders = [score.contender for score in scores]
    for at, score in enumerate(scores):
        if score.hosted and (key := name_key(score.hosted.name)) in elsewhere and len(full_names[key]) == 1:
            contenders[at] = replace(score.contender, system=score.hosted.name)
    return contenders


def _join_systems(contenders: list[Contender], own: int, other: int) -> None:
    key = name_key(contenders[own].system)
    name = contenders[other].system
    for at, contender in enumerate(contenders):
        if name_key(contender.system) == key:
            contenders[at] = replace(contender, system=name)


def _join_corpora(contenders: list[Contender], own: int, other: int) -> None:
    first = contenders[own].corpus
    second = contenders[other].corpus
    name = second.name or first.name
    fingerprint = second.fingerprint or first.fingerprint or f"joined-{other}"
    for at, contender in enumerate(contenders):
        if at in (own, other) or contender.corpus.is_same(first) or contender.corpus.is_same(second):
            corpus = msgspec.structs.replace(contender.corpus, name=name, fingerprint=fingerprint)
            contenders[at] = replace(contender, corpus=corpus)
