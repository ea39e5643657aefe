"""What is recorded of a gold when it is uploaded."""

import hashlib
from typing import Any, get_args

import msgspec
import numpy as np

from evalsite.common.errors import InputError, counted, quote
from evalsite.common.json_form import json_form
from evalsite.reliability.sampling.parts import Part
from evalsite.scoring.labels.matching import match_labels
from tasks.models import ScoringRules, StoredFile
from tasks.services.common.errors import Conflict
from tasks.services.files import stored_files
from tasks.services.golds.parsing import GoldFiles, ParsedGold, parse_gold

LISTED = 100


def gold_facts(parsed: ParsedGold) -> dict[str, Any]:
    """Fields of its `GoldVersion`."""
    corpus = parsed.gold.corpus
    technology = parsed.technology
    return {
        "sentences": corpus.sentences,
        "cutting": parsed.sampling.cutting,
        "first_reading": parsed.first_reading,
        "has_input": parsed.input_file() is not None,
        "signatures": {metric.key: technology.signature(metric, parsed.gold) for metric in parsed.metrics},
        **part_facts(parsed),
    }


def part_facts(parsed: ParsedGold) -> dict[str, Any]:
    """The fields of a `GoldVersion` that depend on which part of it is scored."""
    corpus = parsed.gold.corpus
    withheld = corpus.notes_on_answers if parsed.part == "public" else ()
    notes = [parsed.technology.note, *corpus.notes]
    return {
        "part": parsed.part,
        "hidden_sentences": parsed.hidden_sentences,
        "passage_starts": _passage_starts(parsed),
        "layout": hashlib.sha256(parsed.design.document.astype("<i8").tobytes()).hexdigest(),
        "tokens": parsed.design.scored_tokens,
        "notes": [note for note in notes if note and note not in withheld],
        "settled_options": _settled_options(parsed),
        "domains": sorted(_domain_tokens(parsed)),
        "profile": _profile(parsed),
    }


def _passage_starts(parsed: ParsedGold) -> dict[str, list[list[int]]]:
    starts = {}
    for part in get_args(Part) if parsed.hidden_sentences else [parsed.part]:
        design = parsed.split(part, parsed.hidden_sentences).design
        starts[part] = [list(side) for side in design.passage_starts]
    return starts


def _settled_options(parsed: ParsedGold) -> dict[str, Any]:
    stated = parsed.rules.load_technology().options
    settled = {}
    for name, value in msgspec.structs.asdict(parsed.technology.options).items():
        if value != getattr(stated, name):
            settled[name] = json_form(value)
    return settled


def _label_advice(parsed: ParsedGold) -> list[str]:
    """The labels of the gold that the task's own leave out."""
    published = parsed.technology.published_labels
    _, labels = match_labels(parsed.gold.corpus.labels, published)
    left_out = labels[len(published) :]
    if not published or not left_out:
        return []
    return [
        f"The task's labels leave out {counted(len(left_out), 'label')} of the gold, such as "
        f"{quote(left_out[0])}. Participants are not told of those, and macro averages pass over them."
    ]


def _profile(parsed: ParsedGold) -> dict[str, Any]:
    corpus = parsed.gold.corpus
    design = parsed.design
    times = np.bincount(corpus.answers.label, minlength=len(corpus.labels)).tolist() if corpus.answers else []
    advice = [*corpus.warnings, *_label_advice(parsed), *design.notes]
    if corpus.reading:
        advice.append(corpus.reading)
    if parsed.input_file() is None:
        advice.append("Participants have no input to download. Add an `input` file, or hand it out yourself.")
    elif parsed.input is not None and parsed.gold.line_order is None:
        advice.append("The input does not have the same ids as the gold. Check that it is the right file.")
    return {
        "sentences": corpus.sentences,
        "tokens": int(corpus.tokens.sum()),
        "scored_tokens": design.scored_tokens,
        "scored_documents": design.scored_documents,
        "grouping": design.grouping,
        "validation": design.validation,
        "distinct_labels": len(corpus.labels),
        # Pairs of a name and a count, the largest first.
        "labels": _largest(dict(zip(corpus.labels, times, strict=True))),
        "domains": _largest(_domain_tokens(parsed)),
        "advice": advice,
        # Shown beside the scores wherever counts may be.
        "notes": list(corpus.owner_notes),
    }


def _largest(counts: dict[str, int]) -> list[list[Any]]:
    return [list(pair) for pair in sorted(counts.items(), key=lambda pair: -pair[1])[:LISTED]]


def _domain_tokens(parsed: ParsedGold) -> dict[str, int]:
    corpus = parsed.design.corpus
    if corpus.marks.domain is None:
        return {}
    scored = parsed.design.scored_sentences & (corpus.marks.domain >= 0)
    tokens = np.bincount(corpus.marks.domain[scored], corpus.tokens[scored], len(corpus.marks.domains))
    return {name: int(size) for name, size in zip(corpus.marks.domains, tokens, strict=True) if size}


def examine_gold(
    rules: ScoringRules,
    uploads: GoldFiles[Any],
    seed: int,
    cutting: str,
    is_stored: bool,
    must_fit: tuple[str, StoredFile] | None,
    first_reading: bool = False,
) -> dict[str, Any]:
    """Fields of its `GoldVersion`. `must_fit` is the name and the file of a submission that was scored."""
    parsed = parse_gold(
        rules, uploads, seed, cutting=cutting, is_stored=is_stored, first_reading=first_reading
    )
    if must_fit and not rules.has_own_scorer:
        # The wrong file, sent as a correction, would empty the leaderboard.
        name, file = must_fit
        try:
            parsed.technology.count(parsed.gold, stored_files.unpacked(stored_files.read(file)))
        except InputError as error:
            raise Conflict(
                f"The scored submission {quote(name)} does not fit this gold. {error.problems[0]} "
                "If the gold is the right one, send it again and allow submissions to become invalid."
            ) from None
    return gold_facts(parsed)
