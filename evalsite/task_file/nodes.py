"""YAML as a tree of text with line numbers, within limits of size, nesting and aliases.

No value is typed by its looks: `no`, `007` and `1.10` stay what was written until a key says what they are.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from evalsite.common import limits
from evalsite.common.errors import quote
from evalsite.scoring.files.sources import Source

MAX_BYTES = 1 * limits.MEGABYTE
# Both count an alias as all that it stands for.
MAX_VALUES = 50_000
MAX_CHARACTERS = 4 * MAX_BYTES
# Text copied from a web page has no-break spaces in its indentation and after its keys.
_LINE_START = re.compile(r"^[ \xa0-]*(?:[\w-]+:\xa0+)?", re.MULTILINE)
# YAML would end a line at these. Private code points stand in for them while it is parsed.
_NOT_LINE_ENDS = {0x85: 0x10FFFB, 0x2028: 0x10FFFC, 0x2029: 0x10FFFD}
_RESTORED = {stand_in: original for original, stand_in in _NOT_LINE_ENDS.items()}


@dataclass(frozen=True)
class Node:
    # A mapping's values are on the lines of their keys.
    value: "str | list[Node] | dict[str, Node]"
    line: int
    values: int = 1
    characters: int = 0
    depth: int = 0


def read_nodes(source: Source) -> Node:
    if len(source.data) > MAX_BYTES:
        cause = f"The task file is larger than {MAX_BYTES // limits.MEGABYTE} MB."
        raise source.error(cause, "Put long text in files of its own, and name them.")
    text = unicodedata.normalize("NFC", source.text()).translate(_NOT_LINE_ENDS)
    text = _LINE_START.sub(lambda start: start[0].replace("\xa0", " "), text)
    try:
        events = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        builder = _Builder(source, events)
        roots = []
        for event in events:
            if isinstance(event, yaml.DocumentStartEvent):
                roots.append(builder.build(next(events), 0))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        fix = "Indent with spaces, and put quotes around text that holds ': ' or starts with a sign."
        raise source.error(f"This is not valid YAML: {error.problem}.", fix, line) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        raise source.error("The text holds a control character.", "Remove it.", line) from None
    roots = [root for root in roots if root.value]
    if not roots:
        raise source.error("The task file is empty.", "Give at least slug, title, technology and gold.", 1)
    if len(roots) > 1:
        cause = "A second YAML document starts here."
        raise source.error(cause, "Describe one task in a file.", roots[1].line)
    return roots[0]


class _Builder:
    def __init__(self, source: Source, events: Iterator[Any]) -> None:
        self.source = source
        self.events = events
        self.anchors: dict[str, Node] = {}
        self.values = 0
        self.characters = 0

    def build(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        values = self.values
        characters = self.characters
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                cause = f"The alias {quote(event.anchor)} has no anchor before it."
                raise self.source.error(cause, line=line)
            node = self.anchors[event.anchor]
            self._spend(node.values, node.characters, depth + node.depth, line)
            return node
        self._spend(1, len(getattr(event, "value", "")), depth, line)
        children: list[Node] = []
        if isinstance(event, yaml.ScalarEvent):
            value: Any = event.value.translate(_RESTORED)
        else:
            while not isinstance(child := next(self.events), yaml.CollectionEndEvent):
                children.append(self.build(child, depth + 1))
            value = children if isinstance(event, yaml.SequenceStartEvent) else self._mapping(children)
        deepest = max((child.depth + 1 for child in children), default=0)
        node = Node(value, line, self.values - values, self.characters - characters, deepest)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _mapping(self, children: list[Node]) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key, node in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.value, str):
                raise self.source.error("A key must be plain text.", line=key.line)
            if key.value in own:
                cause = f"The key {quote(key.value)} is also on line {own[key.value].line}."
                raise self.source.error(cause, "Keep one of them.", key.line)
            if key.value != "<<":
                own[key.value] = Node(node.value, key.line)
                continue
            for other in node.value if isinstance(node.value, list) else [node]:
                if not isinstance(other.value, dict):
                    raise self.source.error("`<<` takes the alias of a mapping.", line=key.line)
                merged = other.value | merged
        return merged | own

    def _spend(self, values: int, characters: int, depth: int, line: int) -> None:
        self.values += values
        self.characters += characters
        if depth > limits.MAX_NESTING:
            cause = f"The YAML nests more than {limits.MAX_NESTING} levels deep."
            raise self.source.error(cause, "Flatten it.", line)
        if self.values > MAX_VALUES or self.characters > MAX_CHARACTERS:
            limit = f"{MAX_VALUES:,} values or 4 MB"
            cause = f"With its aliases written out, the YAML is past the limit of {limit}."
            raise self.source.error(cause, "Shorten it.", line)
