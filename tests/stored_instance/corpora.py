"""A small synthetic gold, and its systems, for each technology of the first release."""

from random import Random

from tasks.demo.corpora import Entities, GrammarErrors, Misspellings, SyntheticCorpus


class Tags(SyntheticCorpus):
    def _gold_sentence(self, sentence):
        return self._system_sentence(sentence, 0, Random(0))

    def _system_sentence(self, sentence, rate, random):
        lines = []
        for word, _ in sentence:
            tag = "LONG" if len(word) > 4 else "SHORT"
            lines.append(f"{word}\t{'X' if random.random() < rate else tag}\n")
        return "".join(lines) + "\n"


class Classes(SyntheticCorpus):
    marks_documents = False
    labels = ("red", "green", "blue")

    def _gold_sentence(self, sentence):
        return Random(str(sentence)).choice(self.labels) + "\n"

    def _system_sentence(self, sentence, rate, random):
        if random.random() < rate:
            return random.choice(self.labels) + "\n"
        return self._gold_sentence(sentence)


class Translations(SyntheticCorpus):
    marks_documents = False

    def _gold_sentence(self, sentence):
        return self._system_sentence(sentence, 0, Random(0))

    def _system_sentence(self, sentence, rate, random):
        return " ".join("um" if random.random() < rate else word[::-1] for word, _ in sentence) + "\n"


CORPORA = {
    "ner": Entities,
    "pos": Tags,
    "spelling": Misspellings,
    "grammar": GrammarErrors,
    "style": GrammarErrors,
    "classification": Classes,
    "translation": Translations,
}
TOKENS = 3000


def write_corpus(folder, technology, seed=0, tokens=TOKENS):
    """Writes `gold.txt`, the systems `a.txt` to `c.txt` from best to worst, and any `documents.txt`."""
    corpus = CORPORA[technology](tokens, seed)
    # The sentence patterns are few, so each seed needs words of its own for golds not to overlap.
    for document in corpus.documents:
        for sentence in document.sentences:
            sentence[:] = [(word + "x" * seed, tag) for word, tag in sentence]
    folder.mkdir(parents=True)
    (folder / "gold.txt").write_bytes(corpus.gold())
    for name, rate in {"a": 0.1, "b": 0.2, "c": 0.5}.items():
        (folder / f"{name}.txt").write_bytes(corpus.system(rate, name))
    if documents := corpus.documents_file():
        (folder / "documents.txt").write_bytes(documents)
