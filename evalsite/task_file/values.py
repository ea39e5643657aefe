"""Reads one key's value as the kind that the key calls for."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from evalsite.common.errors import InputError, quote
from evalsite.common.user_values import plain_name, read_count, read_fraction
from evalsite.task_file.nodes import Node

Reader = Callable[[Node], Any]
_NOTHING = ("", "~", "null", "none")
_TRUE = ("true", "yes", "on", "1")
_FALSE = ("false", "no", "off", "0")
_MAX_LIMIT = 999_999_999


@dataclass
class Block:
    """The keys of one mapping. Those that the file leaves out are absent."""

    line: int
    values: dict[str, Any] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)

    def only(self, keys: Mapping[str, object]) -> "Block":
        return Block(self.line, {key: value for key, value in self.values.items() if key in keys}, self.lines)

    def over(self, defaults: "Block") -> "Block":
        return Block(self.line, defaults.values | self.values, defaults.lines | self.lines)


@dataclass(frozen=True)
class Path:
    """A file that the task file names, as it is written there."""

    name: str
    line: int


def block(node: Node, readers: Mapping[str, Reader], required: tuple[str, ...] = ()) -> Block:
    found = Block(node.line)
    for written, child in mapping(node).items():
        key = plain_name(written).replace("organizer", "organiser")
        if key not in readers:
            near = get_close_matches(key[:100], readers, 1)
            fix = f"Did you mean {near[0]}?" if near else f"The keys here are: {', '.join(readers)}."
            raise InputError(f"The key {quote(written)} is unknown.", fix, line=child.line)
        if key in found.values:
            cause = f"The key {key} is also on line {found.lines[key]}."
            raise InputError(cause, "Keep one.", line=child.line)
        found.values[key] = readers[key](child)
        found.lines[key] = child.line
    for key in required:
        if not found.values.get(key):
            raise InputError(f"The key {key} is missing.", f"Add a line `{key}: …`.", line=node.line)
    return found


def mapping(node: Node) -> dict[str, Node]:
    if isinstance(node.value, dict):
        return node.value
    if node.value == "":
        return {}
    raise InputError("Keys and values are expected here.", "Write each as `key: value`.", line=node.line)


def items(node: Node) -> list[Node]:
    """A list. One item may stand without it."""
    if isinstance(node.value, list):
        return node.value
    return [node] if node.value else []


def text(node: Node) -> str:
    if not isinstance(node.value, str):
        fix = "Put quotes around text that starts with a bracket or holds ': '."
        raise InputError("One value is expected here, not a list or a mapping.", fix, line=node.line)
    return node.value.strip()


def word(node: Node) -> str:
    return text(node).lower()


def texts(node: Node) -> list[str]:
    """A list, or one line with commas."""
    if isinstance(node.value, str):
        return [part.strip() for part in node.value.split(",") if part.strip()]
    return [text(item) for item in items(node)]


def flag(node: Node) -> bool:
    if word(node) not in _TRUE + _FALSE:
        cause = f"{quote(text(node))} is neither true nor false."
        raise InputError(cause, "Write one of them.", line=node.line)
    return word(node) in _TRUE


def limit(node: Node) -> int | None:
    if word(node) in ("none", "unlimited"):
        return None
    with suppress(InputError):
        number = read_count(text(node).replace("_", ""), "items")
        if number.is_integer() and 0 <= number <= _MAX_LIMIT:
            return int(number)
    fix = "Write one such as 10, or `unlimited`."
    raise InputError(f"{quote(text(node))} is not a whole number.", fix, line=node.line)


def count(node: Node) -> int:
    with suppress(InputError):
        if number := limit(node):
            return number
    cause = f"{quote(text(node))} is not a number from 1 up."
    raise InputError(cause, "Write one such as 3.", line=node.line)


def weights(node: Node) -> dict[str, float]:
    found = {}
    for name, child in mapping(node).items():
        fix = "Write one such as 2, or 0.5."
        weight = fraction(child, fix)
        if weight is None:
            raise InputError(f"The weight of {quote(name)} is missing.", fix, line=child.line)
        found[name] = weight
    return found


def named_lists(node: Node) -> dict[str, list[str]]:
    return {name: texts(child) for name, child in mapping(node).items()}


def fraction(node: Node, fix: str = "One point is 0.01, or 1%.") -> float | None:
    if word(node) in _NOTHING:
        return None
    written = text(node)
    try:
        return read_fraction(written, "value")
    except InputError as error:
        raise InputError(error.problems[0].cause, fix, line=node.line) from None


def figure(node: Node) -> str | None:
    """A number in a metric's units, still as text, since what a percentage means depends on the metric."""
    return None if fraction(node) is None else text(node)


def share(node: Node) -> float:
    """Rounded, so that 70% and 0.7 are the same share."""
    return round(fraction(node, "Write one such as 0.7, or 70%.") or 0.0, 10)


def moment(node: Node) -> str | None:
    """A date and time, still as text, since its time zone may be the running task's."""
    return None if word(node) in _NOTHING else text(node)


def path(node: Node) -> Path:
    if not text(node) or not text(node).isprintable():
        fix = "Give its path from the task file."
        raise InputError("A file's name is expected here.", fix, line=node.line)
    return Path(text(node).replace("\\", "/"), node.line)


def paths(node: Node) -> tuple[Path, ...]:
    return tuple(map(path, items(node)))


def plain(node: Node) -> Any:
    """Text, lists and mappings, for a technology to type."""
    if isinstance(node.value, dict):
        return {key: plain(child) for key, child in node.value.items()}
    return [plain(child) for child in node.value] if isinstance(node.value, list) else node.value
