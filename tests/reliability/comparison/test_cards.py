import copy
import json
import re
from contextlib import suppress
from functools import cache, reduce
from operator import getitem

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evalsite
from benchmarks.corpora import load
from evalsite.common.errors import InputError
from evalsite.reliability.comparison.cards.card import corpus_key, make_card
from evalsite.reliability.comparison.cards.card_checks import read_card
from evalsite.reliability.comparison.cards.groups import cut_groups
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.files.sources import Source
from tests.reliability.comparison.synthetic import card, files
from tests.shared_data import expected, gold_file, shared, system_files

CORPORA = [
    "ner-uner-en",
    "pos-af-afribooms",
    "spell-en-ewt",
    "gec-conll14",
    "cls-tweeteval-emotion",
    "mt-wmt22-de-en",
]


def read(card):
    return read_card(Source("card.json", json.dumps(card).encode()))


def real_card(name):
    """Of the first system only, which is quicker than loading them all."""
    folder = shared(f"data/{name}")
    technology = {"spell": "spelling", "gec": "grammar", "cls": "classification", "mt": "translation"}
    kind = name.split("-")[0]
    documents = next(folder.glob("docs.*"), None)
    return evalsite.card(
        gold_file(name), system_files(name)[0], technology=technology.get(kind, kind), documents=documents
    )


@pytest.fixture(scope="module")
def sound():
    return card("a", {"news": 0.8, "web": 0.6}).to_dict()


@pytest.fixture(scope="module", params=CORPORA)
def real(request):
    return real_card(request.param).to_dict()


def test_a_card_has_the_peers_score():
    name = system_files("ner-uner-en")[0].stem
    peer = expected("ner-uner-en")["systems"][name]["f1"]
    assert real_card("ner-uner-en").card.scores["f1"].value == pytest.approx(peer, abs=1e-6)


def test_every_technologys_card_reads_back_and_equals_itself(real):
    assert len(json.dumps(real)) < 100_000
    for metric in real["scores"]:
        (pair,) = evalsite.compare([real, real], metric=metric).to_dict()["pairs"]
        assert (pair["verdict"], pair["low"], pair["high"]) == ("equivalent", 0, 0)


def test_every_technology_refuses_any_inflated_column(real):
    for column, numbers in real["groups"]["counts"].items():
        forged = copy.deepcopy(real)
        forged["groups"]["counts"][column] = (np.array(numbers) * 7 + 100_000).tolist()
        with pytest.raises(InputError, match="impossible"):
            read(forged)


def test_a_card_holds_no_text_of_the_corpus_or_the_output():
    gold, output = files({"news": 0.8})
    output = Source("output.conll", output.data.replace(b"B-PER", b"B-Secretlabel", 3))
    text = evalsite.card(gold, output, technology="ner").card.to_json().decode()
    assert not re.search("secret|gold.conll", text, re.IGNORECASE)
    assert '"PER"' in text and '"news"' in text


def test_the_same_input_gives_the_same_card(sound):
    assert card("a", {"news": 0.8, "web": 0.6}).to_dict() == sound


def test_small_domains_lose_their_names_and_no_group_is_small():
    groups = card("a", {"news": 0.8, "web": 0.7, "diary": (0.5, 1)}).card.groups
    assert set(groups.domain) == {"news", None} or set(groups.domain) == {"web", None}
    assert min(groups.sentences) >= 20 and min(groups.answers) >= 5
    assert sum(groups.sentences) == 1210


def test_a_tiny_corpus_gives_no_counts_and_no_fingerprint():
    tiny = card("a", {"news": (0.8, 1)}).to_dict()
    assert (tiny["groups"], tiny["corpus"]["fingerprint"], tiny["corpus"]["labels"]) == (None, "", {})
    assert evalsite.compare([tiny, tiny]).to_dict()["pairs"][0]["verdict"] == "cannot tell"


