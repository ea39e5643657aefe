"""`evalsite task`: an organiser's commands. They go to EVALSITE_URL, as the user of EVALSITE_TOKEN."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import evalsite
from evalsite.cli.hosted.options import Out, Phase, Task, Track, deliver, require_track
from evalsite.cli.options import AsJson, DocumentsFile, ReferenceFiles
from evalsite.cli.output import print_json, progress_bar, say, warn, warn_notes
from evalsite.common.errors import counted
from evalsite.reports.tables import Table

tasks = typer.Typer(help="Create and run tasks on a service.", no_args_is_help=True, rich_markup_mode=None)
app = typer.Typer()
app.add_typer(tasks, name="task")

TaskFile = Annotated[
    Path, typer.Argument(metavar="FILE", help="The task.yaml. Paths in it are relative to it.")
]
PhaseSlug = Annotated[
    str, typer.Argument(metavar="PHASE", help="The phase's slug; `main` in the smallest task.")
]
Zip = Annotated[Path, typer.Option("--out", help="Where to save the zip.")]
Reason = Annotated[str, typer.Option(help="For the audit log.")]
PublicReason = Annotated[
    str, typer.Option(help="Why the gold changes. Everyone reads it on the leaderboard.")
]
Side = Literal["file", "task"]
Format = Literal["csv", "json", "tex", "svg", "pdf", "txt", "bib"]
Content = Literal["ranking", "matrix", "intervals", "pairs", "method"]
_DEFAULT_FORMATS = {"intervals": "svg", "pairs": "svg", "method": "txt"}


@tasks.command()
def create(file: TaskFile, as_json: AsJson = False) -> None:
    """Create a task from its task.yaml."""
    _refuse_bundle(file)
    client = evalsite.Client()
    with progress_bar():
        task = client.create_task(file)
    _print_task(client, task, "Created", as_json)


@tasks.command()
def convert(
    bundle: Annotated[Path, typer.Argument(metavar="BUNDLE", help="The bundle's zip, or its folder.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for task.yaml and its files.")],
    as_json: AsJson = False,
) -> None:
    """Turn a Codabench or CodaLab bundle into a task.yaml. It needs no service, and runs nothing."""
    converted = evalsite.convert_bundle(bundle, out)
    if as_json:
        print_json({"task_file": str(converted.task_file), "left_out": converted.left_out})
        return
    say(f"Wrote {converted.task_file}.")
    if converted.left_out:
        say("\nLeft out:")
        say("\n".join(f"- {sentence}" for sentence in converted.left_out))
    say(f"\nCheck it, and then run:\n  evalsite task create {converted.task_file}")
    say(f"  evalsite scorer {converted.task_file}")


@tasks.command()
def update(
    file: TaskFile,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would change.")] = False,
    prefer: Annotated[
        Side | None, typer.Option(help="Which side wins where the file would undo a change to the task.")
    ] = None,
    reason: PublicReason = "",
    as_json: AsJson = False,
) -> None:
    """Apply what has changed in task.yaml since it was last sent. A changed gold is rescored."""
    client = evalsite.Client()
    with progress_bar():
        task = client.update_task(file, dry_run=dry_run, prefer=prefer, reason=reason)
    if not as_json:
        _print_changes(task, dry_run)
    if as_json or not dry_run:
        _print_task(client, task, "Updated", as_json)
    elif task["conflicts"] and prefer != "file":
        say(
            "A conflict is refused. Make the file agree with the task, or add --prefer file or --prefer task."
        )


@tasks.command("list")
def list_tasks(as_json: AsJson = False) -> None:
    """List the tasks that you can see."""
    found = evalsite.Client().tasks()
    if as_json:
        print_json({"tasks": found})
    else:
        rows = [(task["slug"], task["title"], "draft" if task["draft"] else "") for task in found]
        say(Table.of(("Slug", "Title", ""), rows).to_text())


@tasks.command("correct-gold")
def correct_gold(
    task: Task,
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="The corrected gold.")],
    reason: PublicReason = "",
    documents: DocumentsFile = None,
    reference: ReferenceFiles = None,
    allow_invalid: Annotated[
        bool, typer.Option("--allow-invalid", help="Even if the scored submissions no longer fit.")
    ] = False,
    everywhere: Annotated[
        bool | None,
        typer.Option(
            "--everywhere/--only-here",
            help="Whether all that share the gold get it too. By default, they get a correction.",
        ),
    ] = None,
    phase: Phase = None,
    track: Track = None,
) -> None:
    """Replace a gold and rescore in place."""
    with progress_bar():
        version = evalsite.Client().correct_gold(
            task,
            gold,
            references=reference or (),
            documents=documents,
            reason=reason,
            allow_invalid=allow_invalid,
            everywhere=everywhere,
            phase=phase,
            track=track,
        )
    say(f"This is version {version['number']} of the gold. The leaderboard switches once all is rescored.")
    for sentence in version["sharing"]:
        say(sentence)


@tasks.command("set-input")
def set_input(
    task: Task,
    file: Annotated[Path, typer.Argument(metavar="INPUT", help="The test text, without its answers.")],
    everywhere: Annotated[
        bool,
        typer.Option("--everywhere/--only-here", help="Also wherever the same gold had the same input."),
    ] = True,
    phase: Phase = None,
    track: Track = None,
) -> None:
    """Add or replace the input that participants download. No score changes."""
    with progress_bar():
        handed = evalsite.Client().set_input(task, file, everywhere=everywhere, phase=phase, track=track)
    say(f"{handed['name']} is the input of {'; '.join(handed['leaderboards'])}.")
    warn_notes(handed["warnings"])


@tasks.command()
def approve(task: Task, usernames: Annotated[list[str], typer.Argument(metavar="USER...")]) -> None:
    """Approve people who have entered a task."""
    client = evalsite.Client()
    for username in usernames:
        say(f"{username} is {client.review(task, username)['status']}.")


@tasks.command()
def extend(
    task: Task,
    phase: PhaseSlug,
    team: Annotated[str, typer.Argument(metavar="TEAM", help="The team's name, or else a user's.")],
    until: Annotated[str, typer.Argument(metavar="DEADLINE", help="In the task's time zone.")],
    reason: Reason = "",
) -> None:
    """Give one team a later deadline."""
    client = evalsite.Client()
    team_id = _team_id(client, task, team) or client.team_for(task, team)["id"]
    extension = client.extend(task, phase, team_id, until, reason)
    say(f"{extension['team']} may submit until {extension['closes_at']}.")


@tasks.command()
def move(
    task: Task,
    username: Annotated[str, typer.Argument(metavar="USER")],
    team: Annotated[str, typer.Argument(metavar="TEAM", help="The team's name.")],
    withdraw_entries: Annotated[
        bool, typer.Option("--withdraw-entries", help="Withdraw the entries that cannot come along.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the outcome.")] = False,
) -> None:
    """Put a person in a team, such as an imported one."""
    client = evalsite.Client()
    team_id = _team_id(client, task, team)
    if team_id is None:
        raise evalsite.InputError(f"The task has no team {team!r}.", "Check the name on its leaderboard.")
    say("\n".join(client.preview_move(task, username, team_id)["outcome"]))
    if dry_run:
        say("Nobody was moved.")
        return
    client.move(task, username, team_id, withdraw_entries=withdraw_entries)
    say(f"{username} is now in {team}.")


def _team_id(client: "evalsite.Client", task: str, name: str) -> int | None:
    ids = {each["name"].casefold(): each["id"] for each in client.teams(task)}
    return ids.get(name.casefold())


@tasks.command()
def close(task: Task, phase: PhaseSlug) -> None:
    """End a phase now."""
    say(f"{evalsite.Client().close_phase(task, phase)['title']} is closed.")


@tasks.command()
def rescore(task: Task) -> None:
    """Give an older task's unmarked golds sharper intervals. Published results stay as they are."""
    boards = evalsite.Client().rescore(task)
    for board in boards:
        say(f"The track {board['track']} is being rescored in the phase {board['phase']}.")
    if not boards:
        say("No unpublished leaderboard of this task rests on blocks.")


