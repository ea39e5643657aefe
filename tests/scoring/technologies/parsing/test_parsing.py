import json
import random
import unicodedata

import pandas as pd
import pytest

import evalsite
from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles
from tests.scoring.technologies.parsing.treebanks import conllu, random_treebank, udeval_scores
from tests.shared_data import shared

TASK = "tasks/parsing-conll18"
TRACKS = ["af_afribooms", "en_ewt", "ga_idt", "nl_alpino", "pt_bosque", "vi_vtb"]
PARSING = load_technology("parsing")
GOLD = conllu("Zoë/2/nsubj sleeps/0/root ./2/punct", "Dogs/2/nsubj bark/0/root")


def source(text):
    return Source("file.conllu", text.encode())


def read_gold(text):
    return PARSING.read_gold(source(text), SideFiles())


def values(gold, system, **more):
    result = evalsite.score(gold, system, technology="parsing", interval=False, **more)
    return {key: score["value"] for key, score in result.to_dict()["systems"][0]["metrics"].items()}


@pytest.mark.parametrize("track", TRACKS)
def test_the_conll_2018_outputs_get_the_official_scores(track):
    expected = json.loads(shared(f"{TASK}/expected.json").read_text())["tracks"][track]
    gold = PARSING.read_gold(Source.open(shared(f"{TASK}/gold/{track}.conllu.gz")), SideFiles())
    for team, figures in expected.items():
        counts = PARSING.count(gold, Source.open(shared(f"{TASK}/systems/{team}/{track}.conllu.gz")))
        found = {metric.key: metric.score(counts.total(metric.columns)) for metric in PARSING.metrics}
        assert found | {"gold_words": gold.corpus.tokens.sum()} == pytest.approx(figures, abs=1e-9)


@pytest.mark.parametrize("multiword", [0, 0.1, 0.4, 0.9])
def test_counts_equal_udevals_on_random_tokens_and_trees(multiword):
    rng = random.Random(0)
    for _ in range(100):
        text = "".join(rng.choices("aabbé", k=rng.randint(1, 60)))
        gold = random_treebank(rng, text, multiword)
        system = random_treebank(rng, text, multiword)
        expected = udeval_scores(gold, system)
        counts = PARSING.count(read_gold(gold), source(system))
        for metric in PARSING.metrics:
            correct, predicted, wanted = (counts.columns[name] for name in metric.columns)
            peer = expected[metric.key]
            assert correct.sum() == peer.correct, (metric.key, gold, system)
            assert (predicted.sum(), wanted.sum()) == (peer.system_total, peer.gold_total)
            assert (correct <= predicted).all()
            assert (correct <= wanted).all()


def test_a_multiword_token_over_a_long_text_aligns_as_many_words_as_udeval():
    rng = random.Random(0)
    forms = rng.choices("abcd", k=300)
    gold = conllu(" ".join(f"{form}/{head}/dep" for head, form in enumerate(forms)))
    words = conllu(" ".join(f"{form}/{head}/dep" for head, form in enumerate(rng.choices("abcd", k=300))))
    system = f"1-300\t{''.join(forms)}" + "\t_" * 8 + f"\n{words}"
    assert values(source(gold), source(system))["words"] == udeval_scores(gold, system)["words"].f1


def test_counts_go_by_gold_sentence():
    system = conllu("Zoë/2/nsubj sleeps./0/root Do/5/nsubj gs/5/dep bark/2/conj")
    columns = PARSING.count(read_gold(GOLD), source(system)).columns
    assert columns["predicted_words"].tolist() == [2, 3]
    assert columns["correct_words"].tolist() == [1, 1]
    assert columns["predicted_sentences"].tolist() == [1, 0]


@pytest.mark.parametrize(
    "saved",
    [
        GOLD.replace("\n", "\r\n"),
        "\ufeff\n" + GOLD.replace("\n\n", "\n\n \n\n"),
        GOLD.rstrip(),
        GOLD.replace("\n", "\t\t\n"),
        unicodedata.normalize("NFD", GOLD),
        GOLD.replace("Dogs", "Do gs"),
    ],
)
def test_files_as_people_save_them_score_as_a_clean_one(saved):
    assert set(values(source(GOLD), source(saved)).values()) == {1}
    assert set(values(source(saved), source(GOLD)).values()) == {1}


