"""A leaderboard's notes of changes, and the scores from before them, as one viewer may see them."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from tasks.disclosure import Viewer, rounded
from tasks.models import ChangeNote, Evaluation, Leaderboard
from tasks.services.leaderboards.rows_and_columns import ranking_column
from tasks.services.leaderboards.standings import EarlierScore, ShownChange


class ShownChanges:
    """One leaderboard's changes, and these submissions' earlier scores, read in a few queries."""

    def __init__(
        self, viewer: Viewer, leaderboard: Leaderboard, submission_ids: Collection[int] = ()
    ) -> None:
        self.notes = viewer.change_notes(leaderboard)
        # By the submission's id, then by the gold version's number.
        self.scores: dict[int, dict[int | None, EarlierScore]] = defaultdict(dict)
        numbers = {note.earlier_version for note in self.notes} - {None}
        if not (numbers and submission_ids):
            return
        golds = leaderboard.gold_versions().filter(number__in=numbers)
        rankings = {gold.pk: (gold, ranking_column(gold)) for gold in golds.defer("profile")}
        scored = Evaluation.objects.filter(
            gold__in=list(rankings), submission__in=submission_ids, status=Evaluation.Status.SCORED
        )
        for evaluation in scored.only("submission", "gold", "finished_at", "estimates"):
            gold, column = rankings[evaluation.gold_id]
            if viewer.sees_earlier_score(leaderboard, gold, evaluation.finished_at):
                score = rounded(evaluation.estimates[column.key], column.scale)
                text = f"{column.title} {column.display(score['value'])}"
                if gold.part != leaderboard.gold.part:
                    text += f" on the {gold.part} part"
                self.scores[evaluation.submission_id][gold.number] = EarlierScore(column.key, score, text)

    def of_leaderboard(self) -> list[ShownChange]:
        return [_shown(note, None) for note in self.notes]

    def of_submission(self, submission_id: int, received_at: datetime) -> list[ShownChange]:
        """The changes that came after this submission."""
        scores = self.scores[submission_id]
        return [
            _shown(note, scores.get(note.earlier_version)) for note in self.notes if note.at > received_at
        ]

    def last_earlier_score(self, submission_id: int) -> EarlierScore | None:
        """The submission's score from before the last change that rescored."""
        rescorings = [note for note in self.notes if note.earlier_version]
        return self.scores[submission_id].get(rescorings[-1].earlier_version) if rescorings else None


def _shown(note: ChangeNote, earlier: EarlierScore | None) -> ShownChange:
    return ShownChange(note.kind, str(note), note.reason, note.at, earlier)
