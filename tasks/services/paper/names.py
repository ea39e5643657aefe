"""How tables and figures name a row."""

from collections import Counter

from evalsite.reports.latex import Italic
from evalsite.reports.leaderboards import team_label
from tasks.services.leaderboards.standings import Row
from tasks.services.overall.matrix import MatrixRow


def team_cell(row: Row | MatrixRow) -> str:
    if row.baseline:
        # In italics, so that a team of that name cannot pass for a baseline.
        return Italic("Baseline")
    return team_label(row)


def short_names(rows: list[Row] | list[MatrixRow]) -> list[str]:
    """A team's name, with that of its run where it has several."""
    teams = Counter(row.team for row in rows if not row.baseline)
    names: list[str] = []
    for row in rows:
        if row.baseline:
            names.append(Italic(f"Baseline: {row.name}"))
        elif teams[row.team] > 1:
            names.append(f"{team_cell(row)}: {row.name}")
        else:
            names.append(team_cell(row))
    return names
