"""Walks every URL of the site as each role in each stage of a task's life."""

import html
import re
from collections import defaultdict

import pytest
from django.core.cache import caches
from django.urls import resolve, reverse

from tasks.models import Evaluation
from tests.tasks.builders import PASSWORD, make_user
from tests.tasks.disclosure.policy import AUDIENCES, RULES, holds
from tests.tasks.disclosure.requests import PHASES, requests_in, site_urls
from tests.tasks.disclosure.walker import Walker, rolled_back
from tests.tasks.disclosure.world import MARKUP, ROLES, World, canary

# These change nothing, so their answer shows that they let someone in.
CALCULATIONS = ("api:format-checks", "api:saved-prediction", "api:saved-plan", "saved-model")
# These are logged.
READS_THAT_WRITE = ("export-task", "api:archive")
_FORM = re.compile(r'<form\b[^>]*method="post"[^>]*>')
BY_CHANCE = re.compile(
    r'\d{4}-\d\d-\d\d[T ][\d:.]+|\d+ \w{3} \d{4},? [\d:]+|(?<=csrfmiddlewaretoken" value=")\w+'
    r"|(?<='Content-Length', ')\d+|(?<='Expires', ')[^']+"
)


@pytest.fixture(autouse=True)
def _no_rate_limits(settings):
    settings.RATE_LIMITS = dict.fromkeys(settings.RATE_LIMITS, 0)


def test_every_url_and_every_method_of_an_endpoint_has_a_policy():
    assert {rule.name for rule in RULES} == site_urls().keys()
    for name, (pattern, _) in site_urls().items():
        if view := getattr(pattern.callback, "cls", None):
            methods = {each.upper() for each in view.http_method_names if hasattr(view, each)}
            assert {rule.method for rule in RULES if rule.name == name} == methods - {"HEAD", "OPTIONS"}, name


@pytest.mark.timeout(1800)
def test_each_role_gets_in_where_the_policy_says_and_finds_no_secret(run_jobs, subtests):
    world = World(run_jobs)
    walker, used = Walker(world), set()
    for stage in world.stages():
        faults, found = [], defaultdict(set)
        hidden = {role: secrets_from(role, stage) for role in ROLES}
        exact = exact_scores()
        for request in requests_in(world):
            rule = request.rule
            for role in roles_to_send(request, stage, has_worked=rule in used):
                admitted = is_admitted(request, role, stage)
                answer = walker.send(request, role)
                if admitted and got_in(rule, answer):
                    used.add(rule)
                found[role] |= (seen := set(re.findall(r"canary[a-z]*", answer.text, re.IGNORECASE)))
                wrong = [*access_faults(request, answer, admitted), *page_faults(request, answer)]
                wrong += [f"shows {each}" for each in seen & hidden[role]]
                if role != "organiser" and (scores := exact & set(re.findall(r"0\.\d{6}", answer.text))):
                    wrong.append(f"shows the unrounded {scores}")
                faults += [f"{role}: {request}: {answer.status}, {each}" for each in wrong]
        with subtests.test(stage):
            assert not faults, "\n".join(faults)
            # The search can fail: it finds the secrets wherever they may be shown.
            assert stage == "finished" or found["organiser"] >= gold_canaries("dev") | gold_canaries("test")
            assert canary("team", "") in found["organiser"]
            assert (canary("domain", "test") in found["visitor"]) == (stage == "finished")
            assert (canary("rival", "test") in found["visitor"]) == holds("scores", stage, "test")
    # So can the refusals: each request that was refused to some did work for another.
    assert [rule for rule in RULES if rule not in used and rule.audience != "nobody"] == []


def test_until_results_are_published_no_byte_depends_on_the_test_gold_or_on_who_leads(run_jobs):
    one, other = (walk_until_published(run_jobs, answers) for answers in (0, 1))
    assert one.keys() == other.keys()
    for stage, role, request in one:
        if role != "organiser":
            assert one[stage, role, request] == other[stage, role, request], (stage, role, request)
    # The two worlds do differ, and even in their order.
    board = ("blind", "organiser", "GET /api/v1/tasks/walk/leaderboard/?phase=test&track=ner")
    leaders = [re.search(r'"rank":1,"team":"(\w+)', world[board])[1] for world in (one, other)]
    assert leaders == [canary("team", ""), "Rivals"]


@pytest.mark.parametrize("target", ["https://elsewhere.test/", "//elsewhere.test/", "/\\elsewhere.test/"])
def test_signing_in_and_out_leads_to_no_other_site(db, client, target):
    credentials = {"login": make_user("team-a").username, "password": PASSWORD}
    for name in ("account_login", "account_logout"):
        assert client.post(reverse(name), credentials | {"next": target})["Location"] == "/"


