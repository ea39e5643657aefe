import random
from contextlib import suppress
from statistics import mean

import jiwer
import numpy as np
import pandas as pd
import pytest
from rouge_score.rouge_scorer import RougeScorer

import evalsite
from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles
from tests.scoring.mutations import mutated
from tests.scoring.technologies.bare_scores import bare_scores, check_shared_task, refusal
from tests.shared_data import gold_file, system_files

GOLD = "id,question,answer\n1,Where?,in Paris\n2,Who?,Ada\n"
ROUGE = {"rouge1": "rouge1", "rouge2": "rouge2", "rouge_l": "rougeL"}


def scores(gold, system, **options):
    return bare_scores("text", gold, system, **options)


def read(gold, **options):
    technology = load_technology("text", options)
    return technology, technology.read_gold(Source("gold", gold.encode()), SideFiles())


def of_peers(gold, system):
    scorer = RougeScorer(list(ROUGE.values()))
    rows = [scorer.score(wanted, given) for wanted, given in zip(gold, system, strict=True)]
    rouge = {key: mean(row[name].fmeasure for row in rows) for key, name in ROUGE.items()}
    return {"wer": jiwer.wer(gold, system), "cer": jiwer.cer(gold, system), **rouge}


def agree(found, expected):
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-9)


def test_real_segmentations_equal_their_peers():
    check_shared_task("text-sigmorphon22", without=["official_morpheme_f1"])


@pytest.mark.parametrize("system", range(9))
def test_translations_equal_jiwer_and_rouge_score(system):
    paths = gold_file("mt-wmt22-de-en"), system_files("mt-wmt22-de-en")[system]
    lines = [path.read_text().removesuffix("\n").split("\n") for path in paths]
    agree(scores(*paths, rouge_characters="ascii"), of_peers(*lines))


@pytest.mark.parametrize("seed", range(10))
def test_random_ascii_equals_the_peers_by_default(seed):
    rng = random.Random(seed)
    pieces = ["a", "B", "ab", "7", " ", " ", " ", "  ", "-", "_", ".", "\n", '"', ","]
    gold, system = (["".join(rng.choices(pieces, k=rng.randrange(20))) for _ in range(30)] for _ in range(2))
    agree(scores(gold, system), of_peers(gold, system))


def test_rouge_works_in_every_script():
    assert scores(["Žlutý kůň běží"], ["žlutý kůň spí"])["rouge2"] == 1 / 2
    assert scores(["मैं घर जाता"], ["मैं घर"])["rouge1"] == pytest.approx(4 / 5)
    assert scores(["我爱北京。"], ["我爱上海"])["rouge_l"] == 1 / 2


def test_normalising_is_optional():
    gold, system = ["The Hague", "Straße", "«oui»"], ["hague.", "STRASSE", "oui"]
    assert scores(gold, system)["exact_match"] == 0
    for option in ("squad", "lowercase", "strip_punctuation"):
        assert scores(gold, system, **{option: True})["exact_match"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("gold", "options"),
    [
        ('{"id": 1, "answers": ["a b c d", "a b"]}\n{"id": 2, "answers": []}\n', {}),
        ('{"id": 1, "answers": {"text": ["a b c d", "a b"]}}\n{"id": 2, "answers": {"text": []}}\n', {}),
        ("id,answers\n1,\"['a b c d', 'a b']\"\n2,[]\n", {}),
        ("id,one,two\n1,a b c d,a b\n2,,\n", {"gold_column": "one,two"}),
        ([["a b c d", "a b"], []], {}),
    ],
)
def test_the_best_accepted_answer_counts(gold, options):
    found = scores(gold, "id,answer\n2,\n1,a b x\n", **options)
    agree(found, {"exact_match": 1 / 2, "token_f1": (4 / 5 + 1) / 2, "wer": 1 / 2, "edit_distance": 1})


def test_further_references_are_accepted_answers():
    result = evalsite.score(["a", "b"], ["x", "b"], technology="text", references=[["x", ""]], interval=False)
    assert result.values["system1"]["exact_match"]["value"] == 1


