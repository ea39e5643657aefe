import re
from datetime import timedelta
from html import unescape

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from tasks.jobs.leases import claim_next
from tasks.jobs.queue import enqueue, job_state
from tasks.models import Task, Team
from tasks.models.jobs import Job
from tests.tasks.builders import make_user, send
from tests.tasks.views.pages import client_of, words

pytestmark = pytest.mark.django_db


def test_only_operators_see_the_queue_and_retry(client):
    enqueue("score", 7)
    claim_next("score", "w").fail("<b>A reason</b>", final=True)
    retry = f"/operator/retry/{Job.objects.get().pk}/"
    assert client.get("/operator/").status_code == 302
    client.force_login(make_user("organiser", organiser=True))
    assert [client.get("/operator/").status_code, client.post(retry).status_code] == [403, 403]

    client.force_login(make_user("operator", operator=True))
    assert "&lt;b&gt;A reason" in client.get("/operator/").text
    assert (client.get(retry).status_code, job_state("score", 7)) == (405, "failed")
    assert "1 job queued again" in client.post(retry, follow=True).text
    assert job_state("score", 7) == "waiting"


def test_readiness_notices_a_queue_that_nobody_works_on(client):
    enqueue("score", 1)
    enqueue("score", 2)
    assert client.get("/readyz").status_code == 200
    Job.objects.update(created_at=timezone.now() - timedelta(minutes=5))
    stalled = client.get("/readyz")
    assert stalled.status_code == 503
    assert stalled.json() == {"database": True, "storage": True, "broker": True, "workers": False}
    assert client.get("/healthz").status_code == 200
    claim_next("score", "w")
    assert client.get("/readyz").status_code == 200


def test_metrics_give_the_depth_of_the_queue_and_the_time_of_jobs(client):
    now = timezone.now()
    for seconds in (1, 2, 9):
        started = now - timedelta(seconds=seconds)
        Job.objects.create(kind="score", target=9, state="done", started_at=started, finished_at=now)
    enqueue("score", 1)
    enqueue("score", 2)
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = {(s.name, *sorted(s.labels.values())): s.value for family in families for s in family.samples}
    assert [samples["evalsite_queue_depth", kind] for kind in ("score", "study")] == [2, 0]
    assert [samples["evalsite_job_seconds", share, "score"] for share in ("0.5", "1.0")] == [2, 9]


def test_metrics_of_a_public_site_need_the_token(client, settings):
    def status(token):
        return client.get("/metrics", headers={"Authorization": f"Bearer {token}"}).status_code

    settings.LOCAL_ONLY = False
    assert status("") == 403
    settings.METRICS_TOKEN = "right"
    assert [status("wrong"), status("right")] == [403, 200]


def test_the_queue_names_a_jobs_task_and_team_and_links_to_a_page_that_opens(task):
    submission = send(task, "team-a")
    operator = client_of("operator", operator=True)

    def link():
        return unescape(re.search(r'<a href="([^"]+)">Submission', operator.get("/operator/").text)[1])

    assert f"Submission {submission.pk} of team-a in Synthetic entities" in words(operator.get("/operator/"))
    assert "/leaderboard/" in link()
    assert operator.get(link()).status_code == 200
    Team.objects.update(anonymous=True)
    assert "team-a" not in operator.get("/operator/").text
    Task.objects.update(draft=True)
    assert "Synthetic entities" not in operator.get("/operator/").text
    task.organisers.add(make_user("operator"))
    assert link() == f"/submissions/{submission.pk}/"
    assert operator.get(link()).status_code == 200
