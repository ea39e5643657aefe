"""A leaderboard's systems as a pilot: for a study, and for planning how much data the task needs."""

from collections.abc import Iterator, Mapping, Sequence

from django.db.models import QuerySet

from evalsite.common.errors import quote
from evalsite.common.user_values import Typed, read_count
from evalsite.reliability.planning.from_pilot import Plan
from evalsite.reliability.portable.prediction import usable_tolerance
from evalsite.reliability.sampling.design import Design
from evalsite.reliability.test_set import ScoredSystems
from evalsite.scoring.counts import Counts
from tasks.disclosure import Viewer
from tasks.models import Evaluation, GoldVersion, Leaderboard
from tasks.services.common.access import find_leaderboard, require_organiser
from tasks.services.common.errors import Conflict
from tasks.services.common.validation import FieldError, about
from tasks.services.golds.parsing import load_gold
from tasks.services.leaderboards.shown_entries import ranked_under
from tasks.services.submissions.estimates import models_of

# A plan is made while its organiser waits. A study plans for every system.
MOST_PLANNED_SYSTEMS = 12


class StoredCounts(Mapping[str, Counts]):
    """Counts by the names of their systems. They stay packed until asked for, so hundreds fit in memory."""

    def __init__(self, evaluations: QuerySet[Evaluation], columns: Sequence[str], design: Design) -> None:
        self._design = design
        self._columns = columns
        self._packed: dict[str, bytes] = {}
        fields = ("submission", "submission__team__name", "submission__name", "counts")
        for number, team, system, counts in evaluations.values_list(*fields):
            name = f"{team or 'Baseline'}: {system}"
            self._packed[f"{name} ({number})" if name in self._packed else name] = bytes(counts)

    def __getitem__(self, name: str) -> Counts:
        return self._design.own_counts(Counts.from_bytes(self._packed[name], self._columns))

    def __iter__(self) -> Iterator[str]:
        return iter(self._packed)

    def __len__(self) -> int:
        return len(self._packed)


def ranked_evaluations(leaderboard: Leaderboard) -> QuerySet[Evaluation]:
    """The baselines and the teams' primary entries: what the leaderboard's own model is fitted on."""
    ranked = ranked_under(leaderboard.gold_id)
    if not ranked.exists():
        raise Conflict("No system has been scored on this leaderboard yet. Add a baseline first.")
    return ranked


def shown_metric(gold: GoldVersion, key: str | None) -> str:
    """One of the leaderboard's columns; by default the one that ranks."""
    chosen = (key or gold.ranking_metric).strip().lower()
    if chosen not in gold.metrics:
        fix = f"Choose from: {', '.join(gold.metrics)}."
        raise FieldError("metric", f"This leaderboard has no metric {quote(chosen)}.", fix)
    return chosen


def plan_task(
    viewer: Viewer,
    *,
    phase: str | None = None,
    track: str | None = None,
    metric: str | None = None,
    tolerance: Typed | None = None,
    tokens: Typed | None = None,
) -> Plan:
    """A plan for organisers, from the baselines or else the teams' earliest entries. It works on a draft."""
    leaderboard = find_leaderboard(require_organiser(viewer), phase, track)
    key = shown_metric(leaderboard.gold, metric)
    ranked = ranked_evaluations(leaderboard)
    baselines = ranked.filter(submission__team=None)
    pilot = (baselines if baselines.exists() else ranked)[:MOST_PLANNED_SYSTEMS]
    parsed = load_gold(leaderboard.gold)
    chosen = parsed.technology.metric(key)
    if tolerance is None:
        tolerance = parsed.tolerance(chosen)
    else:
        with about("tolerance"):
            tolerance = usable_tolerance(tolerance, chosen.scale)
    if isinstance(tokens, str):
        with about("tokens"):
            tokens = read_count(tokens, parsed.technology.size_noun)
    scored = ScoredSystems(parsed, chosen, StoredCounts(pilot, chosen.columns, parsed.design), tolerance)
    return scored.plan(models_of(leaderboard.fit).get(key), tokens)
