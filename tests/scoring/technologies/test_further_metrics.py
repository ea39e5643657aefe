"""The metrics that are worked out only when asked for, beside their peers."""

import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sacrebleu.metrics import TER
from sklearn import metrics as peer

import evalsite
from evalsite.common.errors import InputError
from evalsite.reliability.comparison.cards.card_checks import read_card
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from tests.shared_data import shared


def values(gold, system, metrics=None, technology="classification", references=(), **options):
    result = evalsite.score(
        gold,
        system,
        technology=technology,
        metrics=metrics,
        interval=False,
        options=options,
        references=references,
    )
    return {key: score["value"] for key, score in result.to_dict()["systems"][0]["metrics"].items()}


def labelled(seed, labels, rows=300):
    rng = random.Random(seed)
    gold = rng.choices(labels, range(1, len(labels) + 1), k=rows)
    return gold, [label if rng.random() < 0.6 else rng.choice(labels) for label in gold]


def test_afrisenti_gets_scikit_learns_scores():
    folder = shared("tasks/classification-afrisenti")
    for track, systems in json.loads((folder / "expected.json").read_text())["tracks"].items():
        for name, expected in systems.items():
            found = values(
                folder / f"gold/{track}.tsv", folder / f"systems/{name}/pred_{track}.tsv", [*expected]
            )
            assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_classification_equals_scikit_learn(seed):
    gold, system = labelled(seed, [-1, 0, 1, 2, 3][: seed + 2])
    precision, recall, *_ = peer.precision_recall_fscore_support(gold, system, average="macro")
    expected = {
        "mcc": peer.matthews_corrcoef(gold, system),
        "kappa": peer.cohen_kappa_score(gold, system),
        "quadratic_kappa": peer.cohen_kappa_score(gold, system, weights="quadratic"),
        "macro_precision": precision,
        "harmonic_macro_f1": 2 * precision * recall / (precision + recall),
        "f_beta": peer.fbeta_score(gold, system, beta=0.5, labels=[0], average="macro"),
    }
    for labels in ("", "gold"):
        found = values(gold, system, [*expected], positive=0, beta=0.5, labels=labels)
        assert found == pytest.approx(expected)


def test_averages_run_over_the_chosen_labels():
    gold, system = labelled(0, ["against", "favor", "neutral", "none"])
    chosen = ["against", "favor"]
    expected = {
        f"{average}_f1": peer.f1_score(gold, system, labels=chosen, average=average)
        for average in ("macro", "micro", "weighted")
    }
    expected["accuracy"] = peer.accuracy_score(gold, system)
    assert values(gold, system, [*expected], average_over="FAVOR, against") == pytest.approx(expected)


def test_quadratic_kappa_follows_a_given_order():
    order = ["low", "mid", "high"]
    gold, system = labelled(0, order)
    expected = peer.cohen_kappa_score(gold, system, labels=order, weights="quadratic")
    assert values(gold, system, "quadratic_kappa", order=order)["quadratic_kappa"] == pytest.approx(expected)
    off_the_scale = values([1, 2, 3, 3], [1, 2, 3, "?"], "quadratic_kappa")["quadratic_kappa"]
    assert off_the_scale == pytest.approx(
        peer.cohen_kappa_score([1, 2, 3, 3], [1, 2, 3, 1], weights="quadratic")
    )


def test_a_constant_prediction_has_no_mcc():
    gold, _ = labelled(0, ["a", "b"])
    result = evalsite.score(gold, ["a"] * len(gold), technology="classification", metrics=["mcc", "kappa"])
    (scores,) = result.values.values()
    assert (scores["mcc"]["value"], scores["kappa"]["value"]) == (None, 0)
    assert "constant prediction" in scores["mcc"]["reason"]


def test_a_group_is_right_when_all_its_rows_are():
    gold = pd.DataFrame({"id": range(6), "label": list("aabbab"), "puzzle": list("xyxyzz")})
    assert values(gold, list("abbaab"), "group_accuracy", group_column="puzzle") == {"group_accuracy": 2 / 3}


def test_several_label_columns_are_scored_one_by_one_and_averaged():
    pairs = {"stance": labelled(0, [1, 2]), "tone": labelled(1, [1, 2, 3, 4])}
    gold, system = (
        pd.DataFrame({"id": range(300), **{name: pair[side] for name, pair in pairs.items()}})
        for side in (0, 1)
    )
    expected = {
        "macro_f1": np.mean([peer.f1_score(*pair, average="macro") for pair in pairs.values()]),
        "quadratic_kappa": np.mean(
            [peer.cohen_kappa_score(*pair, weights="quadratic") for pair in pairs.values()]
        ),
        "exact_match": (gold == system).all(axis=1).mean(),
    }
    shuffled = system.iloc[::-1, ::-1]
    for labels in ("", "gold"):
        found = values(gold, shuffled, [*expected], label_columns="Tone,stance", labels=labels)
        assert found == pytest.approx(expected)
    assert values(gold, system, label_columns="tone")["accuracy"] == peer.accuracy_score(*pairs["tone"])
    with pytest.raises(InputError, match="No column is headed 'tone'"):
        values(gold, system[["id", "stance"]], label_columns="tone,stance")


