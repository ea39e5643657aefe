"""Reads translations that come with structure: WMT's markup, tables and JSON. Each becomes a table."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from evalsite.common.arrays import bools, strings
from evalsite.common.errors import quote
from evalsite.scoring.files.column_choice import answer_option, several_fit
from evalsite.scoring.files.kinds import TABLE, first_lines
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import Table, delimited, json_lines, table_without_header
from evalsite.scoring.tables.choice import ANSWER, INPUT, Layout, names_columns, possible_ids
from evalsite.scoring.tables.from_memory import write_json_lines
from evalsite.scoring.tables.headings import plain_heading
from evalsite.scoring.tables.layouts import read_records
from evalsite.scoring.tables.records import GoldRecords
from evalsite.scoring.technologies.translation import markup
from evalsite.scoring.technologies.translation.tokenizers import count_unspaced_letters
from evalsite.scoring.technology import SideFiles

FIX = "Give one segment a line, WMT's XML, or a table with the columns `id` and `translation`."
SOURCE_COLUMN = INPUT + "source"
_EITHER = ("translation", "translations", "target", "tgt", "target_text", "translation_text")
GOLD_HEADINGS = (*_EITHER, "reference", "references", "ref", "gold")
SYSTEM_HEADINGS = (*_EITHER, "hypothesis", "hyp", "mt", "output", "prediction", "predictions")
SOURCE_HEADINGS = ("source", "src", "source_text", "src_text", "original", "input")
# As a first line by itself, such a word heads a column. Any other may be a segment.
_LONE_HEADINGS = ("translation", "translations", "reference", "hypothesis", "prediction", "predictions")
_HEADING = re.compile(r"\s*(#\s*)?([\w:/-]{1,40} ?){0,2}+\s*")
_LANGUAGE = re.compile(r"[a-z]{2}([-_][A-Za-z]{2,4})?|[a-z]{3}_[A-Z][a-z]{3}")
_NESTED_LANGUAGES = re.compile(rb'"translation"\s*:\s*\{')
_JSON_STRING = re.compile(r'"([^"\\]|\\.)*+"\s*')
_LINES_ABOVE_HEADER = 3
# Fewer lines in quotes may be quoted speech.
_LEAST_STRINGS = 3
# In a script without spaces, more letters than this are taken for several words.
_LONGEST_UNSPACED_WORD = 4


def read_structured(source: Source, layout: Layout) -> Table | None:
    """The segments with their ids, or None for plain text. A gold's further references follow `ANSWER`."""
    if markup.is_markup(source):
        return _from_markup(source, layout)
    if _is_text_after_json_line(source):
        return None
    source = _with_language_columns(_as_json_list(source))
    if source.is_workbook or json_lines.is_json(source) or _has_header(source, layout):
        table = read_records(source, layout)
        if plain_heading(table.read_from[ANSWER]) in ("label", "labels") and not layout.answer_columns:
            raise source.error("This looks like a table of labels.", FIX, 1)
        return table
    separator = _separator_after_ids(first_lines(source))
    # Without a header, a system's numbers are ids only where the task has some.
    if separator and (layout.is_gold or layout.gold_id or separator != "\t"):
        return table_without_header(source, separator, ["id", ANSWER])
    return None


def in_gold_order(table: Table, gold: GoldRecords | None, size: int) -> Table:
    """The rows for the gold's segments. Markup is matched by its ids only with markup, and else in order."""
    is_markup = markup.is_markup(table.source)
    gold_is_markup = gold is not None and markup.is_markup(gold.table.source)
    if gold is None or (gold_is_markup and not is_markup):
        gold = GoldRecords(Table(table.source, {}, np.arange(size)), SideFiles(), "translation")
    if is_markup and not gold_is_markup:
        table = replace(table, columns={ANSWER: table.columns[ANSWER]})
    elif is_markup:
        # WMT's outputs also cover test suites, whose documents have no references.
        is_scored = bools(pc.is_in(table.columns["document"], gold.table.columns["document"]))
        table = table.take(np.flatnonzero(is_scored)) if is_scored.any() else table
    return table.take(gold.match(table, FIX))


