"""The tables that the commands show of a service's answers, each built from the REST API's JSON."""

from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from evalsite.common.scales import read_scale
from evalsite.reports.leaderboards import MatrixStyle, part_cells, team_label
from evalsite.reports.ranks import Place, rank_range
from evalsite.reports.scores import ShownScore
from evalsite.reports.tables import SCORE_COLUMNS, Column, Header, Table, figures

Json = dict[str, Any]
# A table then fits a terminal of 120 columns.
_MATRIX = MatrixStyle("-", "*{}".format, width=lambda slug, _: max(len(slug), len("*100.00")) + 2, room=70)


def leaderboard_table(standings: Json, column: Json, places: Sequence[Place]) -> Table:
    """The ranked and the contrastive rows, with their scores in one of the leaderboard's columns."""
    rows = []
    for fields, place in zip(standings["rows"] + standings["contrastive"], places, strict=True):
        row = SimpleNamespace(**fields)
        standing = (row.rank or "-", rank_range(row.best_rank, row.worst_rank, " to "), place.band_names)
        score = _shown(row.metrics, column)
        parts = (
            part_cells(row, column["key"], read_scale(column["scale"])) if row.public_metrics else ("", "")
        )
        earlier = row.earlier["text"] if row.earlier else ""
        rows.append((*standing, team_label(row), row.name, *score.cells, *parts, earlier))
    header: Header = [*figures("Rank", "Could be"), "Band", "Team", "System"]
    header += [*figures(column["title"], "95% interval"), "Reliability", "Public", "Whole", "Earlier"]
    return Table.of(header, rows).without_blank("Public", "Whole", "Earlier")


def submission_table(submission: Json, columns: Sequence[Json]) -> Table:
    rows = [(column["title"], *_shown(submission["metrics"], column).cells) for column in columns]
    return Table.of(("Metric", *SCORE_COLUMNS), rows)


def submissions_table(submissions: Sequence[Json], rankings: Mapping[tuple[str, str], Json]) -> Table:
    """`rankings` has the column that ranks, by phase and track."""
    rows = []
    for each in submissions:
        value = interval = ""
        if each["metrics"]:
            value, interval, _ = _shown(each["metrics"], rankings[each["phase"], each["track"]]).cells
        marks = [mark for mark in ("primary", "contrastive", "withdrawn") if each[mark]]
        status = ", ".join(filter(None, [each["status"], *marks, each["moderation"]]))
        names = (each["team"] or "Baseline", each["name"], each["phase"], each["track"])
        earlier = dict.fromkeys(change["earlier"]["text"] for change in each["changes"] if change["earlier"])
        rows.append((each["id"], *names, status, value, interval, ", ".join(earlier)))
    header: Header = [*figures("ID"), "Team", "System", "Phase", "Track", "Status"]
    header += [*figures("Score", "95% interval"), "Earlier"]
    return Table.of(header, rows).without_blank("Earlier")


def upload_table(upload: Json) -> Table:
    rows = []
    for line in upload["tracks"]:
        submission = line["submission"] or {"id": "", "file_name": ""}
        status = line["status"] + (", sent before" if line["unchanged"] else "")
        score = (line["metric"], *line["score"]) if line["score"] else ("", "", "", "")
        rows.append((line["track"], submission["id"], submission["file_name"], status, *score))
    table = Table.of(("Track", *figures("ID"), "File", "Status", "Metric", *SCORE_COLUMNS), rows)
    return table.without_blank("Metric", "Score", "95% interval", "Reliability")


def progress_table(progress: Json) -> Table:
    rows = []
    for step in progress["steps"]:
        value = interval = ""
        if step["overall"]:
            scale = read_scale(progress["overall"]["scale"])
            value, interval, _ = ShownScore.of(step["overall"], scale).cells
        sent = step["received_at"][:16].replace("T", " ")
        rows.append((sent, step["name"], f"{step['tracks']} of {len(progress['columns'])}", value, interval))
    return Table.of(("Sent (UTC)", "System", *figures("Tracks", "Overall", "95% interval")), rows)


def matrix_tables(matrix: Json) -> list[Table]:
    rows = [SimpleNamespace(**row) for row in matrix["rows"]]
    names = {
        Column("team", "Team"): [row.team for row in rows],
        Column("name", "System"): [row.name for row in rows],
    }
    overall = matrix["overall"] and read_scale(matrix["overall"]["scale"])
    tracks = {track["key"]: read_scale(track["scale"]) for track in matrix["columns"]}
    return _MATRIX.tables(rows, names, overall, tracks)


def _shown(scores: Json, column: Json) -> ShownScore:
    return ShownScore.of(scores[column["key"]], read_scale(column["scale"]), column["size_noun"])
