"""The server's commands. Each runs the management command of the same name."""

import os
import signal
import socket
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from evalsite import instance
from evalsite.cli.options import RevokeTokens
from evalsite.common.errors import InputError

app = typer.Typer()
users = typer.Typer(help="Manage accounts, on the server.", no_args_is_help=True)
app.add_typer(users, name="user")

Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]
UserName = Annotated[str, typer.Argument(metavar="NAME", help="The user name.")]
Password = Annotated[str | None, typer.Option(help="By default a random one is made and printed.")]
Check = Annotated[bool, typer.Option("--check", help="Only say, by the exit code, whether it is healthy.")]


@app.command()
def serve(
    port: Port = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    processes: Annotated[
        int | None, typer.Option(min=1, help="Scoring processes when embedded, otherwise web processes.")
    ] = None,
) -> None:
    """Run the service. With no REDIS_URL it starts its own workers."""
    _default_address(host, port)
    _manage("serve", host=host, port=port, processes=processes)


@app.command()
def demo(port: Port = 8000) -> None:
    """Run a throwaway service with three filled tasks."""
    # So that the folder is also removed when the demo is stopped before it is up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    # No setting of a real instance may reach the demo, whose logins are printed.
    instance.forget_settings(os.environ)
    with tempfile.TemporaryDirectory(
        prefix=instance.DEMO_FOLDER_PREFIX, ignore_cleanup_errors=True
    ) as folder:
        os.environ["EVALSITE_DATA"] = folder
        _default_address("127.0.0.1", port)
        _manage("demo", port=port)


@app.command()
def worker(
    processes: Annotated[int | None, typer.Option(min=1, help="Processes that score submissions.")] = None,
    kind: Annotated[
        list[str] | None,
        typer.Option(help="Only these jobs: score, refit, rescore, mail or study. Repeatable."),
    ] = None,
    check: Check = False,
) -> None:
    """Score submissions from the queue."""
    _manage("worker", processes=processes, kinds=kind, check=check)


@app.command()
def sweeper(check: Check = False) -> None:
    """Queue again the jobs that a fault left behind."""
    _manage("sweeper", check=check)


@app.command()
def backup(file: Annotated[Path, typer.Argument(metavar="FILE", help="The archive to write.")]) -> None:
    """Save the whole instance to one file, also while it serves."""
    _manage("backup", file)


@app.command()
def restore(file: Annotated[Path, typer.Argument(metavar="FILE", help="The archive to read.")]) -> None:
    """Load a backup into an empty instance."""
    _manage("restore", file)


@users.command("create")
def create_user(
    name: UserName,
    organiser: Annotated[bool, typer.Option("--organiser", help="May create tasks.")] = False,
    operator: Annotated[bool, typer.Option("--operator", help="May see the queue and retry jobs.")] = False,
    password: Password = None,
) -> None:
    """Make an account. The last line printed is an API token."""
    _manage("user_create", "--", name, organiser=organiser, operator=operator, password=password)


@users.command("update")
def update_user(
    name: UserName,
    organiser: Annotated[bool | None, typer.Option(help="Whether the user may create tasks.")] = None,
    operator: Annotated[bool | None, typer.Option(help="Whether the user may see the queue.")] = None,
    active: Annotated[bool | None, typer.Option(help="Whether the user may sign in or use tokens.")] = None,
    new_password: Annotated[bool, typer.Option("--new-password", help="Print a new password.")] = False,
    revoke_tokens: RevokeTokens = False,
) -> None:
    """Change what an account may do, or replace a forgotten password."""
    changes = {"organiser": organiser, "operator": operator, "active": active}
    _manage("user_update", "--", name, new_password=new_password, revoke_tokens=revoke_tokens, **changes)


def _default_address(host: str, port: int) -> None:
    if not os.environ.get("EVALSITE_PUBLIC_URL"):
        if host in ("0.0.0.0", "::"):
            host = socket.gethostname()
        elif ":" in host:
            host = f"[{host}]"
        os.environ["EVALSITE_PUBLIC_URL"] = f"http://{host}:{port}"


def _manage(command: str, *arguments: object, **options: object) -> None:
    import django
    from django.core.management import CommandError, call_command

    # Not another Django project's settings, which the shell may name.
    os.environ["DJANGO_SETTINGS_MODULE"] = "evalsite.settings"
    instance.prepare()
    django.setup()
    try:
        call_command(command, *arguments, **options)
    except CommandError as error:
        raise InputError(str(error)) from None
