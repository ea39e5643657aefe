"""Finds the part-of-speech tags among a file's columns."""

import re
from collections.abc import Sequence
from functools import partial

import pyarrow.compute as pc

from evalsite.common.arrays import bools, matches
from evalsite.scoring.columns import Column, ColumnFile
from evalsite.scoring.columns.choice import (
    Chosen,
    Place,
    TagKind,
    cells_at,
    predicted_after_gold,
    same_tag_set,
)
from evalsite.scoring.technologies.ner.tag_schemes import TAG as ENTITY_TAG

UNIVERSAL = "(?i)^(ADJ|ADP|ADV|AUX|C?CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SCONJ|SYM|VERB|X)$"
_CONLLU_POSITIONS = {"upos": 3, "xpos": 4}
_FILLER = r"^([-+]?[\d.,]+(e[-+]?\d+)?|[-_]|)$"
_OTHER_ANNOTATION = "p?lemmas?|p?feats?|p?head|p?deprel|deps|misc|chunks?|ner?|entities|fillpred|sense"


def pos_tags(tagset: str) -> TagKind:
    other_set = "xpos" if tagset == "upos" else "upos"
    return TagKind(
        own=re.compile(rf"(^|_)({tagset}|p?pos)(_|$|tag)"),
        foreign=re.compile(rf"(^|_)({other_set}|{_OTHER_ANNOTATION})(_|$|tag)"),
        fitting=partial(_fitting, tagset),
        by_convention=_by_convention,
    )


def chunk_tags() -> TagKind:
    """For a task whose own tags are those of chunks or entities."""
    return TagKind(
        own=re.compile(r"(^|_)(chunks?|ner?|entities)(_|$|tag)"),
        foreign=re.compile(r"(^|_)([upx]?pos|p?lemmas?)(_|$|tag)"),
        fitting=_with_chunks,
        by_convention=_by_convention,
    )


def entity_share(column: Column) -> float:
    return float(column.matches(ENTITY_TAG).mean())


def are_entity_tags(column: Column) -> bool:
    values = column.values
    return bool(
        matches(values, ENTITY_TAG).all() and matches(values, "^O$").any() and matches(values, "^.-").any()
    )


def first_release_place(file: ColumnFile, tagset: str) -> tuple[Chosen, Column]:
    """As release 0.1.0 read a gold: any wide file with numbered tokens was CoNLL-U."""
    places = [Place(position) for position in range(file.numbered + 1, min(file.width, 20))]
    if file.numbered and file.width > _CONLLU_POSITIONS["xpos"]:
        places = [Place(_CONLLU_POSITIONS[tagset])]
    elif len(places) == 1:
        return Chosen(places[0], tuple(places)), cells_at(file, places[0])
    else:
        places = _fitting(tagset, file, places)
    return Chosen(places[0], tuple(places)), file.column(places[0].position)


def _fitting(tagset: str, sample: ColumnFile, places: Sequence[Place]) -> list[Place]:
    """Those that hold no numbers, fillers, lemmas or chunks; and of several, those of the wanted tag set."""
    words = pc.utf8_lower(sample.tokens.strings())
    found = []
    for place in places:
        column = sample.column(place.position)
        if matches(column.values, _FILLER).all() or are_entity_tags(column):
            continue
        if not sample.has_tokens or bools(pc.equal(words, pc.utf8_lower(column.strings()))).mean() < 0.4:
            found.append(place)
    if sample.headings:
        return found
    wanted = []
    for place in found:
        is_universal = sample.column(place.position).matches(UNIVERSAL).mean() > 0.4
        if is_universal == (tagset == "upos"):
            wanted.append(place)
    return wanted or found


def _with_chunks(sample: ColumnFile, places: Sequence[Place]) -> list[Place]:
    return [place for place in places if entity_share(cells_at(sample, place)) > 0.9]


def _by_convention(file: ColumnFile, places: list[Place], gold: Chosen | None) -> list[Place]:
    filled = [place for place in places if not matches(cells_at(file, place).values, "^_?$").all()]
    places = filled or places
    if gold is None and [place.heading for place in places] == ["POS", "PPOS"]:
        # In CoNLL-2009, the second is a tagger's prediction.
        return places[:1]
    are_universal = all(cells_at(file, place).matches(UNIVERSAL).mean() > 0.4 for place in places)
    if len(places) == 2 and (are_universal or same_tag_set(file, *places)):
        return predicted_after_gold(file, places, gold)
    return places