def test_no_group_of_classified_rows_has_a_single_label():
    rows = [(n, "ab"[n // 30 % 2], n // 30) for n in range(600)]
    text = "id,label,document,domain\n" + "".join(f"{n},{label},{doc},{label}\n" for n, label, doc in rows)
    made = evalsite.card(*[Source("rows.csv", text.encode())] * 2, technology="classification").card
    assert set(made.groups.domain) == {None}
    assert np.min(made.groups.counts["gold_by_label"]) >= 5


def test_groups_hold_whole_documents_and_depend_on_the_secret_part_of_the_key():
    shared("data/ner-uner-en")
    dataset = load("ner-uner-en")
    design, key = Design.cut(dataset.corpus), corpus_key(dataset.corpus.fingerprint)
    group, _ = cut_groups(design, 1)
    assert len(set(zip(dataset.document, group, strict=True))) == len(dataset.document_tokens)
    counts, signatures = dataset.counts["gazetteer"], {"f1": "technology:ner|metric:f1|version:1"}
    one, other = (
        make_card("a", dataset.technology, signatures, design, counts, k) for k in (key, key[:8] + bytes(16))
    )
    assert one.corpus.fingerprint == other.corpus.fingerprint
    assert one.groups.tokens != other.groups.tokens


def move_correct(card):
    """The totals and the score stay as they were."""
    column = card["groups"]["counts"]["correct"]
    column[0], column[1] = column[0] + column[1], 0


def correct_without_gold(card):
    counts = card["groups"]["counts"]
    card["scores"] = {"recall": card["scores"]["recall"]}
    card["groups"]["counts"] = {
        "correct": counts["correct"],
        "gold": [0, sum(counts["gold"][:2]), *counts["gold"][2:]],
    }


@pytest.mark.parametrize(
    ("forge", "message"),
    [
        (move_correct, "in group 1, f1 leaves its range"),
        (correct_without_gold, "in group 1, recall leaves its range"),
        (lambda c: c["groups"]["counts"]["gold"].__setitem__(0, -1), "negative"),
        (lambda c: c["groups"]["counts"]["gold"].__setitem__(0, 10**400), "absurd|not a card"),
        (lambda c: c["groups"]["counts"]["gold"].__setitem__(0, [1]), "differ in length"),
        (lambda c: c["groups"]["counts"]["gold"].pop(), "one item for each group"),
        (lambda c: c["groups"]["counts"].pop("gold"), "'gold' is missing"),
        (lambda c: c["groups"]["counts"].update(gold_by_label=c["groups"]["counts"]["gold"]), "impossible"),
        (lambda c: c["groups"]["counts"].update(gold=c["groups"]["counts"]["gold_by_label"]), "impossible"),
        (lambda c: c["groups"]["tokens"].__setitem__(0, 1), "exceeds 'tokens'"),
        (lambda c: c["corpus"]["variables"].update(tokens=10**7), "tokens do not add up"),
        (lambda c: c["scores"]["f1"].update(value=0.99, high=1), "do not give its f1"),
        (lambda c: c["scores"]["f1"].update(low=0.99), "outside its interval"),
        (lambda c: c.update(format=2), "format 2.*Upgrade"),
        (lambda c: c.update(technology="juggling"), "no technology 'juggling'"),
        (lambda c: c.pop("scores"), "not a card"),
    ],
)
def test_an_impossible_card_is_refused(sound, forge, message):
    forged = copy.deepcopy(sound)
    forge(forged)
    with pytest.raises(InputError, match=f"card.json.*({message})"):
        read(forged)


def test_a_card_of_another_metric_version_opens_without_its_counts(sound):
    old = json.loads(json.dumps(sound).replace("version:1", "version:0"))
    assert read(old).contender().groups is None
    with pytest.raises(InputError, match="differ in 'version'"):
        evalsite.compare([old, sound])


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 2)):
            yield from leaves(value[key], (*path, key))
    if path:
        yield path


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_a_changed_card_gives_json_or_our_own_error(sound, data):
    changed = copy.deepcopy(sound)
    *parents, last = data.draw(st.sampled_from(list(leaves(sound))))
    odd = [None, 0, -1, 1e-300, 0.5, 1, 1e15, 1e308, "", "x", [], [[]], [0], {}, {"x": 1}, True]
    reduce(getitem, parents, changed)[last] = data.draw(st.sampled_from(odd))
    with suppress(InputError):
        json.dumps(evalsite.compare([changed, sound, other_card()]).to_dict(), allow_nan=False)


@cache
def other_card():
    return card("b", {"news": 0.7}, seed=1)


@pytest.mark.parametrize(
    ("labels", "rule"),
    [
        (["a"] * 500 + ["b"] * 500, "none"),
        (["a", "b"] * 500, "none"),
        (np.random.default_rng(0).choice(["a", "b"], 300), "paired"),
    ],
)
def test_equal_labels_show_one_corpus_only_in_an_order_that_could_not_recur(labels, rule):
    labels = list(labels)
    cards = [
        evalsite.card(labels, output, technology="classification") for output in (labels, ["a"] * len(labels))
    ]
    assert evalsite.compare(cards).to_dict()["pairs"][0]["rule"] == rule
