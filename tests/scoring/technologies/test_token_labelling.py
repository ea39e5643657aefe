"""NER and tagging against their peers, and on files as people save them."""

import gzip
import io
import random
import unicodedata
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from seqeval import metrics as seqeval
from sklearn import metrics as sklearn

import evalsite
from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
WORDS = ["the", "#", "#tag", "NA", "null", '"', "café", "a\u2028b", "x\x85y", "007", "_", "O", "=", "1", "-"]
TAGS = {
    "ner": ["O", "O", "O", "B-PER", "I-PER", "B-LOC", "I-LOC", "E-PER", "S-LOC", "B-a-b"],
    "pos": ["NOUN", "VERB", "DET", "PUNCT", "SYM"],
}


def corpora(technology):
    tag = st.sampled_from(TAGS[technology])
    token = st.tuples(st.sampled_from(WORDS), tag, tag)
    return st.lists(st.lists(token, min_size=1, max_size=7), min_size=1, max_size=6).map(
        lambda sentences: [
            [(word, TAGS[technology][0], TAGS[technology][0]) for word in ("So", "it", "goes", "on", "and")],
            *sentences,
        ]
    )


def written(sentences, side, line="{word}\t{tag}"):
    blocks = (
        "".join(line.format(word=t[0], tag=t[side], n=n) + "\n" for n, t in enumerate(s, 1))
        for s in sentences
    )
    return "\n".join(blocks) + "\n"


def source(content, name="file"):
    return Source.unpack(name, content if isinstance(content, bytes) else content.encode())


def result(gold, system, technology="ner", **options):
    return evalsite.score(
        source(gold, "gold"), source(system, "system"), technology=technology, interval=False, **options
    )


def values(gold, system, technology="ner", **options):
    return {
        key: score["value"]
        for key, score in result(gold, system, technology, **options).values["system"].items()
    }


def warnings(gold, system, technology="ner", **options):
    return " ".join(result(gold, system, technology, **options).to_dict()["systems"][0]["warnings"])


def refusal(gold, system, technology="ner"):
    with pytest.raises(InputError) as caught:
        result(gold, system, technology)
    return caught.value


def zipped(text):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("run/", "")
        archive.writestr("run/output.txt", text)
        archive.writestr("run/.DS_Store", "x")
        archive.writestr("__MACOSX/run/._output.txt", "x")
    return file.getvalue()


@seeded
@given(corpora("ner"))
def test_entities_score_as_in_seqeval(sentences):
    gold, system = ([[token[side] for token in sentence] for sentence in sentences] for side in (1, 2))
    peer = {
        "f1": seqeval.f1_score(gold, system),
        "precision": seqeval.precision_score(gold, system),
        "recall": seqeval.recall_score(gold, system),
    }
    if any(tag != "O" for sentence in gold + system for tag in sentence):
        peer["macro_f1"] = seqeval.f1_score(gold, system, average="macro")
    from_files = values(written(sentences, 1), written(sentences, 2))
    in_memory = evalsite.score(gold, system, technology="ner", interval=False).values["system1"]
    assert {key: from_files[key] for key in peer} == pytest.approx(peer)
    assert {key: in_memory[key]["value"] for key in peer} == pytest.approx(peer)


@seeded
@given(corpora("pos"))
def test_tags_score_as_in_scikit_learn(sentences):
    gold, system = ([token[side] for sentence in sentences for token in sentence] for side in (1, 2))
    peer = {
        "accuracy": sklearn.accuracy_score(gold, system),
        "macro_f1": sklearn.f1_score(gold, system, average="macro"),
    }
    assert values(written(sentences, 1), written(sentences, 2), "pos") == pytest.approx(peer)


LAYOUTS = [
    "{word} {tag}",
    "{word}   {tag}  ",
    "{word}\t{tag}\t",
    "{word} \t {tag}",
    "{word}\t_\t{tag}",
    "{word}\t{tag}\t0.9{n}",
    "{n}\t{word}\t{tag}",
    '"{word}"\t"{tag}"',
]
REWRITINGS = [
    lambda text: "\ufeff" + text,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\r"),
    lambda text: text.rstrip("\n"),
    lambda text: "\n\n" + text.replace("\n\n", "\n \n\t\n\n"),
    lambda text: "-DOCSTART- -X- O\n" + text.replace("\n\n", "\n\n-DOCSTART-\tO\n\n"),
    lambda text: "# made by a tagger\n" + text.replace("\n\n", "\n\n# text = a\tb\n# newdoc\n"),
    lambda text: "Token\tTag\n" + text,
    lambda text: unicodedata.normalize("NFD", text),
    lambda text: gzip.compress(text.encode()),
    zipped,
]


