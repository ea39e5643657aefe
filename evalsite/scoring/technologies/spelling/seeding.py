"""Builds a spelling gold from clean text, by seeding errors into it."""

import random
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from evalsite.common.arrays import Ints, Strings, are_empty, distinct, ints, matches, take
from evalsite.common.errors import InputError, counted, quote
from evalsite.common.saving import write_file
from evalsite.scoring.columns import Column
from evalsite.scoring.files.sources import PathLike, Source
from evalsite.scoring.technologies.spelling.slips import (
    EDIT_WEIGHTS,
    Slip,
    listed_errors,
    random_edits,
    rewrite_rules,
)

METHODS = ("random", "list", "rules")
_MARK = r"(?i)^(# *(newdoc\b|(domain|meta::genre) *=)|-DOCSTART-)"
# Afrikaans 'n and Dutch 't and 's are words; any other punctuation around a word is not part of it.
_AROUND_WORD = r"^(['’][nts])$|^[^\pL\pN]+|[^\pL\pM\pN]+$"
_PLAIN_WORD = r"^\pL[\pL\pM'’-]*$"
_LONGEST_WORD = 100


@dataclass(frozen=True, repr=False)
class SeededGold(Source):
    """A gold file. The scoring functions take it as it is."""

    tokens: int
    errors: int

    def save(self, path: PathLike) -> None:
        write_file(path, self.data)


@dataclass(frozen=True)
class _Text:
    words: Column
    # The position of each word that starts a sentence, and of the word that follows each mark.
    sentence_starts: Ints
    marks: Sequence[tuple[int, str]]


def seed_errors(
    text: PathLike | Source | Sequence[str],
    *,
    density: float = 0.05,
    method: str | None = None,
    errors: PathLike | None = None,
    rules: PathLike | None = None,
    lexicon: PathLike | None = None,
    seed: int = 0,
    out: PathLike | None = None,
) -> SeededGold:
    """Misspell `density` of the words of a text: a path, or a list of sentences.

    Errors come from the list `errors`, from rewrite `rules`, or else from random edits. None of them is a
    word of the `lexicon`. The same arguments give the same gold.
    """
    method = _checked_method(method, errors, rules)
    if not 0 < density <= 1:
        raise InputError(f"The density is {density:g}.", "Give a share above 0 and up to 1, such as 0.05.")
    for path in (text, errors, rules, lexicon):
        if out and isinstance(path, str | Path) and Path(out).resolve() == Path(path).resolve():
            raise InputError("This file is also an input.", "Write the gold to another file.", str(out))
    source = _as_source(text)
    clean = _read_text(source)
    vocabulary = clean.words.values.to_pylist()
    real_words = _read_lexicon(Source.open(lexicon)) if lexicon else set()
    weights: Mapping[str, float] = {method: 1}
    if errors:
        slips = {method: listed_errors(Source.open(errors))}
    elif rules:
        slips = {method: rewrite_rules(Source.open(rules))}
    else:
        slips = random_edits(vocabulary)
        weights = EDIT_WEIGHTS
        real_words |= {word.casefold() for word in vocabulary}

    tokens = len(clean.words.code)
    wanted = max(1, round(density * tokens))
    seeded = _misspell(clean.words, wanted, slips, weights, real_words, random.Random(seed))
    if len(seeded) < wanted:
        cause = f"Only {len(seeded):,} of its {counted(tokens, 'word')} can be misspelled in this way."
        fix = f"A density of {density:g} needs {wanted:,}: lower it, or give more errors or rules."
        raise source.error(cause, fix)
    header = f"# seeded = {method}, density {density:g}, seed {seed}\n"
    gold = SeededGold("seeded.tsv", (header + _columns(clean, vocabulary, seeded)).encode(), tokens, wanted)
    if out:
        gold.save(out)
    return gold


def _checked_method(method: str | None, errors: PathLike | None, rules: PathLike | None) -> str:
    implied = "random"
    if errors or rules:
        implied = "list" if errors else "rules"
    if method is not None and method.lower() not in METHODS:
        raise InputError(f"There is no method {quote(method)}.", f"Choose from: {', '.join(METHODS)}.")
    if (errors and rules) or (method or implied).lower() != implied:
        fix = "Give `errors` for list, `rules` for rules, and neither for random."
        raise InputError("The method and the files given do not go together.", fix)
    return implied


