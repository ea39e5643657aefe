"""A treebank's raw text, which shows neither its tokens nor its sentences, and a parse made from that."""

import re
from itertools import pairwise

import numpy as np

from evalsite.common.arrays import Bools, matches, take
from evalsite.scoring.technologies.parsing.treebank import FORM, MISC, SPACES, Treebank

SAMPLE_SENTENCE_WORDS = 20
_TEXT_COMMENT = r"^#\s*text\s*="
_SPACE = re.compile(f"[{SPACES}]")
# Lines end at the first space after so many characters, wherever the sentences end.
_LINE = re.compile(r"[^ ].{0,79}[^ ]*")
_SAMPLE_WORD = re.compile(f"[^{SPACES}\n]{{1,50}}")


def raw_text(treebank: Treebank) -> str:
    """Running text, with a blank line where `# newpar` starts a paragraph."""
    sentences = _sentence_texts(treebank)
    last_tokens = np.append(treebank.first_tokens[1:], [len(treebank.tokens)]) - 1
    is_spaced = ~_is_glued(treebank)[last_tokens]
    # In a script without spaces, one between sentences would mark them.
    if sum(text.count(" ") for text in sentences) < sum(map(len, sentences)) / 50:
        is_spaced[:] = False
    pieces = [text + " " * spaced for text, spaced in zip(sentences, is_spaced.tolist(), strict=True)]
    starts = sorted({0, *_comments(treebank, r"^#\s*newpar\b"), len(pieces)})
    paragraphs = ["".join(pieces[first:last]).strip(" ") for first, last in pairwise(starts)]
    return "\n\n".join("\n".join(_LINE.findall(paragraph)) for paragraph in paragraphs) + "\n"


def shows_spacing(treebank: Treebank) -> bool:
    """Whether the treebank says where its text has spaces."""
    comments, _ = treebank.comments()
    return bool(matches(comments, _TEXT_COMMENT).any() or _is_glued(treebank).any())


def flat_parse(text: str) -> str:
    """Valid CoNLL-U for any text: it is cut at spaces, and each word hangs on the one before it."""
    forms = _SAMPLE_WORD.findall(text)
    lines = []
    for first in range(0, len(forms), SAMPLE_SENTENCE_WORDS):
        for head, form in enumerate(forms[first : first + SAMPLE_SENTENCE_WORDS]):
            relation = "dep" if head else "root"
            lines.append(f"{head + 1}\t{form}\t_\tX\t_\t_\t{head}\t{relation}\t_\t_\n")
        lines.append("\n")
    return "".join(lines)


def _is_glued(treebank: Treebank) -> Bools:
    return matches(treebank.tokens.column(MISC), r"(^|\|)SpaceAfter=No\b")


def _comments(treebank: Treebank, pattern: str) -> dict[int, str]:
    """The comments that match, by the sentence that follows them."""
    comments, words_before = treebank.comments()
    chosen = np.flatnonzero(matches(comments, pattern) & (words_before < len(treebank.words)))
    sentences = treebank.sentence[words_before[chosen]].tolist()
    return dict(zip(sentences, take(comments, chosen).to_pylist(), strict=True))


def _sentence_texts(treebank: Treebank) -> list[str]:
    """Each sentence's `# text`, if it has the tokens' characters, and else its tokens with their spaces."""
    forms = treebank.tokens.column(FORM).to_pylist()
    is_glued = _is_glued(treebank).tolist()
    pieces = [form if glued else f"{form} " for form, glued in zip(forms, is_glued, strict=True)]
    stated = _comments(treebank, _TEXT_COMMENT)
    texts = []
    for sentence, (first, last) in enumerate(pairwise([*treebank.first_tokens.tolist(), len(forms)])):
        from_tokens = "".join(pieces[first:last]).strip(" ")
        text = stated.get(sentence, "").partition("=")[2].strip()
        texts.append(text if _SPACE.sub("", text) == _SPACE.sub("", from_tokens) else from_tokens)
    return texts
