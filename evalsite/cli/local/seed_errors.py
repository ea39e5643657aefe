"""`evalsite seed-errors`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from evalsite.cli.output import progress_bar, warn
from evalsite.common.user_values import read_fraction

app = typer.Typer()


@app.command("seed-errors")
def seed_errors(
    text: Annotated[Path, typer.Argument(metavar="TEXT", help="Clean text, a sentence a line.")],
    density: Annotated[str, typer.Option(metavar="SHARE", help="The share of words to misspell.")] = "0.05",
    out: Annotated[
        Path | None, typer.Option(help="The gold file to write; by default it is printed.")
    ] = None,
    method: Annotated[
        str | None, typer.Option(help="random, list or rules; by default what --errors or --rules implies.")
    ] = None,
    errors: Annotated[Path | None, typer.Option(help="Real errors: `error<TAB>correction` a line.")] = None,
    rules: Annotated[Path | None, typer.Option(help="Rewrite rules: `from<TAB>to` a line.")] = None,
    lexicon: Annotated[
        Path | None, typer.Option(help="Real words, one a line: no error is one of them.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same gold.")] = 0,
) -> None:
    """Build a spelling gold by seeding errors into clean text."""
    from evalsite.common.errors import counted
    from evalsite.scoring.technologies.spelling import seeding

    with progress_bar() as progress:
        progress("Seeding errors", 0, 1)
        gold = seeding.seed_errors(
            text,
            density=read_fraction(density, "density"),
            method=method,
            errors=errors,
            rules=rules,
            lexicon=lexicon,
            seed=seed,
            out=out,
        )
    if out is None:
        sys.stdout.buffer.write(gold.data)
    warn(f"Seeded {counted(gold.errors, 'error')} into {counted(gold.tokens, 'word')}.")
