"""A task with two tracks and three phases, from its creation to the table for its paper."""

import re

from evalsite.scoring.files.sources import Source
from tests.tasks.builders import gold_file, system_file

TASK = "/tasks/campaign/"
TRACKS = {"Entities": "entities", "Chunks": "chunks"}
# The corpus of each phase. Post-evaluation uses the test's.
PHASES = {"Development": 1, "Test": 0, "Post-evaluation": 0}


def set_up(organiser):
    organiser.follow("New task").fill({"Title": "A synthetic campaign", "Short name": "campaign"})
    organiser.press("Create the task").follow("Settings")
    settings = {
        "Time zone": "AoE",
        "Terms": "Use no **test** data.",
        "Organisers approve": True,
        "Also rank": True,
    }
    organiser.fill(settings).press("Save").follow("Tracks, phases, gold")
    for title, slug in TRACKS.items():
        organiser.follow("Add a track").fill({"Title": title, "Short name": slug, "What is scored": ["ner"]})
        organiser.press("Save")
    for fields in (
        {"Title": "Development", "Short name": "dev"},
        {
            "Title": "Test",
            "Short name": "test",
            "Opens": "2020-01-01T00:00",
            "Deadline": "2099-03-15T23:59",
            "Blind": True,
        },
        {"Title": "Post-evaluation", "Short name": "post", "Opens": "2020-02-01T00:00"},
    ):
        organiser.follow("Add a phase").fill(fields).press("Save")
    for phase, corpus in PHASES.items():
        for track in TRACKS:
            organiser.follow(f"Add the gold for {track}, {phase}").fill({"Gold file": gold_file(corpus)})
            organiser.press("Upload the gold").sees("checked and stored").follow("All tracks and phases")
    organiser.follow("Dashboard").press("Publish the task").sees("The task is published")


def submit(member, track, phase, quality):
    member.follow("Submit").fill({"Submit to": [f"{track} · {phase}"]})
    member.fill({"System output": system_file(quality, corpus=PHASES[phase]), "System name": f"{track} & co"})
    return member.press("Submit")


def test_a_shared_task_from_creation_to_the_latex_table(person, embedded_service):
    embedded_service.create_user("chair", "--organiser")
    organiser = person().sign_in("chair")
    set_up(organiser)

    teams = {"Alpha": 0.95, "Beta_2": 0.7, "Gamma": 0.4}
    members = {}
    for name in teams:
        member = members[name] = person(timezone_id="Asia/Tokyo").sign_up(f"{name}-member", TASK)
        member.sees("15 Mar 2099, 23:59 AoE (your time: 16 Mar 2099, 20:59")
        member.follow("Enter the task").fill({"Team name": name, "I accept": True})
        if name == "Gamma":
            member.fill({"Stay anonymous": True})
        member.press("Enter").sees("have not approved")
        organiser.follow("Participants").press("Approve").sees(f"{name}-member is approved")

    members["Alpha"].follow("Team").fill({"User name": "chair"}).press("Invite").sees("chair Invited")
    members["Alpha"].press("Cancel invitation").follow("Submit")
    members["Alpha"].fill(
        {"Submit to": ["Entities · Development"], "System output": Source("bad.txt", b"w0\tnonsense\n")}
    )
    members["Alpha"].press("Only check the format").sees("This file would be refused")
    for name, quality in teams.items():
        submit(members[name], "Entities", "Development", quality).sees("95% interval")
    members["Alpha"].follow("See the leaderboard").sees_rows(["Alpha", "Beta_2", re.compile("Anonymous")])

    for name, quality in teams.items():
        for track in TRACKS:
            submit(members[name], track, "Test", quality).sees("This phase is blind")
    waiting = members["Beta_2"].follow("See the leaderboard").sees("Scores are not shown yet")

    organiser.follow("Results and exports")
    test_phase = organiser.main.get_by_role("region", name="Test")
    test_phase.get_by_role("button", name="Close it now").click()
    organiser.press("Publish the results").sees("The results are published")
    waiting.sees_rows(list(teams)).follow("Overall").sees("across the tracks").sees_rows(list(teams))
    score = waiting.follow("Entities").sees("F1").main.locator("tbody .score b").first.inner_text()

    table = organiser.download(test_phase.get_by_role("link", name="LaTeX").first).decode()
    assert re.search(rf"Alpha.*Entities \\& co.*{score}.*Beta\\_2.*Gamma", table, re.DOTALL)
    submit(members["Gamma"], "Chunks", "Post-evaluation", 0.8).sees("95% interval")
