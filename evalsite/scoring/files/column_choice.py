"""What every reader shares when it chooses a column: the options, the refusal and the note on what it read.

The rule is one: take what the file declares. Where exactly one reading fits, use it. Where several do,
refuse, list them, and name the option that chooses.
"""

import re
from collections.abc import Sequence
from typing import Annotated, Any

import msgspec

from evalsite.common.errors import InputError, quote

# Both are searched in plain headings.
PREDICTION = re.compile(r"(^|_)(y?pred(s|ict|icted|ictions?)?|y_?hat)(_|\d*$)")
GOLD_HEADING = re.compile(r"(^|_)(gold|true|truth|actual|reference|expected)(_|$)")
COLUMN_OPTIONS = ("id_column", "text_column", "gold_column", "system_column", "tag_names", "plain_lines")
SHOWN_ITEMS = 3
_LISTED_COLUMNS = 10

IdColumn = Annotated[
    str, msgspec.Meta(description="The heading of the ids, or `none` to match rows by position.")
]
TextColumn = Annotated[str, msgspec.Meta(description="The heading of the text that participants are given.")]
GoldColumn = Annotated[str, msgspec.Meta(description="The heading of the gold's answers.")]
SystemColumn = Annotated[str, msgspec.Meta(description="The heading of a system's answers.")]
PlainLines = Annotated[
    bool, msgspec.Meta(description="Read each line of every file as one answer, even JSON or a heading.")
]


def answer_option(*, is_gold: bool) -> str:
    return "gold_column" if is_gold else "system_column"


def several_fit(columns: Sequence[str], what: str, option: str, file: str, line: int) -> InputError:
    """The refusal of a file with several readings. `columns` are as a message shows them."""
    cause = f"Any of the columns {', '.join(columns[:_LISTED_COLUMNS])} could hold the {what}."
    return InputError(cause, f"Keep one of them, or name it with the option {option}.", file, line)


def reading_note(what: str, column: str, first_items: Sequence[str]) -> str:
    """Which column was read. The items come from the file itself, in its own order."""
    return f"The {what} are read from {column}: {', '.join(map(quote, first_items[:SHOWN_ITEMS]))}, …"


def with_signed_columns(options: dict[str, Any]) -> dict[str, Any]:
    """Options for a signature. Of those that name columns, only the gold's answers change a score."""
    signed = {name: value for name, value in options.items() if name not in COLUMN_OPTIONS}
    if chosen := options.get("gold_column"):
        signed["gold_column"] = str(chosen).strip().casefold().replace("|", "_")
    return signed
