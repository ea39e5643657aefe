"""A leaderboard as plain data, with nothing in it that its viewer may not see."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, ClassVar

import msgspec

from evalsite.common.scales import Scale
from evalsite.reliability.comparison.standings import Standing
from evalsite.reports.precision import describe_precision
from evalsite.reports.scores import Score, ShownScore
from tasks.models import Entry
from tasks.services.leaderboards.paging import Page


class EarlierScore(msgspec.Struct, frozen=True):
    """On the metric that ranked at the time."""

    metric: str
    score: Score
    # As people read it, with the metric's title.
    text: str


class ShownChange(msgspec.Struct, frozen=True):
    """A dated note of a change to a leaderboard's results."""

    # correction, settings or results; and that in words.
    kind: str
    title: str
    reason: str
    at: datetime
    # On a submission: its score until then, where the viewer may see it.
    earlier: EarlierScore | None = None


class Row(msgspec.Struct, kw_only=True):
    # Equal scores, as shown, share a rank. None for a contrastive, disqualified or unranked entry.
    rank: int | None = None
    team: str
    name: str
    # By the metric's key.
    metrics: dict[str, Score]
    # The ranks that it may truly have, and its group, whose rows all beat later groups. None until a refit.
    best_rank: int | None = None
    worst_rank: int | None = None
    group: int | None = None
    # In results that rank on a hidden part: the scores on the public part and on the whole gold, and
    # whether the public score is better than the hidden one by more than their intervals explain.
    public_metrics: dict[str, Score] = {}
    whole_metrics: dict[str, Score] = {}
    public_exceeds_hidden: bool = False
    baseline: bool = False
    # Whether its sender could read the gold.
    by_organiser: bool = False
    anonymous: bool = False
    # None for a baseline, and for a team that is anonymous to this viewer.
    team_id: int | None = None
    # None in an overall ranking.
    submission_id: int | None = None
    submitted_at: datetime | None = None
    description: str = ""
    link: str = ""
    # From before the last correction or change of settings.
    earlier: EarlierScore | None = None
    # In an overall ranking: its submission's id in each track that it entered, and the tracks that it lacks.
    submissions: dict[str, int] = {}
    missing: list[str] = []
    # Why it is disqualified.
    reason: str = ""

    def take_range(self, placed: Standing | Entry) -> None:
        self.best_rank = placed.best_rank
        self.worst_rank = placed.worst_rank
        self.group = placed.group


class Column(msgspec.Struct):
    key: str
    title: str
    scale: Scale
    # The largest half-width of a reliable score. None where it is relative, as the scale says.
    tolerance: float | None
    signature: str = ""
    # What `tokens` and `tokens_needed` count: rows, for classification.
    size_noun: str = "tokens"
    # These two are the scale's.
    kind: str = ""
    higher_is_better: bool = True

    def __post_init__(self) -> None:
        self.kind = self.scale.kind
        self.higher_is_better = self.scale.higher_is_better

    def display(self, value: float | None) -> str:
        return self.scale.display_score(value)

    def cell(self, row: Row) -> str:
        """The row's value in this column, as people read it."""
        return self.display(row.metrics[self.key]["value"])

    def merit(self, row: Row) -> float:
        """Larger for a row that does better in this column."""
        return self.scale.merit(row.metrics[self.key]["value"])

    def precision(self, rows: Iterable[Row]) -> str:
        """How precisely the test set measures these rows, in sentences."""
        scores = (row.metrics[self.key] for row in rows)
        return describe_precision(scores, self.scale, self.size_noun, self.tolerance)

    def show(self, score: Mapping[str, Any]) -> ShownScore:
        return ShownScore.of(score, self.scale, self.size_noun, self.tolerance)

    @property
    def shown_tolerance(self) -> str:
        return self.scale.display_tolerance(self.tolerance)


class ModelFacts(msgspec.Struct, frozen=True):
    """Of the model behind one column. They tell nothing of any unit."""

    version: int
    systems: int
    frozen: bool
    # documents, passages, sentences, blocks or label blocks, and how many are scored, if that may be known.
    grouping: str
    documents: int | None
    # Why the column's intervals do not come from the model.
    problem: str | None
    # Its verification on the hidden units.
    units: int | None
    share_held: float | None


class Standings(msgspec.Struct, kw_only=True):
    ROW_LISTS: ClassVar[tuple[str, ...]] = ("rows", "contrastive", "unranked", "disqualified")

    task: str
    phase: str
    phase_title: str
    # None for the overall ranking.
    track: str | None
    # For an overall ranking: its subset of the tracks, if any, and how its score is made, in sentences.
    subset: str | None = None
    rule: str = ""
    track_title: str
    # upcoming, open, closed or published.
    state: str
    columns: list[Column]
    ranking_metric: str
    sort: str
    # Why only organisers see the scores. Anyone else then gets no rows.
    hidden: str | None = None
    rows: list[Row] = []
    contrastive: list[Row] = []
    disqualified: list[Row] = []
    # In an overall ranking: those that lack a track, with their scores in the others.
    unranked: list[Row] = []
    # Where these four lists hold only one page of their rows.
    page: Page | None = None
    # Whether every pair of ranked rows is compared in full. While teams can vary them, some are not.
    paired: bool = False
    # The domain that the scores are from, and those that this viewer may choose.
    domain: str | None = None
    domains: list[str] = []
    # Of the scored data; to two digits while the gold is live.
    tokens: int | None = None
    # The part of the gold that the scores are from: whole, public or hidden.
    part: str = "whole"
    validation: str | None = None
    gold_version: int | None = None
    notes: list[str] = []
    # Oldest first.
    changes: list[ShownChange] = []
    # By the metric's key. Empty before the first fit.
    models: dict[str, ModelFacts] = {}
    # Whether a refit is still to place a new row, and whether a corrected gold is about to take over.
    ranges_pending: bool = False
    rescoring: bool = False

    def column(self, key: str) -> Column:
        return next(column for column in self.columns if column.key == key)

    @property
    def ranking(self) -> Column:
        return self.column(self.ranking_metric)

    def why_method(self, key: str, method: str) -> str:
        """Where one interval came from, in a sentence or two."""
        facts = self.models.get(key)
        if method == "combined":
            return "Combined from the tracks' intervals, allowing for tracks that share their text."
        if method == "none":
            return "This score has no interval."
        if method == "counts":
            return "There are too few hits, misses or documents for a model, so this comes from the counts."
        if method == "model":
            return "Predicted by the model of how scores vary between units of this corpus."
        if self.domain:
            return "The model is for the whole corpus, so one domain gets the jackknife over its documents."
        if facts is None:
            return "No model has been fitted yet, so this interval is the jackknife over documents."
        return facts.problem or (
            "This system varies between documents much more, or much less, than the model predicts, "
            "so it gets its own jackknife."
        )

    def rank_rows(self) -> None:
        """Number the rows by the ranking metric, then order them by `sort`."""
        merit = self.ranking.merit
        self.rows.sort(key=merit, reverse=True)
        first: dict[float, int] = {}
        for place, row in enumerate(self.rows, 1):
            row.rank = first.setdefault(merit(row), place)
            if row.best_rank and row.worst_rank:
                # Rows may have come or gone since the ranges were worked out.
                row.best_rank = min(row.best_rank, row.rank)
                row.worst_rank = min(max(row.worst_rank, row.rank), len(self.rows))
        for rows in (self.rows, self.contrastive):
            rows.sort(key=self.column(self.sort).merit, reverse=True)
