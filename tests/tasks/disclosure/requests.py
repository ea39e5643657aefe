"""The requests that stand for each rule: ones that would work if their sender were let in."""

import json
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import urlencode

from django.urls import URLResolver, get_resolver, reverse

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.services import archives
from tasks.services.paper import exports
from tests.tasks import builders
from tests.tasks.disclosure.policy import RULES, Rule
from tests.tasks.disclosure.world import SLUG, card, gold_file, system_file

PHASES = ("dev", "test", "post")


@dataclass(frozen=True)
class Variant:
    # The phase that it is about.
    phase: str = "test"
    path: dict = field(default_factory=dict)
    query: dict = field(default_factory=dict)
    # Whether a page's script sends it.
    poll: bool = False


@dataclass(frozen=True)
class Request:
    rule: Rule
    variant: Variant
    address: str
    body: dict
    # Whether it is about the task, and so does not exist while that is a draft.
    of_task: bool
    # Of its rule's variants.
    is_first: bool

    def __str__(self):
        return f"{self.rule.method} {self.address}{' (poll)' * self.variant.poll}"


@cache
def site_urls():
    """Each URL's pattern and the names of its arguments, by its name."""

    def walk(resolver, namespace, arguments):
        for each in resolver.url_patterns:
            own = [*arguments, *each.pattern.regex.groupindex]
            if isinstance(each, URLResolver):
                yield from walk(each, f"{each.namespace}:" if each.namespace else namespace, own)
            else:
                yield f"{namespace}{each.name or each.pattern}", (each, own)

    found = list(walk(get_resolver(), "", []))
    assert len(found) == len(dict(found)), "Two URLs share a name, and so would share a policy."
    return dict(found)


def requests_in(world):
    variants, bodies = _variants(world), _bodies(world)
    for rule in RULES:
        own = [each for name in rule.variants for each in variants[name]] or [Variant()]
        for variant in own:
            values = _arguments(world.ids) | variant.path
            arguments = {name: values[name] for name in site_urls()[rule.name][1]}
            if "study-file" in rule.name:
                arguments["name"] = "study.zip"
            address = reverse(rule.name, kwargs=arguments) + "?" + urlencode(variant.query)
            body = {} if rule.method in ("GET", "OWN", "DELETE") else bodies.get(rule.name, {})
            body = body(variant) if callable(body) else body
            of_task = SLUG in address or bool(arguments.keys() & {"id", "submission_id", "invitation"})
            yield Request(rule, variant, address.rstrip("?"), body, of_task, variant is own[0])


def _arguments(ids):
    numbered = {key: ids[key] for key in ("board", "download", "invitation", "item", "job", "team", "token")}
    numbered["announcement"] = ids["announcement"]
    numbered["study"] = ids["study_test"]
    return {
        **numbered,
        **{f"{key}_id": value for key, value in numbered.items()},
        **{"slug": SLUG, "phase": "test", "track": "ner", "page": "about", "username": "rival"},
        **{"name": ids["model"], "key": "unknown", "uidb36": "1", "file": "pairs.csv"},
    }


def _variants(world):
    ids = world.ids

    def asking(phase, poll=False, path=None, **query):
        return Variant(phase, path or {}, {"phase": phase, "track": "ner"} | query, poll)

    def own(phase, **more):
        return Variant(phase, dict.fromkeys(("id", "submission_id"), ids[f"own_{phase}"]), **more)

    def pair(phase):
        return {"a": ids[f"own_{phase}"], "b": ids[f"rival_{phase}"]}

    played = [phase for phase in PHASES if ids[f"own_{phase}"] != ids[f"baseline_{phase}"]]
    return {
        "phases": [asking(phase) for phase in PHASES],
        "standings": [
            Variant(),
            *(asking(phase) for phase in PHASES),
            asking("test", track="overall"),
            asking("test", track="tags"),
            asking("test", sort="recall"),
        ],
        "polls": [asking("test", poll=True, seen="earlier")],
        "domains": [asking(phase, domain="news0") for phase in played],
        "rows": [asking(phase, path={"submission_id": ids[f"own_{phase}"]}) for phase in PHASES],
        "formats": [
            asking(phase, path={"kind": kind, "file_format": kind}, track=track)
            for phase, track, kind in (
                *(("test", "ner", kind) for kind in exports.FORMATS),
                ("test", "overall", "csv"),
                ("test", "overall", "tex"),
                ("test", "overall", "svg"),
                ("test", "ner", "txt"),
                ("dev", "ner", "csv"),
                ("post", "ner", "json"),
            )
        ],
        "pairs": [Variant(phase, query=pair(phase)) for phase in played],
        "submissions": [own(phase) for phase in played],
        "submission_polls": [own(played[-1], query={"seen": "queued1"}, poll=True)],
        "others": [Variant(query={"everyone": "true"}), Variant(query={"baselines": "true"})],
        "baselines": [Variant(phase, query={"task": SLUG}) for phase in ("dev", "test")],
        "from_task": [Variant(query={"task": SLUG})],
        "links": [Variant(path={"key": f"{role}link"}) for role in ("participant", "organiser")],
        "score": [Variant(query={"score": 0.7, "tokens": 1200})],
        "test_gold": [asking("test")],
        "teammate": [Variant(path={"username": "teammate"})],
        "own_name": [Variant(path={"username": "organiser"})],
        "published_study": [Variant(path=dict.fromkeys(("study", "study_id"), ids["study_dev"]))],
        "scorer_token": [Variant(path=dict.fromkeys(("token", "token_id"), ids["scorer_token"]))],
        "scorer_job": [Variant(path={"slug": "own", "lease": ids["lease"]})],
        # What teams have submitted to cannot be removed by anyone.
        "empty_task": [Variant(path={"slug": "empty", "phase": "main", "track": "main"})],
    }


