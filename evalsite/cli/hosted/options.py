"""What the commands that talk to a service share."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import evalsite
from evalsite.cli.output import warn

Task = Annotated[str, typer.Argument(metavar="TASK", help="The task's slug.")]
Phase = Annotated[str | None, typer.Option(help="The phase's slug, where there is a choice.")]
Track = Annotated[str | None, typer.Option(help="The track's slug, where there is a choice.")]
SubmissionId = Annotated[int, typer.Argument(metavar="ID", help="As `evalsite submissions` lists it.")]
Page = Annotated[int | None, typer.Option(min=1, help="Only this page of the rows; by default, all of them.")]
PageSize = Annotated[int | None, typer.Option(min=1, help="The rows on a page; by default, 250.")]
Search = Annotated[str | None, typer.Option(help="Only rows with this in the team's or the system's name.")]
Out = Annotated[Path | None, typer.Option("--out", help="Where to save it; by default, standard output.")]


def require_track(client: "evalsite.Client", task: str, track: str | None) -> None:
    """For a command whose endpoint would take the first track."""
    if track:
        return
    slugs = [each["slug"] for each in client.tracks(task)]
    if len(slugs) > 1:
        if client.task(task)["overall_ranking"]:
            slugs.insert(0, "overall")
        raise evalsite.InputError(
            "Say which track this is for.", f"Add --track with one of: {', '.join(slugs)}."
        )


def page_note(listing: dict[str, Any]) -> str | None:
    """For a leaderboard or a matrix."""
    page = listing.get("page")
    return f"This is page {page['number']} of {page['pages']}." if page else None


def deliver(content: bytes, out: Path | None) -> None:
    """`Client` has saved it already if there is an `out`."""
    if out is None:
        sys.stdout.buffer.write(content)
    else:
        warn(f"Saved {out}.")