def joined_json(first: Source, second: Source) -> Source:
    records = [json_lines.JsonLines(source).records() for source in (first, second)]
    return write_json_lines(second.name, [*records[0], *records[1]])


def on_one_line(table: Table, column: str) -> list[str]:
    return list(pc.replace_substring_regex(table.columns[column], r"\s*[\r\n]\s*", " ").to_pylist())


def _is_text_after_json_line(source: Source) -> bool:
    """Whether the first segment holds a JSON object, and the next ones are plainly text."""
    if not json_lines.has_objects(source):
        return False
    lines = [line.strip() for line in first_lines(source)]
    if len(lines) < 2 or not lines[0].startswith("{") or lines[0].count("{") != lines[0].count("}"):
        return False
    return sum(line.startswith("{") for line in lines) < len(lines) / 2


def _as_json_list(source: Source) -> Source:
    """One list, if every line is a JSON string. Any other file stays as it is."""
    sample = first_lines(source)
    if len(sample) < _LEAST_STRINGS or not all(map(_JSON_STRING.fullmatch, sample)):
        return source
    if sample[0].strip('" ') in _LONE_HEADINGS:
        return source
    listed = Source(source.name, ("[" + source.text().rstrip().replace("\n", ",\n") + "]").encode())
    return listed if json_lines.is_json(listed) else source


def _with_language_columns(source: Source) -> Source:
    """Hugging Face's `{"translation": {"de": …, "en": …}}`, with a key of its own for each language."""
    if not json_lines.has_objects(source) or not _NESTED_LANGUAGES.search(source.data):
        return source
    records = list(json_lines.JsonLines(source).records())
    for record in records:
        if isinstance(record.get("translation"), dict):
            record.update(record.pop("translation"))
    return write_json_lines(source.name, records)


def _names_languages(line: str) -> bool:
    """Whether the line is a header such as `de,en`."""
    cells = [cell.strip('"') for cell in re.split("[\t,;]", line.strip())]
    return len(set(cells)) == len(cells) > 1 and all(map(_LANGUAGE.fullmatch, cells))


def _has_header(source: Source, layout: Layout) -> bool:
    lines = first_lines(source)[: _LINES_ABOVE_HEADER + 1]
    if lines and lines[0].strip('" ') in _LONE_HEADINGS:
        return True
    known = {*GOLD_HEADINGS, *SYSTEM_HEADINGS, *SOURCE_HEADINGS, *map(plain_heading, layout.answer_columns)}
    for row in delimited.possible_headers(strings([line.replace("\r", " ") for line in lines])):
        if len(row.cells) > 1 and all(map(_HEADING.fullmatch, row.cells)):
            headings = known.intersection(map(plain_heading, row.cells))
            ids = possible_ids(row.cells, layout)
            is_plainly_header = (headings and ids) or names_columns(row.cells, layout)
            if not is_plainly_header and _is_above_plain_text(source, row):
                continue
            if row.line == 1 and _names_languages(lines[0]):
                _refuse_unchosen_language(source, row.cells, layout)
                return True
            if ", " in lines[row.line - 1] and not ids:
                continue
            if not headings and TABLE.is_look_of(source):
                # Whether this is a table of labels or a segment such as "ID, label", the plain reading tells.
                continue
            # Below the first line, one such word is more likely part of a segment.
            if len(headings) + len(ids) >= min(row.line, 2):
                return True
    return False


def _is_above_plain_text(source: Source, row: delimited.Header) -> bool:
    lines = strings([line.replace("\r", " ") for line in first_lines(source)])
    return delimited.has_single_cells_below(row, delimited.first_rows(lines, row))


