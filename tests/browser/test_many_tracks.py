"""Two real tasks with many tracks, each with one upload for each team, by the command and on the page."""

import json
import shutil
from statistics import mean

import pytest

import evalsite
from tests import shared_data

# The pattern of the golds, and the ranking metric.
TASKS = {
    "classification-afrisenti": ("{track}.tsv", "weighted_f1"),
    "parsing-conll18": ("{track}.conllu.gz", "las"),
}


class RealTask:
    def __init__(self, corpus, way, folder):
        self.root = shared_data.shared(f"tasks/{corpus}")
        self.expected = json.loads((self.root / "expected.json").read_text())
        self.slug = f"{corpus}-{way}"
        pattern, self.metric = TASKS[corpus]
        self.teams = {f"{way}-{path.name}": path for path in sorted((self.root / "systems").iterdir())}
        self.file = folder / "task.yaml"
        (folder / "gold").symlink_to(self.root / "gold")
        self.file.write_text(
            f"slug: {self.slug}\ntitle: {corpus}\ntechnology: {self.expected['technology']}\n"
            f"ranking_metric: {self.metric}\noverall_ranking: true\ngold: gold/{pattern}\n"
        )

    def scores_of(self, system):
        tracks = self.expected["tracks"].items()
        return {track: systems[system][self.metric] for track, systems in tracks if system in systems}

    def check_overall_scores(self, service):
        service.wait_until_idle()
        board = evalsite.Client(service.url, "").leaderboard(self.slug, track="overall")
        shown = {row["team"]: row["metrics"][board["sort"]]["value"] for row in board["rows"] if row["rank"]}
        expected = {}
        for team, folder in self.teams.items():
            scores = self.scores_of(folder.name)
            if len(scores) == len(self.expected["tracks"]):
                expected[team] = mean(scores.values())
        assert len(expected) >= 3
        assert {row["team"] for row in board["unranked"]} == self.teams.keys() - expected.keys()
        assert all(row["best_rank"] <= row["rank"] <= row["worst_rank"] for row in board["rows"])
        # Scores are shown to four decimals.
        assert {team: shown[team] for team in expected} == pytest.approx(expected, abs=1e-4)


@pytest.mark.timeout(900)
@pytest.mark.parametrize("corpus", TASKS)
def test_each_team_sends_one_upload_by_the_command(corpus, embedded_service, tmp_path):
    service = embedded_service
    task = RealTask(corpus, "command", tmp_path)
    service.run("task", "create", task.file, token=service.create_user(f"{task.slug}-host", "--organiser"))
    tokens = service.create_users(task.teams)
    for number, (token, folder) in enumerate(zip(tokens, task.teams.values(), strict=True)):
        kind = ("folder", "zip", "gztar")[number % 3]
        sent = folder if kind == "folder" else shutil.make_archive(tmp_path / "run", kind, folder)
        upload = json.loads(service.run("submit", task.slug, sent, "--wait", "--json", token=token).stdout)
        scored = {line["track"]: line["submission"] for line in upload["tracks"] if line["submission"]}
        scores = {track: each["metrics"][task.metric]["value"] for track, each in scored.items()}
        assert scores == pytest.approx(task.scores_of(folder.name), abs=1e-4)
    task.check_overall_scores(service)

    assert scores.keys() <= set(service.run("matrix", task.slug).stdout.split())
    assert (
        f"{len(scores)} of {len(task.expected['tracks'])}"
        in service.run("progress", task.slug, token=token).stdout
    )
    rows = evalsite.Client(service.url, "").leaderboard(task.slug, track="overall")["rows"]
    best, worst = (min(row["submissions"].values()) for row in (rows[0], rows[-1]))
    assert (
        "is better than" in service.run("head-to-head", task.slug, best, worst, "--track", "overall").stdout
    )
    figure = tmp_path / "pairs.pdf"
    asked = ("--track", "overall", "--content", "pairs", "--format", "pdf", "--out", figure)
    service.run("task", "results", task.slug, *asked)
    assert figure.read_bytes().startswith(b"%PDF")

    assert service.run("upload", upload["id"], token=token).stdout.count(" scored ") == len(scores)
    assert "Say which track" in service.run("leaderboard", task.slug, check=False).stderr
    assert "--whole-upload" in service.run("withdraw", upload["id"], token=token, check=False).stderr
    service.run("withdraw", upload["id"], "--whole-upload", token=token)
    assert all(each["withdrawn"] for each in evalsite.Client(service.url, token).submissions(task.slug))


@pytest.mark.timeout(900)
@pytest.mark.parametrize("corpus", TASKS)
def test_each_team_sends_one_upload_on_the_page(corpus, person, embedded_service, tmp_path):
    task = RealTask(corpus, "page", tmp_path)
    embedded_service.create_user(f"{task.slug}-host", "--organiser")
    host = person().sign_in(f"{task.slug}-host")
    host.page.goto("/new/from-file/")
    host.main.locator("[type=file]").set_input_files([task.file, *(task.root / "gold").iterdir()])
    host.main.locator("button.primary").click()
    host.sees("The task is created")
    tracks = len(task.expected["tracks"])
    for number, (team, folder) in enumerate(task.teams.items()):
        member = person().sign_up(team, f"/tasks/{task.slug}/").follow("Submit a file")
        chosen = (
            shutil.make_archive(tmp_path / "run", "zip", folder) if number % 2 else list(folder.iterdir())
        )
        member.main.get_by_label("System output").set_input_files(chosen)
        if number == 0:
            member.press("Only check the format").sees("The format is right")
        member.press("Submit").sees(f"{len(task.scores_of(folder.name))} of {tracks} tracks scored.")
        if number == 0:
            member.press("Make primary in all tracks").sees("Use my latest instead")
        member.page.close()
    task.check_overall_scores(embedded_service)
