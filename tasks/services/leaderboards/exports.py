"""Results as CSV, JSON and LaTeX, and all submissions as a zip."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from django.core.files import File
from django.utils.text import slugify

from evalsite.common.errors import quote
from evalsite.reports.spreadsheets import to_csv
from evalsite.reports.tables import Column, Table
from evalsite.scoring.sources import Source
from tasks.disclosure import Viewer
from tasks.models import StoredFile, Submission
from tasks.services.access import matching_boards, require_organiser
from tasks.services.errors import Forbidden, NotFound
from tasks.services.leaderboards.latex import to_latex
from tasks.services.leaderboards.overall import OVERALL
from tasks.services.leaderboards.reading import leaderboard
from tasks.services.leaderboards.standings import Row, Standings
from tasks.services.zips import write_zip

FORMATS = ("csv", "json", "tex")
FORMAT_VERSION = 1
_SCORE_SUFFIXES = {"value": "", "low": "_low", "high": "_high", "reliable": "_reliable", "method": "_method"}


def export_results(
    viewer: Viewer, file_format: str, *, phase: str | None = None, track: str | None = None
) -> Source:
    """The leaderboard that this user sees, as one of `FORMATS`. The track may be `overall`."""
    if file_format not in FORMATS:
        raise NotFound(f"There is no format {quote(file_format)}. Choose from: {', '.join(FORMATS)}.")
    standings = leaderboard(viewer, phase=phase, track=track)
    if standings.hidden and not viewer.is_organiser:
        raise Forbidden(standings.hidden)
    if file_format == "csv":
        data = _results_table(standings).to_csv()
    elif file_format == "tex":
        data = to_latex(standings, viewer.task.title)
    else:
        data = msgspec.json.format(
            msgspec.json.encode({"format": FORMAT_VERSION} | msgspec.to_builtins(standings))
        )
    return Source(f"{standings.task}-{standings.phase}-{standings.track or OVERALL}.{file_format}", data)


def export_submissions(viewer: Viewer, *, phase: str | None = None, track: str | None = None) -> "File[Any]":
    """For organisers: every file as it was sent, by phase, track and team, with an index."""
    require_organiser(viewer)
    submissions = (
        Submission.objects.filter(leaderboard__in=matching_boards(viewer, phase, track))
        .select_related("team", "file", "entry__evaluation", "leaderboard__phase", "leaderboard__track")
        .defer("entry__evaluation__counts", "entry__evaluation__estimates", "entry__evaluation__influence")
        .order_by("id")
    )
    return write_zip(f"{viewer.task.slug}-submissions.zip", _with_index(list(submissions)))


def _results_table(standings: Standings) -> Table:
    rows = standings.rows + standings.contrastive + standings.disqualified
    kinds = ["baseline" if row.baseline else "primary" for row in standings.rows]
    kinds += ["contrastive"] * len(standings.contrastive) + ["disqualified"] * len(standings.disqualified)
    cells = _fields(rows, "rank", "best_rank", "worst_rank", "group", "team", "name")
    cells[Column("entry", "")] = kinds
    for metric in standings.columns:
        for field, suffix in _SCORE_SUFFIXES.items():
            cells[Column(metric.key + suffix, metric.key)] = [
                _figure(row.metrics, metric.key, field) for row in rows
            ]
    cells[Column("submitted_at", "")] = [
        row.submitted_at and row.submitted_at.isoformat(timespec="seconds") for row in rows
    ]
    cells |= _fields(rows, "anonymous", "by_organiser", "submission_id", "description", "link", "reason")
    if standings.part != "whole":
        cells[Column("part", "")] = [standings.part] * len(rows)
    if standings.part == "hidden":
        for metric in standings.columns:
            key = metric.key
            cells[Column(f"{key}_public", key)] = [_figure(row.public_metrics, key) for row in rows]
            cells[Column(f"{key}_whole", key)] = [_figure(row.whole_metrics, key) for row in rows]
        cells |= _fields(rows, "public_exceeds_hidden")
    return Table.from_columns("results", "Results", cells)


def _fields(rows: list[Row], *names: str) -> dict[Column, list[Any]]:
    return {Column(name, ""): [getattr(row, name) for row in rows] for name in names}


def _figure(scores: Mapping[str, Mapping[str, object]], metric: str, field: str = "value") -> object:
    return scores.get(metric, {}).get(field)


def _with_index(submissions: list[Submission]) -> Iterator[tuple[str, bytes | StoredFile]]:
    index = []
    for each in submissions:
        board, entry = each.leaderboard, each.entry
        # Users' names stay out of paths but for their letters and digits; the index has them in full.
        folder = f"{each.team_id}-{slugify(each.team.name)[:40]}" if each.team else "baselines"
        name = ".".join(filter(None, map(slugify, each.file.name.split("."))))[-80:]
        path = f"{board.phase.slug}/{board.track.slug}/{folder}/{each.pk}-{name}"
        yield path, each.file
        index.append(
            {
                "id": each.pk,
                "file": path,
                "team": each.team.name if each.team else None,
                "sender": each.sender,
                "name": each.name,
                "received_at": each.received_at.isoformat(timespec="seconds"),
                "status": entry.evaluation.status,
                **{
                    mark: getattr(entry, mark)
                    for mark in ("primary", "contrastive", "withdrawn", "moderation")
                },
                "description": each.description,
                "link": each.link,
            }
        )
    yield "index.csv", to_csv(list(index[0] if index else ["id"]), [list(row.values()) for row in index])
