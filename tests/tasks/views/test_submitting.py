import pytest

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import Submission
from tasks.services.setup import phases
from tests.tasks.builders import SECRET_TYPE, THREE_PHASES, make_task, send, system_file
from tests.tasks.views.pages import client_of, poll, poll_address, post, row_names, upload, words

SUBMIT = "/tasks/demo/submit/"
BAD = Source("bad.conll", system_file().data.replace(b"\tO\n", b"\tnonsense\n", 2))


@pytest.fixture
def member(db):
    return client_of("team-a")


def submit(client, source=None, **fields):
    return client.post(
        SUBMIT, {"place": "main/main", "file": upload(source or system_file()), **fields}, follow=True
    )


def test_a_visitor_is_sent_to_sign_in(client, task):
    for address in (
        SUBMIT,
        "/tasks/demo/input/",
        "/tasks/demo/team/",
        "/tasks/demo/submissions/",
        "/account/",
    ):
        assert client.get(address).url == f"/accounts/login/?next={address}"


def test_the_input_and_the_sample_hold_no_answers_and_the_sample_is_valid(member, task):
    text, sample = (member.get(f"/tasks/demo/{name}/").getvalue() for name in ("input", "sample"))
    assert b"w0\n" in text
    assert b"B-" not in text + sample
    assert "The format is right" in words(submit(member, Source("sample", sample), check=""))


def test_a_submission_goes_from_the_queue_to_its_result(member, task, run_jobs):
    send(task, "team-b")
    page = submit(member, name="first try", link="example.org/paper")
    assert "Number 2 in the queue" in words(page)
    assert 'http-equiv="refresh"' in page.text
    assert poll(member, poll_address(page)).status_code == 204
    run_jobs()
    result = poll(member, poll_address(page))
    assert "first try Primary" in words(result)
    assert "95% interval" in words(result)
    assert "hx-get" not in result.text
    assert 'href="https://example.org/paper"' in result.text


def test_a_script_is_told_where_to_go(member, task):
    fields = {"place": "main/main", "file": upload(system_file())}
    response = member.post(SUBMIT, fields, headers={"HX-Request": "true"})
    assert response.status_code == 200
    assert response["HX-Redirect"] == f"/submissions/{Submission.objects.get().pk}/"


def test_an_invalid_file_lists_its_problems(member, task, run_jobs):
    address = submit(member, BAD).redirect_chain[0][0]
    run_jobs()
    text = words(member.get(address))
    first = (
        BAD.data.decode()
        .splitlines()
        .index(next(x for x in BAD.data.decode().splitlines() if "nonsense" in x))
    )
    assert f"Line {first + 1} 'nonsense'" in text
    assert "cost no quota" in text
    assert SECRET_TYPE not in text


def test_a_format_check_stores_nothing(member, task):
    assert "This file would be refused" in words(submit(member, BAD, check=""))
    assert "Nothing has been submitted yet" in words(submit(member, check=""))
    assert not Submission.objects.exists()


def test_format_checks_are_limited(member, task, settings):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"format_check": 1}
    # Three, since the minute may turn between two of them.
    assert any("too many files" in words(submit(member, check="")) for _ in range(3))


def test_sending_twice_makes_one_submission(member, task):
    submit(member)
    assert "You had sent this file already" in words(submit(member))
    assert Submission.objects.count() == 1


def test_a_refusal_keeps_what_was_typed(member):
    make_task(extra="daily_quota: 1\n")
    submit(member)
    page = submit(member, system_file(seed=1), description="A long description")
    assert "used its 1 submission for today" in words(page)
    assert "A long description</textarea>" in page.text


def test_a_form_left_open_past_the_deadline_says_so(member, task, organiser):
    phases.close_phase(Viewer.of(organiser, task))
    assert "closed at" in words(submit(member))
    assert not Submission.objects.exists()


def test_several_tracks_need_a_choice(member):
    make_task(text=THREE_PHASES)
    text = words(member.get(SUBMIT))
    assert "Submit to All tracks · Test Entities · Test Chunks · Test System output" in text
    assert "This field is required" in words(submit(member, place=""))
    submit(member, place="test/ner")
    assert str(Submission.objects.get().leaderboard) == "Entities, Test"


def test_a_blind_submission_shows_no_score(member, run_jobs):
    task = make_task(extra="blind: true\n")
    sent = [send(task, seed=seed) for seed in range(2)][-1]
    run_jobs()
    assert "Accepted and scored" in words(member.get(f"/submissions/{sent.pk}/"))
    history = member.get("/tasks/demo/submissions/")
    assert words(history).count("Not shown yet") == 2
    assert "Progress" not in history.text


def test_the_history_charts_progress_upwards(member, task, run_jobs):
    for quality in (0.5, 0.7, 0.9):
        send(task, quality=quality)
    run_jobs()
    (chart,) = member.get("/tasks/demo/submissions/").context["charts"]
    heights = [float(point["y"].value.rstrip("%")) for point in chart["points"]]
    assert 100 > heights[0] > heights[1] > heights[2] > 0


def test_a_team_chooses_marks_and_withdraws(client, member, task, run_jobs):
    older, newer = (
        send(task, quality=quality, name=name) for quality, name in ((0.9, "older"), (0.5, "newer"))
    )
    run_jobs()

    def change(sent, what):
        post(member, f"/submissions/{sent.pk}/change/", change=what)
        return words(client.get("/tasks/demo/leaderboard/"))

    assert "newer" not in change(older, "primary")
    assert "Contrastive runs, not ranked – team-a newer" in change(newer, "contrastive")
    assert "older" not in change(older, "withdraw")
    assert "was withdrawn" in post(member, f"/submissions/{older.pk}/change/", change="primary")
    change(newer, "ordinary")
    assert row_names(client.get("/tasks/demo/leaderboard/")) == ["team-a"]


def test_a_submission_is_its_teams_alone(member, task, run_jobs):
    sent = send(task)
    run_jobs()
    address = f"/submissions/{sent.pk}/"
    assert member.get(address + "file/").getvalue() == system_file().data
    assert member.get(address + "diagnosis/").status_code == 403
    assert member.post(address, {"ruling": "hide", "reason": "Mine."}).status_code == 403
    rival = client_of("team-b")
    assert [rival.get(address + part).status_code for part in ("", "file/", "diagnosis/")] == [404] * 3
    assert "no such submission" in post(rival, address + "change/", change="withdraw")
