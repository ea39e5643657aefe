"""Reads judgements and runs as one table: a row for each query and document, with a number."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np
import pyarrow.compute as pc

from evalsite.common.arrays import Floats, Ints, Strings, distinct, strings
from evalsite.common.errors import Problem, quote, refuse_any
from evalsite.common.id_order import repeated_rows
from evalsite.scoring import tables
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import Table, delimited, json_lines
from evalsite.scoring.tables.choice import ANSWER, REMARKS, Layout
from evalsite.scoring.tables.headings import plain_heading
from evalsite.scoring.tables.ids import refuse_repeated_ids
from evalsite.scoring.tables.layouts import checked_records, input_columns, read_records
from evalsite.scoring.tables.numbers import read_numbers
from evalsite.scoring.technologies.ranking.trec import read_fields

_QRELS_FIX = (
    "Write `query 0 document grade` on each line, or a table headed `query_id`, `doc_id` and `relevance`."
)
_RUN_FIX = (
    "Write `query Q0 document rank score name` on each line, "
    "or a table headed `query_id`, `doc_id` and `score`."
)
_QUERY = ("query_id", "qid", "q_id", "queryid", "topic_id", "topic", "question_id", "query", "id")
_DOCUMENT = ("doc_id", "docid", "docno", "document_id", "corpus_id", "passage_id", "pid", "document", "doc")
_GRADES = ("relevance", "rel", "grade", "label", "judgement", "judgment", "score")
_SCORES = ("score", "prediction", "pred", "pred_score", "predicted_score")
_LISTS = ("documents", "docs", "doc_ids", "ranking", "relevant")
RECORD_HEADINGS = (*_LISTS, *_DOCUMENT)
_QUERY_TEXT = ("query", "question")
# Columns that hold neither a grade nor a score.
_OF_TREC = ("rank", "q0", "iteration", "run", "run_id", "tag", "name")
_BESIDE = {*_QUERY, *_DOCUMENT, *_QUERY_TEXT, *_OF_TREC, *REMARKS, "text"}
# The position of the query, the document and the number, by the number of fields in a line.
_QRELS_FIELDS = {4: (0, 2, 3), 3: (0, 1, 2)}
_RUN_FIELDS = {6: (0, 2, 4), 5: (0, 2, 4), 3: (0, 1, 2)}
# A header lies within so many bytes of the start.
_HEAD_BYTES = 4_096
_LIST = msgspec.json.Decoder(list[str | int] | dict[str, str | int])


@dataclass(frozen=True)
class Pairs:
    """Queries with their documents. `value` is a judgement's grade or a run's score, and higher is better."""

    # A row for each query, in order of first appearance: its `id`, and its `text` where the file has that.
    queries: Table
    # For each pair: its place among the queries, its document, its number and its line.
    query: Ints
    documents: Strings
    value: Floats
    lines: Ints

    def repeats(self) -> Iterator[tuple[int, int]]:
        """Each pair that has come before, with the pair that it repeats."""
        return zip(*repeated_rows(self.documents, self.query), strict=True)

    def repeat_problem(self, pair: int, first: int, fault: str) -> Problem:
        document = quote(self.documents[int(pair)].as_py())
        query = quote(self.queries.cell("id", self.query[pair]))
        cause = f"The document {document} {fault} for query {query}, first in line {self.lines[first]}."
        fix = "Give each document once for each query."
        return Problem(cause, fix, self.queries.source.name, int(self.lines[pair]))


def read_judgements(source: Source, id_column: str, grade_column: str) -> Pairs:
    table = _under_header(source, id_column)
    if table is not None:
        heading = grade_column or _one_of(table, _present(table, _GRADES), "gold_column")
        pairs = _from_rows(_with_values(table, heading), _read_grades)
    elif json_lines.is_json(source):
        layout = _list_layout(_QRELS_FIX, id_column, grade_column)
        pairs = _from_lists(read_records(source, layout), ranked=False)
    else:
        table, _ = read_fields(source, _QRELS_FIELDS, _QRELS_FIX)
        pairs = _from_rows(table, _read_grades)
    refuse_any(
        pairs.repeat_problem(pair, first, "has two grades")
        for pair, first in pairs.repeats()
        if pairs.value[pair] != pairs.value[first]
    )
    return pairs


def read_run(source: Source, id_column: str, score_column: str) -> Pairs:
    table = _under_header(source, id_column)
    if table is not None:
        heading = plain_heading(score_column) or _score_heading(table)
        pairs = _from_rows(_with_values(table, heading), _read_scores)
        if heading == "rank":
            pairs = replace(pairs, value=-pairs.value)
    elif json_lines.is_json(source):
        layout = replace(
            _list_layout(_RUN_FIX, "", score_column),
            gold_id=plain_heading(id_column),
            explained=tuple(_BESIDE),
        )
        table = read_records(source, layout)
        pairs = _from_lists(table, ranked=True)
    else:
        table, width = read_fields(source, _RUN_FIELDS, _RUN_FIX)
        pairs = _from_rows(table, _read_scores)
        if width == 3:
            pairs = _with_ranks_as_scores(pairs)
    refuse_any(pairs.repeat_problem(pair, first, "is repeated") for pair, first in pairs.repeats())
    return pairs


def _under_header(source: Source, id_column: str) -> Table | None:
    """The queries and documents of a table with a row for each pair."""
    if not source.is_workbook and not _names_documents(source):
        return None
    query = [id_column, *_QUERY] if id_column else _QUERY
    # The keys are looked for as headings too, so they are spelled as no file would.
    table = tables.find_table(source, {"query?": query, "document?": _DOCUMENT}, ["query?", "document?"])
    if table is None and not json_lines.is_json(source):
        fix = "Head it `query_id`, or name it with the option id_column."
        raise source.error("No column holds the queries.", fix, 1)
    return table


def _names_documents(source: Source) -> bool:
    if json_lines.is_json(source):
        headings = json_lines.JsonLines(source).first_keys
    else:
        head = source.data[:_HEAD_BYTES].decode("utf-8-sig", errors="ignore")
        if not any(heading[:3] in head.lower() for heading in _DOCUMENT):
            return False
        headings = re.split(f'[{delimited.SEPARATORS}"\r\n]', head)
    return not set(_DOCUMENT).isdisjoint(map(plain_heading, headings))


def _present(table: Table, headings: Sequence[str]) -> list[str]:
    return [heading for heading in table.header if heading in headings]


def _score_heading(table: Table) -> str:
    """Judgements are often headed `score` too, so that heading gives way to no other column in silence."""
    others = [heading for heading in table.header if heading not in _BESIDE]
    others = [heading for heading in others if heading not in map(plain_heading, table.read_from.values())]
    scores = _present(table, _SCORES)
    if scores and set(others) <= {*_SCORES, *_GRADES}:
        return _one_of(table, scores, "system_column")
    if "rank" in table.header and set(others) <= set(_GRADES):
        return "rank"
    return _one_of(table, others, "system_column")


def _one_of(table: Table, headings: Sequence[str], option: str) -> str:
    what = "grades" if option == "gold_column" else "scores"
    if len(headings) == 1:
        return headings[0]
    cause = f"No column holds the {what}."
    if headings:
        cause = f"Any of the columns {', '.join(map(quote, headings[:10]))} could hold the {what}."
    raise table.source.error(cause, f"Keep one such column, or name it with the option {option}.", 1)


def _with_values(table: Table, heading: str) -> Table:
    query = plain_heading(table.read_from["query?"])
    headings = {"query?": [query], "document?": _DOCUMENT, "value?": [heading]}
    headings["text?"] = [name for name in _QUERY_TEXT if name not in (query, plain_heading(heading))]
    if plain_heading(heading) not in table.header:
        raise table.source.error(f"No column is headed {quote(heading)}.", "Check the option.", 1)
    found = tables.read_table(table.source, headings, ["query?", "document?", "value?"])
    columns = {name.removesuffix("?"): cells for name, cells in found.columns.items()}
    return checked_records(replace(found, columns=columns), ["query", "document", "value"])


def _read_scores(table: Table) -> Floats:
    return read_numbers(table, "value")


def _read_grades(table: Table) -> Floats:
    code, grades = distinct(table.columns["value"])
    return read_numbers(table.take(_first_rows(code, len(grades))), "value")[code]


def _first_rows(code: Ints, size: int) -> Ints:
    """Where each code first occurs, for codes that are numbered in order of first appearance."""
    return np.searchsorted(np.maximum.accumulate(code), np.arange(size))


def _distinct_ids(cells: Strings) -> tuple[Ints, Strings]:
    """Numbered in order of first appearance, with a spreadsheet's `1.0` as `1`."""
    code, ids = distinct(cells)
    plain = tables.whole_numbers(ids)
    if plain.equals(ids):
        return code, ids
    merged, ids = distinct(plain)
    return merged[code], ids


