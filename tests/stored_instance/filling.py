"""Fills an instance through its commands and REST, which every release answers alike."""

import json
from pathlib import Path

import evalsite
from tests.processes.running import wait_for
from tests.stored_instance import token_of
from tests.stored_instance.corpora import CORPORA, write_corpus

# Each team's first member, and the system that it sends.
TEAMS = {"team-a": "a", "team-b": "b", "team-c": "c"}
PUBLISHED_TRACKS = ("pos", "spelling", "grammar", "translation")
FAR_OFF = "2099-01-01"

_CREATE_USER = """
import contextlib, importlib.metadata, io, sys, unittest.mock
(command,) = importlib.metadata.entry_points(group="console_scripts", name="evalsite")
with unittest.mock.patch("knox.crypto.create_token_string", return_value=sys.argv.pop(1)):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
        command.load()()
print("null")
"""
_SCORER = """import json, sys
gold, system = (open(path).read().split() for path in sys.argv[1:])
print(json.dumps({"accuracy": [float(pair[0] == pair[1]) for pair in zip(gold, system)]}))
"""


class Filling:
    """Its files are in `inputs/` of the working folder."""

    def __init__(self, service):
        self.service = service
        self.clients = {}
        self.organiser = self._create_user("organiser", "--organiser")
        for name in (*TEAMS, "second-member"):
            self._create_user(name)
        for technology in CORPORA:
            write_corpus(Path("inputs", technology), technology, tokens=6000 if technology == "ner" else 3000)
        for technology in ("ner", "classification"):
            write_corpus(Path("inputs", f"blind-{technology}"), technology, seed=1)

    def _create_user(self, name, *flags):
        self.service.python(_CREATE_USER, token_of(name), "user", "create", name, *flags)
        self.clients[name] = self.service.enter_context(evalsite.Client(self.service.url, token_of(name)))
        return self.clients[name]

    def _create_task(self, slug, **keys):
        self.service.create_task(token_of("organiser"), slug=slug, title=f"Synthetic: {slug}", **keys)

    def _submit(self, slug, corpus, **place):
        """The ids of one submission from each team."""
        ids = []
        for team, system in TEAMS.items():
            output = f"inputs/{corpus}/{system}.txt"
            ids.append(self.clients[team].submit(slug, output, name=f"synthetic {system}", **place)["id"])
        return ids

    def live_task(self):
        """An open and a blind phase, with teams, rulings, a corrected gold, a study and a board."""
        tracks = ("ner", "classification")
        opened = {track: _data(track) for track in tracks}
        opened["ner"]["baselines"] = [{"file": "inputs/ner/c.txt", "name": "synthetic baseline"}]
        blind = {track: _data(f"blind-{track}") for track in tracks}
        self._create_task(
            "live",
            terms="Everything here is synthetic.",
            overall_ranking=True,
            pages=[{"title": "About", "text": "A *synthetic* task."}],
            tracks=[{"slug": track, "technology": track} for track in tracks],
            phases=[
                {"slug": "open", "tracks": opened},
                {"slug": "blind", "blind": True, "closes": FAR_OFF, "tracks": blind},
            ],
        )
        for team in TEAMS:
            self.clients[team].enter("live", accept_terms=True, anonymous=team == "team-b")
        self.clients["team-a"].invite("live", "second-member")
        member = self.clients["second-member"]
        member.accept_invitation(member.invitations()[0]["id"], accept_terms=True)

        entries = {}
        for track in tracks:
            entries[track] = self._submit("live", track, phase="open", track=track)
            self._submit("live", f"blind-{track}", phase="blind", track=track)
        place = {"phase": "open", "track": "ner"}
        member.submit("live", "inputs/ner/b.txt", name="contrastive", contrastive=True, **place)
        member.submit("live", "inputs/translation/a.txt", name="invalid", **place)
        self.service.wait_until_idle()
        self.organiser.rule(entries["classification"][-1], "disqualified", "A synthetic reason.")
        self.organiser.extend("live", "blind", self.organiser.teams("live")[0]["id"], "2099-02-01")

        gold = Path("corrected.txt")
        gold.write_text(Path("inputs/ner/gold.txt").read_text().replace("B-PER", "B-ORG", 3))
        self.organiser.correct_gold("live", gold, reason="A synthetic correction.", **place)
        self.service.wait_until_idle()
        self.organiser.call("POST", "tasks/live/studies/", json=place)
        board = self.organiser.call("POST", "boards/", json={"title": "Synthetic"})["id"]
        self.organiser.call("POST", f"boards/{board}/results/", json={"submissions": entries["ner"][:2]})
        reported = {"system": "synthetic paper", "score": 0.7, "targets": 900}
        self.organiser.call("POST", f"boards/{board}/reported/", json=reported)
        card = ("card.json", Path("cards/ner.json").read_bytes())
        self.organiser.call("POST", f"boards/{board}/cards/", files={"file": card})

    def published_task(self):
        """A blind phase whose results are out. One of its tracks is a holdout."""
        tracks = [{"slug": track, "technology": track, **_data(track)} for track in PUBLISHED_TRACKS]
        tracks[0]["validation"] = "holdout"
        self._create_task("published", blind=True, tracks=tracks)
        for track in PUBLISHED_TRACKS:
            self._submit("published", track, track=track)
        self.service.wait_until_idle()
        self.organiser.close_phase("published", "main")
        self.service.wait_until_idle()
        self.organiser.publish_results("published", "main")

    def later_task(self):
        """What came after 0.1.0: a hidden part, an own scorer, uploads to two tracks, an announcement."""
        write_corpus(Path("inputs/later"), "classification", seed=2, tokens=6000)
        Path("scorer.py").write_text(_SCORER)
        tracks = [
            {"slug": "built-in", "technology": "classification"},
            {"slug": "own", "scorer": "python scorer.py {gold} {system}"},
        ]
        self._create_task("later", closes=FAR_OFF, hidden_share=0.5, tracks=tracks, **_data("later"))
        self.organiser.announce("later", "Synthetic news", "Nothing has happened.")
        for team, system in TEAMS.items():
            outputs = [Path(f"{track['slug']}.txt") for track in tracks]
            for output in outputs:
                output.write_bytes(Path(f"inputs/later/{system}.txt").read_bytes())
            self.clients[team].submit("later", outputs, name=f"synthetic {system}")
        waiting = "SELECT 1 FROM tasks_job WHERE kind = 'scorer' AND state = 'waiting'"
        wait_for(lambda: len(self.service.sql(waiting)) == len(TEAMS), "the scorer's jobs")
        token = self.service.run("task", "scorer-token", "later", token=token_of("organiser")).stdout.strip()
        self.service.run("scorer", "later.yaml", "--until-empty", token=token)

    def cards_and_model(self):
        """Made without the service. Returns what the commands print when they read these back."""
        Path("cards").mkdir()
        for technology in CORPORA:
            self._card(technology, technology, "a", f"cards/{technology}.json")
        self._card("ner", "ner", "b", "cards/ner-b.json")
        files = [f"inputs/ner/{name}.txt" for name in ("gold", "a", "b", "c")]
        self.service.run("study", "--technology", "ner", *files, "--out", "study")
        Path("study/model.json").rename("model.json")
        commands = [
            "compare cards/ner.json cards/ner-b.json --json",
            "predict --model model.json --score 0.8 --tokens 5000 --json",
        ]
        return {command: json.loads(self.service.run(*command.split()).stdout) for command in commands}

    def _card(self, technology, corpus, system, out):
        data = _data(corpus)
        documents = ("--documents", data["documents"]) if "documents" in data else ()
        files = (data["gold"], f"inputs/{corpus}/{system}.txt")
        self.service.run("card", "--technology", technology, *files, *documents, "--out", out)


def _data(corpus):
    paths = {role: f"inputs/{corpus}/{role}.txt" for role in ("gold", "documents")}
    return {role: path for role, path in paths.items() if Path(path).exists()}
