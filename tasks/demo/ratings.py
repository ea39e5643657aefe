"""A synthetic gold of ratings, and systems that miss them by a chosen amount."""

from random import Random

from tasks.demo.corpora import SyntheticCorpus
from tasks.demo.text import Sentence


class Ratings(SyntheticCorpus):
    """How hard each sentence is to read, which here is the mean length of its words."""

    def gold(self) -> bytes:
        rows = []
        for document in self.documents:
            for sentence in document.sentences:
                rows.append(f"{document.name}\t{document.domain}\t{self._gold_sentence(sentence)}")
        return ("document\tdomain\ttext\tscore\n" + "".join(rows)).encode()

    def _gold_sentence(self, sentence: Sentence) -> str:
        return f"{' '.join(word for word, _ in sentence)}\t{_rating(sentence):.2f}\n"

    def _system_sentence(self, sentence: Sentence, rate: float, random: Random) -> str:
        if not rate:
            # The baseline that gives every sentence the same rating.
            return "4\n"
        return f"{random.gauss(_rating(sentence), 2 * rate):.3f}\n"


def _rating(sentence: Sentence) -> float:
    return sum(len(word) for word, _ in sentence) / len(sentence)
