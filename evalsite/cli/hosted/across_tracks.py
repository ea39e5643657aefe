"""Commands that read results across a task's tracks, and set two results side by side."""

from typing import Annotated, Any

import typer

import evalsite
from evalsite.cli.hosted.options import Phase, Task
from evalsite.cli.options import AsJson
from evalsite.cli.output import print_json, print_table, say, warn_notes
from evalsite.common.scales import read_scale
from evalsite.reports.scores import ShownScore

app = typer.Typer()

Subset = Annotated[str | None, typer.Option(help="The name of a subset of the tracks.")]
# So that a table fits a terminal of 120 columns.
_ROOM = 70


@app.command()
def matrix(task: Task, phase: Phase = None, subset: Subset = None, as_json: AsJson = False) -> None:
    """Show every team's score in every track."""
    found = evalsite.Client().matrix(task, phase=phase, subset=subset)
    if as_json:
        print_json(found)
        return
    rows = found["rows"]
    if rows:
        for columns in _parts(found["columns"]):
            _print_part(found, columns)
        say("A star marks the systems that could be first in a track.")
    elif not found["hidden"]:
        say("Nothing is scored yet.")
    warn_notes(filter(None, [found["hidden"], *found["notes"]]))


@app.command()
def progress(task: Task, phase: Phase = None, subset: Subset = None, as_json: AsJson = False) -> None:
    """Show your team's overall score after each of its uploads."""
    found = evalsite.Client().progress(task, phase=phase, subset=subset)
    if as_json:
        print_json(found)
        return
    rows = []
    for step in found["steps"]:
        value = interval = ""
        if step["overall"]:
            value, interval, _ = ShownScore.of(step["overall"], read_scale(found["overall"]["scale"])).cells
        sent = step["received_at"][:16].replace("T", " ")
        rows.append((sent, step["name"], f"{step['tracks']} of {len(found['columns'])}", value, interval))
    if rows:
        print_table(("Sent (UTC)", "System", "Tracks", "Overall", "95% interval"), rows, numbers={2, 3, 4})
    elif not found["hidden"]:
        say("Your team has no scores here yet.")
    warn_notes(filter(None, [found["hidden"]]))


@app.command("head-to-head")
def head_to_head(
    task: Task,
    a: Annotated[int, typer.Argument(metavar="A", help="A submission's id.")],
    b: Annotated[int, typer.Argument(metavar="B", help="Another's.")],
    phase: Phase = None,
    track: Annotated[
        str | None, typer.Option(help="`overall` or `overall:NAME` compares their rows across the tracks.")
    ] = None,
    metric: Annotated[str | None, typer.Option(help="By default, the one that ranks.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say whether one result is better than another."""
    found = evalsite.Client().head_to_head(task, a, b, phase=phase, track=track, metric=metric)
    if as_json:
        print_json(found)
    else:
        say(found["explanation"])


def _parts(columns: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    parts: list[list[dict[str, Any]]] = []
    room = 0
    for column in columns:
        width = max(len(column["key"]), len("100.00*")) + 2
        if width > room:
            parts.append([])
            room = _ROOM
        parts[-1].append(column)
        room -= width
    return parts


def _print_part(found: dict[str, Any], columns: list[dict[str, Any]]) -> None:
    header = ["Team", "System"]
    lines = [[row["team"], row["name"]] for row in found["rows"]]
    if found["overall"]:
        header = ["Rank", *header, "Overall"]
        scale = read_scale(found["overall"]["scale"])
        for line, row in zip(lines, found["rows"], strict=True):
            line.insert(0, row["rank"] or "-")
            line.append(scale.display_score(row["overall"]) if row["rank"] else "-")
    numbers = set(range(header.index("System") + 1, len(header) + len(columns)))
    for column in columns:
        slug = column["key"]
        header.append(slug)
        scale = read_scale(column["scale"])
        for line, row in zip(lines, found["rows"], strict=True):
            star = "*" if slug in row["could_be_first"] else ""
            line.append(
                star + scale.display_score(row["scores"][slug]["value"]) if slug in row["scores"] else "-"
            )
    print_table(header, lines, numbers=numbers)
    say("")
