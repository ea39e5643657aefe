"""What a scorer's token can do, and what its requests may hold."""

import re

import pytest
from django.urls import reverse

from tasks.services.setup import tasks
from tests.scorers.hosted import VERSION, as_organiser, claim
from tests.tasks.builders import make_task, make_user, report, send
from tests.tasks.disclosure.policy import RULES
from tests.tasks.disclosure.requests import site_urls
from tests.tasks.services.scorers.test_own_scorers import STATED

OFFER = {"tracks": {"main": {"version": VERSION, "digest": VERSION}}}
JOBS = "tasks/demo/scorer-jobs/"


@pytest.fixture
def task(db):
    return make_task(text=STATED)


@pytest.fixture
def scorer(api, task):
    made = api("organiser").post("tasks/demo/scorer-tokens/", {"name": "gpu"}).json()
    client = api()
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {made['token']}")
    client.token_id = made["id"]
    return client


def test_the_token_is_taken_only_for_the_jobs_of_its_own_task(scorer):
    make_task("other", text=STATED)
    assert scorer.post("tasks/other/scorer-jobs/", OFFER).status_code == 403
    taken = set()
    for rule in RULES:
        if rule.name.startswith("api:") and rule.name not in ("api:unknown", "api:schema"):
            known = {"slug": "demo", "lease": "00000000-0000-0000-0000-000000000000"}
            arguments = {name: known.get(name, 1) for name in site_urls()[rule.name][1]}
            address = reverse(rule.name, kwargs=arguments).removeprefix("/api/v1/")
            if scorer.generic(rule.method, address).status_code != 401:
                taken.add(rule.name.removeprefix("api:scorer-"))
    assert taken == {"jobs", "job", "gold", "output", "subsets", "result"}


def test_the_token_ends_when_it_is_revoked_or_its_maker_leaves(api, task, scorer):
    assert scorer.post(JOBS, OFFER).status_code == 200
    tasks.add_organiser(as_organiser(task), make_user("second").username)
    tasks.remove_organiser(as_organiser(task), "organiser")
    assert scorer.post(JOBS, OFFER).status_code == 403
    assert api("second").delete(f"tasks/demo/scorer-tokens/{scorer.token_id}/").status_code == 204
    assert scorer.post(JOBS, OFFER).status_code == 401


def test_a_token_is_made_and_revoked_on_the_page(api, client, task):
    client.force_login(make_user("organiser"))
    address = reverse("scorer", args=["demo"])
    secret = re.search(r"TOKEN=(\w+)", client.post(address, {"name": "gpu"}).text)[1]
    page = client.get(address).text
    assert secret not in page
    headers = {"Authorization": f"Bearer {secret}"}
    assert api().post(JOBS, OFFER, headers=headers).status_code == 200
    client.post(re.search(r'action="([^"]*revoke/)"', page)[1])
    assert api().post(JOBS, OFFER, headers=headers).status_code == 401


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"\xff",
        b'{"outcome": {"x": ' + b"[" * 100_000,
        b'{"outcome": {"status": "scored", "metrics": {}}}',
        b'{"outcome": {"status": "scored", "metrics": {"accuracy": {"value": NaN}}}}',
        b'{"outcome": {"status": "scored", "metrics": {"accuracy": {"value": 1e300}}}}',
        b'{"outcome": {"status": "scored", "metrics": {"accuracy": {"value": 1, "reason": "my words"}}}}',
    ],
    ids=range(7),
)
def test_a_malformed_result_is_refused_and_the_job_stays(task, scorer, run_jobs, body):
    sent = send(task)
    run_jobs()
    address = f"{JOBS}{claim(task).job.lease}/result/"
    assert scorer.generic("POST", address, body, "application/json").status_code == 400
    assert report(sent).status == "running"


def test_emptying_the_version_in_the_tracks_form_lets_a_changed_scorer_in(client, task):
    claim(task)
    assert claim(task, "b" * 12).refusals
    client.force_login(make_user("organiser"))
    address = reverse("edit-track", args=["demo", "main"])
    form = client.get(address).context["form"]
    typed = {field.name: field.value() for field in form if field.value() is not None}
    assert client.post(address, typed | {"option_scorer": ""}).status_code == 302
    assert not claim(task, "b" * 12).refusals
    assert task.tracks.get().options["metrics"] == [{"key": "accuracy", "scale": "proportion"}]
