import json
import random
import unicodedata

import numpy as np
import pytest
from sacrebleu.metrics import BLEU, CHRF

from evalsite.common import limits
from evalsite.common.errors import InputError
from evalsite.scoring.counts import Counts
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technologies.translation import ngrams
from evalsite.scoring.technology import SideFiles
from tests.shared_data import expected, gold_file, shared, system_files

WMT = "mt-wmt22-de-en"
REFERENCES = ["The café opens at nine.", "Zoë reads 3,000 pages (a year).", "It is naïve, isn't it?"]
OUTPUT = ["The café is open at nine.", "", "It is naïve, is it not?"]
WORDS = ["the", "The", "café", "a", "cat,", "sat.", "(on)", "3.5", "mat", "猫", "&amp;", "NA", '"', "#"]


def file(lines, name="system.txt"):
    return lines if isinstance(lines, Source) else Source(name, "".join(f"{x}\n" for x in lines).encode())


def read(references, options=None, **side):
    technology = load_technology("translation", options)
    first, *further = (file(lines, "gold.txt") for lines in references)
    return technology, technology.read_gold(first, SideFiles(references=tuple(further), **side))


def values(technology, counts):
    return {metric.key: float(metric.value(counts.total(metric.columns))) for metric in technology.metrics}


def score(references, output, options=None):
    technology, gold = read(references, options)
    return values(technology, technology.count(gold, file(output)))


def by_sacrebleu(references, output, tokenize="13a", lowercase=False, word_order=0):
    scorers = {
        "bleu": BLEU(lowercase=lowercase, tokenize=tokenize),
        "chrf": CHRF(lowercase=lowercase, word_order=word_order),
    }
    return {key: scorer.corpus_score(output, references).score / 100 for key, scorer in scorers.items()}


def random_lines(rng, count, longest):
    return [" ".join(rng.choices(WORDS, k=rng.randint(line == count - 1, longest))) for line in range(count)]


def test_wmt22_scores_and_signatures_are_sacrebleus():
    technology, gold = read(
        [Source.open(gold_file(WMT))], input=Source.open(shared(f"data/{WMT}/source.txt"))
    )
    figures = expected(WMT)
    for path in system_files(WMT):
        counts = technology.count(gold, Source.open(path))
        assert values(technology, counts) == pytest.approx(figures["systems"][path.stem], abs=1e-6)
        assert not counts.warnings
    for signature in figures["signatures"].values():
        assert signature.rpartition(":")[0] in gold.corpus.notes[0]


@pytest.mark.parametrize(
    "name", ["17-translation-zip-wrapper-folder", "19-translation-empty-hypothesis-lines"]
)
def test_cases(name):
    folder = shared(f"cases/{name}")
    case = json.loads((folder / "case.json").read_text())
    found = score([Source.open(folder / case["gold"])], Source.open(folder / case["system"]))
    assert found == pytest.approx(case["expect"]["metrics"], abs=1e-6)


def assert_same_statistics(references, output, tokenize="13a", lowercase=False, word_order=0):
    technology, gold = read(
        references, {"tokenize": tokenize, "lowercase": lowercase, "word_order": word_order}
    )
    counts = technology.count(gold, file(output))
    scorers = CHRF(lowercase=lowercase, word_order=word_order), BLEU(lowercase=lowercase, tokenize=tokenize)
    for metric, scorer in zip(technology.metrics, scorers, strict=True):
        found = np.column_stack([counts.columns[name] for name in metric.columns[1:]])
        assert found.tolist() == scorer._extract_corpus_statistics(output, references)


def test_each_wmt22_segment_has_sacrebleus_statistics():
    output, *references = (path.read_text().split("\n")[:-1] for path in system_files(WMT)[:3])
    assert_same_statistics(references, output, word_order=2)


@pytest.mark.parametrize("tokenize", ["13a", "intl", "zh", "char", "none"])
def test_any_characters_give_sacrebleus_statistics(tokenize, monkeypatch):
    monkeypatch.setattr(ngrams, "_BATCH_SYMBOLS", 100)
    rng = random.Random(0)
    pieces = [*"ab1..,,--  \xa0\u2028(Σİ猫😀", "&quot;", "&amp;", "<skipped>"]
    for references in (1, 2, 3):
        output, *others = (
            [*("".join(rng.choices(pieces, k=rng.randrange(14))).strip() for _ in range(500)), "a"]
            for _ in range(1 + references)
        )
        assert_same_statistics(others, output, tokenize, lowercase=references == 2, word_order=references - 1)
    assert_same_statistics([["a"]], ["a b c d e f g"], tokenize, word_order=2)
    assert_same_statistics([["<skipped>"]], ["a"], tokenize)


