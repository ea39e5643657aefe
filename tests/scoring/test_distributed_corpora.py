"""Synthetic look-alikes of corpora in the layouts in which they are distributed."""

import pytest

import evalsite
from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles

# Token, gold tag and system tag: 3 entities, of which the system finds 2 and invents none.
ENTITIES = [
    [("Tilda", "B-PER", "B-PER"), ("Brask", "I-PER", "I-PER"), ("won", "O", "O"), ("#", "O", "O")],
    [("#Velmora", "B-LOC", "B-LOC"), ("is", "O", "O"), ("in", "O", "O"), ("Ostra", "B-LOC", "O")],
]
ENTITY_LAYOUTS = {
    "CoNLL-2003": ("-DOCSTART- -X- -X- O\n\n", "{word} NNP I-NP {tag}"),
    "CoNLL-2002": ("-DOCSTART- -DOCSTART- O\n", "{word} N {tag}"),
    "OntoNotes": ("", "{word}\tNNP\t(TOP(S(NP*\t{tag}"),
    "GermEval": ("#\thttp://example.org/a\t[2009-10-17]\n", "{n}\t{word}\t{tag}\t{inner}"),
    "MultiCoNER": ("# id 0d88e010-c6e8\tdomain=en\n", "{word} _ _ {tag}"),
    "MultiCoNER test": ("# id 0d88e010-c6e8\n", "{word} _ _ {tag}"),
    "Universal NER": ("# newdoc id = a\n# sent_id = a-1\n# text = A b\n", "{n}\t{word}\t{tag}\t{other}\t-"),
    "CoNLL-U Plus": ("# global.columns = ID FORM NE\n", "{n}\t{word}" + "\t_" * 8 + "\t{tag}"),
    "numbered sentences": ("# sentence 1\n", "{word} NN {tag}"),
}


def entity_file(layout, side):
    comment, line = ENTITY_LAYOUTS.get(layout, ("", "{word}\t{tag}"))

    def written(n, token):
        inner, other = ("B-LOC", "B-LOC") if token[0] == "Brask" else ("O", "-")
        return line.format(n=n, word=token[0], tag=token[side], inner=inner, other=other) + "\n"

    return "".join(comment + "".join(written(*t) for t in enumerate(s, 1)) + "\n" for s in ENTITIES)


def scored(gold, system, technology, **options):
    files = Source("gold", gold.encode()), Source("system", system.encode())
    result = evalsite.score(*files, technology=technology, interval=False, **options).to_dict()["systems"][0]
    return {key: score["value"] for key, score in result["metrics"].items()}, result["warnings"]


@pytest.mark.parametrize("layout", ENTITY_LAYOUTS)
@pytest.mark.parametrize("same_layout", [True, False])
def test_entities_are_found_in_every_layout(layout, same_layout):
    values, warnings = scored(entity_file(layout, 1), entity_file(same_layout and layout, 2), "ner")
    assert (values["precision"], values["recall"], warnings) == (1, 2 / 3, [])


def test_gold_tags_beside_the_predicted_ones_are_never_scored():
    lines = ["".join(" ".join(token) + "\n" for token in sentence) for sentence in ENTITIES]
    gold, system = entity_file(None, 1), "\n".join(lines)
    assert scored(gold, system, "ner")[0]["recall"] == 2 / 3
    with pytest.raises(InputError, match="line 9: The line has too few columns"):
        scored(gold, system.replace("Ostra B-LOC O", "Ostra B-LOC"), "ner")


# Form, UPOS and XPOS.
WORDS = [("``", "PUNCT", "``"), ("It", "PRON", "PRP"), ("costs", "VERB", "VBZ"), ("#", "SYM", "#")]
WORDS += [("3 500", "NUM", "CD"), ("''", "PUNCT", "''")]
TREEBANK = (
    "# newdoc id = a\n# newpar\n# sent_id = a-1\n# text = It\tcosts\n#no space\n# text_en = x\n"
    + "".join(
        f"{n}\t{form}\t{form.lower()}\t{upos}\t{xpos}\tCase=Nom\t{n - 1}\tdep\t{n - 1}:dep\tSpaceAfter=No\n"
        for n, (form, upos, xpos) in enumerate(WORDS, 1)
    )
    + "6.1\tis\tbe\tAUX\tVBZ\t_\t_\t_\t1:dep\t_\n\n"
)
PENN = "".join(f"{form}\t{xpos}\n" for form, _, xpos in WORDS)


