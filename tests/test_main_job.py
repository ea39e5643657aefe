"""Real shared tasks from gold file to leaderboard, through the commands, embedded and on PostgreSQL."""

import json

import pytest

from tests.shared_data import expected, gold_file, system_files


@pytest.mark.parametrize(
    ("corpus", "metric", "leader", "shown", "reliable"),
    [("ner-wnut17", "f1", "uh_ritual", "41.86", False), ("pos-en-ewt", "accuracy", "crf", "91.88", True)],
)
def test_real_submissions_reach_the_leaderboard(service, corpus, metric, leader, shown, reliable):
    peer, slug = expected(corpus), f"main-{corpus}"
    organiser = service.create_user(f"{slug}-organiser", "--organiser")
    service.create_task(organiser, slug=slug, technology=peer["technology"], gold=gold_file(corpus))
    systems = system_files(corpus)
    tokens = service.create_users([f"{slug}-{path.stem}" for path in systems])
    for path, token in zip(systems, tokens, strict=True):
        result = json.loads(service.run("submit", slug, path, "--wait", "--json", token=token).stdout)
        assert result["status"] == "scored"
        assert result["metrics"][metric]["low"] < result["metrics"][metric]["high"]

    rows = json.loads(service.run("leaderboard", slug, "--json").stdout)["rows"]
    ranking = sorted(peer["systems"], key=lambda name: -peer["systems"][name][metric])
    assert [(row["rank"], row["team"], row["name"]) for row in rows] == [
        (rank, f"{slug}-{name}", name) for rank, name in enumerate(ranking, 1)
    ]
    for row in rows:
        score = row["metrics"][metric]
        assert score["value"] == round(peer["systems"][row["name"]][metric], 4)
        assert score["low"] < score["value"] < score["high"]
        assert score["reliable"] is reliable
    precision, _, _, first, *_ = service.run("leaderboard", slug).stdout.splitlines()
    assert "±" in precision
    assert leader in first
    assert shown in first
    assert ("not reliable" in first) is not reliable


def test_a_bad_file_ends_as_invalid_without_a_gold_label_and_the_worker_carries_on(service, tmp_path):
    gold = gold_file("ner-wnut17")
    organiser = service.create_user("invalid-organiser", "--organiser")
    service.create_task(organiser, slug="invalid", technology="ner", gold=gold)
    (token,) = service.create_users(["invalid-team"])
    tokens = service.run("input", "invalid", token=token).stdout.split("\n")
    assert tokens == [line.split("\t")[0] for line in gold.read_text().split("\n")]
    entity = next(n for n, line in enumerate(gold.read_text().split("\n")) if "\tB-" in line)
    lines = [token and f"{token}\tO" for token in tokens]
    (tmp_path / "cut.conll").write_text("\n".join(lines[:entity] + lines[entity + 1 :]))
    (tmp_path / "whole.conll").write_text("\n".join(lines))

    for flag in ("--dry-run", "--wait"):
        done = service.run("submit", "invalid", tmp_path / "cut.conll", flag, token=token, check=False)
        assert done.returncode == 2
        assert f"cut.conll, line {entity + 1}:" in done.stderr
        assert "B-" not in done.stderr
    service.run("submit", "invalid", tmp_path / "whole.conll", "--wait", token=token)
    history = json.loads(service.run("submissions", "invalid", "--json", token=token).stdout)["submissions"]
    assert [each["status"] for each in history] == ["scored", "invalid"]


def test_a_null_character_in_json_is_stored_on_either_database(service, tmp_path):
    def write(name, labels):
        rows = [json.dumps({"id": number, "label": label}) for number, label in enumerate(labels)]
        (tmp_path / name).write_text("\n".join(rows))
        return tmp_path / name

    organiser = service.create_user("null-organiser", "--organiser")
    gold = write("gold.jsonl", ["yes", "no\0"] * 10)
    service.create_task(organiser, slug="null", technology="classification", gold=gold)
    system = write("system.jsonl", ["yes", "no\0"] * 9 + ["yes", "may\0be"])
    result = json.loads(service.run("submit", "null", system, "--wait", "--json", token=organiser).stdout)
    assert result["metrics"]["accuracy"]["value"] == 19 / 20