def _from_rows(table: Table, read_values: Callable[[Table], Floats]) -> Pairs:
    query, ids = _distinct_ids(table.columns["query"])
    documents = tables.whole_numbers(table.columns["document"])
    first = table.take(_first_rows(query, len(ids)))
    columns = {"id": ids}
    if "text" in first.columns:
        columns["text"] = first.columns["text"]
    queries = Table(table.source, columns, first.lines)
    return Pairs(queries, query, documents, read_values(table), table.lines)


def _with_ranks_as_scores(pairs: Pairs) -> Pairs:
    """The third of three fields is a rank, as in MS MARCO, where it counts up within each query."""
    if (pairs.value != pairs.value.round()).any():
        return pairs
    order = np.argsort(pairs.query, kind="stable")
    same_query = np.diff(pairs.query[order]) == 0
    if (np.diff(pairs.value[order])[same_query] != 1).any():
        fix = "Give the columns a header: `query_id`, `doc_id`, and `rank` or `score`, with tabs or commas."
        raise pairs.queries.source.error("The third field may be a rank or a score.", fix, 1)
    return replace(pairs, value=-pairs.value)


def _list_layout(fix: str, id_column: str, column: str) -> Layout:
    named = [column] if column else []
    return Layout(
        fix, _LISTS, empty=True, nested=True, inputs=_QUERY_TEXT, id_column=id_column, answer_columns=named
    )


