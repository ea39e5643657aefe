"""Checks the figures that an organiser's scorer posts, and stores them as a submission's result."""

import logging
from uuid import UUID
from weakref import WeakKeyDictionary

from django.db import transaction

from evalsite.common.errors import InputError, Problem, quote
from evalsite.reliability.intervals.subsets import subsets_to_score
from evalsite.scoring.scorers.description import with_reported
from evalsite.scoring.scorers.figures import REASONS, Failed, Invalid, Outcome, Scored, Subsets, counts_of
from evalsite.scoring.scorers.messages import Verdict
from tasks.disclosure import Viewer
from tasks.jobs.leases import Lease, LeaseLostError
from tasks.jobs.running import INTERNAL_ERROR
from tasks.models import Evaluation, GoldVersion
from tasks.services.golds.parsing import ParsedGold, load_gold
from tasks.services.scorers.claiming import JobPassedOn, held_job
from tasks.services.scorers.logs import printable, save_log
from tasks.services.scorers.settling import settle_scorer
from tasks.services.submissions.scoring import add_scores, finish_evaluation

logger = logging.getLogger(__name__)

Status = Evaluation.Status
# A scorer's own words may quote the gold, so a team reads these.
FAILURE = Problem(
    "The organisers' scorer failed on this file.",
    "This cost none of your quota. The organisers can see why, and can have it scored again.",
)
_subsets: WeakKeyDictionary[ParsedGold, Subsets] = WeakKeyDictionary()


def job_subsets(viewer: Viewer, lease: UUID) -> Subsets:
    return _subsets_of(load_gold(held_job(viewer, lease)[1].gold))


def post_outcome(viewer: Viewer, lease_id: UUID, outcome: Outcome) -> Verdict:
    """It ends the job. Of all who were ever given that job, only the present holder gets this far."""
    lease, evaluation = held_job(viewer, lease_id)
    if isinstance(outcome, Scored):
        try:
            _learn_metrics(evaluation, lease, outcome)
            _add_figures(evaluation, outcome)
        except InputError as error:
            outcome = Failed(str(error), outcome.log)
        except (ArithmeticError, LookupError, ValueError):
            # The scorer would otherwise send the same figures for ever, and score nothing else.
            logger.exception("Posted figures could not be used", extra=lease.facts())
            outcome = Failed(INTERNAL_ERROR, outcome.log)
    verdict = Verdict(Status.SCORED.value, "")
    problems = []
    if isinstance(outcome, Invalid):
        verdict = Verdict(Status.INVALID.value, printable(outcome.message))
        problems = [Problem(verdict.message)]
    elif isinstance(outcome, Failed):
        verdict = Verdict(Status.FAILED.value, printable(outcome.message))
        problems = [FAILURE]
    try:
        with lease.commit():
            finish_evaluation(evaluation, verdict.status, problems)
            save_log(evaluation.submission_id, verdict.message, outcome.log)
    except LeaseLostError:
        raise JobPassedOn from None
    return verdict


def _learn_metrics(evaluation: Evaluation, lease: Lease, scored: Scored) -> None:
    """Where the task states no metrics, they are those of the first result."""
    gold = evaluation.gold
    if gold.options["metrics"]:
        return
    if gold.track.options == gold.options:
        with transaction.atomic():
            settle_scorer(gold.track, gold.options["scorer"], with_reported((), scored.metrics))
    gold.refresh_from_db()
    if not gold.options["metrics"]:
        # The track's scorer was changed meanwhile.
        lease.hand_back()
        raise JobPassedOn


def _add_figures(evaluation: Evaluation, scored: Scored) -> None:
    parsed = load_gold(evaluation.gold)
    by_key = {key.casefold(): figures for key, figures in scored.metrics.items()}
    ranking = by_key.get(parsed.ranking.key.casefold())
    if ranking is None:
        cause = f"The scorer did not report {quote(parsed.ranking.key)}, by which the track ranks."
        raise InputError(cause, f"It reported: {', '.join(scored.metrics)}.")
    if ranking.reason and ranking.value is not None and None in ranking.parts:
        cause = f"The public and hidden parts could not be scored apart. {REASONS[ranking.reason]}"
        raise InputError(cause, "If that holds for every file, set the phase's `hidden_share` to 0.")
    add_scores(evaluation, parsed, counts_of(scored, _subsets_of(parsed), parsed.technology.metrics))


def _subsets_of(parsed: ParsedGold) -> Subsets:
    """The subsets to score for every part of the gold, so that publishing needs no scorer."""
    if parsed not in _subsets:
        names = GoldVersion.Part.values if parsed.hidden_sentences else [parsed.part]
        designs = [parsed.split(name, parsed.hidden_sentences).design for name in names]
        _subsets[parsed] = subsets_to_score(designs)
    return _subsets[parsed]