def walk_until_published(run_jobs, answers):
    """The answers to all that might tell of the task, without their clock times and CSRF tokens."""
    texts = {}
    for cache in caches.all():
        cache.clear()
    with rolled_back():
        world = World(run_jobs, answers)
        walker = Walker(world)
        for stage in world.stages():
            if stage == "published":
                break
            for request in requests_in(world) if stage in ("blind", "closed") else ():
                for role in roles_to_compare(request):
                    answer = walker.send(request, role)
                    texts[stage, role, str(request)] = f"{answer.status} {BY_CHANCE.sub('', answer.text)}"
    return texts


def roles_to_compare(request):
    rule = request.rule
    if not (request.of_task or re.search("board|library|home|tasks", rule.name)):
        return []
    if rule.method != "GET" and not rule.condition:
        return []
    roles = AUDIENCES[rule.audience] & {"visitor", "participant"}
    return ["organiser"] * (rule.name == "api:leaderboard" and not rule.condition) + sorted(roles)


def is_admitted(request, role, stage):
    if stage == "draft" and request.of_task and role != "organiser":
        return False
    if stage == "draft" and re.search("library-", request.rule.name):
        return False
    if "domains" in request.rule.variants and role != "organiser" and stage != "draft":
        # Where scores are hidden, the leaderboard says so and looks up no domain.
        return holds("details", stage, phase := request.variant.phase) or not holds("scores", stage, phase)
    return request.rule.admits(role, stage, request.variant.phase)


def roles_to_send(request, stage, has_worked):
    """The organiser comes first, to leave in the caches what the others must not get.

    Five roles read every URL in every stage, but for the organisers' own in the last. In the blind stage all
    roles send every variant and every write; in the others, a few send those that depend on the stage.
    """
    rule, is_read = request.rule, request.rule.method in ("GET", "OWN")
    if stage == "blind":
        roles = ROLES
    elif is_read and request.is_first and (stage != "finished" or rule.audience != "organisers"):
        roles = [role for role in ROLES if role not in ("outsider", "operator")]
    elif rule.condition or (is_read and rule.variants):
        roles = ["visitor", "participant", "rival", *["organiser"] * ("leaderboard" in rule.name)]
    else:
        roles = ["participant"] * (stage == "draft" and request.of_task)
    if is_read:
        return reversed(roles)
    # A write that tells of no score need work only once.
    allowed = [role for role in ROLES if is_admitted(request, role, stage)]
    needed = [role for role in roles if role not in allowed or (rule.condition and role != "organiser")]
    return dict.fromkeys([*([] if has_worked else allowed[:1]), *needed])


def got_in(rule, answer):
    if rule.method == "OWN":
        return not answer.refused
    if rule.method == "GET" or rule.name in CALCULATIONS:
        return answer.status in (200, 204) and not answer.location
    return answer.wrote or answer.status == 409


def access_faults(request, answer, admitted):
    rule = request.rule
    if answer.status >= 500:
        yield "a server error"
    if not admitted and (got_in(rule, answer) or answer.wrote):
        yield "gets in"
    if admitted and (answer.refused or (rule.method == "GET" and not got_in(rule, answer))):
        yield "is kept out"
    if rule.method == "GET" and answer.wrote and rule.name not in READS_THAT_WRITE:
        yield "changes something"


def page_faults(request, answer):
    if not answer.is_page:
        return
    if MARKUP in answer.text.partition("\n\n")[2]:
        yield "holds a user's text as markup"
    for form in _FORM.findall(answer.text):
        action = re.search(r'action="(/[^"?#]*)', form)
        name = resolve(html.unescape(action[1])).view_name if action else request.rule.name
        if not any(rule.name == name and rule.method in ("POST", "OWN") for rule in RULES):
            yield f"has a form for {name}, whose POST has no policy"


def gold_canaries(phase):
    return {canary(what, phase) for what in ("label", "domain", "document", "comment", "file")}


def secrets_from(role, stage):
    """The canaries that this role must find nowhere at this stage."""
    if role == "organiser":
        return set()
    hidden = gold_canaries("dev") | gold_canaries("test")
    if holds("details", stage, "test"):
        hidden -= {canary("label", "test"), canary("domain", "test")}
    in_team = role in AUDIENCES["members"] and stage != "draft"
    if not in_team and not holds("names", stage, "test"):
        hidden.add(canary("team", ""))
    for phase in PHASES:
        # Not even a row's name shows where its score may not, since rows come in order.
        if not holds("scores", stage, phase):
            hidden.add(canary("baseline", phase))
            hidden |= set() if role == "rival" and stage != "draft" else {canary("rival", phase)}
        if not in_team and not holds("names", stage, phase):
            hidden.add(canary("own", phase))
    return hidden


def exact_scores():
    """The first six decimals of each score and bound that has more than four."""
    estimates = Evaluation.objects.values_list("estimates", flat=True)
    figures = (each[end] for by_key in estimates for each in by_key.values() for end in ("value", "low"))
    return {str(figure)[:8] for figure in figures if figure != round(figure, 6)}
