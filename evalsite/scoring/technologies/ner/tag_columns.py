"""Finds the entity tags among a file's columns, and spells them with prefixes however the file has them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsite.common.arrays import Bools, arrow, distinct, ints, matches, strings, take
from evalsite.common.errors import MAX_PROBLEMS, quote, refuse_any
from evalsite.scoring.columns import Column, ColumnFile
from evalsite.scoring.columns.choice import (
    MOST_COLUMNS,
    Chosen,
    Place,
    TagKind,
    cells_at,
    predicted_after_gold,
)
from evalsite.scoring.technologies.ner.tag_schemes import TAG

_FIX = "Put the tag last on the line: O, or B-, I-, E-, S-, L- or U- with a type, as in B-TYPE."
_PREFIXED = r"[BIESLU]-.+"
_BRACKET = r"^(\([^()*\s]+(\*|\*?\))|\*\)?)$"
_CHUNK = r"^[BIES]-(NP|VP|PP|ADJP|ADVP|SBAR|PRT|NC|VC|PC)$"
_PARTS_OF_SPEECH = ("NOUN", "VERB", "ADJ", "ADP", "PUNCT", "NN", "DT")
_FEATURE = re.compile(rf"(?:^|\|)([\w:.-]+)=(?:O|{_PREFIXED[:-2]}[^|]+)(?=\||$)")


def _fitting(sample: ColumnFile, places: Sequence[Place]) -> list[Place]:
    found = []
    for place in places:
        cells = cells_at(sample, place)
        if _holds_tags(cells) or _is_mostly_outside(cells) or matches(cells.values, _BRACKET).all():
            found.append(place)
    # Parts of speech may be single letters such as B and S, and chunks have types of their own.
    marked = [place for place in found if cells_at(sample, place).matches(r"(?i)^(O$|.[-_]|[(*])").any()]
    found = marked or found
    named = [place for place in found if cells_at(sample, place).matches(_CHUNK).mean() < 0.3]
    return named or found


def _by_convention(file: ColumnFile, places: list[Place], gold: Chosen | None) -> list[Place]:
    if any(place.heading for place in places):
        return places
    if gold is None:
        if len(places) == 2 and has_inner_level(file):
            return places[:1]
        # A level without any entity is not what a task is about.
        return [place for place in places if not cells_at(file, place).matches("^O$").all()] or places
    levels = len(gold.levels)
    if levels > 1 and gold.place in gold.levels and (file.numbered or levels > 2):
        # The gold's levels; or, as GermEval's scorer has them, those and then the predicted ones.
        level = gold.levels.index(gold.place)
        return [places[level - levels]] if len(places) in (levels, 2 * levels) else places
    return places if _lies_within(file, *places[-2:]) else predicted_after_gold(file, places, gold)


ENTITY_TAGS = TagKind(
    own=re.compile(r"(^|[_:])(ner?|entity|entities)(_|$)"),
    foreign=re.compile(r"(^|_)([ux]?pos|chunks?|lemma|feats|deprel|nel)(_|$)"),
    fitting=_fitting,
    by_convention=_by_convention,
)


def feature_places(file: ColumnFile) -> list[Place]:
    """The features of the last column, as in CoNLL-U's MISC, whose values are entity tags."""
    if not file.numbered:
        return []
    values = file.column(-1).values
    with_tags = take(values, np.flatnonzero(matches(values, r"=(O(\||$)|[BIESLU]-)"))).to_pylist()
    names = dict.fromkeys(chain.from_iterable(map(_FEATURE.findall, with_tags)))
    # A feature that is never more than O, such as the transliteration of that letter, holds no entities.
    with_entities = [name for name in names if any(re.search(f"{re.escape(name)}=.-", c) for c in with_tags)]
    return [Place(file.width - 1, name, is_feature=True) for name in (with_entities or names)][:MOST_COLUMNS]