@pytest.mark.parametrize("tokenize", ["13a", "intl", "zh", "char", "none"])
def test_every_kind_of_space_gives_sacrebleus_statistics(tokenize):
    spaces = [sign for sign in map(chr, range(0x3001)) if sign.isspace() and sign not in "\r\n"]
    # Composing accents replaces the two that are left out. The two that are added only look like spaces.
    signs = [sign for sign in spaces if sign not in "\u2000\u2001"] + ["\u200b", "\u180e"]
    output = [f"a{sign}b{sign} {sign}c.{sign}5 {sign} 5,{sign}d" for sign in signs]
    assert_same_statistics([["a b c. 5 5, d"] * len(output)], output, tokenize, word_order=2)


def test_an_output_without_words_gives_sacrebleus_statistics():
    assert_same_statistics([["a b", "c"]], ["", "<skipped>"], word_order=2)


@pytest.mark.parametrize("tokenize", ["13a", "zh", "ja-mecab"])
def test_a_large_alphabet_gives_sacrebleus_statistics(tokenize):
    """Six of these characters overflow one key. Marks and digits fall beside Han and at the ends of lines."""
    rng = random.Random(0)
    common = [*"一一龥龦。，の５5.,-$a ", "3.5", "&amp;"]
    rare = [chr(code) for code in range(0x4E00, 0x6E00)]

    def changed(pieces):
        return "".join(rng.choice(common) if rng.random() < 0.1 else piece for piece in pieces).strip()

    sources = [[rng.choice(rng.choice([common, rare])) for _ in range(30)] for _ in range(400)]
    output, *references = ([changed(pieces) for pieces in sources] for _ in range(3))
    assert_same_statistics(references, output, tokenize)


@pytest.mark.parametrize("seed", range(60))
def test_summed_rows_equal_sacrebleu_on_those_lines(seed):
    """Short lines reach the edges: orders without n-grams, orders without a match, empty output."""
    rng = random.Random(seed)
    options = {
        "tokenize": rng.choice(["13a", "intl", "zh", "char", "none"]),
        "lowercase": rng.random() < 0.5,
        "word_order": rng.choice([0, 2]),
    }
    output, *references = (random_lines(rng, 12, rng.choice([2, 5, 12])) for _ in range(rng.randint(2, 4)))
    technology, gold = read(references, options)
    counts = technology.count(gold, file(output))
    groups = np.array([0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 4])
    for group in range(5):
        own_output, *own_references = (np.array(x)[groups == group].tolist() for x in (output, *references))
        found = {m.key: m.value(counts.sum_by(groups, 5, m.columns))[group] for m in technology.metrics}
        assert found == pytest.approx(by_sacrebleu(own_references, own_output, **options), abs=1e-12)


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.removesuffix("\n"),
        lambda text: text + "\n \n",
        lambda text: text.replace("\n", " \t\n"),
        lambda text: unicodedata.normalize("NFD", text),
    ],
)
def test_rewriting_either_file_changes_nothing(rewrite):
    gold, system = (Source("x", rewrite(file(x).data.decode()).encode()) for x in (REFERENCES, OUTPUT))
    wanted = pytest.approx(by_sacrebleu([REFERENCES], OUTPUT))
    assert score([gold], OUTPUT) == wanted
    assert score([REFERENCES], system) == wanted


def test_blank_lines_that_end_a_gold_are_no_segments_but_text_opposite_them_counts():
    references, output = [[*REFERENCES, ""]], [*OUTPUT, "And some more words."]
    assert score(references, output) == pytest.approx(by_sacrebleu(references, output))
    assert read(references)[1].corpus.sentences == 3
    assert read(references, documents=file("aabb"))[1].corpus.sentences == 4


def test_a_file_without_line_feeds_has_its_lines_ended_by_cr():
    output = Source("system.txt", "\r".join(OUTPUT).encode())
    assert score([REFERENCES], output) == pytest.approx(by_sacrebleu([REFERENCES], OUTPUT))


@pytest.mark.parametrize(
    "lines",
    [
        ["TURN LEFT", "JUMP TWICE", "TURN RIGHT"],
        ["TURN LEFT", "", "TURN RIGHT", "", "JUMP TWICE"],
        ["go NORTH", "go WEST", "look UP"],
        ["Plan B-2", "Route E-4", "Vitamin B-12"],
    ],
)
def test_text_with_the_shape_of_tagged_columns_is_read(lines):
    output = [lines[2], *lines[1:]]
    assert score([lines], output) == pytest.approx(by_sacrebleu([lines], output))


