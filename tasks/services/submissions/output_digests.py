"""Tells one output from another by what the scorer counts in it, however its file was saved."""

from evalsite.common.errors import InputError
from evalsite.scoring.counts import Counts
from tasks.models import Evaluation
from tasks.services.golds.parsing import ParsedGold


def output_digest(evaluation: Evaluation, parsed: ParsedGold, counts: Counts) -> str:
    """A repeat of the sample has none, since that is anyone's to send."""
    digest = counts.digest()
    is_repeat = Evaluation.objects.filter(gold=evaluation.gold_id, output_digest=digest).exists()
    if is_repeat and digest == _sample_digest(parsed, evaluation.submission.leaderboard.labels):
        return ""
    return digest


def _sample_digest(parsed: ParsedGold, labels: list[str]) -> str | None:
    sample = parsed.technology.sample_submission(parsed.gold, labels)
    if sample is None:
        return None
    try:
        return parsed.count(sample, labels, parsed.metrics).digest()
    except InputError:
        return None
