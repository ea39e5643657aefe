"""Synthetic gold files, and systems that get them wrong at a chosen rate."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from random import Random

from tasks.demo.text import ENTITY_TYPES, Sentence, make_documents


class SyntheticCorpus(ABC):
    # Whether its gold's format can mark documents. Otherwise a documents file does.
    marks_documents = True

    def __init__(self, tokens: int, seed: int = 0) -> None:
        self.documents = make_documents(tokens, seed)

    def gold(self) -> bytes:
        parts = []
        for document in self.documents:
            if self.marks_documents:
                parts.append(document.marks)
            parts += map(self._gold_sentence, document.sentences)
        return "".join(parts).encode()

    def system(self, error_rate: float, seed: int | str) -> bytes:
        random = Random(seed)
        parts = []
        for document in self.documents:
            rate = document.error_rate(error_rate, random)
            parts += [self._system_sentence(sentence, rate, random) for sentence in document.sentences]
        return "".join(parts).encode()

    def documents_file(self) -> bytes | None:
        if self.marks_documents:
            return None
        lines = [f"{each.domain}\t{each.name}\n" * len(each.sentences) for each in self.documents]
        return "".join(lines).encode()

    @abstractmethod
    def _gold_sentence(self, sentence: Sentence) -> str: ...

    @abstractmethod
    def _system_sentence(self, sentence: Sentence, rate: float, random: Random) -> str: ...


class Entities(SyntheticCorpus):
    def _gold_sentence(self, sentence: Sentence) -> str:
        return "".join(f"{word}\t{tag}\n" for word, tag in sentence) + "\n"

    def _system_sentence(self, sentence: Sentence, rate: float, random: Random) -> str:
        tagged = []
        kind = ""
        for word, tag in sentence:
            if tag.startswith("B-"):
                # An entity is missed or given another type.
                others = ["", *(name for name in ENTITY_TYPES if name != tag[2:])]
                kind = random.choice(others) if random.random() < rate else tag[2:]
            tagged.append((word, tag[:2] + kind if tag != "O" and kind else "O"))
        return self._gold_sentence(tagged)


class CorruptedCorpus(SyntheticCorpus):
    """Text in which some words were replaced. A word's tag is its correction, or empty where it is right."""

    density: float

    def __init__(self, tokens: int, seed: int = 0) -> None:
        super().__init__(tokens, seed)
        random = Random(seed)
        for document in self.documents:
            rate = document.error_rate(self.density, random)
            for sentence in document.sentences:
                sentence[:] = self._corrupt(sentence, rate, random)

    def _corrupt(self, sentence: Sentence, rate: float, random: Random) -> Iterator[tuple[str, str]]:
        for word, _ in sentence:
            wrong = self._mistake(word, random) if random.random() < rate else word
            yield wrong, "" if wrong == word else word

    @abstractmethod
    def _mistake(self, word: str, random: Random) -> str:
        """A wrong form of the word, or the word itself where there is none."""


class Misspellings(CorruptedCorpus):
    density = 0.12

    def _mistake(self, word: str, random: Random) -> str:
        if len(word) < 4:
            return word
        at = random.randrange(1, len(word) - 1)
        return word[:at] + word[at + 1] + word[at] + word[at + 2 :]

    def _gold_sentence(self, sentence: Sentence) -> str:
        return "".join(f"{word}\t{correction}\n" for word, correction in sentence) + "\n"

    def _system_sentence(self, sentence: Sentence, rate: float, random: Random) -> str:
        lines = []
        for word, correction in sentence:
            # False flags are rarer for each word than misses, because most words are right.
            wrong = random.random() < (rate if correction else rate / 15)
            flagged = bool(correction) != wrong
            suggestions = [correction or f"{word}s", f"{word}e"] if flagged else []
            if flagged and random.random() < 2 * rate:
                suggestions.reverse()
            lines.append(f"{word}\t{flagged:d}\t{'|'.join(suggestions)}\n")
        return "".join(lines) + "\n"


class GrammarErrors(CorruptedCorpus):
    marks_documents = False
    density = 0.3
    _CONFUSIONS = {
        "R:VERB:SVA": {
            "has": "have",
            "have": "has",
            "is": "are",
            "are": "is",
            "was": "were",
            "knows": "know",
        },
        "R:PREP": {"in": "on", "at": "in", "to": "at", "for": "since", "about": "of"},
        "R:DET": {"the": "a", "a": "an"},
    }
    _MISTAKES = {word: (kind, wrong) for kind, pairs in _CONFUSIONS.items() for word, wrong in pairs.items()}

    def _mistake(self, word: str, random: Random) -> str:
        return self._MISTAKES[word][1] if word in self._MISTAKES else word

    def _gold_sentence(self, sentence: Sentence) -> str:
        edits = [
            f"A {at} {at + 1}|||{self._MISTAKES[correction][0]}|||{correction}|||REQUIRED|||-NONE-|||0\n"
            for at, (_, correction) in enumerate(sentence)
            if correction
        ]
        return f"S {' '.join(word for word, _ in sentence)}\n{''.join(edits)}\n"

    def _system_sentence(self, sentence: Sentence, rate: float, random: Random) -> str:
        def corrected(word: str, correction: str) -> str:
            if correction:
                return word if random.random() < rate else correction
            return self._mistake(word, random) if random.random() < rate / 6 else word

        return " ".join(corrected(*token) for token in sentence) + "\n"


class Transcripts(SyntheticCorpus):
    """Utterances in lower case, and recognisers that drop, add and mishear words."""

    marks_documents = False

    def _gold_sentence(self, sentence: Sentence) -> str:
        return " ".join(word.lower() for word, _ in sentence if word.isalpha()) + "\n"

    def _system_sentence(self, sentence: Sentence, rate: float, random: Random) -> str:
        heard: list[str] = []
        for word in self._gold_sentence(sentence).split():
            slips: list[list[str]] = [[], [word, "uh"], [f"{word}s"], [f"{word[:-1]}ed"]]
            heard += random.choice(slips) if random.random() < rate else [word]
        return " ".join(heard) + "\n"