def _from_lists(table: Table, *, ranked: bool) -> Pairs:
    """A record for each query, with a list of documents or with a number for each document."""
    refuse_repeated_ids(table)
    names: list[str] = []
    values: list[str] = []
    lengths = []
    for row, cell in enumerate(table.columns[ANSWER].to_pylist()):
        try:
            listed = _LIST.decode(cell or "[]")
        except msgspec.DecodeError:
            fix = 'Write a list such as ["d1", "d2"], or a number for each, as in {"d1": 2, "d2": 1}.'
            raise table.source.error("This is not a list of documents.", fix, table.lines[row]) from None
        lengths.append(len(listed))
        names += [str(name).strip() for name in listed]
        if isinstance(listed, dict):
            values += map(str, listed.values())
        elif ranked:
            values += map(str, range(len(listed), 0, -1))
        else:
            values += ["1"] * len(listed)
    query = np.repeat(np.arange(len(table)), lengths)
    rows = Table(table.source, {"value": strings(values)}, table.lines[query])
    documents = tables.whole_numbers(pc.utf8_normalize(strings(names), "NFC"))
    columns = {name: table.columns[name] for name in ("id", "domain") if name in table.columns}
    for name in input_columns(table)[:1]:
        columns["text"] = table.columns[name]
    if "id" not in columns:
        columns["id"] = strings([str(number + 1) for number in range(len(table))])
    value = _read_scores(rows) if values else np.zeros(0)
    return Pairs(replace(table, columns=columns), query, documents, value, rows.lines)
