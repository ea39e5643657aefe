"""What the commands print of an upload for several tracks, and how they tell it from one submission."""

from typing import Annotated, Any

import typer

import evalsite
from evalsite.cli.hosted.tables import upload_table
from evalsite.cli.output import say, warn, warn_notes
from evalsite.common.errors import InputError, Problem, refuse_any
from evalsite.reports.tables import Table

WholeUpload = Annotated[
    bool | None,
    typer.Option(
        "--whole-upload/--one-track", help="For all the tracks that it came with, or its own alone."
    ),
]


def means_whole_upload(client: "evalsite.Client", number: int, whole: bool | None) -> bool:
    """An upload has the number of its first submission, so that number alone does not tell."""
    if whole is None:
        submission = client.submission(number)
        if submission["upload"] == number:
            cause = f"{number} is an upload, and also its submission for the track {submission['track']}."
            raise InputError(cause, "Add --whole-upload or --one-track.")
    return bool(whole)


def count_ended(upload: dict[str, Any]) -> tuple[int, int]:
    """How many of its submissions have a result, and how many it has."""
    statuses = [line["status"] for line in upload["tracks"] if line["submission"]]
    return sum(status not in ("queued", "running") for status in statuses), len(statuses)


def print_upload(upload: dict[str, Any]) -> None:
    say(f"Upload {upload['id']} arrived at {upload['received_at']}.")
    say(upload_table(upload).to_text())
    notes = []
    for line in upload["tracks"]:
        if submission := line["submission"]:
            notes.append(submission["scores_hidden"])
        if line["score"]:
            notes.append(part_note(submission))
    warn_notes(dict.fromkeys(notes))


def part_note(submission: dict[str, Any]) -> str:
    if submission["part"] == "whole":
        return ""
    return f"These scores are from the {submission['part']} part of the test set."


def print_check(check: dict[str, Any]) -> None:
    rows = [(line["track"], line["status"]) for line in check["tracks"]]
    say(Table.of(("Track", "Format"), rows).to_text())
    say("The format is right. Nothing was submitted." if check["valid"] else "Nothing was submitted.")


def report_faults(result: dict[str, Any]) -> None:
    """For an upload or its check. A stray file is an error only where some track has no file."""
    lines = result["tracks"]
    for line in lines:
        for warning in (line.get("submission") or line).get("warnings", []):
            warn(f"Warning: {line['track']}: {warning}")
    # One problem for each track, so that the list names them all.
    problems = [Problem(**line["problems"][0]) for line in lines if line["problems"]]
    unplaced = [Problem(**problem) for problem in result["unplaced"]]
    if any(line["status"] == "missing" for line in lines):
        problems += unplaced
    else:
        for problem in unplaced:
            warn(f"Warning: {problem}")
    if result.get("status") == "failed":
        raise ConnectionError("\n".join(map(str, problems)))
    refuse_any(problems)
