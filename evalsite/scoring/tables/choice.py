"""Chooses the ids, the text and the answers among a table's columns, by the rule in `column_choice`.

Headings come first. Where they leave several readings, the file's own first rows may rule some out.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evalsite.common.errors import InputError, quote
from evalsite.scoring.files.column_choice import GOLD_HEADING, PREDICTION, answer_option, several_fit
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels.matching import plain_label
from evalsite.scoring.tables.headings import Headings, column_positions, plain_heading

# The name of the one answer column. Several keep their headings as their names.
ANSWER = "answer"
# Starts the name of an input column other than `text`.
INPUT = "input:"
# The value of `id_column` that matches records by position.
NO_ID = "none"
SIDE_COLUMNS: Headings = {"document": ("document_id", "doc_id", "doc"), "domain": ("genre",), "text": ()}
# What systems put beside their answers, and what never holds a rival answer.
REMARKS = ("", "remarks", "note", "notes", "comment", "comments", "meta", "tokens")
_CONFIDENCES = ("score", "scores", "confidence", "probability", "logprob")
_ID = re.compile(r"(?i:^(q?id|idx|index|g?uid|uuid)$|[\s_-]id$)|[a-z]I[Dd]$")
TEXT_HEADING = re.compile(
    r"(.+_)?(text|sentence|tweet|review|content|body|post|message|utterance|headline|title|abstract|question"
    r"|premise|hypothesis|claim|context|passage|paragraph)(_?[12ab])?"
)
# Text under such a heading may give the answer away, so it is an input only where an option says so.
_ABOUT_THE_ANSWER = re.compile(
    r"label|answer|gold|class|target|correct|expla|reason|rational|justif|why|evidence|annot|note|remark"
    r"|verdict|summary|feedback|comments$|span|cue|highlight"
)
# Such a column may hold the system's answers even where they are spelled unlike those beside it.
_SYSTEMS_OWN = re.compile(r"((model|system|sys|llm)_)?(outputs?|guess|response|answer|generated|completion)")
_DECIMAL = re.compile(r"-?\d*[.,]\d*[1-9]\d*(e.*)?")


@dataclass(frozen=True)
class Layout:
    """What a technology accepts as a table of records. A record is a row with an id and its answers."""

    # The sentence that tells users what to give.
    fix: str
    # Plain headings that mark the answer among other columns.
    headings: Sequence[str] = ()
    # Whether all further columns are answers where none has such a heading.
    several: bool = False
    # Whether all further columns are read whatever their headings, to be chosen by their cells.
    every_column: bool = False
    # Whether answers are numbers, so that a first row without any is a header, whatever it says.
    numeric: bool = False
    # Whether each answer is one of a few labels.
    labels: bool = False
    # Whether answers are running text. Then `text` may head them, and a blank line is an empty answer.
    free_text: bool = False
    # Headings of what participants work on, beside `text`.
    inputs: Sequence[str] = ()
    # Whether an answer may be empty, and whether in JSON it may be a list or an object.
    empty: bool = False
    nested: bool = False
    # Whether a file without a header is `id<TAB>answer`, or one answer a line.
    without_header: bool = False
    # The user's own choices, by heading.
    id_column: str = ""
    text_column: str = ""
    answer_columns: Sequence[str] = ()
    # Set for a system's file: the gold's plain heading of its ids, or "".
    gold_id: str | None = None
    # For a system's file: plain headings that hold no rival answers, such as the gold's.
    explained: Sequence[str] = ()

    @property
    def is_gold(self) -> bool:
        return self.gold_id is None


@dataclass(frozen=True)
class TableStart:
    """A table's header as it is written, and its first rows."""

    source: Source
    line: int
    cells: Sequence[str]
    rows: Sequence[Sequence[str]]

    @property
    def header(self) -> list[str]:
        return [plain_heading(cell) for cell in self.cells]

    def sample(self, heading: str) -> list[str]:
        """The filled cells under a plain heading."""
        at = self.header.index(heading)
        return [row[at].strip() for row in self.rows if at < len(row) and row[at].strip()]

    def repeats(self, heading: str) -> bool:
        cells = self.sample(heading)
        return len(set(cells)) <= 0.75 * len(cells)

    def is_running_text(self, heading: str) -> bool:
        """Whether its cells hardly repeat, and most have several words or a script without spaces."""
        cells = self.sample(heading)
        worded = [cell for cell in cells if re.search(r"[^\W\d]\S*\s+\S*[^\W\d]|[^\x00-\u052f]{6}", cell)]
        lists = [cell for cell in cells if cell[0] + cell[-1] in ("[]", "{}")]
        return len(worded) - len(lists) > len(cells) / 2 and not self.repeats(heading)

    def refuse_several(self, headings: Sequence[str], what: str, option: str) -> InputError:
        return several_fit(list(map(quote, headings)), what, option, self.source.name, self.line)


