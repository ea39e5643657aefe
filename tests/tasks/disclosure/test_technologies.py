"""What is handed out for free is the same for two golds that share nothing but their text."""

import json
import random

import pytest

from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import technology_keys
from tasks.disclosure import Viewer
from tasks.services.common.errors import NotFound
from tasks.services.golds import inputs
from tasks.services.setup import content
from tests.tasks.builders import make_task, make_user

TEXT = [[f"word{chr(97 + (row * 5 + at) % 26)}" for at in range(6)] for row in range(40)]
TASK = "slug: {slug}\ntitle: Synthetic\ngold: gold.txt\n"


def columns(rng, answer):
    lines = []
    for sentence in TEXT:
        if not lines or rng.random() < 0.3:
            lines.append(f"# newdoc id = d{rng.random()}\n# domain = {rng.choice('abc')}")
        lines += [*(answer(at, word) for at, word in enumerate(sentence, 1)), ""]
    return lines


def ner(rng):
    return columns(rng, lambda _, word: f"{word}\t{rng.choice(['O', 'O', f'B-T{rng.randrange(99)}'])}")


def pos(rng):
    def line(at, word):
        tag, secret = rng.choice(["NOUN", "VERB", "ADJ"]), f"s{rng.randrange(9)}"
        return "\t".join([str(at), word, secret, tag, secret, f"A={secret}", "0", secret, "_", f"B={secret}"])

    return columns(rng, line)


def spelling(rng):
    return columns(rng, lambda _, word: f"{word}\t{word + rng.choice('xyz') if rng.random() < 0.2 else ''}")


def m2(rng):
    def edit(at):
        return f"A {at} {at + 1}|||R:{rng.choice('AB')}|||new{rng.randrange(9)}|||REQUIRED|||-NONE-|||0"

    blocks = (
        [f"S {' '.join(words)}", *map(edit, rng.sample(range(6), rng.randrange(3))), ""] for words in TEXT
    )
    return [line for block in blocks for line in block]


def classification(rng):
    """Sorted by label, as many are, so that the order of the rows is an answer too."""
    rows = sorted((f"c{rng.randrange(3)}", number, " ".join(words)) for number, words in enumerate(TEXT))
    return ["label,id,text,domain", *(f"{a},{b},{c},{rng.choice('xy')}" for a, b, c in rows)]


def sorted_table(rng, header, answer):
    rows = sorted((answer(), number, " ".join(words)) for number, words in enumerate(TEXT))
    return [f"{header},id,text,domain", *(f"{a},{b},{c},{rng.choice('xy')}" for a, b, c in rows)]


def multilabel(rng):
    return sorted_table(rng, "labels", lambda: "|".join(rng.sample(["c0", "c1", "c2"], rng.randrange(3))))


def probabilities(rng):
    return sorted_table(rng, "label", lambda: f"c{rng.randrange(3)}")


def regression(rng):
    return sorted_table(rng, "valence,arousal", lambda: f"{rng.random():.2f},{rng.randrange(5)}")


def translation(rng):
    return [" ".join(f"wort{rng.randrange(50)}" for _ in range(rng.randrange(3, 9))) for _ in TEXT]


def text(rng):
    return sorted_table(rng, "answer", lambda: " ".join(rng.choices("abcdef", k=rng.randrange(4))))


def spans(rng):
    def some():
        return [
            [start, start + 3, f"T{rng.randrange(99)}"] for start in rng.sample(range(20), rng.randrange(3))
        ]

    records = [{"id": number, "text": " ".join(words), "spans": some()} for number, words in enumerate(TEXT)]
    return [json.dumps(record) for record in rng.sample(records, len(records))]


def ranking(rng):
    """Which documents are judged is an answer, as much as their grades are."""
    judged = [
        (query, document) for query in range(40) for document in rng.sample(range(30), rng.randint(1, 9))
    ]
    return [
        f"q{query} 0 d{document} {rng.randrange(3)}" for query, document in rng.sample(judged, len(judged))
    ]


def parsing(rng):
    """The tokens and the sentences are answers too, so only the characters and the spaces are shared."""
    lines = []
    number = 0
    for word in (word for words in TEXT for word in words):
        if number and rng.random() < 0.2:
            lines += ["", f"# newdoc id = d{rng.random()}"]
            number = 0
        for form, misc in rng.choice([[(word, "_")], [(word[:2], "SpaceAfter=No"), (word[2:], "_")]]):
            head = rng.randint(min(number, 1), number)
            number += 1
            secret = f"s{rng.randrange(9)}"
            lines.append("\t".join([str(number), form, *[secret] * 4, str(head), secret, "_", misc]))
    return lines


GOLDS = {
    "parsing": parsing,
    "ner": ner,
    "pos": pos,
    "spelling": spelling,
    "grammar": m2,
    "style": m2,
    "classification": classification,
    "translation": translation,
    "text": text,
    "spans": spans,
    "ranking": ranking,
    "regression": regression,
    "multilabel": multilabel,
    "probabilities": probabilities,
}


def gold(technology, seed):
    return Source("gold.txt", "\n".join([*GOLDS[technology](random.Random(seed)), ""]).encode())


def spoiled(data):
    lines = data.splitlines(keepends=True)
    yield from (data, b"", data[: len(data) // 2], data * 2, b"".join(lines[::2]), b"".join(lines[::-1]))
    yield from (b"".join(lines[:9] + lines[10:]), data.replace(b"wordc", b"other"))


def handed_out(technology, seed):
    task = make_task(
        f"t{seed}", f"technology: {technology}\n", text=TASK, files={"gold.txt": gold(technology, seed)}
    )
    user = make_user("team-a")
    try:
        text = inputs.input_file(Viewer.of(user, task))
    except NotFound as error:
        text = str(error)
    sample = inputs.sample_submission(Viewer.of(user, task))
    # It holds no answers, so it may be handed to anyone.
    content.add_download(Viewer.of(make_user("organiser"), task), sample)
    # The first gold is a perfect guess at one task's answers, and a poor one at the other's.
    guesses = [*spoiled(sample.data), *spoiled(gold(technology, 0).data)]
    return (
        text,
        sample,
        [inputs.check_format(Viewer.of(user, task), Source("guess.txt", each)) for each in guesses],
    )


@pytest.mark.parametrize("technology", technology_keys())
def test_the_input_the_sample_and_format_checks_tell_nothing_of_the_answers(db, technology):
    assert gold(technology, 0).data != gold(technology, 1).data
    text, sample, checks = handed_out(technology, 0)
    assert (text, sample, checks) == handed_out(technology, 1)
    assert checks[0].valid
    assert not all(check.valid for check in checks)
