"""The one policy on who may see what, and when. Pages, endpoints, exports and cache keys all ask it.

Organisers see all of their own task. Operators are organisers only of the tasks that name them.
"""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, cast

from django.contrib.auth.models import AnonymousUser, User
from django.core.cache import caches
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from evalsite.common.display import roughly
from evalsite.common.errors import quote
from evalsite.common.scales import Scale
from evalsite.reports.scores import Score
from tasks.admission import VISITOR, Obstacle, registration_obstacle, team_obstacle
from tasks.models import (
    ChangeNote,
    Evaluation,
    GoldVersion,
    Leaderboard,
    Membership,
    Participant,
    Phase,
    Submission,
    Task,
    Team,
)
from tasks.services.common.errors import NotFound

Actor = User | AnonymousUser
# What the interval of a team's two successive submissions may be scaled by: two bits for each submission.
NARROWINGS = (0.3, 0.5, 0.7, 1.0)
# How far a long leaderboard may lag behind its results while more are being scored.
RUSH_SECONDS = 2
# A version that differs in size by more than this is another gold, and not a correction.
CORRECTED_SHARE = 0.05

# Nearly every request asks these two, and building them would be most of the cost of a cached page.
_TASK_BY_SLUG = """
    SELECT task.*, EXISTS (
        SELECT 1 FROM tasks_task_organisers WHERE task_id = task.id AND user_id = %s
    ) AS organised
    FROM tasks_task task WHERE slug = %s
"""
_PRESENT_TEAM = """
    SELECT team.* FROM tasks_team team JOIN tasks_membership member ON member.team_id = team.id
    WHERE member.task_id = %s AND member.user_id = %s AND member.left_at IS NULL
"""


def visible_tasks(user: Actor) -> QuerySet[Task]:
    """The tasks that this user may know of, each with `organised`. A draft exists only for its organisers."""
    organises = Task.organisers.through.objects.filter(task=OuterRef("pk"), user=user.pk or 0)
    return Task.objects.annotate(organised=Exists(organises)).filter(Q(draft=False) | Q(organised=True))


def rounded(estimate: Mapping[str, Any], scale: Scale) -> Score:
    """A score as it is shown. More digits would give away the counts behind it."""
    shown = {key: estimate[key] for key in Score.__annotations__ if key in estimate}
    if needed := shown.get("tokens_needed"):
        # Up to two digits. A third would say more of the interval's width than its bounds do.
        step = 10 ** max(len(str(needed)) - 2, 0)
        shown["tokens_needed"] = math.ceil(needed / step) * step
    for key in ("value", "low", "high"):
        if shown[key] is not None:
            shown[key] = scale.rounded(shown[key])
    return cast(Score, shown)


def _hides_from(phase: Phase, other: Phase) -> bool:
    """Whether a hidden part makes the other phase wait. Where both hold scores back, the later waits."""
    if not phase.hidden_share or phase == other:
        return False
    if other.blind or other.hidden_share:
        return _place_in_time(phase) < _place_in_time(other)
    return True


def _place_in_time(phase: Phase) -> tuple[float, int, int]:
    opens = phase.opens_at.timestamp() if phase.opens_at else -math.inf
    return opens, phase.position, phase.pk


def coarse_narrowing(narrowing: float) -> float:
    """The next step up, so that the interval is not the narrower for it."""
    return next((step for step in NARROWINGS if narrowing <= step), NARROWINGS[-1])