def with_spaced_types(file: ColumnFile) -> ColumnFile:
    """The file with `B-Place Name` as one cell, where spaces part its columns."""
    widths = ints(pc.list_value_length(file.cells))
    if file.tabbed or widths.min() == widths.max():
        return file
    outside = file.widths[file.column(-1).matches("^O$")]
    if not len(outside):
        return file
    width = int(np.bincount(outside).argmax())
    longer = np.flatnonzero(widths > width)
    rows = []
    for cells in take(file.cells, longer).to_pylist():
        joined = _joined_types(cells, keep=min(width - 1, 1))
        rows.append(joined if len(joined) == width else cells)
    offsets = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    mended = pa.ListArray.from_arrays(arrow(offsets), strings(list(chain.from_iterable(rows))))
    order = np.arange(len(widths))
    order[longer] = len(widths) + np.arange(len(longer))
    return replace(file, cells=take(pa.concat_arrays([file.cells, mended]), order), _columns={})


def entity_cells(file: ColumnFile, chosen: Chosen) -> Column:
    """The cells at the chosen place. A token without the chosen feature is outside any entity."""
    place = chosen.place
    if not place.is_feature:
        is_last = not file.headings and place.position == file.width - 1
        return file.column(-1) if is_last else cells_at(file, place)
    column = file.column(-1)
    feature = re.compile(rf"(?:^|\|){re.escape(place.heading)}=([^|]*)")
    return column.renamed([found[1] if (found := feature.search(cell)) else "O" for cell in column.names()])


def entity_tags(file: ColumnFile, cells: Column, *, has_rival: bool) -> Column:
    """The cells as checked tags. `has_rival` says whether another column holds such tags too."""
    # A line may lack a column in the middle, unless another column of tags could then stand in.
    is_short = file.widths < (file.width if has_rival else min(file.width, 2))
    tags = cells if is_short.any() else _with_prefixes(file, cells)
    is_tag = tags.matches(TAG)

    def cause(token: int) -> str:
        if not is_short[token]:
            return f"{quote(tags[token])} is not an entity tag."
        return "The line has too few columns." if is_tag[token] else "The line has no tag."

    refuse_any(
        file.problem(cause(token), _FIX, token)
        for token in np.flatnonzero(~is_tag | is_short)[:MAX_PROBLEMS].tolist()
    )
    return tags


def has_tags_before(file: ColumnFile, place: Place) -> bool:
    before = Place(place.position - 1)
    return before.position > file.token_position and _holds_tags(cells_at(file.start(), before))


def has_inner_level(file: ColumnFile) -> bool:
    """Whether a gold's last column marks entities within those of the column before, as GermEval's does."""
    if not file.numbered or file.width < 4 or not all(_holds_tags(file.column(at)) for at in (-2, -1)):
        return False
    outer, outer_types = _entity_marks(file, -2)
    inner, inner_types = _entity_marks(file, -1)
    share_types = not inner.any() or bool((inner_types & outer_types) - {""})
    return share_types and bool(inner.sum() < outer.sum() / 2)


def first_release_place(file: ColumnFile) -> tuple[Chosen, Column]:
    """As release 0.1.0 read a gold: the last column that holds tags, or GermEval's outer level."""
    from_end = range(-1, -min(file.width - file.numbered, 20), -1)
    index = next((index for index in from_end if _holds_tags(file.column(index))), -1)
    levels = [Place(file.width + index)]
    if has_inner_level(file):
        index = -2
        levels.insert(0, Place(file.width + index))
    return Chosen(levels[0], tuple(levels)), file.column(index)


def _entity_marks(file: ColumnFile, index: int) -> tuple[Bools, set[str]]:
    """The tokens that a column puts inside entities, and its types."""
    column = file.column(index)
    return ~column.matches("^O$"), {tag[2:] for tag in file.labels(column)}


def _holds_tags(column: Column) -> bool:
    return bool(matches(column.values, TAG).all() or column.matches(TAG).mean() > 0.5)


