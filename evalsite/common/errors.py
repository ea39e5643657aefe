"""The one error that bad input raises."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

MAX_PROBLEMS = 20
MAX_QUOTED_CHARACTERS = 60


@dataclass(frozen=True)
class Problem:
    """What is wrong and how to mend it. About a system file, it never draws on the gold's answers."""

    cause: str
    fix: str = ""
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        line = f"line {self.line}" if self.line else ""
        place = ", ".join(filter(None, [self.file, line]))
        message = " ".join(filter(None, [self.cause, self.fix]))
        return f"{place}: {message}" if place else message


class InputError(ValueError):
    """Input that cannot be used. `problems` lists what is wrong with it, up to a cap."""

    def __init__(self, cause: str, fix: str = "", file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, fix, file, line)
        self.problems = [Problem(cause, fix, file, None if line is None else int(line))]

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refuse_any(problems: Iterable[Problem]) -> None:
    """Raise one error that lists the first problems, if there are any. A generator is read no further."""
    found = list(islice(problems, MAX_PROBLEMS))
    if found:
        error = InputError(found[0].cause, found[0].fix, found[0].file, found[0].line)
        error.problems = found
        raise error


def quote(text: object) -> str:
    """Users' text for a message: short, and with control characters spelled out."""
    text = str(text)
    return repr(text if len(text) <= MAX_QUOTED_CHARACTERS else text[:MAX_QUOTED_CHARACTERS] + "…")


def quote_some(names: Sequence[str], most: int = 12) -> str:
    quoted = ", ".join(map(quote, names[:most]))
    if len(names) > most:
        quoted += f" and {counted(len(names) - most, 'other')}"
    return quoted


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
