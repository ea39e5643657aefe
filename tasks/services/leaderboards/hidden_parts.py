"""Moves a phase's leaderboards from the public part of their golds to the hidden one, as it is published."""

from tasks.models import Evaluation, GoldVersion, Leaderboard, Phase
from tasks.services.common.many_rows import save_fields
from tasks.services.common.validation import set_fields
from tasks.services.golds.parsing import load_gold
from tasks.services.golds.profiles import part_facts
from tasks.services.leaderboards.refits import finish_refits
from tasks.services.leaderboards.shown_entries import schedule_refit, shown
from tasks.services.submissions.estimates import influence_of

Part = GoldVersion.Part


def rank_on_hidden_parts(phase: Phase) -> None:
    """Each hidden part gets its own models, intervals and rank ranges. The caller holds the task's lock."""
    for leaderboard in phase.leaderboards.filter(gold__part=Part.PUBLIC).select_related("gold"):
        _use_hidden_part(leaderboard.gold)
        _use_hidden_scores(leaderboard)
        leaderboard.fit = None
        leaderboard.save()
        schedule_refit(leaderboard)
    finish_refits(phase)


def _use_hidden_part(gold: GoldVersion) -> None:
    gold.part = Part.HIDDEN
    set_fields(gold, part_facts(load_gold(gold)))
    gold.save()


def _use_hidden_scores(leaderboard: Leaderboard) -> None:
    scored = leaderboard.gold.evaluations.filter(status=Evaluation.Status.SCORED)
    evaluations = list(scored.only("gold", "estimates", "part_scores"))
    for evaluation in evaluations:
        # The public score stays as it was last shown, with the model's interval.
        evaluation.part_scores[Part.PUBLIC.value] = evaluation.estimates
        evaluation.estimates = evaluation.part_scores[Part.HIDDEN]
    save_fields(evaluations, ["estimates", "part_scores"])
    scored.update(fit=None, influence=[])
    parsed = load_gold(leaderboard.gold)
    for pk, counts in list(shown(leaderboard).values_list("pk", "counts")):
        scored.filter(pk=pk).update(influence=influence_of(parsed, parsed.sums(counts)))