@pytest.mark.parametrize(
    "system",
    [TREEBANK, TREEBANK.replace("\n", "\r\n").rstrip(), PENN, "".join(f"{xpos}\n" for *_, xpos in WORDS)],
    ids=["CoNLL-U", "CRLF", "two columns", "tags alone"],
)
def test_penn_tags_in_a_full_treebank(system):
    values, _ = scored(TREEBANK, system.replace("PRP", "NN"), "pos", options={"tagset": "xpos"})
    assert values["accuracy"] == 5 / 6


def test_a_treebank_longer_than_a_block_of_lines_is_read_whole():
    system = TREEBANK * 5_999 + TREEBANK.replace("PRON", "NOUN")
    assert scored(TREEBANK * 6_000, system, "pos")[0]["accuracy"] == 35_999 / 36_000


def test_a_treebank_that_is_cut_inside_its_last_tag_is_refused():
    with pytest.raises(InputError, match="line 12: The line is cut short"):
        scored(TREEBANK, TREEBANK[: TREEBANK.rindex("PUNCT") + 2], "pos")


def test_a_hashtag_with_a_tag_of_its_own_is_a_token():
    assert scored("#win hashtag\nnow adverb\n", "#win noun\nnow adverb\n", "pos")[0]["accuracy"] == 0.5


@pytest.mark.parametrize("header", ["Word\tPrediction\n", "\ttoken\tgold_label\n"])
def test_a_header_is_no_token(header):
    assert scored(f"{header}a\tX\nb\tY\n", f"{header}a\tX\nb\tX\n", "pos")[0]["accuracy"] == 0.5


def test_short_sentences_are_no_tagged_tokens():
    assert scored("Hello !\nThanks .\n", "Hello !\nThanks .\n", "translation")[0]["chrf"] == 1


def test_joined_m2_files_keep_a_byte_order_mark_inside():
    assert scored(f"\ufeff{FILES['grammar']}" * 2, FILES["grammar"] * 2, "grammar")[0]["f05"] == 1


def test_universal_tags_for_a_task_with_penn_tags_are_refused():
    with pytest.raises(InputError, match="tagset=xpos"):
        scored(PENN, TREEBANK, "pos")


def test_numbered_tags_may_be_written_as_a_spreadsheet_does():
    assert scored("a\t1\nb\t2\nc\t2\n", "a\t1.0\nb\t2.0\nc\t1.0\n", "pos")[0]["accuracy"] == 2 / 3


SENTENCES = [
    "The ferry left the old harbour at dawn .",
    "Nobody saw it go .",
    "It rained all day long , again .",
]
TOKENS = [sentence.split() for sentence in SENTENCES]
FILES = {
    "ner": "\n".join("".join(f"{word} {'B-X' if word == 'ferry' else 'O'}\n" for word in s) for s in TOKENS),
    "pos": TREEBANK,
    "pos columns": "\n".join("".join(f"{word} NOUN\n" for word in s) for s in TOKENS),
    "spelling": "\n".join("".join(f"{word}\t{'fairy' * (word == 'ferry')}\n" for word in s) for s in TOKENS),
    "spelling output": "@(#) International Ispell Version 3.2.06\n*\n\n*\n\n& ferry 1 0: fairy\n\n",
    "grammar": "".join(f"S {s}\nA 0 1|||R|||A|||REQUIRED|||-NONE-|||0\n\n" for s in SENTENCES),
    "classification": "id\tlabel\n1\tjoy\n2\tanger\n3\tjoy\n",
    "classification lines": '{"id": 1, "label": "joy"}\n{"id": 2, "label": "joy"}\n',
    "translation": "".join(f"{sentence}\n" for sentence in SENTENCES),
}
# Entity tags may be scored token by token, and labels may be sentences.
GOLDS_OF_BOTH = [("pos", "ner"), ("classification", "translation")]


@pytest.mark.parametrize("technology", [name for name in FILES if " " not in name])
def test_a_file_of_another_technology_is_refused_with_what_was_expected(technology):
    scorer = load_technology(technology)
    gold = scorer.read_gold(Source("gold", FILES[technology].encode()), SideFiles())
    for name, text in FILES.items():
        if not name.startswith(technology):
            source = Source(name, text.encode())
            if (technology, name) in GOLDS_OF_BOTH:
                assert scorer.read_gold(source, SideFiles()).corpus.warnings, name
            else:
                with pytest.raises(InputError) as as_gold:
                    scorer.read_gold(source, SideFiles())
                assert as_gold.value.problems[0].fix, name
            # Running text is what a grammar checker gives.
            if (technology, name) != ("grammar", "translation"):
                with pytest.raises(InputError) as as_system:
                    scorer.count(gold, source)
                assert as_system.value.problems[0].fix, name
