"""`evalsite rank`."""

from pathlib import Path
from typing import Annotated

import typer

import evalsite
from evalsite.cli import options as shared
from evalsite.cli.output import print_json, warn, warn_notes

app = typer.Typer()


@app.command()
def rank(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="SOURCE...", help="Cards, and tables of scores by system and corpus."),
    ],
    technology: shared.TechnologyName = None,
    metric: shared.MetricKey = None,
    same_population: shared.SamePopulation = False,
    tolerance: shared.EquivalenceTolerance = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", help="A folder for the plot (SVG, PDF) and the tables (CSV, LaTeX)."),
    ] = None,
    option: shared.TechnologyOptions = None,
    as_json: shared.AsJson = False,
) -> None:
    """Make a league table of systems that were scored on different corpora."""
    from evalsite.cli.local.comparison_text import print_league
    from evalsite.reliability.comparison.league.descriptions import league_notes

    result = evalsite.rank(
        *sources,
        technology=technology,
        metric=metric,
        options=shared.read_options(option),
        tolerance=tolerance,
        same_population=same_population,
    )
    if out:
        result.save(out)
        warn(f"Wrote the plot and the tables to {out}.")
    if as_json:
        print_json(result.to_dict())
    else:
        print_league(result)
    warn_notes(league_notes(result.league))