@dataclass
class Viewer:
    """One user's view of one task at one moment. Each fact costs a query when it is first needed."""

    user: Actor
    task: Task
    is_organiser: bool
    now: datetime = field(default_factory=timezone.now)

    @classmethod
    def of(cls, user: Actor, task: Task | str) -> "Viewer":
        """Reads the task afresh. Raises `NotFound` for one that this user may not know of."""
        slug = task if isinstance(task, str) else task.slug
        viewer = cls.find(user, slug)
        if viewer is None:
            raise NotFound(f"There is no task {quote(slug)}.")
        return viewer

    @classmethod
    def find(cls, user: Actor, slug: str) -> "Viewer | None":
        for task in Task.objects.raw(_TASK_BY_SLUG, [user.pk or 0, slug]) if slug.isprintable() else ():
            is_organiser = bool(task.organised)  # type: ignore[attr-defined]
            if is_organiser or not task.draft:
                return cls(user, task, is_organiser)
        return None

    def as_person(self, user: User) -> "Viewer":
        """Someone else as a participant of this task, even while it is a draft."""
        return Viewer(user, self.task, is_organiser=False, now=self.now)

    @cached_property
    def participant(self) -> Participant | None:
        return self.task.participants.filter(user=self.user.pk).first() if self.user.pk else None

    @cached_property
    def team(self) -> Team | None:
        if not self.user.pk:
            return None
        for team in Team.objects.raw(_PRESENT_TEAM, [self.task.pk, self.user.pk]):
            team.task = self.task
            return team
        return None

    @property
    def was_anonymous(self) -> bool:
        """Whether this user is in no team, and the last that they left was anonymous."""
        return self.team is None and self.participant is not None and self.participant.was_anonymous

    @property
    def obstacle(self) -> Obstacle | None:
        """What keeps this user from submitting and from acting for a team, whatever the phase."""
        if not self.user.is_authenticated:
            return VISITOR
        return team_obstacle(self.team) or registration_obstacle(self.task, self.participant)

    @cached_property
    def phases(self) -> list[Phase]:
        """The task's phases in order, each with `last_extension`."""
        phases = self.task.phases.annotate(last_extension=Max("extensions__closes_at"))
        return list(phases.order_by("position", "id"))

    @cached_property
    def leaderboards(self) -> list[Leaderboard]:
        leaderboards = Leaderboard.objects.filter(phase__task=self.task)
        return list(leaderboards.select_related("phase", "track", "gold").defer("gold__profile"))

    def leaderboards_in(self, phase_slug: str) -> list[Leaderboard]:
        return [each for each in self.leaderboards if each.phase.slug == phase_slug]

    @cached_property
    def cache_key(self) -> str:
        """Equal for two viewers, or two moments, only if their leaderboards are the same.

        In a rush, new results change it every `RUSH_SECONDS`. Any other change does so at once.
        """
        if self.is_organiser:
            audience = "organiser"
        else:
            audience = f"team{self.team.pk}" if self.team and self.team.anonymous else "public"
        # Time changes what is shown without changing any row.
        state = f"{self.task.pk}.{self.task.version}"
        moments = caches["pages"].get_or_set(f"moments:{state}", self._moments) or ()
        passed = sum(moment < self.now.timestamp() for moment in moments)
        rush = self.task.rush_until
        tick = min(self.now, rush).timestamp() // RUSH_SECONDS if rush else 0
        return f"{state}.{passed}.{tick}.{audience}"

    def _moments(self) -> list[float]:
        moments = []
        for phase in self.phases:
            moments += [phase.opens_at, phase.closes_at, phase.last_extension]  # type: ignore[attr-defined]
        return [moment.timestamp() for moment in moments if moment]

    def sees_scores(self, leaderboard: Leaderboard) -> bool:
        """Headline values and bounds, ranks and any order by score, for one's own entries as for others'."""
        return self.why_no_scores(leaderboard) is None

    def why_no_scores(self, leaderboard: Leaderboard) -> str | None:
        """Why this user does not see the leaderboard's scores."""
        return None if self.is_organiser else self.why_hidden(leaderboard)

    def why_hidden(self, leaderboard: Leaderboard) -> str | None:
        """Why only organisers see this leaderboard's scores, if that is so."""
        if leaderboard.phase.is_upcoming(self.now):
            return "This phase has not opened yet."
        if leaderboard.phase.is_still_blind:
            return "This phase is blind. Scores show once the organisers publish the results."
        if awaited := self.waits_for(leaderboard):
            return f"This phase begins once the results of {quote(awaited.title)} are published."
        share = leaderboard.phase.hidden_share
        if share and leaderboard.gold.hidden_share != share:
            return "The hidden share has changed. Only scores on the new public part will show."
        return None

    def waits_for(self, leaderboard: Leaderboard) -> Phase | None:
        """The phase whose blind gold, or hidden part, this leaderboard would give away."""
        if leaderboard.phase.is_still_blind:
            return None
        for phase in self._unpublished_users_of_gold(leaderboard):
            if phase.blind or _hides_from(phase, leaderboard.phase):
                return phase
        return None

    def sees_details(self, leaderboard: Leaderboard) -> bool:
        """Counts, breakdowns and scores by domain: for organisers alone while the gold is live."""
        if self.is_organiser:
            return True
        published = leaderboard.phase.results_published_at is not None
        return (
            published and self.sees_scores(leaderboard) and not self._unpublished_users_of_gold(leaderboard)
        )

    def sees_paired(self, leaderboard: Leaderboard, evaluations: Iterable[Evaluation]) -> bool:
        """Figures that join these results' counts: paired bounds, rank ranges, the correlation of tracks.

        They cost no quota, so while the gold is live they are only for results that no team can vary:
        baselines, and the ranked rows of a phase that is over. For others, they come from the shown scores.
        """
        if self.sees_details(leaderboard):
            return True
        phase = next(phase for phase in self.phases if phase.pk == leaderboard.phase_id)
        deadlines = filter(None, (phase.closes_at, phase.last_extension))  # type: ignore[attr-defined]
        is_over = phase.results_published_at or (phase.closes_at and self.now > max(deadlines))
        return all(
            each.submission.team_id is None or (is_over and each.submission.entry.primary)
            for each in evaluations
        )

    def change_notes(self, leaderboard: Leaderboard) -> list[ChangeNote]:
        """The leaderboard's notes, oldest first. They hold no score, so a blind phase shows them too."""
        return [note for note in self._change_notes if note.leaderboard_id == leaderboard.pk]

    def sees_earlier_score(
        self, leaderboard: Leaderboard, gold: GoldVersion, scored_at: datetime | None
    ) -> bool:
        """A score against an earlier version of the gold.

        Its difference from the present score tells of the few corrected answers alone. So while the gold
        is live, a participant gets only an earlier score that was on show when it held.
        """
        if self.is_organiser:
            return True
        # An earlier gold may be one that a blind phase has taken over since.
        then = copy(leaderboard)
        then.gold = gold
        if not (self.sees_scores(leaderboard) and self.sees_scores(then)):
            return False
        if self.sees_details(leaderboard) and self.sees_details(then):
            return True
        rescorings = [note for note in self.change_notes(leaderboard) if note.earlier_version]
        until = next((note.at for note in rescorings if note.earlier_version == gold.number), None)
        if until is None:
            # Either it is older than the notes, or another version replaced it before it took over.
            is_older = all(gold.number < (note.earlier_version or 0) for note in rescorings)
            return is_older and not leaderboard.phase.blind
        published_at = leaderboard.phase.results_published_at
        was_blind = leaderboard.phase.blind and not (published_at and published_at < until)
        return not was_blind and scored_at is not None and scored_at <= until

    @cached_property
    def _change_notes(self) -> list[ChangeNote]:
        return list(ChangeNote.objects.filter(leaderboard__phase__task=self.task))

    def test_set_size(self, leaderboard: Leaderboard) -> int:
        return leaderboard.gold.tokens if self.sees_details(leaderboard) else roughly(leaderboard.gold.tokens)

    def sees_submission(self, submission: Submission) -> bool:
        """Whether this user sees its file, status and problems. Rivals see only a leaderboard's row."""
        if self.is_organiser or (self.team is not None and submission.team_id == self.team.pk):
            return True
        return Submission.objects.filter(self.sent_by_user(), pk=submission.pk).exists()

    def sent_by_user(self) -> Q:
        """What this user sent for any of their teams. A name alone may be an earlier account's."""
        teams = Membership.objects.filter(task=self.task, user=self.user.pk or 0).values("team")
        return Q(sender=self.user.get_username(), team__in=teams)

    def sees_name(self, team: Team, phase: Phase) -> bool:
        """Also what might identify a team: its systems' names, descriptions and links."""
        return (
            not team.anonymous or bool(phase.results_published_at) or self.is_organiser or team == self.team
        )

    def team_name(self, team: Team, phase: Phase) -> str:
        if self.sees_name(team, phase):
            return team.name
        # Another alias in each phase, so that publishing one does not unmask the next.
        return "Anonymous " + hashlib.sha256(f"{team.salt}:{phase.slug}".encode()).hexdigest()[:6]

    def why_no_input(self, leaderboard: Leaderboard) -> str | None:
        """Why this user may not have the test text, a sample or a format check, which all draw on it."""
        if self.is_organiser:
            return None
        if not self.user.is_authenticated:
            return VISITOR.reason
        if leaderboard.phase.is_upcoming(self.now):
            return "This phase has not opened yet."
        if self.waits_for(leaderboard):
            return self.why_hidden(leaderboard)
        obstacle = registration_obstacle(self.task, self.participant)
        return obstacle.reason if obstacle else None

    def _unpublished_users_of_gold(self, leaderboard: Leaderboard) -> list[Phase]:
        if len(self.phases) == 1:
            return [] if leaderboard.phase.results_published_at else [leaderboard.phase]
        # Earlier versions count on both sides: a gold and its correction give each other away.
        size = leaderboard.gold.sentences
        same = {leaderboard.phase_id}
        for sentences, phases in self._golds[leaderboard.phase_id, leaderboard.track_id]:
            if abs(sentences - size) <= CORRECTED_SHARE * size:
                same |= phases
        return [phase for phase in self.phases if phase.pk in same and not phase.results_published_at]

    @cached_property
    def _golds(self) -> dict[tuple[int, int], list[tuple[int, set[int]]]]:
        """By phase and track: the size of each version, and the phases whose golds it overlaps."""
        golds = GoldVersion.objects.filter(phase__task=self.task).order_by()
        rows = list(golds.values_list("phase", "track", "sentences", "digest", "overlaps__phase").distinct())
        users: dict[str, set[int]] = defaultdict(set)
        for phase, _, _, digest, overlapping_phase in rows:
            users[digest] |= {phase, overlapping_phase or phase}
        by_place = defaultdict(list)
        for phase, track, sentences, digest in {row[:4] for row in rows}:
            by_place[phase, track].append((sentences, users[digest]))
        return by_place
