"""A leaderboard and a matrix as CSV, with every figure that their viewer may have."""

from collections.abc import Mapping, Sequence

from evalsite.reports.tables import Table
from tasks.services.leaderboards.standings import Standings
from tasks.services.overall.matrix import Matrix

# Each column's heading and cells. A track may have the slug `team`, so this is a list and no mapping.
_Columns = list[tuple[str, Sequence[object]]]
_SCORE_SUFFIXES = {"value": "", "low": "_low", "high": "_high", "reliable": "_reliable", "method": "_method"}


def ranking_csv(standings: Standings) -> bytes:
    rows = list(standings.rows)
    kinds = ["baseline" if row.baseline else "primary" for row in rows]
    for kind in ("contrastive", "disqualified", "unranked"):
        others = getattr(standings, kind)
        rows += others
        kinds += [kind] * len(others)
    keys = [column.key for column in standings.columns]
    columns = _fields(rows, "rank", "best_rank", "worst_rank", "group", "team", "name")
    columns.append(("entry", kinds))
    for key in keys:
        for field, suffix in _SCORE_SUFFIXES.items():
            columns.append((key + suffix, [_figure(row.metrics, key, field) for row in rows]))
    times = [row.submitted_at and row.submitted_at.isoformat(timespec="seconds") for row in rows]
    columns.append(("submitted_at", times))
    columns += _fields(rows, "anonymous", "by_organiser", "submission_id", "description", "link", "reason")
    if standings.part != "whole":
        columns.append(("part", [standings.part] * len(rows)))
    if standings.part == "hidden":
        for key in keys:
            columns.append((f"{key}_public", [_figure(row.public_metrics, key) for row in rows]))
            columns.append((f"{key}_whole", [_figure(row.whole_metrics, key) for row in rows]))
        columns += _fields(rows, "public_exceeds_hidden")
    return _written(columns)


def matrix_csv(matrix: Matrix) -> bytes:
    """A track's further columns have a dot in their headings, which no slug has."""
    rows = matrix.rows
    slugs = [column.key for column in matrix.columns]
    columns = _fields(rows, "rank", "team", "name", "baseline", "by_organiser", "overall")
    for slug in slugs:
        columns.append((slug, [_figure(row.scores, slug) for row in rows]))
    for slug in slugs:
        for end in ("low", "high"):
            columns.append((f"{slug}.{end}", [_figure(row.scores, slug, end) for row in rows]))
        columns.append((f"{slug}.could_be_first", [slug in row.could_be_first for row in rows]))
    return _written(columns)


def _fields(rows: Sequence[object], *names: str) -> _Columns:
    return [(name, [getattr(row, name) for row in rows]) for name in names]


def _figure(scores: Mapping[str, Mapping[str, object]], key: str, field: str = "value") -> object:
    return scores.get(key, {}).get(field)


def _written(columns: _Columns) -> bytes:
    headings, cells = zip(*columns, strict=True)
    return Table.of(headings, zip(*cells, strict=True)).to_csv()