@pytest.mark.parametrize(
    "system",
    [
        "in Paris\n\n\n\n",
        "prediction\nin Paris\nEve\n",
        "2\tEve\n1\tin Paris\n",
        "ID;Text\r\n1; in Paris\r\n2;\r\n",
        "id,question,answer,confidence\n1,Where?,in Paris,0.5\n2,Who?,Eve,0.1\n",
        '{"prediction": "in Paris"}\n{"prediction": ""}\n',
        {2: "Eve", 1: "in Paris"},
        np.array(["in Paris", ""]),
        pd.DataFrame({"id": [1, 2], "output": ["in Paris", None]}),
    ],
)
def test_every_layout_gives_the_same_score(system):
    assert scores(GOLD, system)["exact_match"] == 1 / 2


def test_a_no_break_space_is_pointed_out():
    technology, gold = read(GOLD)
    (warning,) = technology.count(gold, Source("file", "in\N{NO-BREAK SPACE}Paris\nAda\n".encode())).warnings
    assert "no-break space stands in 1 answer, first in line 1" in warning


def test_running_text_is_never_taken_for_a_table():
    lines = '"Give me your ID, please\nIf you know it then say so, answer, and go.\n\n"Quoted"\n'
    assert read(lines)[1].answers == lines.splitlines()


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ("id,answer\n1,x\n", "It is missing 1 id: '2'"),
        ("id,answer\n1,x\n2,y\n1,z\n", "line 4: The id '1' is repeated from line 2"),
        ("x\ny\nz\n", "line 3: It has 3 answers and no ids"),
        ("id,answer,prediction\n1,in Paris,x\n2,Ada,y\n", "system_column"),
        ("id,answer,my_model\n1,in Paris,x\n2,Ada,y\n", "system_column"),
        ("question,answer\nWho?,Ada\nWhere?,in Paris\n", "line 2: The row's 'question' is not the input's"),
        ('{"id": 1, "answer": ["x", "in Paris"]}\n', "holds a list"),
        ("u1 a b\nu2 c\nu3 d\n", "seems to hold an id"),
    ],
)
def test_bad_output_gets_its_line_and_cause(system, message):
    assert message in refusal("text", GOLD, system)


def test_a_named_column_is_scored_beside_a_copy_of_the_gold():
    assert scores(GOLD, "id,answer,mine\n1,in Paris,x\n2,Ada,y\n", system_column="mine")["exact_match"] == 0


def test_the_input_never_holds_an_answer():
    def input_of(gold):
        technology, parsed = read(gold)
        source = technology.input_file(parsed)
        return source and source.text()

    assert input_of("id,context,question,answer,hint\n1,c,q,a,h\n") == "id,question,context\n1,q,c\n"
    assert input_of("id,text\n1,spoken words\n") is None
    assert input_of('id,text,transcript\n1,"Spoken, words",spoken words\n') is None
    assert input_of("walked\twalk ed\ncats\tcat s\n") == "cats\nwalked\n"
    assert "gold_column" in refusal("text", "id,audio,text\n1,a.wav,spoken words\n", "x\n")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("a\n\n", "b\n"),
        ("1\ta\n", "2\tb\n"),
        ("id,summary\n1,a\n", "id,summary\n2,b\n"),
        ('{"id": 1, "answer": ["x", "a"]}', '{"id": 2, "answer": "b"}'),
    ],
)
def test_two_golds_join(first, second):
    joined = load_technology("text").join_golds(Source("a", first.encode()), Source("b", second.encode()))
    assert scores(joined, ["a", "b"])["exact_match"] == 1


def test_damaged_files_are_scored_or_refused():
    rng = random.Random(0)
    for text in (GOLD, "a\tb c\nd\te\n", "a b\nc\n", '{"id": 1, "answers": ["a", {"text": "b"}]}\n'):
        for _ in range(100):
            damaged = Source("file", mutated(rng, text.encode()))
            for gold, system in ((damaged, text), (text, damaged)):
                with suppress(InputError):
                    assert 0 <= scores(gold, system)["token_f1"] <= 1
