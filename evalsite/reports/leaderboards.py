"""The cells that leaderboards and matrices have alike in the terminal, on the pages and in LaTeX."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evalsite.common.scales import Scale
from evalsite.reports.tables import Column, Table

# A row of the service, or the REST API's JSON of one with its keys as attributes.
Row = Any


def team_label(row: Row) -> str:
    return f"{row.team} (organiser)" if row.by_organiser else row.team


def part_cells(row: Row, key: str, scale: Scale) -> tuple[str, str]:
    """A row's values on the public part and on the whole gold. A star marks a fall on the hidden part."""
    star = "*" if row.public_exceeds_hidden else ""
    public = scale.display_score(row.public_metrics[key]["value"])
    return public + star, scale.display_score(row.whole_metrics[key]["value"])


@dataclass(frozen=True)
class MatrixStyle:
    """How one medium writes a matrix."""

    # For a rank or a score that a row lacks.
    dash: str
    # Marks a score that could be first in its track.
    mark: Callable[[str], str]
    # What a track's column takes, from its slug and its cells, and what all of them may take in one table.
    width: Callable[[str, list[str]], float]
    room: float

    def tables(
        self,
        rows: Sequence[Row],
        names: Mapping[Column, list[str]],
        overall: Scale | None,
        tracks: Mapping[str, Scale],
    ) -> list[Table]:
        """As many tables as the tracks need. Each repeats the ranks and the columns of `names`."""
        cells = dict(names)
        if overall:
            ranks = [str(row.rank or self.dash) for row in rows]
            means = [overall.display_score(row.overall) if row.rank else self.dash for row in rows]
            cells = {Column("rank", "Rank"): ranks, **names, Column("overall", "Overall", "score"): means}
        widths = []
        for slug, scale in tracks.items():
            scores = [self._score(row, slug, scale) for row in rows]
            cells[Column(f"track {slug}", slug, "score")] = scores
            widths.append(self.width(slug, scores))
        return Table.from_columns("matrix", "Matrix", cells).in_parts(widths, self.room)

    def _score(self, row: Row, slug: str, scale: Scale) -> str:
        if slug not in row.scores:
            return self.dash
        text = scale.display_score(row.scores[slug]["value"])
        return self.mark(text) if slug in row.could_be_first else text
