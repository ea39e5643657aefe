"""`evalsite scorer`, and the commands of `evalsite task` that go with it."""

import signal
import threading
from typing import Annotated
from urllib.parse import urlsplit

import typer

import evalsite
from evalsite.cli.hosted.options import SubmissionId, Task
from evalsite.cli.hosted.organisers import TaskFile, tasks
from evalsite.cli.options import AsJson
from evalsite.cli.output import print_json, say, warn, warn_notes
from evalsite.reports.tables import Table, figures

app = typer.Typer()


@app.command()
def scorer(
    file: TaskFile,
    until_empty: Annotated[bool, typer.Option("--until-empty", help="Stop once nothing is waiting.")] = False,
) -> None:
    """Score a hosted task's submissions on this machine, with the scorer in its task.yaml, until stopped."""
    client = evalsite.Client()
    address = urlsplit(client.url)
    if address.scheme != "https" and address.hostname not in ("localhost", "127.0.0.1", "::1"):
        warn(f"Note: {client.url} is not HTTPS, so the token and the gold travel unencrypted.")
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: _stop_once(stop))
    client.run_scorer(file, until_empty=until_empty, stop=stop, tell=warn)


@tasks.command("scorer-token")
def make_token(
    task: Task, name: Annotated[str, typer.Option(help="Such as the machine that will use it.")] = "Scorer"
) -> None:
    """Print a new token that can only score this task's submissions."""
    made = evalsite.Client().create_scorer_token(task, name)
    warn(f"This is scorer token {made['id']}. It cannot be shown again.")
    say(made["token"])


@tasks.command("revoke-scorer-token")
def revoke_token(
    task: Task,
    token: Annotated[int, typer.Argument(metavar="ID", help="As `evalsite task scorers` lists it.")],
) -> None:
    """Revoke a scorer token."""
    evalsite.Client().revoke_scorer_token(task, token)
    say(f"Scorer token {token} is revoked.")


@tasks.command()
def scorers(task: Task, as_json: AsJson = False) -> None:
    """Show whether a task's own scorers are running, what waits for them, and their tokens."""
    client = evalsite.Client()
    found = client.scorers(task)
    tokens = client.scorer_tokens(task)
    if as_json:
        print_json({"scorers": found, "tokens": tokens})
        return
    rows = []
    for each in found:
        state = "running" if each["running"] else "not running"
        rows.append((each["track"], each["version"], state, each["waiting"], each["failed"]))
        warn_notes(each["refusals"])
    say(Table.of(("Track", "Version", "Scorer", *figures("Waiting", "Failed")), rows).to_text())
    if tokens:
        listed = [(str(token["id"]), token["name"], token["maker"]) for token in tokens]
        say()
        say(Table.of(("Token", "Name", "Made by"), listed).to_text())


@tasks.command("scorer-log")
def scorer_log(submission: SubmissionId) -> None:
    """Show what the task's own scorer printed for a submission."""
    say(evalsite.Client().scorer_log(submission) or "The scorer has printed nothing for this submission.")


def _stop_once(stop: threading.Event) -> None:
    """The first signal lets the job be handed back. The second does not wait for the network."""
    if stop.is_set():
        raise KeyboardInterrupt
    stop.set()
