"""Counts what a spelling checker accepted, flagged and suggested."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from evalsite.common.arrays import Bools, Ints
from evalsite.scoring.answer_keys import AnswerKey, TextAnswers
from evalsite.scoring.columns import NO_TOKEN, ColumnFile, read_columns
from evalsite.scoring.counts import Counts, Tally
from evalsite.scoring.files.memory import columns_from_memory
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels.tagging import token_answers, tokens_file
from evalsite.scoring.metrics import Breakdown, Metric
from evalsite.scoring.technologies.spelling.gold import BANDS, KINDS, SpellingGold, read_gold
from evalsite.scoring.technologies.spelling.metrics import (
    OUTCOMES,
    SUGGESTED,
    SpellingOptions,
    headline_metrics,
)
from evalsite.scoring.technologies.spelling.pipe_output import from_pipe_output, is_pipe_output
from evalsite.scoring.technologies.spelling.verdicts import (
    FLAG,
    Verdicts,
    from_columns,
    from_corrected_text,
    from_word_list,
    is_corrected_text,
)
from evalsite.scoring.technology import Mistake, SideFiles, Technology

RANKS = ("first", "2 to 4", "lower", "absent", "no list")
# The ranks of a correction that has none.
_ABSENT = 0
_NO_LIST = -1
_ERROR_COLUMNS = ("tn", "fp", *SUGGESTED)
_FLAG_AFTER_SPACES = re.compile(rb"^(\S+) +([01])(?: +|\r?$)", re.MULTILINE)
_SHOWN_SUGGESTIONS = 5


class Spelling(Technology[SpellingGold]):
    key = "spelling"
    title = "Spelling checkers"
    gold_format = (
        "`token<TAB>correction`, with the correction empty for a correct word, an optional third column for "
        "the error's category, and a blank line after each sentence. "
        "`# newdoc id = …` starts a document, and `# domain = …` names its domain."
    )
    system_format = (
        "`token<TAB>0|1<TAB>first|second|…` for each token, where 1 flags it; or the output of `hunspell -a` "
        "or `aspell -a`; or a list of flagged words, as from `hunspell -l`."
    )
    options_type = SpellingOptions
    memory_depth = 2
    count_limits = (
        *((column, "tokens") for column in (*OUTCOMES, "words")),
        *((column, "tn") for column in SUGGESTED),
        ("tokens", "words"),
        ("words", "characters"),
    )
    error_columns = _ERROR_COLUMNS

    @cached_property
    def metrics(self) -> Sequence[Metric]:
        return headline_metrics(self.options)

    @property
    def breakdowns(self) -> Sequence[Breakdown]:
        def scored(key: str, title: str, *keys: str, ordered: bool = True) -> Breakdown:
            return Breakdown.of_metrics(key, title, [self.metric(name) for name in keys], ordered=ordered)

        for_errors = ("error_recall", "suggestion_adequacy")
        return [
            Breakdown("rank", "By rank of the correction", {"tn": "tn_by_rank"}, ordered=True),
            scored("kind", "By kind of error", *for_errors),
            scored("category", "By category", "lexical_recall", *for_errors, ordered=False),
            scored("band", "By word frequency, as a share of the text", "lexical_recall", *for_errors),
        ]

    def read_gold(self, source: Source, side: SideFiles) -> SpellingGold:
        types = self.options.unit == "types"
        return read_gold(source, side, types=types, first_release=self.reads_as_first_release)

    def gold_settings(self, gold: SpellingGold) -> Mapping[str, object]:
        return {"seeded": "+".join(gold.seeded_by)} if gold.seeded_by else {}

    def count(self, gold: SpellingGold, system: Source) -> Counts:
        verdicts = _read_system(gold.file, system)
        flagged = verdicts.flagged[gold.scored]
        rows = gold.corpus.sentences
        caught = np.flatnonzero(flagged & gold.is_error)
        rank = np.array(
            [self._rank(gold, verdicts, token) for token in gold.scored[caught].tolist()], np.intp
        )
        # For each column, the scored tokens that it counts.
        counted: dict[str, Ints | Bools] = {
            "tp": ~flagged & ~gold.is_error,
            "fn": np.flatnonzero(flagged & ~gold.is_error),
            "tn": caught,
            "fp": np.flatnonzero(~flagged & gold.is_error),
            "suggested_top": caught[(rank > 0) & (rank <= self.options.top_ranks)],
            "suggested_lower": caught[rank > self.options.top_ranks],
            "suggested_absent": caught[rank == _ABSENT],
        }
        places = {name: gold.row[tokens] for name, tokens in counted.items()}
        columns: dict[str, Ints | Tally] = {
            name: np.bincount(place, minlength=rows) for name, place in places.items()
        }
        columns |= {"words": gold.corpus.tokens, "characters": gold.characters}

        def tally(key: str, names: Sequence[str], label: Ints, labels: tuple[str, ...]) -> None:
            for name in names:
                columns[f"{name}_by_{key}"] = Tally(places[name], label[counted[name]], labels)

        kind = np.zeros(len(gold.row), np.int8)
        kind[gold.is_error] = gold.kind
        tally("kind", _ERROR_COLUMNS, kind, KINDS)
        tally("band", list(counted), gold.band, BANDS)
        if gold.categories:
            tally("category", list(counted), *gold.categories)
        in_group = [rank == 1, (rank >= 2) & (rank <= 4), rank > 4, rank == _ABSENT, rank == _NO_LIST]
        group = np.select(in_group, range(len(RANKS)))
        columns["tn_by_rank"] = Tally(places["tn"], group, RANKS)
        return Counts(rows, columns, tuple(verdicts.warnings))

    def mistakes(self, gold: SpellingGold, system: Source) -> Iterator[Mistake]:
        """False flags, missed errors, and flagged errors whose first suggestion is not the correction."""
        verdicts = _read_system(gold.file, system)
        for at in np.flatnonzero(verdicts.flagged[gold.scored] | gold.is_error):
            token = int(gold.scored[at])
            is_error = gold.is_error[at]
            said = "accepted"
            if verdicts.flagged[token]:
                if is_error and self._rank(gold, verdicts, token) == 1:
                    continue
                said = f"flagged: {'|'.join(verdicts.suggestions(token)[:_SHOWN_SUGGESTIONS])}".rstrip(": ")
            line = verdicts.line(token) or int(gold.file.line[token])
            wanted = gold.corrections[token] if is_error else "correct"
            yield Mistake(line, gold.file.tokens[token], wanted, said)

    def answer_keys(self, gold: SpellingGold) -> Sequence[AnswerKey]:
        """The corrections beside their tokens, and the sentences as they read once corrected."""
        key = token_answers(gold.file, gold.corrections)
        corrected = [answer or token for token, answer in zip(key.tokens, key.answers, strict=True)]
        bounds = pairwise(gold.file.sentence_offsets.tolist())
        sentences = [" ".join(corrected[start:end]) for start, end in bounds]
        return [key, TextAnswers(sentences, given=[" ".join(key.tokens)])]

    def input_file(self, gold: SpellingGold) -> Source:
        return tokens_file("input.txt", gold.file)

    def sample_submission(self, gold: SpellingGold, labels: Sequence[str]) -> Source:
        return tokens_file("sample.tsv", gold.file, "0")

    def from_memory(self, name: str, values: Sequence[Any], *, gold: bool) -> Source:
        """A list for each sentence, or one flat list, with a tuple of a line's cells for each token.

        A token alone stands for a correct word of the gold or a flagged word, and a flag needs no token.
        """
        sentences = values if any(isinstance(value, list | np.ndarray) for value in values) else [values]
        return columns_from_memory(name, [[*map(_cells, tokens)] for tokens in sentences])

    def _rank(self, gold: SpellingGold, verdicts: Verdicts, token: int) -> int:
        suggestions = verdicts.suggestions(token)[: self.options.max_suggestions or None]
        correction = gold.corrections[token]
        if correction in suggestions:
            return suggestions.index(correction) + 1
        return _ABSENT if suggestions else _NO_LIST


def _read_system(tokens: ColumnFile, system: Source) -> Verdicts:
    """The checker's verdicts. Of the gold's file, only the column of tokens is read."""
    if is_pipe_output(system):
        return from_pipe_output(tokens, system)
    if b"\t" not in system.data and _FLAG_AFTER_SPACES.search(system.with_line_feeds[:10_000]):
        system = Source(system.name, _FLAG_AFTER_SPACES.sub(rb"\1\t\2\t", system.with_line_feeds))
    file = read_columns(system, spaces=False)
    has_flags = file.width > 1 or file.tokens.matches(FLAG).all() or file.column(1).matches(".").any()
    if has_flags:
        return from_columns(tokens, file)
    if is_corrected_text(tokens, file):
        return from_corrected_text(tokens, file)
    return from_word_list(tokens, file)


def _cells(token: object) -> tuple[object, ...]:
    if isinstance(token, str):
        return (token,)
    cells = token if isinstance(token, tuple) else (NO_TOKEN, token)
    return tuple("|".join(map(str, cell)) if isinstance(cell, list | tuple) else cell for cell in cells)