@pytest.mark.parametrize("technology", ["ner", "pos"])
@settings(seeded, max_examples=8)
@given(data=st.data())
def test_rewriting_either_file_changes_neither_score_nor_warnings(technology, data):
    sentences = data.draw(corpora(technology))
    clean = [written(sentences, side) for side in (1, 2)]
    wanted = values(*clean, technology)
    for side in (1, 2):
        variants = [written(sentences, side, line) for line in LAYOUTS]
        for variant in variants + [rewrite(clean[side - 1]) for rewrite in REWRITINGS]:
            files = [variant, clean[1]] if side == 1 else [clean[0], variant]
            assert values(*files, technology) == wanted, variant
            assert "changed" not in warnings(*files, technology), variant


GOLD = (
    "Ann\tB-SECRET\nLee\tI-SECRET\nsaw\tO\nthe\tO\nold\tO\nRome\tB-HIDDEN\n\n"
    "Oslo\tB-HIDDEN\nBern\tB-HIDDEN\nwon\tO\n\nIt\tO\nwas\tO\nlate\tO\n"
)
PLAIN = "".join(line.split("\t")[0] + "\tO\n" if line else "\n" for line in GOLD.splitlines())


@pytest.mark.parametrize(
    "tags",
    [
        "I-SECRET I-SECRET O O O I-HIDDEN  I-HIDDEN B-HIDDEN O  O O O",
        "B-SECRET E-SECRET O O O S-HIDDEN  S-HIDDEN S-HIDDEN O  O O O",
        "B-SECRET L-SECRET O O O U-HIDDEN  U-HIDDEN U-HIDDEN O  O O O",
        "b-secret i-secret o o o b-hidden  b-hidden b-hidden o  o o o",
    ],
)
def test_every_scheme_and_tags_alone_give_the_same_entities_without_a_warning(tags):
    system = tags.replace(" ", "\n")
    assert values(GOLD, system)["f1"] == 1
    assert warnings(GOLD, system) == ""


@pytest.mark.parametrize("tokens", [True, False])
def test_a_file_without_sentence_breaks_takes_those_of_the_input(tokens):
    system = GOLD.replace("Oslo\tB", "Oslo\tI").replace("\n\n", "\n")
    system = system if tokens else "\n".join(system.split()[1::2])
    assert values(GOLD, system)["f1"] == 1
    assert "Sentence breaks differ" in warnings(GOLD, system)