@tasks.command()
def retry(
    task: Task,
    phase: PhaseSlug,
    upload: Annotated[int | None, typer.Option(help="Only those of this upload.")] = None,
) -> None:
    """Score a phase's failed submissions again."""
    client = evalsite.Client()
    if upload is None:
        retried = client.retry_failed(task, phase)
    else:
        found = client.upload(upload)
        if (found["task"], found["phase"]) != (task, phase):
            raise evalsite.InputError(f"Upload {upload} is of another task or phase.", "Check its number.")
        retried = client.retry_upload(upload)
    for submission in retried["queued"]:
        say(f"Submission {submission} is queued again.")
    for submission in retried["over_quota"]:
        say(f"Submission {submission} stays failed: its team's quota is spent.")
    if not retried["queued"] and not retried["over_quota"]:
        say(f"The {'phase' if upload is None else 'upload'} has no failed submissions.")


@tasks.command()
def announce(
    task: Task,
    title: Annotated[str, typer.Argument(metavar="TITLE", help="One line, which is the mail's subject too.")],
    text: Annotated[str, typer.Option(help="The rest, in Markdown.")] = "",
) -> None:
    """Put a dated announcement on a task's page, and mail it where there is a mail server."""
    posted = evalsite.Client().announce(task, title, text)
    say(f"Announcement {posted['id']} is on the task's page, with {counted(posted['mails'], 'mail')} queued.")