def _is_mostly_outside(column: Column) -> bool:
    times = np.bincount(column.code, minlength=len(column.values))
    return bool(times[matches(column.values, "^O$")].sum() == times.max())


def _lies_within(file: ColumnFile, outer: Place, inner: Place) -> bool:
    """Whether the second place marks other entities inside those of the first, and no attempt at the same."""
    first = cells_at(file, outer)
    second = cells_at(file, inner)
    marked = np.flatnonzero(~second.matches("^O$"))
    if not len(marked) or first.matches("^O$")[marked].any():
        return False
    same = pc.equal(take(first.values, first.code[marked]), take(second.values, second.code[marked]))
    return bool(2 * same.true_count < len(marked))


def _joined_types(cells: Sequence[str], keep: int) -> list[str]:
    """The cells, with each word that follows a prefixed tag joined to it. The first `keep` are no tags."""
    joined: list[str] = []
    for cell in cells:
        follows_tag = len(joined) > keep and re.fullmatch(_PREFIXED, joined[-1])
        if follows_tag and not re.fullmatch(rf"O|{_PREFIXED}|[\d.]+", cell):
            joined[-1] += f" {cell}"
        else:
            joined.append(cell)
    return joined


def _with_prefixes(file: ColumnFile, cells: Column) -> Column:
    """Brackets, `PER-B` and bare types as prefixed tags. Anything else stays as it is."""
    if matches(cells.values, TAG).all():
        return cells
    if cells.matches(_BRACKET).mean() > 0.5:
        return _from_brackets(file, cells)
    names = file.labels(cells)
    typed = [name for name in names if name != "O"]
    if all(re.fullmatch(r"\d+", name) for name in names):
        fix = "List their names in order, from number 0, with the option tag_names."
        raise file.error("The tags are numbers.", fix, 0)
    if not _is_mostly_outside(cells) and len(typed) == len(names):
        return cells
    if all(re.fullmatch(r".+[-_][BIESLU]", name) for name in typed):
        return cells.renamed([name if name == "O" else f"{name[-1]}-{name[:-2]}" for name in names])
    has_prefixes = any(re.match(r"[BIESLU]([\W_]|$)", name) for name in typed)
    has_glued_prefixes = any(name[:1] == "B" and f"I{name[1:]}" in typed for name in typed)
    are_types = all(name[:1].isalpha() and name not in _PARTS_OF_SPEECH for name in typed)
    if has_prefixes or has_glued_prefixes or not are_types:
        return cells
    return cells.renamed([name if name in ("O", "o") else f"I-{name}" for name in names])


def _from_brackets(file: ColumnFile, cells: Column) -> Column:
    """From `(PERSON*`, `*` and `*)`, as OntoNotes has them."""
    fix = "Open an entity with (TYPE*, go on with * and close it with *), within one sentence."
    refuse_any(file.problems(~cells.matches(_BRACKET), "The cell is no bracket of an entity.", fix))
    opens = cells.matches(r"^\(")
    closes = cells.matches(r"\)$")
    open_after = np.cumsum(opens.astype(np.int32) - closes)
    depth = open_after + closes
    ends_sentence = np.roll(file.starts_sentence, -1)
    unpaired = (depth > 1) | (open_after < 0) | (ends_sentence & (open_after > 0))
    if unpaired.any():
        raise file.error("The brackets do not pair up here.", fix, int(unpaired.argmax()))
    types = [name.strip("()*") for name in file.labels(cells)]
    opened_by = cells.code[np.maximum.accumulate(np.where(opens, np.arange(len(file)), 0))]
    names = strings([*(f"B-{name}" for name in types), *(f"I-{name}" for name in types), "O"])
    code = np.select([depth <= 0, opens], [2 * len(types), opened_by], default=opened_by + len(types))
    return Column(*distinct(take(names, code)))
