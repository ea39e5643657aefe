"""F0.5, and detection and correction as Gómez Guinovart defines them, with their counts."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evalsite.common.arrays import Ints
from evalsite.common.user_values import plain_name
from evalsite.scoring.counts import Tally
from evalsite.scoring.metrics import Breakdown, Metric, f_score, share
from evalsite.scoring.technologies.grammar import matching
from evalsite.scoring.technologies.grammar.m2 import M2, NO_CORRECTION, Edits
from evalsite.scoring.technologies.grammar.outputs import Output

OPERATIONS = ("insertion", "deletion", "replacement")
_SPAN_OPTIONS = ("max_unchanged_words",)
_CHECKER_OPTIONS = ("detection", "max_unchanged_words")


def _span_share(key: str, title: str, part: str, whole: str, noun: str) -> Metric:
    # With nothing to divide by, m2scorer and errant_compare both give 1.
    return share(key, title, part, whole, noun, empty=1.0, options=_SPAN_OPTIONS)


def _checker_share(title: str, part: str, whole: str, noun: str) -> Metric:
    return replace(_span_share(plain_name(title), title, part, whole, noun), options=_CHECKER_OPTIONS)


F05 = replace(
    f_score("f05", "F0.5", ("correct", "proposed", "gold"), "edits", beta=0.5, empty=1.0),
    options=_SPAN_OPTIONS,
)
PRECISION = _span_share("precision", "Precision", "correct", "proposed", "proposed edits")
RECALL = _span_share("recall", "Recall", "correct", "gold", "errors")
SPAN_METRICS = (F05, PRECISION, RECALL)

DETECTION_RECALL = _checker_share("Detection recall", "detected", "errors", "errors")
DETECTION_PRECISION = _checker_share("Detection precision", "detected", "flagged", "flags")
CORRECTION_RECALL = _checker_share("Correction recall", "rightly_corrected", "detected", "detected errors")
CORRECTION_PRECISION = _checker_share("Correction precision", "rightly_corrected", "corrected", "corrections")
METRICS = (*SPAN_METRICS, DETECTION_RECALL, DETECTION_PRECISION, CORRECTION_RECALL, CORRECTION_PRECISION)

BY_TYPE = Breakdown.of_metrics(
    "type", "By error type", (RECALL, DETECTION_RECALL, CORRECTION_RECALL, CORRECTION_PRECISION)
)
BY_OPERATION = Breakdown.of_metrics("operation", "By operation", SPAN_METRICS)
# A wrong edit has no type in the gold, so precision by type needs a system that uses the gold's types.
BY_SHARED_TYPE = Breakdown.of_metrics(
    "shared_type", "By error type, with wrong edits under the system's type", SPAN_METRICS
)


BREAKDOWNS = (BY_TYPE, BY_OPERATION, BY_SHARED_TYPE)


def count_columns(m2: M2, output: Output, *, overlap: bool) -> dict[str, Ints | Tally]:
    corrections = output.corrections
    detection, detector = matching.match_flags(m2.edits, output.flags, overlap=overlap)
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
    return columns


def _labellings(gold: Edits, wrong: Edits) -> Iterator[tuple[Breakdown, tuple[str, ...], Ints, Ints]]:
    """Each breakdown with its labels, those of the gold's edits and those of the system's wrong ones."""
    yield BY_TYPE, tuple(gold.types), gold.type, wrong.type[:0]
    yield BY_OPERATION, OPERATIONS, _operations(gold), _operations(wrong)
    types = {name: code for code, name in enumerate(dict.fromkeys([*gold.types, *wrong.types]))}
    wrong_type = np.array([types[name] for name in wrong.types], np.intp)[wrong.type]
    if "" not in types and 2 * np.count_nonzero(wrong_type < len(gold.types)) >= len(wrong):
        yield BY_SHARED_TYPE, tuple(types), gold.type, wrong_type


def _operations(edits: Edits) -> Ints:
    """Each edit's place in `OPERATIONS`."""
    deletes = np.array([texts[0] in ("", NO_CORRECTION) for texts in edits.corrections], bool)
    return np.select([edits.start == edits.end, deletes[edits.correction]], [0, 1], default=2)
