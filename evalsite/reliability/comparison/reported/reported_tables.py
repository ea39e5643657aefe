"""Reads tables of reported scores: a row for each score, or systems by corpora as papers have them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

import msgspec

from evalsite.common.errors import InputError, Problem, quote, refuse_any
from evalsite.common.user_values import plain_name, read_decimal
from evalsite.reliability.comparison.league.grid import MAX_CORPORA, MAX_SCORES, MAX_SYSTEMS
from evalsite.reliability.comparison.reported.reported_input import (
    HEADINGS,
    find_metric,
    metric_names,
    names_of_errors,
    reported_from_cells,
)
from evalsite.reliability.comparison.reported.reported_score import Reported
from evalsite.reliability.comparison.unshared.contenders import name_key
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import Table, delimited, find_table, from_one_sheet, table_under
from evalsite.scoring.tables.headings import plain_heading
from evalsite.scoring.technologies.unstated import Unstated

NO_TABLE_FIX = (
    "Head its columns system, corpus and score, or put systems in the rows and corpora in the columns."
)
# Among at least so many percentages, up to such a share of scores below 1 are failed runs, not fractions.
FEWEST_PERCENTAGES = 10
MOST_FAILED_SHARE = 0.2
_NO_SCORE = frozenset(["", "-", "--", "---", "–", "—", "−", "n/a", "na", "nan", "none", "null", "?", "/"])
_SUMMARY = re.compile(
    r"((macro|micro|weighted)_?)?(avg|average|mean|median|overall|total|all|rank|notes?|comments?)\.?"
    r"|((macro|micro|weighted)_?)?(avg|average)\.?_?(\(.*\)|f1|score|acc\.?|accuracy|rank|las|bleu|wer)"
)
# Facts about a system that papers set beside its scores.
_OF_SYSTEM = re.compile(
    r"(#|no\.?|num(ber)?)?_?(of_)?(params?|parameters|layers|heads|epochs|size|year|time|speed|flops)"
    r"\.?_?(\(.*\))?"
)
# The metric at the end of a heading, as in "CoNLL F1".
_METRIC_AT_END = re.compile(
    r"(?:^|_|\()(p|r|f1?|prec|precision|rec|recall|acc|accuracy|em|uas|las|bleu|chrf)\.?\)?$"
)
_PERCENT = re.compile(r"_?[(\[]?(in_)?%[)\]]?$")
# Bold type, footnote marks and a deviation.
_DECORATION = re.compile(r"\\textbf|(±|\+/-|\\pm).*|[*†‡{}$]")
_SYSTEM_HEADINGS = ("system", *HEADINGS["system"])
_CORPUS_HEADINGS = ("corpus", *HEADINGS["corpus"], "language", *HEADINGS["language"])
_PLAIN_CORNERS = ("", *_SYSTEM_HEADINGS, *_CORPUS_HEADINGS)
Rows = Iterator[tuple[int, dict[str, str]]]
# A score's position among those found, and its text.
BareNumber = tuple[int, str]


def read_reported_table(
    source: Source, defaults: Mapping[str, str], fix: str = NO_TABLE_FIX, *, choose_metric: bool = False
) -> list[tuple[int, Reported]]:
    """Each score with its line. `defaults` fill the cells that are absent or empty.

    With `choose_metric`, rows of another metric than that of `defaults` are passed over.
    """
    rows = _rows_of_scores(source, defaults) or _rows_of_grid(source)
    if rows is None:
        cause = "This is neither a card nor a table with the columns 'system' and 'score'."
        raise source.error(cause, fix, 1)
    wanted = plain_name(defaults.get("metric", "")) if choose_metric else ""
    found: list[tuple[int, Reported]] = []
    # Numbers without a % sign: those up to 1, and those that can only be percentages.
    small: list[BareNumber] = []
    large: list[BareNumber] = []

    def problems() -> Iterator[Problem]:
        for line, cells in rows:
            text = cells["score"] = _DECORATION.sub("", cells["score"]).strip()
            if wanted and not _is_of_metric(cells, defaults, wanted):
                continue
            filled = {name: cell for name, cell in cells.items() if cell}
            try:
                score = reported_from_cells({**defaults, **filled})
            except InputError as error:
                yield replace(error.problems[0], file=source.name, line=line)
                continue
            if score.measure.metric.scale.is_bounded and score.value and "%" not in text:
                alike = large if abs(read_decimal(text, "score")) > 1 else small
                alike.append((len(found), text))
            found.append((line, score))
            if len(found) > MAX_SCORES:
                raise _too_large(source)

    refuse_any(problems())
    if not found:
        raise source.error(f"The table has no score{f' of {quote(wanted)}' if wanted else ''}.", fix, 1)
    first_line, first = found[0]
    if first.technology == Unstated.key and first.metric == "score" and not wanted:
        _refuse_errors_as_scores(source, first_line)
    if small and large:
        _read_as_percentages(source, found, small, large)
    return found


def _is_of_metric(cells: Mapping[str, str], defaults: Mapping[str, str], wanted: str) -> bool:
    own = plain_name(cells.get("metric") or wanted)
    if own == wanted:
        return True
    technology = cells.get("technology") or defaults.get("technology", "")
    try:
        return find_metric(technology, own).key == find_metric(technology, wanted).key
    except InputError:
        return False


def _refuse_errors_as_scores(source: Source, first_line: int) -> None:
    """An error rate that only a title or a corpus's heading names would be ranked the wrong way round."""
    if source.is_workbook:
        return
    for line, text in enumerate(delimited.read_lines(source)[: first_line - 1].to_pylist(), 1):
        words = "_".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])
        for name in sorted(names_of_errors()):
            if f"_{name}_" in words:
                cause = f"The table mentions {quote(name)}, of which less is better, but states no metric."
                raise source.error(cause, "Name the metric or the technology.", line)


