"""Puts the commands together. Each imports what it needs when it runs, so that starting is quick."""

import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

import evalsite
from evalsite.cli import start_up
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
    "hosted.accounts",
    "hosted.scorers",
    "hosted.organisers",
)


def _print_version(asked: bool) -> None:
    if asked:
        say(f"evalsite {evalsite.__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def _commands_of(module: str) -> typer.Typer:
    return import_module(f"evalsite.cli.{module}").app


def _local_module_with(command: str) -> str | None:
    """The module of a command that works on local files. Any other command has none."""
    for module in COMMAND_MODULES:
        if not module.startswith("local."):
            continue
        for each in _commands_of(module).registered_commands:
            if each.callback and command == (each.name or each.callback.__name__):
                return module
    return None


def _app_of(modules: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        help="Score NLP systems with intervals that hold, and host shared tasks.",
        callback=_options,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    for module in modules:
        app.add_typer(_commands_of(module))
    return app


def main() -> None:
    start_up.collect_garbage_seldom()
    arguments = sys.argv[1:]
    # Typer reads the signature of every command that it is given.
    if arguments and (module := _local_module_with(arguments[0])):
        start_up.load_libraries_lightly(arguments)
        app = _app_of([module])
    else:
        app = _app_of(COMMAND_MODULES)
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