@pytest.mark.parametrize("character", ["\u2028", "\u2029", "\x85", "\x0b", "\x0c", "\r"])
def test_only_a_line_feed_ends_a_line(character):
    output = [line.replace(" ", character, 1) for line in OUTPUT]
    assert score([REFERENCES], output) == pytest.approx(by_sacrebleu([REFERENCES], output))


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (OUTPUT[:2], "line 2: It has 2 lines, but the test set has 3"),
        (["Title", *OUTPUT], "line 4: It has 4 lines, but the test set has 3"),
        (["", "", ""], "empty"),
        (["Anna NNP", "sang VBD", "it PRP", ". ."], "tagged tokens"),
        (["S A cat", "A 0 1|||Det|||The|||REQUIRED|||-NONE-|||0", ""], "M2.*one translated segment a line"),
        (["Anna B-PER", "sang O", ". O"], "tagged tokens"),
        (["id,label", "1,yes", "2,no"], "table of labels"),
        (["1\tOne.", "2\tTwo.", "3\tThree."], "tab-separated"),
        (['{"label": "yes"}'] * 3, "table of labels"),
        (["a" * (limits.MAX_LINE_BYTES + 1), "b", "c"], "line 1: The line is longer"),
    ],
)
def test_refusals(lines, words):
    with pytest.raises(InputError, match=words):
        score([REFERENCES], lines)


def test_a_gold_of_another_technology_or_a_short_reference_is_refused():
    with pytest.raises(InputError, match=r"gold\.txt.*one reference translation a line"):
        read([["Anna B-PER", "sang O"]])
    with pytest.raises(InputError, match="2 lines"):
        read([REFERENCES, REFERENCES[:2]])


def test_tokenizers_that_need_a_download_are_not_offered():
    with pytest.raises(InputError, match="flores200"):
        load_technology("translation", {"tokenize": "flores200"})


def test_a_signature_holds_what_changes_its_metric():
    technology, gold = read([REFERENCES, REFERENCES], {"tokenize": "intl"})
    assert [technology.signature(metric, gold) for metric in technology.metrics] == [
        "technology:translation|metric:chrf|lowercase:False|word_order:0|nrefs:2|version:1",
        "technology:translation|metric:bleu|lowercase:False|tokenize:intl|nrefs:2|version:1",
    ]


def test_participants_see_nothing_of_the_references():
    seen = []
    for references in (REFERENCES, ["Other words.", "", "And more."]):
        technology, gold = read([references])
        sample = technology.sample_submission(gold, [])
        assert technology.count(gold, sample).warnings == ()
        assert technology.input_file(gold) is None
        seen.append((sample.data, technology.count(gold, file(OUTPUT)).warnings))
    assert seen[0] == seen[1]
    assert "line 2" in seen[0][1][0]


@pytest.mark.parametrize("prefix", ["", "Quelle\t"])
def test_an_input_that_holds_the_references_is_refused(prefix):
    with pytest.raises(InputError, match="holds the reference"):
        read([REFERENCES], input=file([prefix + line for line in REFERENCES]))


def test_drift_is_judged_by_the_input_alone():
    lines = system_files(WMT)[0].read_text().split("\n")[:-1]
    drifted = file([*lines[:500], *lines[501:], "The end."])
    source = Source.open(shared(f"data/{WMT}/source.txt"))
    technology, gold = read([Source.open(gold_file(WMT))], input=source)
    (warning,) = technology.count(gold, drifted).warnings
    assert int(warning.split("near line ")[1].split(".")[0]) == pytest.approx(501, abs=15)
    technology, gold = read([Source.open(gold_file(WMT))])
    assert technology.count(gold, drifted).warnings == ()


def test_text_without_spaces_and_tokenised_output_get_advice():
    chinese = ["今天的天气很好我们去公园散步吧"] * 20
    assert "zh or char" in read([chinese], {"tokenize": "13a"})[1].corpus.warnings[0]
    technology, gold = read([chinese], {"tokenize": "zh"})
    assert gold.corpus.warnings == ()
    assert gold.corpus.tokens[0] == len(chinese[0])
    assert "Detokenise" in technology.count(gold, file(["A cat sat ."] * 20)).warnings[0]


