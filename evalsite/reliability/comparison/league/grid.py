"""Who was scored where: which scores are of one system, and which are on one corpus."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from evalsite.common.errors import InputError
from evalsite.reliability.comparison.unshared.contenders import Contender, CorpusFacts, name_key

MAX_SYSTEMS = 200
MAX_CORPORA = 200
MAX_SCORES = MAX_SYSTEMS * MAX_CORPORA
EMPTY = -1


class Grid:
    """Systems and corpora in the order in which they first appear."""

    def __init__(self, contenders: Sequence[Contender]) -> None:
        self.systems: list[str] = []
        self.corpora: list[str] = []
        self.corpus_facts: list[CorpusFacts] = []
        # Pairs of scores that have one name on one corpus. The later one stands as a system of its own.
        self.repeats: list[tuple[int, int]] = []
        # For each score.
        self.corpus = np.array(self._place_corpora(contenders), int)
        self.system = np.array(self._place_systems(contenders), int)
        _require_at_most(MAX_SYSTEMS, self.systems, "systems")
        _require_at_most(MAX_CORPORA, self.corpora, "corpora")
        self.systems = _numbered(self.systems)
        self.corpora = _numbered(self.corpora)
        # Systems by corpora: the position of the score, or `EMPTY`.
        self.cells = np.full((len(self.systems), len(self.corpora)), EMPTY)
        self.cells[self.system, self.corpus] = np.arange(len(contenders))
        self.filled = self.cells != EMPTY

    def _place_corpora(self, contenders: Sequence[Contender]) -> list[int]:
        fingerprints = defaultdict(set)
        for contender in contenders:
            if contender.corpus.fingerprint and contender.corpus.name:
                fingerprints[name_key(contender.corpus.name)].add(contender.corpus.fingerprint)
        places: dict[object, int] = {}
        found = []
        for position, contender in enumerate(contenders):
            facts = contender.corpus
            name = name_key(facts.name)
            key: object = position
            if facts.fingerprint:
                key = facts.fingerprint
            elif len(fingerprints[name]) == 1:
                (key,) = fingerprints[name]
            elif name:
                key = ("named", name)
            place = places.setdefault(key, len(places))
            if place == len(self.corpora):
                self.corpora.append(facts.name or f"the corpus of {contender.system}")
                self.corpus_facts.append(facts)
            elif facts.name and not self.corpus_facts[place].name:
                self.corpora[place] = facts.name
            if facts.language and not self.corpus_facts[place].language:
                self.corpus_facts[place] = facts
            found.append(place)
        return found

    def _place_systems(self, contenders: Sequence[Contender]) -> list[int]:
        places: dict[object, int] = {}
        first_on_corpus: dict[tuple[str, int], int] = {}
        found = []
        for position, (contender, corpus) in enumerate(zip(contenders, self.corpus.tolist(), strict=True)):
            name = name_key(contender.system)
            first = first_on_corpus.setdefault((name, corpus), position)
            if first != position:
                self.repeats.append((first, position))
            place = places.setdefault(name if first == position else position, len(places))
            if place == len(self.systems):
                self.systems.append(contender.system)
            found.append(place)
        return found


def _require_at_most(most: int, names: Sequence[str], noun: str) -> None:
    if len(names) > most:
        raise InputError(f"There are {len(names):,} {noun}.", f"Rank at most {most} at once.")


def _numbered(names: Sequence[str]) -> list[str]:
    """A name that stands again gets its number."""
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return numbered
