"""Counts for ranked lists. Which documents are judged is an answer too, so no message speaks of that."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa

from evalsite.common import limits
from evalsite.common.arrays import Ints, positions_in, take
from evalsite.common.errors import MAX_PROBLEMS, quote
from evalsite.common.id_order import repeated_rows
from evalsite.scoring.answer_keys import AnswerKey, RowAnswers
from evalsite.scoring.corpus import Corpus, Marks
from evalsite.scoring.counts import Counts
from evalsite.scoring.files.memory import is_list
from evalsite.scoring.files.sources import Source
from evalsite.scoring.metrics import Breakdown, Metric
from evalsite.scoring.tables import write_table
from evalsite.scoring.tables.from_memory import is_record, records_from_memory, write_json_lines
from evalsite.scoring.tables.records import GoldRecords
from evalsite.scoring.technologies.bands import Bands
from evalsite.scoring.technologies.ranking.files import RECORD_HEADINGS, Pairs, read_judgements, read_run
from evalsite.scoring.technologies.ranking.metrics import (
    QUERIES,
    GradedLists,
    places,
    query_scores,
    ranking_metrics,
)
from evalsite.scoring.technologies.ranking.runs import RankingGold, Run, in_order_of_rank, with_grades
from evalsite.scoring.technology import Mistake, Options, SideFiles, Technology, means

# Room for some thousands of documents a query, and for queries that are not judged.
BYTES_A_QUERY = 256 * 1024
BYTES_FOR_OTHER_QUERIES = 64 * limits.MEGABYTE
SHOWN_DOCUMENTS = 10


class RankingOptions(Options, frozen=True):
    k: Annotated[int, means("The cut-off of nDCG, precision, recall and success.", ge=1, le=10**9)] = 10
    depth: Annotated[int, means("Read only so many documents a query; 0 reads all.", ge=0, le=10**9)] = 0
    relevant_from: Annotated[
        int, means("The lowest relevant grade. nDCG uses every grade.", ge=1, le=10**9)
    ] = 1
    missing_queries: Annotated[
        Literal["refuse", "zero"], means("What becomes of a run that leaves out a query.")
    ] = "refuse"
    id_column: Annotated[str, means("The heading of the query ids.")] = ""
    gold_column: Annotated[str, means("The heading of the gold's grades or lists.")] = ""
    system_column: Annotated[str, means("The heading of a run's scores or lists.")] = ""


class Ranking(Technology[RankingGold]):
    key = "ranking"
    title = "Ranking"
    gold_format = (
        "TREC qrels, with `query 0 document grade` on each line; a table with `query_id`, `doc_id` and "
        "`relevance`; or JSON Lines with each query's `id` and its relevant `documents`."
    )
    system_format = (
        "A TREC run, with `query Q0 document rank score name` on each line; a table with `query_id`, "
        "`doc_id` and `score`; or JSON Lines with each query's `id` and its `documents`, the best first."
    )
    size_noun = QUERIES
    options_type = RankingOptions
    count_limits = (
        (QUERIES, "sentences"),
        *((key, QUERIES) for key in ("ndcg", "map", "mrr", "precision", "recall", "success")),
    )

    @property
    def metrics(self) -> Sequence[Metric]:
        return ranking_metrics(self.options.k, self.options.depth)

    @property
    def breakdowns(self) -> Sequence[Breakdown]:
        return [self._bands.breakdown]

    @cached_property
    def _bands(self) -> Bands:
        return Bands("relevant", "By number of relevant documents", (1, 10, 100), QUERIES, self.metrics)

    def read_gold(self, source: Source, side: SideFiles) -> RankingGold:
        pairs = self._read_judgements(source)
        queries = GoldRecords(pairs.queries, side)
        graded = np.flatnonzero(pairs.value > 0)
        if not len(graded):
            raise source.error("No document is relevant.", "Give relevant documents a grade of 1 or more.", 1)
        # A judgement may stand twice, with the same grade.
        repeats, _ = repeated_rows(take(pairs.documents, graded), pairs.query[graded])
        graded = np.delete(graded, repeats)
        graded = graded[np.lexsort((-pairs.value[graded], pairs.query[graded]))]
        ideal = GradedLists(pairs.query[graded], pairs.value[graded])
        documents = take(pairs.documents, graded)
        checksums = np.array([zlib.crc32(name.encode()) for name in documents.to_pylist()])
        corpus = Corpus(
            np.ones(len(queries), np.int32),
            _marks(queries),
            answer_numbers=np.bincount(ideal.query, checksums * ideal.grade, len(queries)).astype(np.float64),
            numbers_are_checksums=True,
            one_answer_each=True,
            warnings=tuple(self._unanswerable(ideal, len(queries))),
        )
        return RankingGold(corpus, queries, pairs, ideal, documents)

    def count(self, gold: RankingGold, system: Source) -> Counts:
        run = self._read_run(gold, system)
        size = gold.corpus.sentences
        columns = query_scores(
            with_grades(gold, run), gold.ideal, size, self.options.k, self.options.relevant_from
        )
        relevant = gold.ideal.relevant(size, self.options.relevant_from)
        return Counts(size, self._bands.added_to(columns, relevant), run.warnings)

    def mistakes(self, gold: RankingGold, system: Source) -> Iterator[Mistake]:
        """Each query whose first k documents are not the best that there are."""
        run = self._read_run(gold, system)
        size = gold.corpus.sentences
        scores = query_scores(with_grades(gold, run), gold.ideal, size, self.options.k, 1)["ndcg"]
        shown = min(self.options.k, SHOWN_DOCUMENTS)
        for query in np.unique(gold.ideal.query[scores[gold.ideal.query] < 1 - 1e-9]).tolist():
            best = gold.ideal_documents[_rows_of(query, gold.ideal.query)]
            given = run.order[_rows_of(query, run.query)][:shown]
            documents = take(run.pairs.documents, given)
            line = int(run.pairs.lines[given[0]]) if len(given) else 1
            name = gold.queries.ids[query].as_py()
            yield Mistake(line, name, " ".join(best[:shown].to_pylist()), " ".join(documents.to_pylist()))

    def input_file(self, gold: RankingGold) -> Source:
        """The queries, and no documents."""
        return gold.queries.input_file() or write_table("input.csv", {"id": _ordered_ids(gold)})

    def sample_submission(self, gold: RankingGold, labels: Sequence[str]) -> Source:
        ids = _ordered_ids(gold).to_pylist()
        if any(len(name.split()) > 1 or name.startswith("#") for name in ids):
            records = [{"id": name, "documents": ["example-1"]} for name in ids]
            return write_json_lines("sample.jsonl", records)
        lines = [f"{name} Q0 example-1 1 1.0 sample\n{name} Q0 example-2 2 0.5 sample\n" for name in ids]
        return Source("sample.run", "".join(lines).encode())

    def largest_output(self, gold: RankingGold, input_bytes: int) -> int:
        return BYTES_FOR_OTHER_QUERIES + BYTES_A_QUERY * gold.corpus.sentences

    def sentence_keys(self, gold: RankingGold) -> list[str]:
        return list(gold.queries.ids.to_pylist())

    def answer_keys(self, gold: RankingGold) -> Sequence[AnswerKey]:
        pairs = gold.judgements
        queries = take(gold.queries.ids, pairs.query).to_pylist()
        documents = pairs.documents.to_pylist()
        return [RowAnswers([f"{grade:g}" for grade in pairs.value.tolist()], [queries, documents])]

    def from_memory(self, name: str, values: Any, *, gold: bool) -> Source:
        """For each query a list of documents or a mapping from documents to numbers; or a data frame."""
        named = self.options.gold_column if gold else self.options.system_column
        return records_from_memory(name, values, [named or "documents", *RECORD_HEADINGS])

    def is_one_record(self, value: Any) -> bool:
        if is_record(value, RECORD_HEADINGS):
            return True
        inner = value.values() if isinstance(value, Mapping) else value
        return not is_list(next(iter(inner)))

    def join_golds(self, first: Source, second: Source) -> Source:
        records: dict[str, dict[str, Any]] = {}
        for source in (first, second):
            pairs = self._read_judgements(source)
            added = []
            for line, cells in pairs.queries.rows():
                if cells["id"] in records:
                    cause = f"The query {quote(cells['id'])} is in both gold files."
                    raise source.error(cause, "Give every query its own id.", line)
                grades: dict[str, float] = {}
                records[cells["id"]] = {**cells, self.options.gold_column or "documents": grades}
                added.append(grades)
            documents = pairs.documents.to_pylist()
            for query, document, grade in zip(pairs.query, documents, pairs.value.tolist(), strict=True):
                added[query][document] = grade
        if self.options.id_column:
            for record in records.values():
                record[self.options.id_column] = record.pop("id")
        return write_json_lines(second.name, records.values())

    def _read_judgements(self, source: Source) -> Pairs:
        return read_judgements(source, self.options.id_column, self.options.gold_column)

    def _read_run(self, gold: RankingGold, system: Source) -> Run:
        pairs = read_run(system, self.options.id_column, self.options.system_column)
        known = positions_in(pairs.queries.columns["id"], gold.queries.ids)
        warnings = self._check_queries(gold, system, known)
        query = known[pairs.query]
        order = in_order_of_rank(pairs, query)
        order = order[query[order] >= 0]
        if self.options.depth:
            order = order[places(query[order]) <= self.options.depth]
        return Run(pairs, order, query[order], warnings)

    def _check_queries(self, gold: RankingGold, system: Source, known: Ints) -> tuple[str, ...]:
        warnings = []
        by_id = gold.queries.by_id
        missing = take(gold.queries.ids, by_id[~np.isin(by_id, known)])
        if len(missing):
            names = ", ".join(map(quote, missing[:MAX_PROBLEMS].to_pylist()))
            if len(missing) > MAX_PROBLEMS:
                names += f" and {len(missing) - MAX_PROBLEMS:,} more"
            cause = f"It is missing {_queries(len(missing))}: {names}."
            if self.options.missing_queries == "refuse" or len(missing) == len(by_id):
                raise system.error(cause, "Give at least one document for every query of the test set.")
            warnings.append(f"{cause} A missing query scores 0.")
        if unknown := int(np.count_nonzero(known < 0)):
            warnings.append(f"It has {_queries(unknown)} outside the test set, which no score counts.")
        return tuple(warnings)

    def _unanswerable(self, ideal: GradedLists, queries: int) -> Iterator[str]:
        without = int(np.count_nonzero(ideal.relevant(queries, self.options.relevant_from) == 0))
        if without:
            yield (
                f"No document is relevant to {_queries(without)}. "
                "As in trec_eval, such a query stays in every mean."
            )


def _rows_of(query: int, sorted_queries: Ints) -> slice:
    return slice(*np.searchsorted(sorted_queries, [query, query + 1]))


def _marks(queries: GoldRecords) -> Marks:
    """Queries are written one by one, so each is its own document unless the organiser groups them."""
    marks = queries.marks()
    return marks if marks.document is not None else replace(marks, document=np.arange(len(queries)))


def _ordered_ids(gold: RankingGold) -> pa.Array:
    return take(gold.queries.ids, gold.queries.by_id)


def _queries(number: int) -> str:
    return "1 query" if number == 1 else f"{number:,} queries"
