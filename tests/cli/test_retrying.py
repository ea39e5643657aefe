"""Failed submissions at publishing, through the command, the client and the REST API."""

import pytest

import evalsite
from tests.tasks import builders


def test_an_organiser_retries_failed_submissions_or_leaves_them_out(embedded_service, tmp_path):
    service = embedded_service
    token = service.create_user("retrying-organiser", "--organiser")
    (team,) = service.create_users(["retrying-team"])
    organiser = evalsite.Client(service.url, token)
    (tmp_path / "gold.conll").write_bytes(builders.gold_file().data)
    (tmp_path / "task.yaml").write_text(builders.SMALLEST.format(slug="retrying"))
    organiser.create_task(tmp_path / "task.yaml")
    sent = service.submit("retrying", team, builders.system_file().data)

    def fail():
        assert service.result(sent, team)["status"] == "scored"
        service.wait_until_idle()
        service.sql(f"UPDATE tasks_evaluation SET status = 'failed' WHERE submission_id = {sent}")

    def organise(command, *options):
        return service.run("task", command, "retrying", "main", *options, token=token).stdout

    fail()
    organiser.close_phase("retrying", "main")
    with pytest.raises(evalsite.InputError, match=f"could not be scored: Submission {sent} "):
        organiser.publish_results("retrying", "main")
    assert f"Submission {sent} is queued again." in organise("retry")
    fail()
    assert "are published" in organise("publish-results", "--leave-out-failed")
    assert "left out 1 submission" in service.http.get("/tasks/retrying/leaderboard/").text
    assert organiser.retry_failed("retrying", "main") == {"queued": [sent], "over_quota": []}
