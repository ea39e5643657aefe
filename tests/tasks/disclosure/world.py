"""A synthetic site with one task in it, which is taken through its life a stage at a time."""

import random
from functools import cache
from unittest import mock

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection
from django.utils.timezone import now

import evalsite
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.jobs.kinds import OWN_SCORER
from tasks.jobs.leases import claim_next
from tasks.models import Download, Team
from tasks.models.boards import Board
from tasks.models.jobs import Job
from tasks.services.comparisons import boards
from tasks.services.people import accounts, registration, teams
from tasks.services.scorers import tokens
from tasks.services.setup import content, phases, tasks
from tasks.services.setup.announcements import announce
from tasks.services.studies import library, task_studies
from tasks.services.submissions import accepting, entries
from tests.tasks import builders

# The outsider organises another task, and has an invitation to the rival's team.
ROLES = ("visitor", "participant", "teammate", "rival", "outsider", "operator", "organiser")
STAGES = ("draft", "development", "blind", "closed", "published", "finished")
# It ends every name that a user gives, and must never reach a page as a tag.
MARKUP = "<x-tag>"
SLUG = "walk"
TASK = f"""\
slug: {{slug}}
title: Entities{MARKUP}
summary: Synthetic{MARKUP}
overall_ranking: true
labels: withheld
tracks:
  - {{{{slug: ner, title: Names{MARKUP}, technology: ner, metrics: [f1, recall]}}}}
  - {{{{slug: tags, title: Chunks, technology: ner, metrics: [recall]}}}}
phases:
  - {{{{slug: dev, title: Development{MARKUP}, gold: dev.conll, closes: 2998-01-01}}}}
  - {{{{slug: test, title: Test, gold: gold.conll, blind: true, opens: 2998-02-01, closes: 2998-03-01}}}}
  - {{{{slug: post, title: Afterwards, gold: gold.conll, opens: 2998-04-01}}}}
"""
_SENTENCES, _WORDS = 150, 8
_TAGS = ("O", "B-PER", "B-LOC", "B-ORG")


def canary(what, phase):
    """Text that is in one secret place and nowhere else."""
    return f"canary{what}{phase}"


def gold_file(phase, answers=0):
    """Other `answers` give the same text other labels, domains and documents."""
    tags, lines = _answers(phase, answers), []
    tags[0][0] = f"B-{canary('label', phase)}{answers}{MARKUP}"
    domain = f"{canary('domain', phase)}{answers}{MARKUP}"
    for number, sentence in enumerate(_sentences(tags)):
        if number % (5 + answers) == 0:
            lines += [
                f"# newdoc id = {canary('document', phase)}{number}\n",
                f"# domain = {domain if number % 4 else f'news{answers}'}\n",
                f"# note = {canary('comment', phase)}\n",
            ]
        lines.append(sentence.replace("WORD", phase[0]))
    return Source(f"{canary('file', phase)}.conll", "".join(lines).encode())