@pytest.mark.parametrize(
    ("metric", "options", "message"),
    [
        ("f_beta", {}, "option positive"),
        ("f_beta", {"positive": "c"}, "'c', which the gold does not have"),
        ("macro_f1", {"average_over": "a,c"}, "'c', which the gold does not have"),
        ("quadratic_kappa", {}, "option order"),
        ("group_accuracy", {}, "which rows belong together"),
    ],
)
def test_a_metric_says_what_it_lacks(metric, options, message):
    with pytest.raises(InputError, match=message):
        values(list("abab"), list("abba"), metric, **options)


def test_options_enter_only_the_signatures_of_scores_that_they_change():
    technology = load_technology("classification", {"positive": "a", "order": "b,a", "average_over": "b,a"})
    found = {metric.key: technology.signature(metric).split("|")[2:-1] for metric in technology.all_metrics}
    assert found["accuracy"] == found["mcc"] == []
    assert found["f_beta"] == ["positive:a", "beta:1.0"]
    assert found["macro_f1"] == ["average_over:a,b"]
    assert found["quadratic_kappa"] == ["order:b,a"]


def test_a_card_holds_a_further_metric(tmp_path):
    gold, system = labelled(0, [-2, -1, 0], rows=1000)
    path = tmp_path / "card.json"
    evalsite.card(gold, system, technology="classification", metrics=["quadratic_kappa", "mcc"], out=path)
    contender = read_card(Source.open(path)).contender("quadratic_kappa")
    assert contender.value == pytest.approx(peer.cohen_kappa_score(gold, system, weights="quadratic"))


def test_f_beta_of_one_tag():
    gold, system = labelled(0, ["i", "c"])
    found = values([gold[:9], gold[9:]], [system[:9], system[9:]], technology="pos", positive="i", beta=0.5)
    assert found["f_beta"] == pytest.approx(peer.fbeta_score(gold, system, beta=0.5, pos_label="i"))


def test_ter_equals_sacrebleus_and_is_counted_only_when_asked_for():
    folder = shared("data/mt-wmt22-de-en")
    files = [folder / "gold.txt", *sorted((folder / "systems").iterdir())[:2]]
    gold, second, system = (path.read_text().split("\n")[:60] for path in files)
    found = values(gold, system, "ter", "translation", references=[second])
    assert found["ter"] == pytest.approx(TER().corpus_score(system, [gold, second]).score / 100)
    (counts,) = evalsite.score(gold, system, technology="translation", interval=False).inputs.counts.values()
    assert not any(name.startswith("ter") for name in counts.columns)


def annotated(sources, *annotators):
    """M2 in which each annotator rewrites whole sentences."""
    lines = []
    for source, *corrections in zip(sources, *annotators, strict=True):
        lines.append(f"S {source}")
        for number, text in enumerate(corrections):
            lines.append(f"A 0 {len(source.split())}|||R|||{text}|||REQUIRED|||-NONE-|||{number}")
        lines.append("")
    return Source("file.m2", "\n".join(lines).encode())


@pytest.mark.parametrize(("references", "within"), [(["AMU"], 1e-8), (["AMU", "CUUI"], 1e-3)])
def test_gleu_equals_the_published_scorers(references, within, tmp_path):
    """Real outputs stand in for references. With two, the peer averages 500 random choices of them."""
    folder = shared("data/gec-conll14")
    lines = (folder / "gold.m2").read_text().split("\n")
    texts = {"source": [line[2:] for line in lines if line.startswith("S ")][:100]}
    for name in ("CAMB", *references):
        texts[name] = (folder / f"systems/{name}.txt").read_text().split("\n")[:100]
    for name, sentences in texts.items():
        (tmp_path / name).write_text("\n".join(sentences) + "\n")
    command = [Path(sys.executable).with_name("gleu"), "-s", "source", "-r", *references, "-o", "CAMB"]
    printed = subprocess.check_output([*command, "--digit", "8", "--fix-seed"], cwd=tmp_path, text=True)
    gold = annotated(texts["source"], *(texts[name] for name in references))
    for system in (texts["CAMB"], annotated(texts["source"], texts["CAMB"])):
        found = values(gold, system, "gleu", "grammar")["gleu"]
        assert found == pytest.approx(float(printed.split()[-1]) / 100, abs=within)
