"""The two forms in which a file can hold a grammar gold: as corrected sentences, and as M2."""

from itertools import groupby

from evalsite.scoring.answer_keys import TextAnswers
from evalsite.scoring.technologies.grammar.corrected_text import corrected_tokens
from evalsite.scoring.technologies.grammar.m2 import M2

# An `A` line is like many others. After so many words of its sentence, it is not.
_WORDS_BEFORE_AN_EDIT = 5


def grammar_answer_keys(m2: M2) -> list[TextAnswers]:
    edits = m2.edits
    corrected: dict[int, list[str]] = {}
    annotated = []
    for reading, group in groupby(range(len(edits)), lambda row: int(edits.reading[row])):
        rows = list(group)
        sentence = int(m2.sentence_of[reading])
        annotator = reading - int(m2.first_readings[sentence])
        corrected.setdefault(annotator, []).append(" ".join(corrected_tokens(m2, sentence, rows)))
        if annotator == 0:
            first = rows[0]
            ending = " ".join(m2.tokens[sentence][-_WORDS_BEFORE_AN_EDIT:])
            kind = edits.types[edits.type[first]]
            annotated.append(f"{ending} A {edits.start[first]} {edits.end[first]} {kind}")
    return [TextAnswers(texts, given=m2.sentences) for texts in (annotated, *corrected.values())]
