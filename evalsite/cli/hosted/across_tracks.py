"""Commands that read results across a task's tracks, and set two results side by side."""

from typing import Annotated

import typer

import evalsite
from evalsite.cli.hosted import tables
from evalsite.cli.hosted.options import Page, PageSize, Phase, Search, Task, page_note
from evalsite.cli.options import AsJson
from evalsite.cli.output import print_json, say, warn_notes

app = typer.Typer()

Subset = Annotated[str | None, typer.Option(help="The name of a subset of the tracks.")]


@app.command()
def matrix(
    task: Task,
    phase: Phase = None,
    subset: Subset = None,
    search: Search = None,
    page: Page = None,
    page_size: PageSize = None,
    as_json: AsJson = False,
) -> None:
    """Show every team's score in every track."""
    found = evalsite.Client().matrix(
        task, phase=phase, subset=subset, search=search, page=page, page_size=page_size
    )
    if as_json:
        print_json(found)
        return
    if found["rows"]:
        for table in tables.matrix_tables(found):
            say(f"{table.to_text()}\n")
        say("A star marks the systems that could be first in a track.")
    elif not found["hidden"]:
        say("No row was found." if search else "Nothing is scored yet.")
    warn_notes([page_note(found), found["hidden"], *found["notes"]])


@app.command()
def progress(task: Task, phase: Phase = None, subset: Subset = None, as_json: AsJson = False) -> None:
    """Show your team's overall score after each of its uploads."""
    found = evalsite.Client().progress(task, phase=phase, subset=subset)
    if as_json:
        print_json(found)
        return
    if found["steps"]:
        say(tables.progress_table(found).to_text())
    elif not found["hidden"]:
        say("Your team has no scores here yet.")
    warn_notes([found["hidden"]])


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
