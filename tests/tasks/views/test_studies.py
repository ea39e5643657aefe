import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import Task
from tasks.models.studies import Study
from tasks.services.golds import gold_versions
from tasks.services.golds.parsing import GoldFiles
from tasks.services.studies import library, task_studies
from tasks.services.submissions import entries
from tests.tasks.builders import SECRET_TYPE, THREE_PHASES, gold_file, make_task, make_user, send
from tests.tasks.views.pages import client_of, words

SCRIPT = {"headers": {"HX-Request": "true"}}


def test_from_the_form_to_the_report_the_summary_and_the_library(client, task, organiser, run_jobs):
    Task.objects.update(seed=1)
    client.force_login(organiser)
    assert "Add a baseline" in client.get("/tasks/demo/organise/plan/").text
    send(task, name="<b>mine</b>")
    run_jobs()
    assert "would give F1 to within ±2.00" in client.get("/tasks/demo/organise/plan/?tolerance=0.02").text
    study = client.post("/tasks/demo/organise/studies/", {"method": "default", "purpose": "<i>why</i>"})[
        "Location"
    ]
    assert "waiting for a worker" in client.get(study).text
    assert client.get(study, **SCRIPT).status_code == 204
    run_jobs()
    assert client.get(study, **SCRIPT)["HX-Redirect"] == study
    report = client.get(study).text
    assert report.count('class="chart plot"') == 4
    assert "&lt;b&gt;mine" in report
    assert not re.search(r"<b>|<i>|<style| style=", report)
    assert "now in the library" in client.post(f"{study}publication/", follow=True).text
    model = b"".join(client.get(f"{study}files/model.json").streaming_content)

    client.force_login(make_user("team-a"))
    for address in (
        study,
        f"{study}files/study.zip",
        "/tasks/demo/organise/studies/",
        "/tasks/demo/organise/plan/",
    ):
        assert client.get(address).status_code == 403
    sent = {"file": SimpleUploadedFile("model.json", model), "score": 0.8, "tokens": 9000}
    assert "Predicted interval" in client.post("/models/saved/", sent).text

    client.logout()
    summary = client.get("/tasks/demo/reliability/").text
    assert "This test set of about 1,200 tokens" in summary
    assert "&lt;i&gt;why" in summary
    assert SECRET_TYPE not in summary
    (address,) = re.findall(r'href="(/models/demo-[^"]+)"', client.get("/models/").text)
    assert "How much data it takes" in client.get(address, {"score": 0.8}).text
    assert client.get(f"{address}model.json").status_code == 200


def test_a_published_models_page_predicts_or_names_its_range(client, db):
    page = client.get("/models/ner-f1/", {"score": 0.9298, "tokens": 4171, "tags": 4}).text
    assert "±2.06" in page
    assert (
        "1,000 to 20,000. The equation" in client.get("/models/ner-f1/", {"score": 0.9, "tokens": 10**6}).text
    )
    scaled = {"score": 0.9, "size": 0.06731, "substitution_share": 0.35}
    assert "±6.08" in client.get("/models/spelling-suggestion-adequacy/", scaled).text
    refused = client.get("/models/spelling-lexical-f1/").text
    assert "not offered" in refused
    assert "Predict and plan" not in refused


@pytest.fixture
def study(task, organiser, run_jobs):
    """Of two systems that are far apart."""
    Task.objects.update(seed=1)
    send(task, "team-a", 0.9)
    send(task, "team-b", 0.6)
    run_jobs()
    started = task_studies.start_study(Viewer.of(organiser, task))
    run_jobs()
    return started.id


@pytest.mark.parametrize("recorded", [True, False])
def test_a_summary_stops_judging_a_ranking_that_has_changed(client, task, study, run_jobs, recorded):
    if not recorded:
        Study.objects.update(evaluation_ids=None)
    page = words(client.get("/tasks/demo/reliability/"))
    assert "every pair of systems can be told apart" in page
    assert re.search(r"held for \d+% of the systems' scores on \d+ hidden units", page)
    tie = send(task, "team-b", 0.9, seed=1)
    run_jobs()
    page = words(client.get("/tasks/demo/reliability/"))
    assert "have changed since this study" in page
    assert "every pair" not in page
    assert "Pairs told apart" not in page
    assert "every pair" not in client.get("/api/v1/tasks/demo/reliability/").text
    assert "of earlier entries" in client_of("organiser").get(f"/tasks/demo/organise/studies/{study}/").text
    entries.withdraw(make_user("team-b"), tie.pk)
    assert "every pair" in client.get("/tasks/demo/reliability/").text


def test_a_model_of_a_corrected_gold_is_marked_and_its_link_says_why(client, study, organiser, run_jobs):
    viewer = Viewer.of(organiser, "demo")
    address = f"/models/{library.publish_model(viewer, study).name}/"
    assert "earlier gold" not in client.get("/models/").text
    gold = gold_file()
    corrected = Source(gold.name, gold.data.replace(b"B-LOC", b"B-PER", 1))
    gold_versions.set_gold(viewer, GoldFiles(corrected), reason="One label was wrong.")
    run_jobs()
    assert "earlier gold" in client.get("/models/").text
    page = client.get(address).text
    assert "This model is of an earlier gold" in page
    source = client.get(html.unescape(re.search(r'href="([^"]+/reliability/[^"]+)"', page)[1])).text
    assert "The last study is out of date" in source
    assert "No study has been run" not in source


def test_links_between_studies_and_plans_keep_the_chosen_leaderboard(db):
    make_task(text=THREE_PHASES)
    organiser = client_of("organiser")
    for page in ("reliability/", "organise/studies/", "organise/plan/"):
        text = organiser.get(f"/tasks/demo/{page}?phase=dev&track=tags").text
        queries = re.findall(
            r'href="/tasks/demo/(?:reliability|organise/studies|organise/plan)/([^"]*)"', text
        )
        assert set(queries) == {"?phase=dev&amp;track=tags"}
