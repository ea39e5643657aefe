"""The three ways to misspell a word: a list of real errors, rewrite rules, and random edits."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate

from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import Headings, find_table, table_without_header

# Gives misspellings of a word in random order, each with its category if it has one.
Slip = Callable[[str, random.Random], Iterable[tuple[str, str]]]

# How often each kind of slip occurs in real text (Eiselen 2013).
EDIT_WEIGHTS = {"deletion": 34.4, "substitution": 26.9, "insertion": 20.3, "transposition": 13.1}
MAX_RULES = 10_000
_EDITS_TRIED = 20


def listed_errors(source: Source) -> Slip:
    headings = {"error": ("misspelling", "wrong", "token"), "correction": ("correct", "right")}
    errors = defaultdict(list)
    for _, error, correction in _pairs(source, headings):
        if error and correction:
            errors[correction].append(error)
    if not errors:
        raise source.error("It lists no error with its correction.", "Give `error<TAB>correction` a line.", 1)

    def slip(word: str, random_: random.Random) -> Iterator[tuple[str, str]]:
        found = errors.get(word) or [_cased_like(word, error) for error in errors.get(word.lower(), ())]
        # An error that is listed more often is drawn more often.
        return ((error, "") for error in random_.choices(found, k=_EDITS_TRIED if found else 0))

    return slip


def rewrite_rules(source: Source) -> Slip:
    rules: list[tuple[re.Pattern[str], str, str]] = []
    for line, right, wrong in _pairs(source, {"from": ("right", "correct"), "to": ("wrong", "error")}):
        letters = right.removeprefix("^").removesuffix("$")
        if right.startswith("#"):
            continue
        if not letters or len(rules) == MAX_RULES:
            cause = f"There are more than {MAX_RULES:,} rules." if letters else "The rule rewrites nothing."
            raise source.error(cause, "Give `from<TAB>to` a line, as in `ie<TAB>ei` or `ly$<TAB>ley`.", line)
        pattern = re.escape(letters)
        if right.startswith("^"):
            pattern = "^" + pattern
        if right.endswith("$"):
            pattern += "$"
        rules.append((re.compile(pattern, re.IGNORECASE), wrong, f"{right} → {wrong}".strip()))
    applicable: dict[str, list[tuple[str, str]]] = {}

    def slip(word: str, random_: random.Random) -> list[tuple[str, str]]:
        if word not in applicable:
            applicable[word] = []
            for pattern, wrong, name in rules:
                for match in pattern.finditer(word):
                    error = word[: match.start()] + wrong + word[match.end() :]
                    applicable[word].append((_cased_like(word, error), name))
        return random_.sample(applicable[word], len(applicable[word]))

    return slip


def random_edits(words: Iterable[str]) -> dict[str, Slip]:
    """A slip for each kind of edit. New letters are as frequent as in the given words."""
    letters = Counter(filter(str.isalpha, "".join(words).lower()))
    alphabet = list(letters)
    weights = list(accumulate(letters.values()))

    def edits(kind: str) -> Slip:
        def slip(word: str, random_: random.Random) -> Iterator[tuple[str, str]]:
            # Never the first letter.
            last = len(word) + {"insertion": 0, "transposition": -2}.get(kind, -1)
            if len(word) < 2 or last < 1:
                return
            for _ in range(_EDITS_TRIED):
                at = random_.randint(1, last)
                (letter,) = random_.choices(alphabet, cum_weights=weights)
                letter = letter.upper()[0] if word.isupper() else letter
                rest = {
                    "deletion": word[at + 1 :],
                    "substitution": letter + word[at + 1 :],
                    "insertion": letter + word[at:],
                    "transposition": word[at : at + 2][::-1] + word[at + 2 :],
                }
                yield word[:at] + rest[kind], ""

        return slip

    return {kind: edits(kind) for kind in EDIT_WEIGHTS}


def _pairs(source: Source, headings: Headings) -> Iterator[tuple[int, str, str]]:
    """The line and the two cells of each row. The header may be left out."""
    table = find_table(source, headings, list(headings))
    if table is None:
        text = source.text()
        separator = next((mark for mark in ("\t", "->", ";", ",") if mark in text), " ")
        as_tabs = Source(source.name, text.replace(separator, "\t").encode())
        table = table_without_header(as_tabs, "\t", [*headings, "category"])
    first, second = headings
    return ((line, row[first], row[second]) for line, row in table.rows())


def _cased_like(word: str, error: str) -> str:
    if len(word) > 1 and word.isupper():
        return error.upper()
    return error[:1].upper() + error[1:] if word[0].isupper() else error