def possible_ids(cells: Sequence[str], layout: Layout) -> list[str]:
    found = []
    for cell in filter(None, map(str.strip, cells)):
        heading = plain_heading(cell)
        if (_ID.search(cell) or heading == layout.gold_id) and heading not in SIDE_COLUMNS["document"]:
            found.append(heading)
    return found


def names_columns(cells: Sequence[str], layout: Layout) -> bool:
    """Whether a row has the heading that an option names, or that of the answers beside another known one."""
    headings = set(map(plain_heading, cells)) - {""}
    if not headings.isdisjoint(map(plain_heading, layout.answer_columns)):
        return True
    if headings.isdisjoint(layout.headings):
        return False
    known = {*possible_ids(cells, layout), *REMARKS, *_CONFIDENCES, *SIDE_COLUMNS, *layout.inputs}
    return not headings.isdisjoint(known)


def choose_columns(start: TableStart, layout: Layout) -> dict[str, int]:
    """The position of each column to read."""
    header = start.header
    ids = _choose_ids(start, layout)
    side = _side_columns(start, layout)
    side_headings = [header[at] for at in side.values()]
    taken = {"", *ids, *possible_ids(start.cells, layout), *side_headings}
    others = [heading for heading in header if heading not in taken]
    named = _named_answers(start, layout)
    texts = _texts(start, layout, others, named)
    others = [heading for heading in others if heading not in texts]
    if layout.is_gold and "text" not in side and not layout.text_column:
        side |= _inputs_among(start, texts, named or [each for each in others if each in layout.headings])
    answers = named or _choose_answers(start, layout, others, has_text="text" in side)

    unread = [heading for heading in others if heading not in answers and not start.repeats(heading)]
    if layout.labels:
        unread = [heading for heading in unread if not _are_decimals(start.sample(heading))]
    if unread and not ids and not layout.id_column:
        raise may_hold_ids(start.source, unread[0], start.line)

    chosen = {"id": _position(start, layout, ids[0])} if ids else {}
    for heading in answers:
        chosen[ANSWER if len(answers) == 1 else heading] = _position(start, layout, heading)
    # A column that holds ids or answers is never also the text, which participants are given.
    return chosen | {column: at for column, at in side.items() if at not in chosen.values()}


def may_hold_ids(source: Source, heading: str, line: int) -> InputError:
    """Rows would be matched by position, in silence, where their ids stand under another heading."""
    cause = f"The table has a column {quote(heading)}, but none headed `id`."
    return source.error(
        cause, f"Name the column of ids with the option id_column, or set it to {NO_ID}.", line
    )


def _position(start: TableStart, layout: Layout, heading: str) -> int:
    if plain_heading(heading) not in start.header:
        raise start.source.error(f"No column is headed {quote(heading)}.", layout.fix, start.line)
    return start.header.index(plain_heading(heading))


def _choose_ids(start: TableStart, layout: Layout) -> list[str]:
    named = plain_heading(layout.id_column)
    if named == NO_ID:
        return []
    # A system may head its ids as the sample submission does.
    if named and (layout.is_gold or named in start.header):
        return [named]
    found = possible_ids(start.cells, layout)
    found = [heading for heading in found if heading == layout.gold_id] or found
    found = [heading for heading in found if heading == "id"] or found
    if found != ["id"] and (len(found) > 1 or not layout.gold_id):
        # Such as the author's id, or the label's.
        found = [heading for heading in found if not start.repeats(heading)]
    if len(set(found)) > 1:
        raise start.refuse_several(found, "ids", "id_column")
    return found


def _side_columns(start: TableStart, layout: Layout) -> dict[str, int]:
    header = start.header
    side = column_positions(header, SIDE_COLUMNS)
    for heading in map(plain_heading, layout.inputs):
        if heading in header and heading != "text":
            side = {column: at for column, at in side.items() if header[at] != heading}
            side[INPUT + heading] = header.index(heading)
    if layout.text_column and layout.is_gold:
        side.pop("text", None)
        side |= _as_inputs({name: _position(start, layout, name) for name in layout.text_column.split(",")})
    return side


def _as_inputs(positions: Mapping[str, int]) -> dict[str, int]:
    if len(positions) == 1:
        return {"text": next(iter(positions.values()))}
    return {INPUT + plain_heading(heading): at for heading, at in positions.items()}


def _named_answers(start: TableStart, layout: Layout) -> list[str]:
    """Those that an option names. One for systems binds only the files that have the column."""
    named = [plain_heading(heading) for heading in layout.answer_columns]
    is_absent = len(named) == 1 and named[0] not in start.header
    has_nothing_else = len(start.header) <= (2 if possible_ids(start.cells, layout) else 1)
    return [] if is_absent and has_nothing_else and not layout.is_gold else named


