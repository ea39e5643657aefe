"""Synthetic CoNLL-U for a given text, and what udeval makes of it."""

import io

from udtools import udeval

RELATIONS = ["nsubj", "obj", "nmod:poss", "nmod", "det", "case", "punct"]
FEATURES = ["_", "Case=Nom|Number=Sing", "Number=Sing|Case=Nom", "Typo=Yes", "Case=Acc"]


def random_treebank(rng, text, multiword=0.3):
    """Random tokens, multiword tokens, sentences and trees over the characters of `text`."""
    lines = []
    while text:
        tokens = []
        while text and (not tokens or rng.random() < 0.8):
            size = rng.choice([1, 1, 2, 2, 3, 6])
            parts = rng.choices("abAB", k=rng.randint(2, 3)) if rng.random() < multiword else []
            tokens.append((text[:size], parts))
            text = text[size:]
        lines += _sentence(rng, tokens)
    return "\n".join([*lines, ""])


def _sentence(rng, tokens):
    lines = []
    number = 0
    for form, parts in tokens:
        if parts:
            lines.append(f"{number + 1}-{number + len(parts)}\t{form}" + "\t_" * 8)
        for word in parts or [form]:
            head = rng.choice([number, number, min(number, 1)])
            relation = rng.choice(RELATIONS) if head else "root"
            number += 1
            tags = [rng.choice("_xy"), rng.choice("NNNV"), rng.choice("pq"), rng.choice(FEATURES)]
            lines.append("\t".join([str(number), word, *tags, str(head), relation, "_", "_"]))
            if rng.random() < 0.05:
                lines.append(f"{number}.1\tgap" + "\t_" * 8)
    return [*lines, ""]


def udeval_scores(gold, system):
    """The peer's results by our metric keys."""
    both = [udeval.load_conllu(io.StringIO(text), "", {}) for text in (gold, system)]
    return {name.lower(): score for name, score in udeval.evaluate(*both).items()}


def conllu(*sentences):
    """CoNLL-U from sentences of words written `form/head/relation`."""
    lines = []
    for sentence in sentences:
        for number, word in enumerate(sentence.split(), 1):
            form, head, relation = word.split("/")
            lines.append(f"{number}\t{form}\t_\tX\t_\t_\t{head}\t{relation}\t_\t_")
        lines.append("")
    return "\n".join([*lines, ""])
