"""Account mail and announcements, against a local SMTP server."""

import email
import email.policy
import socket
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from django.contrib.auth.models import User
from django.utils import timezone

from evalsite.common.errors import InputError
from tasks.disclosure import Viewer
from tasks.jobs.queue import retry_failed
from tasks.jobs.sweeper import sweep
from tasks.models import OutgoingMail
from tasks.models.jobs import Job
from tasks.services.setup import announcements
from tests.processes.running import free_port
from tests.tasks import builders
from tests.tasks.views.pages import client_of, post, words


class Postbox:
    def __init__(self):
        self.received = []
        self.refusals_left = 0

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.refusals_left:
            self.refusals_left -= 1
            return "451 Try again later"
        self.received.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def postbox(settings, db):
    server = Controller(Postbox(), hostname="127.0.0.1", port=free_port(), ready_timeout=60)
    server.start()
    settings.MAIL_CONFIGURED = True
    settings.EMAIL_BACKEND = "tasks.operations.mail.QueueBackend"
    settings.EMAIL_HOST = server.hostname
    settings.EMAIL_PORT = server.port
    yield server.handler
    server.stop()


def entered_task(*names):
    task = builders.make_task(extra="contact: chairs@example.org\n")
    for name in names:
        builders.send(task, name)
        User.objects.filter(username=name).update(email=f"{name}@example.org")
    return Viewer.of(builders.make_user("organiser"), task)


def test_an_announcement_is_shown_and_mailed_once_to_each_participant(postbox, client, run_jobs):
    entered_task("team-a", "team-b")
    organiser = client_of("organiser")
    for _ in range(2):
        post(organiser, "/tasks/demo/organise/announcements/", title="More time <b>", text="Until **June**.")
    assert postbox.received == []
    run_jobs("mail")
    assert [mail["To"] for mail in postbox.received] == ["team-a@example.org", "team-b@example.org"]
    first = postbox.received[0]
    assert (first["Subject"], first["Reply-To"]) == ("[demo] More time <b>", "chairs@example.org")
    assert not OutgoingMail.objects.exists()
    page = words(client.get("/tasks/demo/"))
    assert all(text in page for text in ("More time <b>", "Until June.", "chairs@example.org"))


def test_an_announcement_that_holds_the_gold_is_neither_shown_nor_mailed(postbox):
    organiser = entered_task("team-a")
    with pytest.raises(InputError, match="holds the gold"):
        announcements.announce(organiser, "Data", builders.gold_file().data.decode()[:9_000])
    assert not announcements.list_announcements(organiser).exists()
    assert not OutgoingMail.objects.exists()


def test_a_password_reset_outlasts_a_server_that_refuses_at_first(postbox, client, run_jobs):
    entered_task("team-a")
    postbox.refusals_left = 4
    client.post("/accounts/password/reset/", {"email": "team-a@example.org"})
    assert run_jobs("mail") == 5
    [mail] = postbox.received
    assert "/accounts/password/reset/key/" in mail.get_content()


def test_the_operator_reads_a_refusal_in_the_servers_words(postbox, run_jobs):
    postbox.refusals_left = 100
    announcements.announce(entered_task("team-a", "gone"), "More time")
    run_jobs("mail")
    page = words(client_of("operator", operator=True).get("/operator/"))
    assert "team-a@example.org could not be sent: the server answered 451 Try again later" in page
    assert "gone@example.org could not be sent: the server answered 550 No such user" in page


def test_the_operator_sees_mail_that_a_hanging_server_never_took_and_retries_it(postbox, settings, run_jobs):
    organiser = entered_task("team-a")
    working_port = settings.EMAIL_PORT
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.EMAIL_PORT = silent.getsockname()[1]
        settings.EMAIL_TIMEOUT = 0.05
        announcements.announce(organiser, "More time")
        run_jobs("mail")
    assert Job.objects.get(kind="mail").state == Job.State.FAILED
    page = words(client_of("operator", operator=True).get("/operator/"))
    assert "“[demo] More time” to team-a@example.org could not be sent" in page
    settings.EMAIL_PORT = working_port
    settings.EMAIL_TIMEOUT = 30
    retry_failed()
    run_jobs("mail")
    assert len(postbox.received) == 1


@pytest.fixture
def refused_reset(postbox, client, run_jobs):
    """The job of a password reset that the server refused every time."""
    entered_task("team-a")
    postbox.refusals_left = 100
    client.post("/accounts/password/reset/", {"email": "team-a@example.org"})
    assert run_jobs("mail") == 6
    return Job.objects.get(kind="mail", state=Job.State.FAILED)


def test_the_operator_discards_refused_mail_and_never_sees_its_link(refused_reset):
    operator = client_of("operator", operator=True)
    page = operator.get("/operator/").text
    assert "Try again later" in page
    assert "reset/key" not in page
    discard = f"/operator/discard/{refused_reset.pk}/"
    assert discard in page
    assert "will not be sent" in post(operator, discard)
    assert not OutgoingMail.objects.exists()
    assert "deleted already" in post(operator, discard)
    assert retry_failed() == 0


def test_mail_that_is_being_retried_is_not_discarded_from_an_old_page(refused_reset):
    retry_failed()
    post(client_of("operator", operator=True), f"/operator/discard/{refused_reset.pk}/")
    assert OutgoingMail.objects.exists()


@pytest.mark.parametrize(("hours", "kept"), [(71, True), (73, False)])
def test_refused_mail_expires_after_three_days(refused_reset, hours, kept):
    Job.objects.update(finished_at=timezone.now() - timedelta(hours=hours))
    sweep()
    assert OutgoingMail.objects.exists() is kept
    assert Job.objects.filter(kind="mail").exists() is kept