@tasks.command("remove-announcement")
def remove_announcement(
    task: Task,
    number: Annotated[int, typer.Argument(metavar="ID", help="As `evalsite announcements` lists it.")],
) -> None:
    """Take an announcement off a task's page."""
    evalsite.Client().remove_announcement(task, number)
    say(f"Announcement {number} is removed.")


@tasks.command("same-outputs")
def same_outputs(task: Task, as_json: AsJson = False) -> None:
    """List the outputs that several teams have sent."""
    groups = evalsite.Client().same_outputs(task)
    if as_json:
        print_json({"same_outputs": groups})
    elif groups:
        rows = [
            (each["phase"], each["track"], ", ".join(each["teams"]), ", ".join(map(str, each["submissions"])))
            for each in groups
        ]
        say(Table.of(("Phase", "Track", "Teams", "Submissions"), rows).to_text())
    else:
        say("No two teams have sent the same output.")


@tasks.command("publish-results")
def publish_results(
    task: Task,
    phase: PhaseSlug,
    leave_out_failed: Annotated[
        bool, typer.Option("--leave-out-failed", help="Without the submissions that could not be scored.")
    ] = False,
) -> None:
    """Show a closed phase's scores and names to everyone, for good."""
    published = evalsite.Client().publish_results(task, phase, leave_out_failed=leave_out_failed)
    say(f"The results of {published['title']} are published.")


@tasks.command()
def results(
    task: Task,
    format: Annotated[
        Format | None,
        typer.Option(case_sensitive=False, help="By default csv, svg or txt, as fits the content."),
    ] = None,
    content: Annotated[
        Content | None,
        typer.Option(case_sensitive=False, help="A table, a figure, or the method's paragraph."),
    ] = None,
    out: Out = None,
    phase: Phase = None,
    track: Track = None,
) -> None:
    """Export a leaderboard, the matrix of all tracks, a figure, or a paragraph on the method."""
    client = evalsite.Client()
    if content != "matrix":
        require_track(client, task, track)
    ending = format or _DEFAULT_FORMATS.get(content or "ranking", "csv")
    deliver(client.export_results(task, ending, out, phase=phase, track=track, content=content), out)


@tasks.command("submissions")
def export_submissions(task: Task, out: Zip) -> None:
    """Download all submissions as a zip."""
    with progress_bar():
        evalsite.Client().export_submissions(task, out)
    warn(f"Saved {out}.")


@tasks.command("export")
def export_task(task: Task, out: Zip) -> None:
    """Download a whole task, its gold included, as one archive."""
    with progress_bar():
        evalsite.Client().export_task(task, out)
    warn(f"Saved {out}. It holds the gold: keep it from participants.")


@tasks.command("import")
def import_task(
    archive: Annotated[Path, typer.Argument(metavar="ARCHIVE", help="From `evalsite task export`.")],
    slug: Annotated[str | None, typer.Option(help="Another slug, if its own is taken.")] = None,
    as_json: AsJson = False,
) -> None:
    """Create a task from another instance's archive."""
    _refuse_bundle(archive)
    client = evalsite.Client()
    with progress_bar():
        task = client.import_task(archive, slug)
    _print_task(client, task, "Imported", as_json)


def _refuse_bundle(path: Path) -> None:
    """Before anything is sent, and even without a token."""
    from evalsite.task_file.bundle_check import refuse_bundle_at

    refuse_bundle_at(path)


def _print_changes(outcome: dict[str, Any], dry_run: bool) -> None:
    """What a task file changed, or would change."""
    for change in outcome["changes"]:
        mark = " (conflict)" if change in outcome["conflicts"] else ""
        say(f"{'Would change' if dry_run else 'Changed'} {_in_words(change)}{mark}.")
    for change in outcome["kept"]:
        say(f"Kept the change to {_in_words(change)}.")
    if not outcome["changes"]:
        say("The file changes nothing.")


def _in_words(change: dict[str, str]) -> str:
    return f"{change['setting']}: from {change['before']} to {change['after']}"


def _print_task(client: "evalsite.Client", task: dict[str, Any], verb: str, as_json: bool) -> None:
    warn_notes(task.get("notices", []))
    if as_json:
        print_json(task)
    else:
        if task["draft"]:
            verb += " the draft"
        say(f"{verb} {task['slug']}: {client.url}/tasks/{task['slug']}/")