def system_file(phase, quality, answers=0):
    """Right about `quality` of the time against the gold with these `answers`."""
    rng, tags = random.Random(f"{phase}{quality}"), _answers(phase, answers)
    wrong = [(1 - quality) * rng.uniform(0.3, 1.7) for _ in tags[::5]]
    given = [
        [rng.choice(_TAGS) if rng.random() < wrong[number // 5] else tag for tag in sentence]
        for number, sentence in enumerate(tags)
    ]
    return Source(f"output{MARKUP}.conll", "".join(_sentences(given)).replace("WORD", phase[0]).encode())


@cache
def card():
    made = evalsite.card(builders.gold_file(), builders.system_file(), technology="ner", name=f"Card{MARKUP}")
    return made.to_dict()


def _answers(phase, answers):
    rng = random.Random(f"{phase}{answers}")
    return [rng.choices(_TAGS, (7, 1, 1, 1), k=_WORDS) for _ in range(_SENTENCES)]


def _sentences(tags):
    for number, sentence in enumerate(tags):
        yield "".join(f"WORD{(number * 7 + at) % 90}\t{tag}\n" for at, tag in enumerate(sentence)) + "\n"


def restart_ids():
    """PostgreSQL does not take ids back with a transaction."""
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
            cursor.execute(statement)


class World:
    """`answers` picks the test gold. All that the teams send is the same in every world.

    `ids` has what addresses need. The participant's team is anonymous, and owns a shared board.
    """

    def __init__(self, run_jobs, answers=0):
        self.run_jobs, self.answers = run_jobs, answers
        restart_ids()
        self.users = {
            role: builders.make_user(
                role, organiser=role in ("organiser", "outsider"), operator=role == "operator"
            )
            for role in ROLES[1:]
        }
        self.organiser = self.users["organiser"]
        made = {role: accounts.create_token(user, f"Token{MARKUP}") for role, user in self.users.items()}
        self.tokens = {role: secret for role, (_, secret) in made.items()}
        self.ids = {"token": made["participant"][0].pk}
        self._add_tasks()
        self._add_teams()
        self._play("dev")
        self._add_board()
        self._publish_model("dev")
        self._add_own_scorer()
        Job.objects.create(kind="refit", target=0, state="failed", finished_at=now())
        # A failed mail can be both retried and discarded.
        self.ids["job"] = Job.objects.create(kind="mail", target=0, state="failed", finished_at=now()).pk

    def stages(self):
        for self.stage in STAGES:
            getattr(self, f"_{self.stage}")()
            self.run_jobs()
            yield self.stage

    def _draft(self):
        """Made a draft again, so that there are teams and scores to hide."""
        tasks.publish_task(Viewer.of(self.organiser, SLUG), False)

    def _development(self):
        tasks.publish_task(Viewer.of(self.organiser, SLUG))

    def _blind(self):
        """By its dates the phase after it is open too, and only waits for the results."""
        phases.close_phase(Viewer.of(self.organiser, SLUG), "dev")
        phases.update_phase(Viewer.of(self.organiser, SLUG), "test", opens_at="2020-02-01")
        phases.update_phase(Viewer.of(self.organiser, SLUG), "post", opens_at="2020-03-01")
        self._play("test")
        phases.grant_extension(Viewer.of(self.organiser, SLUG), self.ids["team"], "2998-03-15", phase="test")

    def _closed(self):
        phases.close_phase(Viewer.of(self.organiser, SLUG), "test")

    def _published(self):
        phases.publish_results(Viewer.of(self.organiser, SLUG), "test")
        self._play("post")
        boards.add_results(self.users["participant"], self.ids["board"], [self.ids["own_test"]])

    def _finished(self):
        phases.close_phase(Viewer.of(self.organiser, SLUG), "post")
        phases.publish_results(Viewer.of(self.organiser, SLUG), "post")

    def _add_tasks(self):
        files = {"dev.conll": gold_file("dev"), "gold.conll": gold_file("test", self.answers)}
        # The units are cut by a secret seed, and a sound model fails its verification now and then.
        with mock.patch("tasks.services.setup.tasks.secret_seed", return_value=1):
            builders.make_task(SLUG, text=TASK, files=files)
        builders.make_task("empty")
        tasks.create_task(self.users["outsider"], "elsewhere", "Another task")
        content.save_page(
            Viewer.of(self.organiser, SLUG), "about", title=f"About{MARKUP}", text=f"*Text* {MARKUP}"
        )
        content.add_download(
            Viewer.of(self.organiser, SLUG), Source(f"train{MARKUP}.txt", b"Public."), MARKUP
        )
        announced, _ = announce(Viewer.of(self.organiser, SLUG), f"News{MARKUP}", "The data is out.")
        self.ids["announcement"] = announced.pk
        self.ids["download"] = Download.objects.get().pk
        for phase in ("dev", "test", "post"):
            upload = system_file("dev" if phase == "dev" else "test", 0.6)
            sent = accepting.add_baseline(
                Viewer.of(self.organiser, SLUG),
                upload,
                phase=phase,
                track="ner",
                name=canary("baseline", phase),
            )
            # Until the teams have sent theirs, addresses ask for the baseline.
            self.ids |= {f"{whose}_{phase}": sent.pk for whose in ("baseline", "own", "rival")}
        self.run_jobs()
        for phase in ("dev", "test"):
            started = task_studies.start_study(
                Viewer.of(self.organiser, SLUG), phase=phase, track="ner", purpose=MARKUP
            )
            self.ids[f"study_{phase}"] = started.id

    def _add_own_scorer(self):
        """Another task, with a job that its scorer holds."""
        self.ids["scorer_token"] = tokens.create_token(Viewer.of(self.organiser, SLUG), MARKUP)[0].pk
        builders.make_task("own", text=builders.SMALLEST.replace("technology: ner", "scorer: s {{system}}"))
        accepting.add_baseline(Viewer.of(self.organiser, "own"), builders.system_file())
        self.run_jobs()
        self.ids["lease"] = claim_next(OWN_SCORER, "tests").job.lease

    def _add_teams(self):
        name = canary("team", "") + MARKUP
        registration.enter_task(Viewer.of(self.users["participant"], SLUG), team_name=name, anonymous=True)
        self.ids["team"] = builders.team_up(SLUG, "participant", "teammate").pk
        registration.enter_task(Viewer.of(self.users["rival"], SLUG), team_name=f"Rivals{MARKUP}")
        self.ids["invitation"] = teams.invite(Viewer.of(self.users["rival"], SLUG), "outsider").pk
        Team.objects.update(salt="the same in every world")

    def _play(self, phase):
        """The participant's system suits one set of answers and the rival's the other."""
        text = "dev" if phase == "dev" else "test"
        for role, whose, answers in (("participant", "own", 0), ("rival", "rival", int(phase != "dev"))):
            name = canary(whose, phase)
            described = {"name": name + MARKUP, "description": name + MARKUP, "link": f"https://{name}.test/"}
            for track, quality in (("tags", 0.85), ("ner", 0.7), ("ner", 0.9)):
                upload = system_file(text, quality, answers)
                sent = accepting.submit(
                    Viewer.of(self.users[role], SLUG), upload, phase=phase, track=track, **described
                )
                self.ids[f"{whose}_{phase}"] = sent.submission.pk
        self.run_jobs()
        entries.mark_contrastive(self.users["rival"], self.ids[f"rival_{phase}"] - 1)

    def _add_board(self):
        """The organiser's board holds results that only organisers may see yet."""
        for key, role, results in (
            ("board", "participant", ("own_dev", "rival_dev")),
            ("organisers_board", "organiser", ("own_dev", "baseline_test", "baseline_post")),
        ):
            user = self.users[role]
            self.ids[key] = pk = boards.create_board(user, f"Board{MARKUP}").pk
            boards.add_results(user, pk, [self.ids[each] for each in results])
            boards.add_reported(user, pk, {"system": f"Paper{MARKUP}", "score": 0.8, "targets": 900})
            Board.objects.filter(pk=pk).update(link_key=f"{role}link")
        self.ids["item"] = Board.objects.get(pk=self.ids["board"]).items.first().pk

    def _publish_model(self, phase):
        entry = library.publish_model(Viewer.of(self.organiser, SLUG), self.ids[f"study_{phase}"])
        self.ids["model"], self.model_file = entry.name, entry.model.to_json()
