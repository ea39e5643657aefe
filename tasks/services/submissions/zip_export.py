"""All of a task's submissions as one zip, with an index."""

from collections.abc import Iterator
from typing import Any

from django.core.files import File
from django.utils.text import slugify

from evalsite.reports.spreadsheets import to_csv
from tasks.disclosure import Viewer
from tasks.models import StoredFile, Submission
from tasks.services.common.access import matching_leaderboards, require_organiser
from tasks.services.files.zips import write_zip
from tasks.services.submissions.history import entry_state


def export_submissions(viewer: Viewer, *, phase: str | None = None, track: str | None = None) -> "File[Any]":
    """For organisers: every file as it was sent, by phase, track and team, with an index."""
    require_organiser(viewer)
    submissions = (
        Submission.objects.filter(leaderboard__in=matching_leaderboards(viewer, phase, track))
        .select_related("team", "file", "entry__evaluation", "leaderboard__phase", "leaderboard__track")
        .defer("entry__evaluation__counts", "entry__evaluation__estimates", "entry__evaluation__influence")
        .order_by("id")
    )
    return write_zip(f"{viewer.task.slug}-submissions.zip", _with_index(list(submissions)))


def _with_index(submissions: list[Submission]) -> Iterator[tuple[str, bytes | StoredFile]]:
    index = []
    for each in submissions:
        leaderboard = each.leaderboard
        entry = each.entry
        # Users' names stay out of paths but for their letters and digits; the index has them in full.
        folder = f"{each.team_id}-{slugify(each.team.name)[:40]}" if each.team else "baselines"
        name = ".".join(filter(None, map(slugify, each.file.name.split("."))))[-80:]
        path = f"{leaderboard.phase.slug}/{leaderboard.track.slug}/{folder}/{each.pk}-{name}"
        yield path, each.file
        state = entry_state(each)
        index.append(
            {
                "id": each.pk,
                "file": path,
                "team": each.team.name if each.team else None,
                "sender": each.sender,
                "name": each.name,
                "received_at": each.received_at.isoformat(timespec="seconds"),
                "status": entry.evaluation.status,
                "primary": state["primary"],
                "contrastive": state["contrastive"],
                "withdrawn": state["withdrawn"],
                "moderation": state["moderation"],
                "description": each.description,
                "link": each.link,
                "reason": state["reason"],
            }
        )
    yield "index.csv", to_csv(list(index[0] if index else ["id"]), [list(row.values()) for row in index])
