"""The tables that the commands show of a service's answers, each built from the REST API's JSON."""

from collections.abc import Mapping, Sequence
from typing import Any

from evalsite.common.scales import read_scale
from evalsite.reports.ranks import Place, rank_range
from evalsite.reports.scores import ShownScore
from evalsite.reports.tables import SCORE_COLUMNS, Column, Header, Table, figures

Json = dict[str, Any]
# For the tracks of a matrix, so that a table fits a terminal of 120 columns.
_ROOM = 70


def leaderboard_table(standings: Json, column: Json, places: Sequence[Place]) -> Table:
    """The ranked and the contrastive rows, with their scores in one of the leaderboard's columns."""
    rows = []
    for row, place in zip(standings["rows"] + standings["contrastive"], places, strict=True):
        ranks = rank_range(row["best_rank"], row["worst_rank"], " to ")
        team = f"{row['team']} (organiser)" if row["by_organiser"] else row["team"]
        score = _shown(row["metrics"], column)
        public = whole = ""
        if row["public_metrics"]:
            star = "*" if row["public_exceeds_hidden"] else ""
            public = _shown(row["public_metrics"], column).value + star
            whole = _shown(row["whole_metrics"], column).value
        earlier = row["earlier"]["text"] if row["earlier"] else ""
        standing = (row["rank"] or "-", ranks, place.band_names)
        rows.append((*standing, team, row["name"], *score.cells, public, whole, earlier))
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
            value, interval, _ = ShownScore.of(
                step["overall"], read_scale(progress["overall"]["scale"])
            ).cells
        sent = step["received_at"][:16].replace("T", " ")
        rows.append((sent, step["name"], f"{step['tracks']} of {len(progress['columns'])}", value, interval))
    return Table.of(("Sent (UTC)", "System", *figures("Tracks", "Overall", "95% interval")), rows)


def matrix_tables(matrix: Json) -> list[Table]:
    """As many tables as the matrix's tracks need. Each repeats the ranks and the names."""
    rows = matrix["rows"]
    cells = {
        Column("team", "Team"): [row["team"] for row in rows],
        Column("name", "System"): [row["name"] for row in rows],
    }
    if matrix["overall"]:
        scale = read_scale(matrix["overall"]["scale"])
        ranks = [str(row["rank"] or "-") for row in rows]
        overall = [scale.display_score(row["overall"]) if row["rank"] else "-" for row in rows]
        cells = {Column("rank", "Rank"): ranks, **cells, Column("overall", "Overall", "score"): overall}
    widths = []
    for track in matrix["columns"]:
        cells[Column(track["key"], track["key"], "score")] = [_track_cell(row, track) for row in rows]
        widths.append(max(len(track["key"]), len("100.00*")) + 2)
    return Table.from_columns("matrix", "Matrix", cells).in_parts(widths, _ROOM)


def _track_cell(row: Json, track: Json) -> str:
    slug = track["key"]
    if slug not in row["scores"]:
        return "-"
    star = "*" if slug in row["could_be_first"] else ""
    return star + read_scale(track["scale"]).display_score(row["scores"][slug]["value"])


def _shown(scores: Json, column: Json) -> ShownScore:
    return ShownScore.of(scores[column["key"]], read_scale(column["scale"]), column["size_noun"])
