"""The technology `parsing`: CoNLL-U with the system's own tokens and sentences."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from evalsite.common.arrays import distinct
from evalsite.common.errors import InputError, quote
from evalsite.scoring.answer_keys import AnswerKey, TokenAnswers
from evalsite.scoring.columns.marks import marks_from_comments
from evalsite.scoring.corpus import Corpus, Marks
from evalsite.scoring.counts import Counts, Tally
from evalsite.scoring.documents_file import read_marks
from evalsite.scoring.files.kinds import ENTITY_TAGS, NOT_COLUMNS, TEXT, WORD_TAGS, explaining_failure
from evalsite.scoring.files.memory import as_text
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels import label_metrics
from evalsite.scoring.technologies.parsing.alignment import UNALIGNED, align
from evalsite.scoring.technologies.parsing.conllu import read_treebank
from evalsite.scoring.technologies.parsing.metrics import METRICS, AlignedWords, count_columns
from evalsite.scoring.technologies.parsing.own_input import check_own_input
from evalsite.scoring.technologies.parsing.raw_text import flat_parse, raw_text, shows_spacing
from evalsite.scoring.technologies.parsing.treebank import DEPREL, FORM, HEAD, ROOT, Treebank
from evalsite.scoring.technology import Gold, Mistake, Options, SideFiles, Technology, means

QUOTED_BYTES = 30
OUTPUT_BYTES_PER_TEXT_BYTE = 500
_OTHER_KINDS = (*NOT_COLUMNS, ENTITY_TAGS, WORD_TAGS, TEXT)
_FIRST_WORD = re.compile(r"^(1-\d+\t.*\n)?1\t", re.MULTILINE)
_NO_SPACING = (
    "It has neither `# text` comments nor SpaceAfter=No, so the raw text for participants has a space after "
    "every token. Add either, or give the task its own input file."
)


class ParsingOptions(Options, frozen=True):
    multiple_roots: Annotated[bool, means("Accept sentences with several roots.")] = False


@dataclass(frozen=True)
class ParsingGold(Gold):
    treebank: Treebank

    @cached_property
    def raw_text(self) -> str:
        return raw_text(self.treebank)


class Parsing(Technology[ParsingGold]):
    key = "parsing"
    title = "Dependency parsing"
    gold_format = "CoNLL-U. `# newdoc id = …` starts a document, and `# domain = …` names its domain."
    system_format = (
        "CoNLL-U with your own tokens and sentences. The tokens must keep every character of the input, "
        "apart from spaces."
    )
    size_noun = "words"
    options_type = ParsingOptions
    count_limits = (
        ("gold_words", "tokens"),
        *((metric.columns[0], whole) for metric in METRICS for whole in metric.columns[1:]),
    )
    metrics = METRICS
    breakdowns = (label_metrics.by_label("relation", "LAS by relation", "words"),)

    def read_gold(self, source: Source, side: SideFiles) -> ParsingGold:
        treebank = self._read(source, self.gold_format)
        warnings: tuple[str, ...] = ()
        if side.input is not None:
            warnings = check_own_input(side.input, treebank.text.decode())
        elif side.gold_is_secret and not shows_spacing(treebank):
            warnings = (_NO_SPACING,)
        corpus = Corpus(
            tokens=treebank.lengths,
            marks=read_marks(side.documents, len(treebank.lengths), _marks(treebank)),
            read_words=lambda: treebank.words.column(FORM),
            answers=Tally(treebank.sentence, treebank.relation, treebank.relations),
            warnings=warnings,
        )
        return ParsingGold(corpus, treebank)

    def count(self, gold: ParsingGold, system: Source) -> Counts:
        return Counts(gold.corpus.sentences, count_columns(self._align(gold.treebank, system)))

    def mistakes(self, gold: ParsingGold, system: Source) -> Iterator[Mistake]:
        """The words that LAS counts as wrong, missing or extra, in the order of the system's lines."""
        pairs = self._align(gold.treebank, system)
        wanted = pairs.gold
        given = pairs.system
        found = []
        for word in pairs.in_system[~pairs.same_arc].tolist():
            found.append(_mistake(given, word, _arc(wanted, pairs.partner[word]), _arc(given, word)))
        for word in np.flatnonzero(pairs.partner == UNALIGNED).tolist():
            found.append(_mistake(given, word, "(no such word)", _arc(given, word)))
        missing = np.setdiff1d(np.arange(len(wanted.words)), pairs.in_gold)
        tokens = given.token_spans.holding(wanted.token_spans.start[wanted.token[missing]])
        for word, line in zip(missing.tolist(), given.tokens.line[tokens].tolist(), strict=True):
            found.append(Mistake(line, wanted.words.cell(word, FORM), _arc(wanted, word), "(no such word)"))
        return iter(sorted(found, key=lambda mistake: mistake.line))

    def answer_keys(self, gold: ParsingGold) -> Sequence[AnswerKey]:
        words = gold.treebank.words
        forms = words.column(FORM).to_pylist()
        lengths = gold.treebank.lengths.tolist()
        return [TokenAnswers(words.column(column).to_pylist(), forms, lengths) for column in (HEAD, DEPREL)]

    def input_file(self, gold: ParsingGold) -> Source:
        return Source("input.txt", gold.raw_text.encode())

    def sample_submission(self, gold: ParsingGold, labels: Sequence[str]) -> Source:
        return Source("sample.conllu", flat_parse(gold.raw_text).encode())

    def largest_output(self, gold: ParsingGold, input_bytes: int) -> int:
        # The default counts sentences, which are answers here.
        return OUTPUT_BYTES_PER_TEXT_BYTE * len(gold.treebank.text)

    def sentence_keys(self, gold: ParsingGold) -> list[str]:
        """The characters, which stay when a corrected gold has other tokens."""
        text = gold.treebank.text
        spans = gold.treebank.sentence_spans
        return [text[start:end].decode() for start, end in zip(spans.start, spans.end, strict=True)]

    def from_memory(self, name: str, values: Any, *, gold: bool) -> Source:
        """CoNLL-U as lines, as a block for each sentence, or as a data frame with its ten columns."""
        if hasattr(values, "columns"):
            rows = values.itertuples(index=False)
            values = ["\t".join(as_text(name, cell) or "_" for cell in row) for row in rows]
        text = "".join(as_text(name, value).removesuffix("\n") + "\n" for value in values)
        if "\n\n" not in text.rstrip():
            text = _FIRST_WORD.sub(r"\n\g<0>", text).lstrip("\n")
        return Source(name, text.encode())

    def _read(self, source: Source, expected: str) -> Treebank:
        with explaining_failure(source, _OTHER_KINDS, expected):
            return read_treebank(source, multiple_roots=self.options.multiple_roots)

    def _align(self, gold: Treebank, source: Source) -> AlignedWords:
        system = self._read(source, self.system_format)
        if system.text != gold.text:
            system = self._with_accents_of(gold, system)
        return AlignedWords(gold, system, align(gold, system))

    def _with_accents_of(self, gold: Treebank, system: Treebank) -> Treebank:
        """The system with its accents spelled as the input spells them, if that is all that differs."""
        source = system.words.source
        for form in ("NFC", "NFD"):
            if unicodedata.is_normalized(form, gold.text.decode()):
                respelled = Source(source.name, unicodedata.normalize(form, source.text()).encode())
                system = self._read(respelled, self.system_format)
                break
        if system.text != gold.text:
            raise _other_text(gold.text, system)
        return system