@pytest.mark.parametrize(
    ("system", "line", "words"),
    [
        (PLAIN.replace("saw\tO\n", ""), 3, "'saw'"),
        (PLAIN.replace("saw\tO\n", "saw\tO\nit\tO\n"), 4, "'it'"),
        (PLAIN.replace("Lee\tO\n", "").replace("Rome\tO\n", "Rome\tO\n.\tO\n"), 2, "out of step"),
        (PLAIN.replace("Oslo\tO\nBern\tO\nwon\tO\n\n", ""), 8, "'Oslo'"),
        ("\n\n".join(PLAIN.strip().split("\n\n")[i] for i in (0, 2, 1)), 8, "out of step"),
        (PLAIN[: PLAIN.index("It")], 11, "ends early"),
        (PLAIN + "\nmore\tO\n", 16, "past the end"),
        (PLAIN.replace("won\tO", "won"), 10, "no tag"),
        (PLAIN.replace("won\tO", "won\tVERB"), 10, "'VERB' is not an entity tag"),
        (PLAIN.replace("won", "wön").encode("latin-1"), 10, "UTF-8"),
        (PLAIN.encode("utf-16"), 1, "UTF-8"),
        (PLAIN.replace("\t", ";"), 1, "semicolons"),
        (" \n\n", 1, "empty"),
        ("# nothing was tagged\n", 1, "empty"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_cause_and_fix_and_no_gold_label(system, line, words):
    error = refusal(GOLD, system)
    problem = error.problems[0]
    assert (problem.file, problem.line) == ("system", line)
    assert words in problem.cause
    assert problem.fix
    assert str(error) == str(refusal(PLAIN, system)), "the message depends on the gold's answers"


def test_all_problems_are_listed_up_to_a_cap():
    assert [
        p.line for p in refusal(GOLD, PLAIN.replace("saw\tO\n", "").replace("was\tO\n", "")).problems
    ] == [3, 12]
    assert len(refusal(GOLD, "word\tNOUN\n" * 500).problems) == 20


def test_an_unknown_label_is_wrong_and_reported_with_the_nearest():
    system = GOLD.replace("Rome\tB-HIDDEN", "Rome\tB-HIDEN")
    assert values(GOLD, system)["precision"] == 3 / 4
    assert "'HIDEN' (1 time)" in warnings(GOLD, system)
    assert "nearest is 'HIDDEN'" in warnings(GOLD, system, labels=["O", "B-SECRET", "B-HIDDEN"])


CONLLU = (
    "# sent_id = 1\n1-2\tdon't\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tdo\tLEMMA\tAUX\tVBP\tF=1\t0\troot\t_\t_\n2\tn't\t_\tPART\tRB\t_\t1\tdep\t_\t_\n"
    "3\t3 500\t_\tNUM\tCD\t_\t1\tdep\t_\t_\n\n"
)


def test_xpos_is_an_option_and_part_of_the_signature():
    scores = result(CONLLU, "do\tVBP\nn't\tRB\n3 500\tNN\n", "pos", options={"tagset": "xpos"})
    assert scores.values["system"]["accuracy"]["value"] == 2 / 3
    assert "tagset:xpos" in scores.to_dict()["signatures"]["accuracy"]


@pytest.mark.parametrize(
    ("system", "words"),
    [
        ("do\tVBP\nn't\tRB\n3 500\tCD\n", "another tag set"),
        ("do\tO\nn't\tO\n3 500\tB-NUM\n", "entity tags"),
        ("do\nn't\n3500\n", "one column"),
        ("do\tAUX\tVERB\tX\nn't\tPART\tADV\tX\n3 500\tNUM\tNUM\tX\n", "columns 2, 3, 4 could hold the tags"),
    ],
)
def test_tags_of_the_wrong_kind_are_refused(system, words):
    assert words in str(refusal(CONLLU, system, "pos"))


@pytest.mark.parametrize(
    ("technology", "gold", "text"),
    [
        ("ner", "# newdoc id = d\n# note = PER\nAnn NNP B-PER\nwon VBD O\n\n# SYM O\n", "Ann\nwon\n\n#\n\n"),
        (
            "pos",
            CONLLU,
            "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(["do", "n't", "3 500"], 1))
            + "\n",
        ),
    ],
)
def test_the_input_holds_tokens_alone_and_the_sample_is_valid(technology, gold, text):
    scorer = load_technology(technology)
    parsed = scorer.read_gold(source(gold), SideFiles())
    assert scorer.input_file(parsed).text() == text
    counts = scorer.count(parsed, scorer.sample_submission(parsed, []))
    assert (counts.warnings, counts.columns["correct"].sum()) == ((), 0)


def test_marks_hold_until_the_next_and_one_id_is_one_document():
    gold = (
        "a O\n\n# newdoc id = x\n# meta::genre = news\nb O\n\nc O\n-DOCSTART- O\n"
        "# domain = web\nd O\n\n# newdoc id = x\ne O\n"
    )
    marks = load_technology("ner").read_gold(source(gold), SideFiles()).corpus.marks
    assert list(marks.document) == [0, 1, 1, 2, 1]
    assert [marks.domains[index] for index in marks.domain] == ["(none)", "news", "news", "web", "web"]


def test_mistakes_and_confusion_name_what_differs():
    scores = result(GOLD, GOLD.replace("Lee\tI-SECRET", "Lee\tO").replace("Oslo\tB-HIDDEN", "Oslo\tB-SECRET"))
    listed = [(m.line, m.text, m.gold, m.system) for m in scores.mistakes("system")]
    assert listed == [
        (1, "Ann Lee", "SECRET", "(none)"),
        (1, "Ann", "(none)", "SECRET"),
        (8, "Oslo", "HIDDEN", "SECRET"),
    ]
    assert scores.diagnoses["system"].confusion == {
        "(none)": {"SECRET": 1},
        "HIDDEN": {"HIDDEN": 2, "SECRET": 1},
        "SECRET": {"(none)": 1},
    }


@pytest.mark.parametrize(
    ("technology", "clean"), [("ner", GOLD), ("pos", CONLLU * 2), ("pos", "a\tX\n#\tSYM\n\nb\tX\n")]
)
def test_damaged_files_end_in_a_score_or_our_own_error(technology, clean):
    generator = random.Random(7)
    pieces = [
        b"\n",
        b"\n\n",
        b"\t",
        b" ",
        b"#",
        b"# newdoc",
        b"# domain =",
        b"-DOCSTART-",
        b"\r",
        b"\xff",
        b"1-2",
        b"B-",
        b'"',
        b"",
    ]
    outcomes = set()
    for _ in range(400):
        data = bytearray(clean.encode())
        for _ in range(generator.randint(1, 4)):
            start = generator.randrange(len(data) + 1)
            data[start : start + generator.choice([0, 1, 3, 9, 200])] = generator.choice(pieces)
        files = generator.choice([(clean, bytes(data)), (bytes(data), clean), (bytes(data), bytes(data))])
        try:
            assert all(0 <= value <= 1 for value in values(*files, technology).values())
            outcomes.add("scored")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"scored", "refused"}