def _read_as_percentages(
    source: Source, found: list[tuple[int, Reported]], small: list[BareNumber], large: list[BareNumber]
) -> None:
    doubtful = small
    if len(large) >= FEWEST_PERCENTAGES and len(small) <= MOST_FAILED_SHARE * len(found):
        doubtful = _without_percentages_beside([score for _, score in found], small, large)
    if doubtful:
        position, text = doubtful[0]
        percentage_line, _ = found[large[0][0]]
        cause = f"The score {quote(text)} may be a fraction or a percentage, as line {percentage_line} has."
        fix = "Write all scores one way, with % after a percentage below 1."
        raise source.error(cause, fix, found[position][0])
    for position, _ in small:
        line, score = found[position]
        found[position] = line, msgspec.structs.replace(score, value=score.value / 100)


def _without_percentages_beside(
    scores: list[Reported], small: list[BareNumber], large: list[BareNumber]
) -> list[BareNumber]:
    """The small numbers that make up a whole system or corpus, as fractions from another source would."""
    systems = {name_key(scores[position].system) for position, _ in large}
    corpora = {name_key(scores[position].corpus) for position, _ in large}
    small_on = Counter(name_key(scores[position].corpus) for position, _ in small)
    doubtful = []
    for position, text in small:
        corpus = name_key(scores[position].corpus)
        is_whole_corpus = corpus not in corpora and small_on[corpus] > 1
        if is_whole_corpus or name_key(scores[position].system) not in systems:
            doubtful.append((position, text))
    return doubtful


def _rows_of_scores(source: Source, defaults: Mapping[str, str]) -> Rows | None:
    """A table with a column of scores, which papers head with the metric's name, as in `F1 (%)`."""
    table = find_table(source, HEADINGS, required=["system"])
    if table is None:
        return None
    bare = {_PERCENT.sub("", heading): heading for heading in table.header}
    names = ["score", *HEADINGS["score"]]
    metric = ""
    if not bare.keys() & names:
        metric = next((name for name in metric_names(defaults) if name in bare), "")
        names = [metric] if metric else []
    heading = next((bare[name] for name in names if name in bare), None)
    if heading is None:
        return None
    headings = {**HEADINGS, "score": (heading,)}
    table = find_table(source, headings, required=["system", "score"])
    return _long_rows(table, metric, bool(_PERCENT.search(heading))) if table else None