def _marks(treebank: Treebank) -> Marks:
    comments, words_before = treebank.comments()
    code, texts = distinct(comments)
    first_words = np.cumsum(treebank.lengths) - treebank.lengths
    return marks_from_comments(texts, code, words_before, first_words)


def _other_text(wanted: bytes, system: Treebank) -> InputError:
    """Where the system's characters part from the input's. It shows no token or sentence of the gold."""
    given = system.text
    shared = min(len(wanted), len(given))
    differs = np.frombuffer(wanted, np.uint8, shared) != np.frombuffer(given, np.uint8, shared)
    offset = int(differs.argmax()) if differs.any() else shared
    # Back to the first byte of the character.
    offset = len(given[:offset].decode(errors="ignore").encode())
    shown = slice(offset, offset + QUOTED_BYTES)
    in_input = quote(wanted[shown].decode(errors="ignore"))
    in_system = quote(given[shown].decode(errors="ignore"))
    if offset == len(given):
        cause = f"The file ends here, but the input goes on with {in_input}."
    elif offset == len(wanted):
        cause = f"The input ends here, but the file goes on with {in_system}."
    else:
        cause = f"Without spaces, the tokens read {in_system} where the input reads {in_input}."
    line = system.tokens.line[system.token_spans.holding(np.array([offset]))[0]]
    fix = "Parse the whole input, and keep its characters as they are. Only spaces may differ."
    return system.words.source.error(cause, fix, line)


def _arc(treebank: Treebank, word: int) -> str:
    relation = treebank.relations[treebank.relation[word]]
    parent = treebank.parent[word]
    if parent == ROOT:
        return relation
    return f"{relation} of {treebank.words.cell(parent, FORM)} ({parent - word:+})"


def _mistake(system: Treebank, word: int, wanted: str, given: str) -> Mistake:
    return Mistake(int(system.words.line[word]), system.words.cell(word, FORM), wanted, given)
