"""The technologies `grammar` and `style`, whose gold is M2."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Annotated, Any, Literal

import numpy as np

from evalsite.common.arrays import Bools, strings
from evalsite.common.errors import counted
from evalsite.scoring.answer_keys import AnswerKey
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Column, Counts, Tally
from evalsite.scoring.documents_file import read_marks
from evalsite.scoring.files.memory import as_text, is_list
from evalsite.scoring.files.sources import Source
from evalsite.scoring.metrics import Metric
from evalsite.scoring.technologies.grammar import outputs
from evalsite.scoring.technologies.grammar.arcs import GoldEdit
from evalsite.scoring.technologies.grammar.corrected_text import corrected_readings, grammar_answer_keys
from evalsite.scoring.technologies.grammar.gleu import GLEU, gleu_columns
from evalsite.scoring.technologies.grammar.m2 import M2, UNCORRECTED, read_m2, with_unknown_as_untyped
from evalsite.scoring.technologies.grammar.metrics import BREAKDOWNS, METRICS, count_columns
from evalsite.scoring.technology import Gold, Mistake, Options, SideFiles, Technology, means


class GrammarOptions(Options, frozen=True):
    detection: Annotated[
        Literal["exact", "overlap"],
        means("Whether a flag must have an error's exact span, or need only overlap it."),
    ] = "exact"
    max_unchanged_words: Annotated[
        int, means("The most unchanged words in one edit of corrected text.", ge=0, le=10)
    ] = 2
    output: Annotated[
        Literal["any", "text", "m2"],
        means("The form that systems must send, so that all are scored by one method."),
    ] = "any"


@dataclass(frozen=True)
class GrammarGold(Gold):
    m2: M2

    @cached_property
    def readings(self) -> list[dict[int, GoldEdit]]:
        return outputs.gold_readings(self.m2)

    @cached_property
    def references(self) -> list[list[list[str]]]:
        return corrected_readings(self.m2)


class Grammar(Technology[GrammarGold]):
    key = "grammar"
    title = "Grammar checking"
    gold_format = (
        "M2, with an `S` line for each tokenised sentence and an `A` line for each annotator's edit."
    )
    system_format = (
        "Corrected text with one sentence a line, tokenised like the input; or M2, "
        "where an edit of type UNK flags a span without correcting it."
    )
    options_type = GrammarOptions
    count_limits = (("corrected", "detected"),)
    metrics = METRICS
    further_metrics = (GLEU,)
    breakdowns = BREAKDOWNS

    def read_gold(self, source: Source, side: SideFiles) -> GrammarGold:
        m2 = read_m2(source, self.gold_format)
        if not self.reads_as_first_release:
            m2 = with_unknown_as_untyped(m2)
        first = m2.edits.pick(m2.in_first_reading)
        used, label = np.unique(first.type, return_inverse=True)
        notes = self._notes(m2)
        corpus = Corpus(
            tokens=m2.lengths,
            marks=read_marks(side.documents, len(m2.sentences)),
            read_words=lambda: strings(list(chain.from_iterable(m2.tokens))),
            answers=Tally(m2.sentence_of[first.reading], label, tuple(first.types[code] for code in used)),
            notes=notes,
            notes_on_answers=notes,
            warnings=tuple(_gold_warnings(m2)),
        )
        return GrammarGold(corpus, m2)

    def keep_apart(self, gold: GrammarGold, hidden: Bools) -> GrammarGold:
        """A sentence's annotator is chosen by the score so far, so each part keeps its own score."""
        return replace(gold, m2=replace(gold.m2, hidden=frozenset(np.flatnonzero(hidden).tolist())))

    def count(self, gold: GrammarGold, system: Source) -> Counts:
        output = self._read_output(gold, system)
        columns = count_columns(gold.m2, output, overlap=self.options.detection == "overlap")
        return Counts(gold.corpus.sentences, columns, tuple(output.warnings))

    def count_further(
        self, gold: GrammarGold, system: Source, counts: Counts, metric: Metric
    ) -> Mapping[str, Column]:
        corrected = outputs.output_tokens(gold.m2, system, self.system_format)
        return gleu_columns(gold.m2.tokens, gold.references, corrected)

    def answer_keys(self, gold: GrammarGold) -> Sequence[AnswerKey]:
        return grammar_answer_keys(gold.m2)

    def input_file(self, gold: GrammarGold) -> Source:
        return self.from_memory("input.txt", gold.m2.tokens, gold=False)

    def sample_submission(self, gold: GrammarGold, labels: Sequence[str]) -> Source:
        if self.options.output == "m2":
            blocks = [["S", *tokens, "\n"] for tokens in gold.m2.tokens]
            return self.from_memory("sample.m2", blocks, gold=True)
        return replace(self.input_file(gold), name="sample.txt")

    def mistakes(self, gold: GrammarGold, system: Source) -> Iterator[Mistake]:
        m2 = gold.m2
        output = self._read_output(gold, system)
        match = output.corrections
        places: dict[tuple[int, int, int], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, (edits, rows) in enumerate(((m2.edits, match.missed), (match.system, match.wrong))):
            for row in np.flatnonzero(rows).tolist():
                place = m2.sentence_of[edits.reading[row]], edits.start[row], edits.end[row]
                places[place][side].extend(text or "(deleted)" for text in edits.alternatives(row))
        for (sentence, start, end), (missed, wrong) in sorted(places.items()):
            tokens = m2.tokens[sentence]
            marked = f"[{' '.join(tokens[start:end])}]"
            text = " ".join([*tokens[max(0, start - 3) : start], marked, *tokens[end : end + 3]])
            wanted = " | ".join(missed) or "(unchanged)"
            given = " | ".join(wrong) or "(unchanged)"
            yield Mistake(int(output.lines[sentence]), text, wanted, given)

    def from_memory(self, name: str, values: Sequence[Any], *, gold: bool) -> Source:
        """Sentences as strings or as lists of tokens, or M2 as lines or as a block for each sentence."""
        texts = [" ".join(map(str, value)) if is_list(value) else as_text(name, value) for value in values]
        if gold or all(text.startswith("S ") for text in texts):
            texts = list(chain.from_iterable(text.split("\n") for text in texts))
        return super().from_memory(name, texts, gold=gold)

    def gold_settings(self, gold: GrammarGold) -> Mapping[str, object]:
        return {"annotators": gold.m2.annotators}

    def _notes(self, m2: M2) -> tuple[str, ...]:
        return ()

    def _read_output(self, gold: GrammarGold, system: Source) -> outputs.Output:
        form = "m2" if outputs.is_m2(gold.m2, system) else "text"
        if self.options.output not in ("any", form):
            wanted = "M2" if form == "text" else "corrected text, one sentence a line"
            raise system.error("This task does not take output in this form.", f"Expected: {wanted}.", 1)
        if form == "m2":
            return outputs.read_annotated(gold.m2, system, self.system_format)
        return outputs.read_corrected(
            gold.m2, gold.readings, system, self.system_format, self.options.max_unchanged_words
        )


class Style(Grammar):
    key = "style"
    title = "Style checking"
    note = (
        "Faults of style are partly a matter of opinion, so a score measures agreement with the annotators."
    )

    def _notes(self, m2: M2) -> tuple[str, ...]:
        """The share of one annotator's spans that another marked too, which is also their F1."""
        sentence = m2.sentence_of[m2.edits.reading]
        _, rows = np.unique(m2.edits.span_keys(m2.edits.reading), return_index=True)
        _, marking = np.unique(m2.edits.span_keys(sentence)[rows], return_counts=True)
        chances = (np.diff(m2.first_readings)[sentence[rows]] - 1).sum()
        if not chances:
            return ()
        agreement = (marking * (marking - 1)).sum() / chances
        return (f"The {m2.annotators} annotators agree on {agreement:.0%} of the spans that they mark.",)


def _gold_warnings(m2: M2) -> Iterator[str]:
    if len(lines := m2.edit_lines[m2.past_the_end(m2.lengths)]):
        yield (
            f"The gold has {counted(len(lines), 'edit')} past the end of the sentence, the first on line "
            f"{lines.min()}. They are left out of F0.5 for corrected text."
        )
    if not len(m2.edits):
        yield "The gold has no edits."
    elif m2.edits.has_type(UNCORRECTED).all():
        yield f"Every edit is typed {UNCORRECTED}, so only detection can be scored."
