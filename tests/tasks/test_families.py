"""One synthetic task of each family, from its task file to everything that is made of its submissions."""

import json
import random
import re
from collections.abc import Callable
from dataclasses import dataclass

import pytest

import evalsite
from evalsite.reliability.comparison.cards.card_checks import read_card
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.services.golds import inputs
from tasks.services.studies import pilot_systems, task_studies
from tasks.services.submissions import accepting
from tests.command import run
from tests.tasks.builders import make_task, make_user, standings
from tests.tasks.views.pages import client_of, words

ROWS = 600
TASK = "slug: {slug}\ntitle: Synthetic\ngold: gold.txt\n"


@dataclass(frozen=True)
class Family:
    technology: str
    # The gold for a noise of 0, and else a system file that is worse for more noise, up to 1.
    write: Callable[[float], str]
    # The metric that ranks by default, and the pattern of its scores on a page.
    metric: str
    shown: str
    # More lines of the task file.
    extra: str = ""


def records(header, answer, noise):
    """A table with ids. `answer` gets one generator that is the same for every file, and one that is not."""
    same, own = random.Random(0), random.Random(noise)
    if noise:
        return f"id,{header}\n" + "".join(f"r{row},{answer(same, own)}\n" for row in range(ROWS))
    rows = [f"r{row},{answer(same, own)},text {row},d{row // 10},{'ab'[row // 300]}\n" for row in range(ROWS)]
    return f"id,{header},text,document,domain\n" + "".join(rows)


def multilabel(noise):
    def answer(same, own):
        return ",".join(str(int((same.random() < 0.3) != (own.random() < noise / 2))) for _ in range(3))

    return records("joy,fear,anger", answer, noise)


def probabilities(noise):
    def answer(same, own):
        label = int(same.random() < 0.4)
        return f"{(1 - 1.2 * noise) * label / 4 + 0.7 * own.random():.3f}" if noise else label

    return records("probability" if noise else "label", answer, noise)


def regression(noise):
    def answer(same, own):
        return ",".join(f"{same.gauss(3, 1) + own.gauss(0, 2 * noise):.2f}" for _ in range(2))

    return records("valence,arousal", answer, noise)


def text(noise):
    def answer(same, own):
        spoken = [f"w{same.randrange(500)}" for _ in range(6)]
        return " ".join("x" if own.random() < noise / 3 else word for word in spoken)

    return records("answer", answer, noise)