@pytest.mark.parametrize(
    ("system", "line", "cause"),
    [
        (conllu("Zoë/0/root sleeps/3/dep ./2/dep"), 2, "cycle: word 2"),
        (conllu("Zoë/2/dep sleeps/2/dep"), 2, "cycle: word 2"),
        (conllu("Zoë/0/root sleeps/0/root"), 2, "more than one root"),
        (conllu("Zoë/0/root sleeps/3/dep"), 2, "outside the sentence of 2 words"),
        (conllu("Zoë/0/root sleeps/_/dep"), 2, "The head '_'"),
        (conllu("Zoë/0/root sleeps/-1/dep"), 2, "The head '-1'"),
        (conllu("Zoë/0/root /1/dep"), 2, "The form is empty"),
        (GOLD.replace("\n\n1", "\n1"), 4, "the id 1, where 4 should come"),
        (GOLD.replace("3\t.", "x\t."), 3, "The id 'x'"),
        (GOLD.replace("punct\t_", "punct"), 3, "9 columns"),
        (GOLD.replace("punct", "punct\tx"), 3, "11 columns"),
        (GOLD.replace("3\t.", "3-4\t." + "\t_" * 8 + "\n3\t."), 3, "multiword token '3-4'"),
        (GOLD + "1-2\tx" + "\t_" * 8, 8, "multiword token '1-2'"),
        (GOLD.replace("Zoë", "Zoé"), 1, "read 'ésleeps.Dogsbark' where the input reads 'ësleeps.Dogsbark'"),
        (GOLD.partition("\n\n")[0], 3, "the input goes on with 'Dogsbark'"),
        (GOLD * 2, 8, "The input ends here"),
        ("# nothing\n", 1, "no words"),
        ("Zoë sleeps and all the dogs bark.\n", 1, "1 column"),
    ],
)
def test_bad_input_gets_its_line_cause_and_fix(system, line, cause):
    with pytest.raises(InputError) as refusal:
        PARSING.count(read_gold(GOLD), source(system))
    (problem,) = refusal.value.problems
    assert (problem.line, bool(problem.fix)) == (line, True)
    assert cause in problem.cause


def test_an_option_allows_several_roots():
    system = GOLD.replace("2\tpunct", "0\tpunct")
    assert values(source(GOLD), source(system), options={"multiple_roots": True})["las"] == 4 / 5


def test_mistakes_name_wrong_missing_and_extra_words():
    system = conllu("Zoë/2/obj sleeps/0/root ./2/punct", "Dogsbark/0/root")
    found = PARSING.mistakes(read_gold(GOLD), source(system))
    assert [(each.line, each.text, each.gold, each.system) for each in found] == [
        (1, "Zoë", "nsubj of sleeps (+1)", "obj of sleeps (+1)"),
        (5, "Dogsbark", "(no such word)", "root"),
        (5, "Dogs", "nsubj of bark (+1)", "(no such word)"),
        (5, "bark", "root", "(no such word)"),
    ]


def test_python_takes_lines_blocks_and_data_frames():
    system = GOLD.replace("Dogs\t_\tX\t_\t_\t2\tnsubj", "Dogs\t_\tX\t_\t_\t2\tobj")
    frame = pd.DataFrame(line.split("\t") for line in system.splitlines() if line)
    for given in (system.splitlines(), system.splitlines(True), system.split("\n\n"), [system], frame):
        assert values(source(GOLD), given)["las"] == 4 / 5


def test_the_input_is_raw_text_without_tokens_or_sentences():
    glued = GOLD.replace("root\t_\t_", "root\t_\tSpaceAfter=No", 1)
    for gold in (glued, f"# text = Zoë sleeps.\n{GOLD}", f"# text = Another text.\n{glued}"):
        assert PARSING.input_file(read_gold(gold)).data.decode() == "Zoë sleeps. Dogs bark\n"
        assert not read_gold(gold).corpus.warnings
    paragraphs = glued.replace("1\tDogs", "# newpar\n1\tDogs")
    assert PARSING.input_file(read_gold(paragraphs)).data.decode() == "Zoë sleeps.\n\nDogs bark\n"
    assert "a space after every token" in read_gold(GOLD).corpus.warnings[0]


def test_no_space_marks_the_sentences_of_a_script_without_spaces():
    gold = "# text = 他睡。\n" + conllu("他/2/nsubj 睡/0/root 。/2/punct")
    assert PARSING.input_file(read_gold(gold * 2)).data.decode() == "他睡。他睡。\n"


@pytest.mark.parametrize("track", ["pt_bosque", "vi_vtb"])
def test_udeval_accepts_the_sample_of_a_real_treebank(track):
    file = Source.open(shared(f"{TASK}/gold/{track}.conllu.gz"))
    sample = PARSING.sample_submission(PARSING.read_gold(file, SideFiles()), [])
    expected = udeval_scores(file.text(), sample.text())
    found = values(file, sample)
    assert found == pytest.approx({key: expected[key].f1 for key in found})
    assert found["sentences"] < 0.02