JAPANESE = ["今日は天気が良いので、公園へ散歩に行きましょう。", "彼はOpenStreetMapで駅までの道を調べた。"]
JAPANESE_OUTPUT = ["今日は天気がいいので、公園に散歩に行こう。", "彼はOpenStreetMapで駅への道を調べました。"]


@pytest.mark.parametrize(
    ("references", "output", "tokenizer"),
    [
        (JAPANESE, JAPANESE_OUTPUT, "ja-mecab"),
        (["今天的天气很好，我们用 iPhone 拍照吧。"], ["今天天气很好，我们用 iPhone 照相吧。"], "zh"),
        (["วันนี้อากาศดีมาก เราไปเดินเล่นกันเถอะ"], ["วันนี้อากาศดี เราไปเดินเล่นกัน"], "char"),
        (["오늘은 날씨가 좋아서 공원에 산책하러 갑니다."], ["오늘은 날씨가 좋아서 공원에 갑니다."], "13a"),
        (["The word 猫 means cat, as any reader knows."], ["The word 猫 means cat, as all know."], "13a"),
    ],
)
def test_the_script_of_the_references_chooses_the_tokenizer(references, output, tokenizer):
    assert score([references], output) == pytest.approx(by_sacrebleu([references], output, tokenizer))
    technology, gold = read([references])
    settled = technology.for_gold(gold)
    assert f"|tokenize:{tokenizer}|" in settled.signature(settled.metric("bleu"), gold)


def test_japanese_is_cut_into_characters_without_mecab(monkeypatch):
    monkeypatch.setattr("evalsite.scoring.technologies.translation.tokenizers.find_spec", lambda name: None)
    by_characters = by_sacrebleu([JAPANESE], JAPANESE_OUTPUT, "char")
    assert score([JAPANESE], JAPANESE_OUTPUT) == pytest.approx(by_characters)
    with pytest.raises(InputError, match="extra `ja`"):
        read([JAPANESE], {"tokenize": "ja-mecab"})


@pytest.mark.parametrize("side", ["references", "output"])
def test_sacrebleus_signature_is_given_only_where_it_reproduces_the_score(side):
    # NFC writes the one letter U+095B as two, and Hindi text has both spellings.
    one_letter = ["यह बहुत \u095bरूरी काम है और हम इसे आज करेंगे"]
    two_letters = ["यह बहुत \u091c\u093cरूरी काम है और हम इसे कल करेंगे"]
    references, output = (one_letter, two_letters) if side == "references" else (two_letters, one_letter)
    theirs = by_sacrebleu([references], output)

    def notes(options):
        technology, gold = read([references], options)
        return " ".join(technology.notes(gold, [technology.count(gold, file(output))]))

    assert score([references], output)["bleu"] > theirs["bleu"] + 0.1
    assert "nrefs:1" not in notes({})
    assert score([references], output, {"compose_accents": False}) == pytest.approx(theirs)
    assert "nrefs:1" in notes({"compose_accents": False})


def test_joined_golds_stored_counts_and_mistakes():
    technology = load_technology("translation")
    joined = technology.join_golds(file([REFERENCES[0], ""]), file(REFERENCES[1:]))
    gold = technology.read_gold(joined, SideFiles(documents=file(["news\ta", "news\ta", "web\tb"])))
    assert gold.corpus.marks.domains == ("news", "web")
    system = technology.from_memory("system", [REFERENCES[0], *OUTPUT[1:]], gold=False)
    stored = Counts.from_bytes(technology.count(gold, system).to_bytes())
    assert values(technology, stored) == pytest.approx(
        by_sacrebleu([REFERENCES], [REFERENCES[0], *OUTPUT[1:]])
    )
    assert [(m.line, m.gold, m.system) for m in technology.mistakes(gold, system)] == [
        (2, REFERENCES[1], ""),
        (3, REFERENCES[2], OUTPUT[2]),
    ]


def test_damaged_files_end_in_a_score_or_an_input_error():
    rng = random.Random(0)
    outcomes = set()
    for _ in range(300):
        files = [bytearray(file(lines).data) for lines in (REFERENCES, OUTPUT)]
        data = rng.choice(files)
        start = rng.randrange(len(data))
        data[start : start + rng.choice([0, 1, 40])] = rng.choice([b"", b"\n", b"\r", b"\0", b"\xff", b"\t"])
        try:
            found = score([Source("gold", bytes(files[0]))], Source("system", bytes(files[1])))
        except InputError:
            outcomes.add("refused")
        else:
            assert all(0 <= value <= 1 for value in found.values())
            outcomes.add("scored")
    assert outcomes == {"refused", "scored"}