def _as_source(text: PathLike | Source | Sequence[str]) -> Source:
    if isinstance(text, Source):
        return text
    if isinstance(text, Sequence) and not isinstance(text, str):
        return Source("text", "\n".join(text).encode())
    return Source.open(text)


def _read_text(source: Source) -> _Text:
    """The words of a text that has a sentence or paragraph a line, or a word a line and blank lines."""
    lines = pc.utf8_normalize(pc.utf8_trim_whitespace(source.lines()), "NFC")
    is_mark = matches(lines, _MARK)
    is_text = ~is_mark & ~are_empty(lines)
    if (has_columns := matches(lines, r"^\S+\t|^# *seeded *=")).any():
        fix = "Give clean text: a sentence a line, or a word a line."
        if has_columns.sum() > is_text.sum() / 2 or not matches(lines, r"^[^#]\S* ")[is_text].any():
            raise source.error("This is a file of columns.", fix, int(has_columns.argmax()) + 1)
    text_lines = np.flatnonzero(is_text)
    chunks = pc.utf8_split_whitespace(pc.replace_substring_regex(take(lines, text_lines), "[—–…]|--", " "))
    code, values = distinct(pc.list_flatten(chunks))
    merged, words = distinct(pc.replace_substring_regex(values, _AROUND_WORD, r"\1"))
    kept = matches(words, r"\pL")[merged[code]]
    if not kept.any():
        raise source.error("The text has no words.", "Give clean text, a sentence a line.", 1)
    line = text_lines[ints(pc.list_parent_indices(chunks))[kept]]
    sentence = np.cumsum(~is_text)[line] if len(code) < 1.05 * len(text_lines) else line
    positions = np.searchsorted(line, np.flatnonzero(is_mark)).tolist()
    marks = zip(positions, take(lines, np.flatnonzero(is_mark)).to_pylist(), strict=True)
    sentence_starts = np.flatnonzero(np.diff(sentence, prepend=-1))
    return _Text(Column(merged[code][kept], words), sentence_starts, list(marks))


def _read_lexicon(source: Source) -> set[str]:
    """The first word of each line, without what follows, such as a count or Hunspell's flags."""
    words: Strings = pc.replace_substring_regex(pc.utf8_trim_whitespace(source.lines()), r"[/\s].*", "")
    return {word.casefold() for word in pc.utf8_normalize(words, "NFC").to_pylist()}


def _misspell(
    words: Column,
    wanted: int,
    slips: Mapping[str, Slip],
    weights: Mapping[str, float],
    real_words: set[str],
    random_: random.Random,
) -> dict[int, tuple[str, str]]:
    """Errors by position. The kind is drawn before the word, so that short words do not bend the weights."""
    vocabulary = words.values.to_pylist()
    is_plain = matches(words.values, _PLAIN_WORD) & (ints(pc.utf8_length(words.values)) <= _LONGEST_WORD)
    order = np.flatnonzero(is_plain[words.code]).tolist()
    random_.shuffle(order)
    seeded: dict[int, tuple[str, str]] = {}

    def errors_by(slip: Slip) -> Iterator[tuple[int, tuple[str, str]]]:
        for position in (position for position in order if position not in seeded):
            word = vocabulary[words.code[position]]
            for error, category in slip(word, random_):
                error = unicodedata.normalize("NFC", error)
                if error != word and error[:1].isalpha() and error.casefold() not in real_words:
                    yield position, (error, category)
                    break

    streams = {kind: errors_by(slip) for kind, slip in slips.items()}
    while streams and len(seeded) < wanted:
        (kind,) = random_.choices(list(streams), [weights[kind] for kind in streams])
        if found := next(streams[kind], None):
            seeded[found[0]] = found[1]
        else:
            del streams[kind]
    return seeded


def _columns(text: _Text, vocabulary: Sequence[str], seeded: Mapping[int, tuple[str, str]]) -> str:
    lines = np.array([f"{word}\t\n" for word in vocabulary], object)[text.words.code]
    for position, (error, category) in seeded.items():
        lines[position] = "\t".join(filter(None, [error, text.words[position], category])) + "\n"
    for position, mark in reversed(text.marks):
        if position < len(lines):
            lines[position] = f"{mark}\n{lines[position]}"
    lines[text.sentence_starts - 1] += "\n"
    return "".join(lines)
