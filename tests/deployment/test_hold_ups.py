"""One user's slow, swollen or crashing files, on real services with one scorer."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.processes.hazards import install_hazards
from tests.processes.running import wait_for
from tests.processes.service import Service, on_postgres

LIMITS = {"EVALSITE_JOB_SECONDS": "10", "EVALSITE_JOB_MEMORY_MB": "700"}


@pytest.fixture(scope="module", params=["embedded", "postgres"])
def site(request, tmp_path_factory, open_task):
    folder = tmp_path_factory.mktemp("hold-ups")
    variables = install_hazards(folder) | LIMITS
    if request.param == "embedded":
        starting = Service(folder, **variables)
    else:
        starting = on_postgres(request.getfixturevalue("postgres"), folder, **variables)
    with starting as service:
        service.web = service.background(
            "serve", "--port", service.port, "--processes", 1, ready=service.healthy
        )
        if request.param == "postgres":
            service.add_worker("--processes", 1)
        service.web.wait_until_ready()
        service.organiser, service.team_a, service.team_b = open_task(service, "slow", "hazards")
        yield service


def post(site, endpoint, token, name, content):
    return site.api("POST", f"tasks/slow/{endpoint}/", token, files={"file": (f"{name}.txt", content)})


def scored(site, token, content):
    return site.result(site.submit("slow", token, content), token)["status"] == "scored"


@pytest.mark.parametrize(
    ("name", "cause"), [("hog", "limit of 700 MB"), ("crash", "stopped before it finished")]
)
def test_a_check_that_breaks_its_reader_says_so_and_the_next_one_works(site, corpus, name, cause):
    system = corpus.system(0.1, 1)
    (problem,) = post(site, "format-checks", site.team_a, name, system).json()["problems"]
    assert cause in problem["cause"]
    assert post(site, "format-checks", site.team_a, "good", system).json()["valid"]


def test_hanging_checks_and_a_hanging_baseline_hold_up_nobody(site, corpus):
    system = corpus.system(0.1, 2)
    # With the baseline, they outnumber the four turns that such uploads have.
    checkers = site.create_users([f"checker-{number}" for number in range(4)])
    with ThreadPoolExecutor(5) as pool:
        checks = [pool.submit(post, site, "format-checks", token, "hang", system) for token in checkers]
        baseline = pool.submit(post, site, "baselines", site.organiser, "hang", system)
        wait_for(lambda: len(list(site.folder.glob("hanging-*"))) == 5, "five readers to hang")
        assert scored(site, site.team_b, system)
        assert not any(request.done() for request in [*checks, baseline])
    assert "limit of 10 seconds" in checks[0].result().json()["problems"][0]["cause"]
    assert (baseline.result().status_code, "limit of 10 seconds" in baseline.result().text) == (400, True)


def test_a_hanging_submission_holds_up_no_other_team(site, corpus):
    hanging = site.submit("slow", site.team_a, corpus.system(0.1, 3), "hang")
    running = "SELECT 1 FROM tasks_job WHERE kind = 'score' AND state = 'running'"
    wait_for(lambda: site.sql(running), "the job to start")
    assert scored(site, site.team_b, corpus.system(0.1, 4))
    assert site.submission(hanging, site.team_a)["status"] not in ("failed", "scored")
