"""Whether a finished study still describes its leaderboard."""

from datetime import datetime

from tasks.models import Leaderboard
from tasks.models.studies import Study
from tasks.services.leaderboards.shown_entries import ranked_under

# When each ranked evaluation was scored, by its id.
Ranked = dict[int, datetime | None]


def why_outdated(study: Study) -> str | None:
    """Why the study is not of the data that its leaderboard now ranks on, if that is so."""
    leaderboard = study.leaderboard
    published_at = leaderboard.phase.results_published_at
    if leaderboard.phase.hidden_share and published_at and study.created_at < published_at:
        return "The results now rank on the hidden part, and the study was of the public part."
    if study.gold_id != leaderboard.gold_id:
        return "The gold or its scoring settings have changed since the study."
    return None


def ranked_now(leaderboard: Leaderboard) -> Ranked:
    return dict(ranked_under(leaderboard.gold_id).values_list("pk", "finished_at"))


def entries_changed(study: Study, ranked: Ranked) -> bool:
    if study.evaluation_ids is not None:
        return sorted(ranked) != study.evaluation_ids
    has_later_entry = any(at and at > study.created_at for at in ranked.values())
    return has_later_entry or len(ranked) != (study.summary or {}).get("systems")