def _long_rows(table: Table, metric: str, is_percent: bool) -> Rows:
    for line, cells in table.rows():
        if cells.get("corpus") and cells["score"].casefold() in _NO_SCORE:
            continue
        if metric and not cells.get("metric"):
            cells["metric"] = metric
        cells["score"] = _with_sign(cells["score"], is_percent)
        yield line, cells


def _rows_of_grid(source: Source) -> Rows | None:
    table = from_one_sheet(source, _find_grid) if source.is_workbook else _find_grid(source)
    if table is None:
        return None
    if len(table) * (len(table.columns) - 1) > 2 * MAX_SCORES:
        raise _too_large(source)
    _refuse_several_metrics(table)
    return _grid_rows(table)


def _find_grid(source: Source) -> Table | None:
    """Its column "0" names systems or corpora. As pandas writes it, that column has no heading."""
    text = delimited.Text(source)
    for row in delimited.possible_headers(text.top):
        header = [_PERCENT.sub("", plain_heading(cell)) for cell in row.cells]
        if len(header) < 3 or not all(header[1:3]):
            continue
        names = next((at for at, heading in enumerate(header) if heading in _SYSTEM_HEADINGS), None)
        if names is not None and {"corpus", *HEADINGS["corpus"]} & set(header):
            # It has a row for each score, and lacks their column.
            return None
        if names is None:
            is_corner = header[0] in _PLAIN_CORNERS or header[0] in metric_names({})
            if not is_corner or any(re.fullmatch(r"\d+[.,]\d+", heading) for heading in header):
                continue
            names = 0
        positions = {"0": names}
        for position, heading in enumerate(header):
            if position != names and heading and not _is_beside_scores(heading):
                positions[f"column {position}"] = position
        return table_under(text, row, positions)
    return None


def _is_beside_scores(heading: str) -> bool:
    return bool(_SUMMARY.fullmatch(heading) or _OF_SYSTEM.fullmatch(heading))


def _refuse_several_metrics(table: Table) -> None:
    """One corpus's precision and recall would pass for two corpora."""
    by_corpus: dict[str, str] = {}
    for column, title in table.read_from.items():
        heading = _PERCENT.sub("", plain_heading(title))
        corpus = _METRIC_AT_END.sub("", heading)
        if column == "0" or corpus == heading:
            continue
        if (other := by_corpus.setdefault(corpus, title)) != title:
            cause = f"The columns {quote(other)} and {quote(title)} are two metrics on one corpus."
            raise table.source.error(cause, "Keep the columns of one metric.")


def _grid_rows(table: Table) -> Rows:
    corner = plain_heading(table.read_from["0"])
    down = "corpus" if corner in _CORPUS_HEADINGS else "system"
    across = "system" if down == "corpus" else "corpus"
    common = {}
    if (metric := _PERCENT.sub("", corner)) not in _PLAIN_CORNERS:
        common["metric"] = metric
    titles = {column: _PERCENT.sub("", title).strip() for column, title in table.read_from.items()}
    in_percent = {column for column, title in table.read_from.items() if "%" in corner + title}
    for line, cells in table.rows():
        name = cells.pop("0")
        if _SUMMARY.fullmatch(plain_heading(name)):
            continue
        for column, cell in cells.items():
            if cell.casefold() not in _NO_SCORE:
                score = _with_sign(cell, column in in_percent)
                yield line, {**common, down: name, across: titles[column], "score": score}


def _with_sign(cell: str, is_percent: bool) -> str:
    if not is_percent or not cell:
        return cell
    return _DECORATION.sub("", cell).strip().removesuffix("%") + "%"


def _too_large(source: Source) -> InputError:
    return source.error(
        "The table has too many scores.", f"Give at most {MAX_SYSTEMS} systems on {MAX_CORPORA} corpora."
    )
