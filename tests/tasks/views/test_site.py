"""The front page, error pages, and the pieces that all pages share."""

import re
from datetime import UTC, datetime

import pytest
from django.template.loader import render_to_string
from django.test import Client

from evalsite.reports.templating import TEMPLATES
from tasks.models import Task
from tasks.templatetags import ui
from tests.tasks.builders import make_task
from tests.tasks.views.pages import client_of, words


def test_the_front_page_lists_drafts_to_their_organisers_alone(client, db):
    assert "No task is published yet" in words(client.get("/"))
    make_task(extra="draft: true\n")
    assert "Synthetic entities" not in words(client.get("/"))
    assert "Synthetic entities" in words(client_of("organiser").get("/"))
    assert client.get("/tasks/demo/").status_code == 404


def test_searching_for_tasks(client, task):
    assert "Synthetic entities" in words(client.get("/?search=synth&page=x"))
    assert "No task has that in its title" in words(client.get("/?search=%00zzz"))


def test_an_expired_form_says_what_to_do(db):
    page = Client(enforce_csrf_checks=True).post("/accounts/login/")
    assert (page.status_code, "reload the page" in words(page)) == (403, True)


@pytest.mark.parametrize("status", [400, 403, 404, 409, 413, 429, 500])
def test_error_pages_need_no_request_and_no_database(status):
    assert "See all tasks" in render_to_string(f"{status}.html")


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "[a](javascript:alert(1))",
        '![a](x "" onload=x)',
    ],
)
def test_markdown_runs_nothing(text):
    assert not re.search(r'<script|<img[^>]* on|href="javascript', ui.markdown(text))


def test_markdown_headings_sit_below_the_title():
    assert ui.markdown("# One\n## Two").split() == ["<h2>One</h2>", "<h3>Two</h3>"]
    assert ui.markdown("## Two").strip() == "<h2>Two</h2>"


def test_a_deadline_is_spelled_in_the_tasks_zone():
    shown = ui.deadline(datetime(2027, 3, 16, 11, 59, tzinfo=UTC), Task(time_zone="AoE"))
    assert (
        shown == '<time datetime="2027-03-15T23:59:00-12:00" data-offset="-720">15 Mar 2027, 23:59 AoE</time>'
    )


def test_no_hosted_template_has_what_the_content_security_policy_blocks():
    blocked = re.compile(r'<style|\sstyle="[^"]*:|<script(?![^>]* src=)|\son[a-z]+="|(src|href)="https?://')
    hosted = [path for path in TEMPLATES.rglob("*.html") if "reports" not in path.parts]
    assert len(hosted) > 50
    assert [path.name for path in hosted if blocked.search(path.read_text())] == []
