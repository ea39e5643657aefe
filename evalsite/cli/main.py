"""Puts the commands together. Each imports what it needs when it runs, so that starting is quick."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Annotated

import typer

import evalsite
from evalsite.cli.output import say, warn
from evalsite.common.errors import InputError

# Each has a Typer `app` with its commands.
COMMAND_MODULES = (
    "local.score",
    "local.study",
    "local.compare",
    "local.rank",
    "local.seed_errors",
    "server",
    "hosted.participants",
    "hosted.scorers",
    "hosted.organisers",
)

app = typer.Typer(
    help="Score NLP systems with intervals that hold, and host shared tasks.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for module in COMMAND_MODULES:
    app.add_typer(import_module(f"evalsite.cli.{module}").app)


def _print_version(asked: bool) -> None:
    if asked:
        say(f"evalsite {evalsite.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Collecting garbage while libraries load, and again at exit, takes a fifth of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that is not UTF-8 cannot show every name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="evalsite")
    except InputError as error:
        warn(f"Error: {error}")
        sys.exit(2)
    except ConnectionError as error:
        warn(f"Error: {error}")
        sys.exit(1)
