"""Naming a team, extending a deadline and moving a person, through the command."""

import evalsite
from tests.tasks import builders

SLUG = "teams-by-command"


def test_a_team_is_named_given_time_and_given_a_member(embedded_service, tmp_path):
    service = embedded_service
    organiser = service.create_user("teams-organiser", "--organiser")
    early, late = service.create_users(["teams-early", "teams-late"])
    (tmp_path / "gold.conll").write_bytes(builders.gold_file().data)
    (tmp_path / "task.yaml").write_text(builders.SMALLEST.format(slug=SLUG))
    host = evalsite.Client(service.url, organiser)
    host.create_task(tmp_path / "task.yaml")
    host.edit_phase(SLUG, "main", closes_at="2098-01-01")
    founder = evalsite.Client(service.url, early)
    founder.enter(SLUG)

    entered = service.run("enter", SLUG, "--anonymous", "--team", "Lab", token=early)
    assert "Your team is Lab, and is anonymous." in entered.stdout
    extended = service.run("task", "extend", SLUG, "main", "teams-late", "2099-01-01", token=organiser)
    assert "teams-late may submit until 2099" in extended.stdout
    tried = service.run("task", "move", SLUG, "teams-late", "lab", "--dry-run", token=organiser)
    assert "Their extension does not come along" in tried.stdout
    assert founder.team(SLUG)["members"] == ["teams-early"]
    service.run("task", "move", SLUG, "teams-late", "lab", token=organiser)
    assert evalsite.Client(service.url, late).team(SLUG)["members"] == ["teams-early", "teams-late"]
    founder.remove_member(SLUG, "teams-late")
    assert founder.team(SLUG)["members"] == ["teams-early"]


def test_the_command_says_that_a_team_is_unranked_and_its_advice_undoes_that(embedded_service, tmp_path):
    service = embedded_service
    (tmp_path / "gold.conll").write_bytes(builders.gold_file().data)
    (tmp_path / "mine.conll").write_bytes(builders.system_file().data)
    token = service.create_user("unranked-organiser", "--organiser")
    service.create_task(token, slug="unranked", technology="ner", gold=tmp_path / "gold.conll")

    sent = service.run("submit", "unranked", tmp_path / "mine.conll", "--contrastive", "--wait", token=token)
    assert "now unranked" in sent.stderr
    assert "`evalsite primary`" in service.run("submissions", "unranked", token=token).stderr
    client = evalsite.Client(service.url, token)
    service.run("primary", str(client.submissions("unranked")[0]["id"]), token=token)
    assert [row["rank"] for row in client.leaderboard("unranked")["rows"]] == [1]