def _bodies(world):
    ids = world.ids
    gold, place = builders.gold_file(corpus=2), {"phase": "test", "track": "ner"}
    new, empty = (Source("task.yaml", builders.SMALLEST.format(slug=s).encode()) for s in ("made", "empty"))
    with archives.export_task(Viewer.of(world.organiser, "empty")) as archive:
        imported = {"archive": Source("task.zip", archive.read()), "slug": "imported"}
    model = {"file": Source("model.json", world.model_file), "score": 0.7, "tokens": 1200}
    named, reason = {"slug": "more", "title": "More"}, {"reason": "A test."}
    own_input = {"input": Source("input.txt", b"Text without answers.\n")}

    def output(variant):
        return {"file": system_file("dev" if variant.phase == "dev" else "test", 0.5)}

    bodies = {
        "submit": lambda variant: output(variant) | {"place": f"{variant.phase}/ner"},
        "api:submissions api:format-checks add-baseline": output,
        "api:baselines": lambda variant: output(variant) | place,
        "team api:team": {"name": "Renamed"},
        "invite api:invite organisers extend-for-person move-person api:teams": {"username": "operator"},
        "remove-member": {"username": "teammate"},
        "api:member": {"withdraw_entries": True},
        "invitation": {"accept": ""},
        "submission": {"ruling": "hide", **reason},
        "api:ruling": {"moderation": "hidden", **reason},
        "submission-change upload-change": {"change": "withdraw"},
        "api:submission api:upload": {"primary": True},
        "new-task api:tasks add-phase api:phases add-page": named,
        "add-track api:tracks": {"technology": "ner", **named},
        "new-task-from-file": {"uploads": [new, gold]},
        "update-task-from-file": {"uploads": [empty, gold]},
        "api:task-files": {"task_file": new, "files": [gold]},
        "api:task-file": {"task_file": empty, "files": [gold]},
        "import-task api:task-archives": imported,
        "task-settings": {"title": "Changed", "time_zone": "UTC", "registration": "open"},
        "announce api:announcements": {"title": "More time"},
        "api:task api:track api:phase api:page boards api:boards api:board": {"title": "Changed"},
        "edit-page": {"title": "Changed", "position": 0},
        "edit-phase": {"title": "Changed", "position": 1, "blind": "on", "opens_at": "2020-02-01"},
        "edit-track": {"ranking_metric": "f1", "metrics": "f1", "validation": "rotate", "position": 0}
        | {"title": "Changed"},
        "gold": {"gold": gold_file("test", 2)},
        "api:golds": {"gold": gold_file("test", 2), **place},
        "set-input": own_input,
        "api:input": own_input | place,
        "content api:downloads": {"file": Source("notes.txt", b"Public too.")},
        "participants users": {"approve": "rival"},
        "api:participant": {"approve": True},
        "extend": {"phase": "test", "closes_at": "2999-01-01"},
        "api:extension": {"closes_at": "2999-01-01"},
        "revoke-extension": {"phase": "test"},
        "disqualify-team api:disqualification": reason,
        "task-studies": {"method": "default"},
        "api:studies": place,
        "board-newer-result": {"submission": ids["own_dev"]},
        "board-settings": {"title": "Changed", "metric": "f1"},
        "board-add-card api:board-cards": {"file": Source("card.json", json.dumps(card()).encode())},
        "board-add-reported api:board-reported": {"system": "Other", "score": 0.5, "targets": 500},
        "board-add-table api:board-tables": {"file": Source("t.csv", b"system,score,targets\nOther,0.5,500")},
        "board-add-results api:board-results": lambda each: {"submissions": [ids[f"baseline_{each.phase}"]]},
        "saved-model api:saved-prediction api:saved-plan": model,
        "account api:tokens scorer api:scorer-tokens": {"name": "Another"},
        "api:scorer-jobs": {"tracks": {"main": {"version": "0" * 12, "digest": "0" * 12}}},
        "api:scorer-result": {"outcome": {"status": "failed", "message": "A test."}},
        "delete-account api:deletion": {"password": builders.PASSWORD},
        "api:user": {"organiser": True},
    }
    return {name: body for names, body in bodies.items() for name in names.split()}
