"""Grammar and style checkers: F0.5, and detection and correction as Gómez Guinovart defines them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from evalsite.common.arrays import Bools, Floats, Ints, strings
from evalsite.common.errors import counted
from evalsite.common.user_values import plain_name
from evalsite.scoring.answer_keys import AnswerKey
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Column, Counts, Tally
from evalsite.scoring.documents_file import read_marks
from evalsite.scoring.files.memory import as_text, is_list
from evalsite.scoring.files.sources import Source
from evalsite.scoring.metrics import Breakdown, Metric, ratio, share
from evalsite.scoring.technologies.grammar import matching, outputs
from evalsite.scoring.technologies.grammar.answer_keys import grammar_answer_keys
from evalsite.scoring.technologies.grammar.arcs import GoldEdit
from evalsite.scoring.technologies.grammar.corrected_text import corrected_readings
from evalsite.scoring.technologies.grammar.gleu import GLEU, gleu_columns
from evalsite.scoring.technologies.grammar.m2 import (
    M2,
    NO_CORRECTION,
    UNCORRECTED,
    Edits,
    read_m2,
    with_unknown_as_untyped,
)
from evalsite.scoring.technology import Gold, Mistake, Options, SideFiles, Technology

OPERATIONS = ("insertion", "deletion", "replacement")
_SPAN_OPTIONS = ("max_unchanged_words",)
_CHECKER_OPTIONS = ("detection", "max_unchanged_words")


class GrammarOptions(Options, frozen=True):
    detection: Annotated[
        Literal["exact", "overlap"],
        msgspec.Meta(description="Whether a flag must have an error's exact span, or need only overlap it."),
    ] = "exact"
    max_unchanged_words: Annotated[
        int, msgspec.Meta(ge=0, le=10, description="The most unchanged words in one edit of corrected text.")
    ] = 2
    output: Annotated[
        Literal["any", "text", "m2"],
        msgspec.Meta(description="The form that systems must send, so that all are scored by one method."),
    ] = "any"


def _weight(_correct: Floats, proposed: Floats, gold: Floats) -> Floats:
    return (proposed + 0.25 * gold) / 1.25


def _f05(correct: Floats, proposed: Floats, gold: Floats) -> Floats:
    return ratio(correct, _weight(correct, proposed, gold), empty=1.0)


def _span_share(key: str, title: str, part: str, whole: str, noun: str) -> Metric:
    # With nothing to divide by, m2scorer and errant_compare both give 1.
    return replace(share(key, title, part, whole, noun, empty=1.0), options=_SPAN_OPTIONS)


def _checker_share(title: str, part: str, whole: str, noun: str) -> Metric:
    return replace(_span_share(plain_name(title), title, part, whole, noun), options=_CHECKER_OPTIONS)


F05 = Metric("f05", "F0.5", ("correct", "proposed", "gold"), _f05, _weight, "edits", options=_SPAN_OPTIONS)
PRECISION = _span_share("precision", "Precision", "correct", "proposed", "proposed edits")
RECALL = _span_share("recall", "Recall", "correct", "gold", "errors")
SPAN_METRICS = (F05, PRECISION, RECALL)
DETECTION_RECALL = _checker_share("Detection recall", "detected", "errors", "errors")
DETECTION_PRECISION = _checker_share("Detection precision", "detected", "flagged", "flags")
CORRECTION_RECALL = _checker_share("Correction recall", "rightly_corrected", "detected", "detected errors")
CORRECTION_PRECISION = _checker_share("Correction precision", "rightly_corrected", "corrected", "corrections")
CHECKER_METRICS = (DETECTION_RECALL, DETECTION_PRECISION, CORRECTION_RECALL, CORRECTION_PRECISION)


def _breakdown(key: str, title: str, metrics: tuple[Metric, ...]) -> Breakdown:
    tallies = {column: f"{column}_by_{key}" for metric in metrics for column in metric.columns}
    return Breakdown(key, title, tallies, metrics)


BY_TYPE = _breakdown(
    "type", "By error type", (RECALL, DETECTION_RECALL, CORRECTION_RECALL, CORRECTION_PRECISION)
)
BY_OPERATION = _breakdown("operation", "By operation", SPAN_METRICS)
# A wrong edit has no type in the gold, so precision by type needs a system that uses the gold's types.
BY_SHARED_TYPE = _breakdown(
    "shared_type", "By error type, with wrong edits under the system's type", SPAN_METRICS
)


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

    @property
    def metrics(self) -> Sequence[Metric]:
        return (*SPAN_METRICS, *CHECKER_METRICS)

    @property
    def further_metrics(self) -> Sequence[Metric]:
        return (GLEU,)

    @property
    def breakdowns(self) -> Sequence[Breakdown]:
        return BY_TYPE, BY_OPERATION, BY_SHARED_TYPE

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
            read_words=lambda: strings([token for tokens in m2.tokens for token in tokens]),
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
        m2 = gold.m2
        output = self._read_output(gold, system)
        corrections = output.corrections
        detection, detector = matching.match_flags(
            m2.edits, output.flags, overlap=self.options.detection == "overlap"
        )
        detection = detection.with_best_annotators(m2, matching.as_errant)
        corrected, rightly_corrected = matching.judge_corrections(m2, detection, detector)
        # Each column counts some of the gold's edits, and two of them also the system's wrong ones.
        in_gold = {
            "correct": corrections.found,
            "proposed": corrections.found,
            "gold": corrections.found | corrections.missed,
            "detected": detection.found,
            "flagged": detection.found,
            "errors": detection.found | detection.missed,
            "corrected": corrected,
            "rightly_corrected": rightly_corrected,
        }
        wrong = {
            "proposed": corrections.system.pick(corrections.wrong),
            "flagged": detection.system.pick(detection.wrong),
        }
        gold_sentence = m2.sentence_of[m2.edits.reading]
        sentences = {name: gold_sentence[rows] for name, rows in in_gold.items()}
        for name, edits in wrong.items():
            sentences[name] = np.concatenate([sentences[name], m2.sentence_of[edits.reading]])
        columns: dict[str, Ints | Tally] = {
            name: np.bincount(sentence, minlength=len(m2.sentences)) for name, sentence in sentences.items()
        }
        for breakdown, labels, gold_label, wrong_label in _labellings(m2.edits, wrong["proposed"]):
            for name, tally in breakdown.tallies.items():
                label = gold_label[in_gold[name]]
                if name == "proposed":
                    label = np.concatenate([label, wrong_label])
                columns[tally] = Tally(sentences[name], label, labels)
        return Counts(len(m2.sentences), columns, tuple(output.warnings))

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
        for (sentence, start, end), sides in sorted(places.items()):
            tokens = m2.tokens[sentence]
            marked = f"[{' '.join(tokens[start:end])}]"
            text = " ".join([*tokens[max(0, start - 3) : start], marked, *tokens[end : end + 3]])
            wanted, given = (" | ".join(side) or "(unchanged)" for side in sides)
            yield Mistake(int(output.lines[sentence]), text, wanted, given)

    def from_memory(self, name: str, values: Sequence[Any], *, gold: bool) -> Source:
        """Sentences as strings or as lists of tokens, or M2 as lines or as a block for each sentence."""
        texts = [" ".join(map(str, value)) if is_list(value) else as_text(name, value) for value in values]
        if gold or all(text.startswith("S ") for text in texts):
            texts = [line for text in texts for line in text.split("\n")]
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


def _labellings(gold: Edits, wrong: Edits) -> Iterator[tuple[Breakdown, tuple[str, ...], Ints, Ints]]:
    """Each breakdown with its labels, those of the gold's edits and those of the system's wrong ones."""
    yield BY_TYPE, tuple(gold.types), gold.type, wrong.type[:0]
    yield BY_OPERATION, OPERATIONS, _operations(gold), _operations(wrong)
    types = {name: code for code, name in enumerate(dict.fromkeys([*gold.types, *wrong.types]))}
    wrong_type = np.array([types[name] for name in wrong.types], np.intp)[wrong.type]
    if "" not in types and 2 * np.count_nonzero(wrong_type < len(gold.types)) >= len(wrong):
        yield BY_SHARED_TYPE, tuple(types), gold.type, wrong_type


def _operations(edits: Edits) -> Ints:
    deletes = np.array([texts[0] in ("", NO_CORRECTION) for texts in edits.corrections], bool)
    return np.where(edits.start == edits.end, 0, np.where(deletes[edits.correction], 1, 2))