def spans(noise):
    same, own = random.Random(0), random.Random(noise)
    lines = []
    for row in range(ROWS):
        start = same.randrange(4) + (own.random() < noise)
        record = {"id": row, "spans": [[start, 6, same.choice("AB")]]}
        if not noise:
            record |= {"text": f"synthetic text {row}", "domain": "ab"[row // 300]}
        lines.append(json.dumps(record) + "\n")
    return "".join(lines)


def ranking(noise):
    same, own = random.Random(0), random.Random(noise)
    lines = []
    for query in range(200):
        for document in range(30):
            grade = same.choice([0, 0, 0, 0, 1, 2])
            score = grade + own.gauss(0, 4 * noise)
            rest = f"Q0 d{document} 0 {score:.3f} run" if noise else f"0 d{document} {grade}"
            lines.append(f"q{query} {rest}\n")
    return "".join(lines)


def parsing(noise):
    same, own = random.Random(0), random.Random(noise)
    lines = []
    for sentence in range(ROWS // 2):
        forms = [f"w{same.randrange(500)}" for _ in range(8)]
        if not noise and sentence % 5 == 0:
            lines += [f"# newdoc id = d{sentence}", f"# domain = {'ab'[sentence // 150]}"]
        lines.append(f"# text = {' '.join(forms)}")
        arcs = [(same.randint(min(at, 1), at), same.choice(["nsubj", "obj", "det"])) for at in range(8)]
        if own.random() < noise:
            forms[6:] = ["".join(forms[6:])]
        for number, (form, (head, relation)) in enumerate(zip(forms, arcs, strict=False), 1):
            given = "dep" if own.random() < noise else relation
            lines.append(f"{number}\t{form}\t_\tX\t_\t_\t{head}\t{given}\t_\t_")
        lines.append("")
    return "\n".join(lines)


FAMILIES = [
    Family("multilabel", multilabel, "macro_f1", r"\d\d\.\d\d"),
    Family("probabilities", probabilities, "auc", r"\d\d\.\d\d"),
    Family("parsing", parsing, "las", r"\d\d\.\d\d"),
    Family("text", text, "exact_match", r"\d\d\.\d\d"),
    Family("spans", spans, "f1", r"\d\d\.\d\d"),
    Family("ranking", ranking, "ndcg", r"\d\d\.\d\d"),
    Family("regression", regression, "pearson", r"0\.\d{3}"),
]


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.technology)
def test_a_family_is_whole(family, organiser, run_jobs, tmp_path):
    paths = {}
    for name, noise in {"gold": 0, "good": 0.2, "poor": 0.6}.items():
        paths[name] = tmp_path / f"{name}.txt"
        paths[name].write_text(family.write(noise))
    gold, good, poor = map(Source.open, paths.values())
    task = make_task(
        "demo", f"technology: {family.technology}\n{family.extra}", text=TASK, files={"gold.txt": gold}
    )
    team = Viewer.of(make_user("team-good"), task)
    owner = Viewer.of(organiser, task)

    assert inputs.input_file(team).data != gold.data
    assert inputs.check_format(team, inputs.sample_submission(team)).valid
    assert inputs.check_format(team, good).valid
    assert not inputs.check_format(team, Source("other.txt", b"This is no answer.\n")).valid

    accepting.submit(Viewer.of(make_user("team-poor"), task), poor)
    best = accepting.submit(team, good).submission
    run_jobs()
    assert [row.team for row in standings(task).rows] == ["team-good", "team-poor"]
    host = client_of("organiser")
    hosted = host.get("/api/v1/tasks/demo/leaderboard/").json()["rows"][0]["metrics"]
    local = evalsite.score(paths["gold"], paths["good"], technology=family.technology)
    assert next(iter(hosted)) == family.metric
    for key, score in hosted.items():
        assert score["value"] == pytest.approx(local.values["good"][key]["value"], abs=1e-4)
        assert score["low"] <= score["value"] <= score["high"]
    assert any(mistake.gold != mistake.system for mistake in local.mistakes("good"))

    shown = local.metrics[0].display(local.values["good"][family.metric]["value"])
    assert re.fullmatch(family.shown, shown)
    for page in ("leaderboard/", f"leaderboard/{best.pk}/", "head-to-head/"):
        assert shown in words(host.get(f"/tasks/demo/{page}")), page
    assert "By " in words(host.get(f"/submissions/{best.pk}/diagnosis/"))

    study = task_studies.start_study(owner)
    run_jobs()
    assert task_studies.get_study(owner, study.id).status == "done"
    assert pilot_systems.plan_task(owner).systems
    track = task.tracks.get().slug
    pages = ("", "submit/", "reliability/", "organise/plan/", f"organise/structure/tracks/{track}/")
    for page in (*pages, f"organise/studies/{study.id}/files/report.html"):
        response = host.get(f"/tasks/demo/{page}")
        assert response.status_code == 200, page
        assert not re.search(r"\bnan\b", response.getvalue().decode()), page

    cards = [tmp_path / "good.json", tmp_path / "poor.json"]
    for card in cards:
        run("card", "--technology", family.technology, paths["gold"], paths[card.stem], "--out", card)
        assert read_card(Source.open(card)).technology == family.technology
    (pair,) = evalsite.compare(cards).to_dict()["pairs"]
    assert (pair["a"], pair["verdict"]) == ("good", "better")


def test_a_study_of_rows_speaks_of_no_sentences(tmp_path):
    for name, noise in {"gold": 0, "system": 0.2}.items():
        without_marks = (",".join(line.split(",")[:4]) for line in multilabel(noise).splitlines())
        (tmp_path / f"{name}.csv").write_text("\n".join(without_marks))
    run(
        "study",
        "--technology",
        "multilabel",
        tmp_path / "gold.csv",
        tmp_path / "system.csv",
        "--out",
        tmp_path,
    )
    report = (tmp_path / "report.html").read_text()
    assert "600 rows" in report
    assert "sentence" not in report.lower()