def _refuse_unchosen_language(source: Source, cells: Sequence[str], layout: Layout) -> None:
    chosen = {*layout.headings, *map(plain_heading, layout.answer_columns)}
    if chosen.isdisjoint(map(plain_heading, cells)) and not possible_ids(cells, layout):
        cause = f"The first line may head columns in the languages {', '.join(map(quote, cells))}."
        fix = (
            f"Name the translations with the option {answer_option(is_gold=layout.is_gold)}. "
            "If each line is one segment, set the option plain_lines to true."
        )
        raise source.error(cause, fix, 1)


def _separator_after_ids(lines: Sequence[str]) -> str:
    """The separator, if each line is a distinct id with a digit and then a text."""
    for separator, pattern in (("\t", r"([\w.:#-]{1,80})\t[^\t]*$"), (",", r"(\d+),(?![\d ])")):
        ids = {found[1] for line in lines if (found := re.match(pattern, line))}
        if len(ids) == len(lines) > 1 and all(re.search(r"\d", name) for name in ids):
            return separator if separator == "," or _have_several_words(lines) else ""
    return ""


def _have_several_words(lines: Sequence[str]) -> bool:
    """Whether most lines do. Single words after a tab are a column file's tags or labels."""
    several = [" " in line.strip() or count_unspaced_letters(line) > _LONGEST_UNSPACED_WORD for line in lines]
    return sum(several) > len(lines) / 2


def _from_markup(source: Source, layout: Layout) -> Table:
    versions = markup.read_versions(source, is_system=not layout.is_gold)
    chosen = _chosen_versions(source, versions, layout)
    segments = chosen[0].segments
    columns = {
        "id": list(segments),
        "document": [segment.document for segment in segments.values()],
        "domain": [segment.domain for segment in segments.values()],
    }
    for number, version in enumerate(chosen):
        columns[f"{ANSWER} {number + 1}" if number else ANSWER] = _texts_of(version, segments)
    for version in versions:
        if version.role == markup.SOURCE and version.segments.keys() >= segments.keys():
            columns[SOURCE_COLUMN] = _texts_of(version, segments)
    lines = np.array([segment.line for segment in segments.values()])
    table = Table(source, {name: strings(cells) for name, cells in columns.items()}, lines)
    for cells in table.columns.values():
        source.refuse_accent_runs(cells, lines)
    return replace(table, read_from={ANSWER: ", ".join(version.name or version.role for version in chosen)})


def _texts_of(version: markup.Version, keys: Sequence[str] | dict[str, markup.Segment]) -> list[str]:
    return [version.segments[key].text.strip() for key in keys]


def _chosen_versions(
    source: Source, versions: Sequence[markup.Version], layout: Layout
) -> list[markup.Version]:
    """All of a gold's references if they cover the same segments, or a system's one output."""
    roles = (markup.REFERENCE, "", markup.OUTPUT) if layout.is_gold else (markup.OUTPUT, "", markup.REFERENCE)
    role = next((role for role in roles if any(version.role == role for version in versions)), None)
    if role is None:
        raise source.error(
            "The file has only the source text.", "Add the translations, in <hyp> or <ref>.", 1
        )
    found = [version for version in versions if version.role == role]
    option = answer_option(is_gold=layout.is_gold)
    if layout.answer_columns and (layout.is_gold or len(found) > 1):
        names = ", ".join(quote(version.name) for version in found[:10])
        wanted = layout.answer_columns[0].casefold()
        found = [version for version in found if version.name.casefold() == wanted]
        if not found:
            raise source.error(
                f"The option {option} names none of its translations.", f"Choose from: {names}.", 1
            )
    are_references = layout.is_gold and role == markup.REFERENCE
    cover_the_same = all(version.segments.keys() == found[0].segments.keys() for version in found)
    if len(found) > 1 and not (are_references and cover_the_same):
        raise several_fit([quote(version.name) for version in found], "translations", option, source.name, 1)
    return found