def _texts(start: TableStart, layout: Layout, others: Sequence[str], named: Sequence[str]) -> list[str]:
    """The columns of running text, where answers are labels or numbers and so none of them."""
    if not layout.labels and not layout.every_column:
        return []
    marked = _marked(others, layout)
    # Beside unmarked lists of labels, only its heading tells a text.
    goes_by_cells = named or marked or layout.labels or layout.numeric
    texts = []
    for heading in others:
        if heading in named or heading in marked:
            continue
        is_headed = TEXT_HEADING.fullmatch(heading) and not start.repeats(heading)
        # Under a heading such as `tweet`, single words or numbers may be ids.
        has_words = any(re.search(r"[^\W\d]\S* |[^\x00-\u052f]", cell) for cell in start.sample(heading))
        if (is_headed and has_words) or (goes_by_cells and start.is_running_text(heading)):
            texts.append(heading)
    return texts if len(texts) < len(others) else []


def _inputs_among(start: TableStart, texts: Sequence[str], answers: Sequence[str]) -> dict[str, int]:
    """Those whose headings say that they are what is judged, or else the only one."""
    texts = [heading for heading in texts if not _ABOUT_THE_ANSWER.search(heading)]
    texts = [heading for heading in texts if not _quotes_answers(start, heading, answers)]
    inputs = [heading for heading in texts if TEXT_HEADING.fullmatch(heading)]
    if not inputs and len(texts) == 1 and len(start.sample(texts[0])) > 0.9 * len(start.rows):
        inputs = texts
    return _as_inputs({heading: start.header.index(heading) for heading in inputs})


def _quotes_answers(start: TableStart, heading: str, answers: Sequence[str]) -> bool:
    """Whether most of its cells spell out their own row's answer, as a prompt with its completion does."""
    header = start.header
    text = header.index(heading)
    for answer in set(answers).intersection(header):
        at = header.index(answer)
        rows = [row for row in start.rows if len(row) > max(at, text) and row[at].strip()]
        quoting = [row for row in rows if re.search(rf"(?i)\b{re.escape(row[at].strip())}\b", row[text])]
        if len(quoting) > len(rows) / 2:
            return True
    return False


def _marked(headings: Sequence[str], layout: Layout) -> list[str]:
    if layout.is_gold:
        return [name for name in headings if name in layout.headings]
    return [name for name in headings if name in layout.headings or PREDICTION.search(name)]


def _choose_answers(start: TableStart, layout: Layout, others: list[str], *, has_text: bool) -> list[str]:
    found = [] if layout.every_column else _marked(others, layout)
    if not found and layout.free_text and has_text and "text" not in layout.inputs:
        others = [*others, "text"]
    reads_all = layout.every_column or (layout.several and not found)
    found = others if reads_all else _one_answer(start, layout, found or others, others)
    if not found:
        raise start.source.error("No column holds the answers.", layout.fix, start.line)
    return found


def _one_answer(start: TableStart, layout: Layout, found: list[str], others: Sequence[str]) -> list[str]:
    not_the_answer = PREDICTION if layout.is_gold else GOLD_HEADING
    found = [heading for heading in found if not not_the_answer.search(heading)] or found
    if layout.labels:
        found = [heading for heading in found if not _are_decimals(start.sample(heading))] or found
    if len(found) == 1 and not layout.is_gold and not PREDICTION.search(found[0]):
        # It may be a copy of the gold, with the system's own answers under a heading of unknown meaning.
        found += [heading for heading in others if _is_rival(start, layout, heading, found[0])]
    if len(found) > 1:
        raise start.refuse_several(found, "answers", answer_option(is_gold=layout.is_gold))
    return found


def _is_rival(start: TableStart, layout: Layout, heading: str, answer: str) -> bool:
    if heading in (answer, *REMARKS, *_CONFIDENCES) or GOLD_HEADING.search(heading):
        return False
    if heading not in layout.explained and (GOLD_HEADING.search(answer) or _SYSTEMS_OWN.fullmatch(heading)):
        return True
    if not (layout.id_column or possible_ids(start.cells, layout) or start.repeats(heading)):
        # It is refused as a possible column of ids.
        return False
    if not layout.labels:
        return heading not in layout.explained
    labels = {plain_label(cell).casefold() for cell in start.sample(answer)}
    cells = [plain_label(cell).casefold() for cell in start.sample(heading)]
    return sum(cell in labels for cell in cells) > len(cells) / 2


def _are_decimals(cells: Sequence[str]) -> bool:
    return sum(bool(_DECIMAL.fullmatch(cell)) for cell in cells) > len(cells) / 2
