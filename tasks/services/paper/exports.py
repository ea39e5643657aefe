"""Results as tables, figures and a paragraph on the method."""

import msgspec

from evalsite.common.errors import quote
from evalsite.reports import latex
from evalsite.reports.figures import canvas
from evalsite.reports.figures.canvas import Figure
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import Leaderboard
from tasks.page_cache import cached
from tasks.services.common.access import find_leaderboard
from tasks.services.common.errors import Forbidden, NotFound
from tasks.services.leaderboards.reading import standings_of
from tasks.services.leaderboards.refits import has_joint_ranges
from tasks.services.leaderboards.standings import Standings
from tasks.services.overall.matrix import Matrix, matrix, matrix_of
from tasks.services.overall.ranked_entrants import RankedEntrants
from tasks.services.overall.ranking import overall_ranking, ranked_overall
from tasks.services.overall.rules import OVERALL, is_overall
from tasks.services.paper import figures
from tasks.services.paper.csv_tables import matrix_csv, ranking_csv
from tasks.services.paper.latex_tables import matrix_latex, ranking_latex
from tasks.services.paper.method import describe_method

FORMATS = ("csv", "json", "tex")
CONTENTS = {
    "ranking": FORMATS,
    "matrix": FORMATS,
    "intervals": canvas.FORMATS,
    "pairs": canvas.FORMATS,
    "method": ("txt", "tex", "bib"),
}
ALL_FORMATS = tuple(dict.fromkeys(each for formats in CONTENTS.values() for each in formats))
FORMAT_VERSION = 1


def export_results(
    viewer: Viewer,
    file_format: str,
    *,
    phase: str | None = None,
    track: str | None = None,
    content: str | None = None,
) -> Source:
    """One of `CONTENTS`, as this user sees it. By default, the first that comes in this format."""
    content = _content_for(file_format, content)
    if content == "matrix":
        found = matrix(viewer, phase=phase, track=track)
        _require_seen(viewer, found.hidden)
        name = _file_stem(found.task, found.phase, found.subset, content)
        return Source(f"{name}.{file_format}", _matrix_file(found, file_format, viewer.task.title))
    ranking = _Ranking(viewer, phase, track)
    standings = ranking.standings
    _require_seen(viewer, standings.hidden)
    name = _file_stem(standings.task, standings.phase, standings.track or OVERALL, standings.subset)
    if content == "ranking":
        return Source(f"{name}.{file_format}", ranking.table(file_format))
    if content == "method":
        data = describe_method(standings, file_format, jointly=ranking.has_joint_ranges)
    else:
        # Anyone may ask, and a chart of pairs may read every ranked entry's counts.
        data = cached(
            viewer, (name, track, content, file_format), lambda: ranking.figure(content).to_bytes(file_format)
        )
    return Source(f"{name}-{content}.{file_format}", data)


class _Ranking:
    """A track's leaderboard or an overall ranking, with what its exports need beyond the standings."""

    def __init__(self, viewer: Viewer, phase: str | None, track: str | None) -> None:
        self.title = viewer.task.title
        self.source: RankedEntrants | Leaderboard
        if is_overall(track):
            self.source = ranked_overall(viewer, phase, track)
            self.standings = overall_ranking(self.source)
            self.has_joint_ranges = False
        else:
            self.source = find_leaderboard(viewer, phase, track)
            self.standings = standings_of(viewer, self.source)
            self.has_joint_ranges = has_joint_ranges(self.source.phase, self.source.gold)

    def table(self, file_format: str) -> bytes:
        if file_format == "csv":
            return ranking_csv(self.standings)
        if file_format == "json":
            return _json(self.standings)
        tables = [ranking_latex(self.standings, self.title)]
        if isinstance(self.source, RankedEntrants):
            tables += matrix_latex(matrix_of(self.source), self.title)
        return latex.document(*tables)

    def figure(self, content: str) -> Figure:
        if not self.standings.rows:
            empty = Figure(self.title, 200, canvas.MARGIN)
            empty.add_note("Nothing is ranked here yet.")
            return empty
        if content == "intervals":
            return figures.plot_intervals(self.standings, self.title)
        if isinstance(self.source, RankedEntrants):
            apart = figures.apart_overall(self.source, self.standings)
        else:
            apart = figures.apart_in_track(self.source, self.standings)
        return figures.plot_pairs(self.standings, self.title, apart, jointly=self.has_joint_ranges)


def _content_for(file_format: str, content: str | None) -> str:
    if content and content not in CONTENTS:
        raise NotFound(f"There is no content {quote(content)}. Choose from: {', '.join(CONTENTS)}.")
    formats = CONTENTS[content] if content else ALL_FORMATS
    if file_format not in formats:
        raise NotFound(
            f"There is no format {quote(file_format)} for this. Choose from: {', '.join(formats)}."
        )
    return content or next(name for name, formats in CONTENTS.items() if file_format in formats)


def _file_stem(*parts: str | None) -> str:
    return "-".join(filter(None, parts))


def _require_seen(viewer: Viewer, hidden: str | None) -> None:
    if hidden and not viewer.is_organiser:
        raise Forbidden(hidden)


def _matrix_file(found: Matrix, file_format: str, title: str) -> bytes:
    if file_format == "csv":
        return matrix_csv(found)
    if file_format == "tex":
        return latex.document(*matrix_latex(found, title))
    return _json(found)


def _json(found: Standings | Matrix) -> bytes:
    return msgspec.json.format(msgspec.json.encode({"format": FORMAT_VERSION} | msgspec.to_builtins(found)))
