"""`evalsite compare` and `evalsite card`."""

from pathlib import Path
from typing import Annotated

import typer

import evalsite
from evalsite.cli import options as shared
from evalsite.cli.output import print_json, progress_bar, warn_about_systems, warn_notes

app = typer.Typer()


@app.command()
def compare(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="GOLD SYSTEM SYSTEM... | CARD...",
            help="A gold and outputs, with --technology; or cards and tables of reported scores.",
        ),
    ] = None,
    technology: shared.TechnologyName = None,
    scorer: shared.ScorerCommand = None,
    metric: shared.MetricKey = None,
    by_domain: Annotated[
        bool, typer.Option("--by-domain", help="On one gold: add the difference in each domain.")
    ] = False,
    same_population: shared.SamePopulation = False,
    reported: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELDS|FILE",
            help="A score from a paper, as in 'system=x; score=91.2; targets=5648', or a table of them. "
            "Further fields: documents, tokens, density, metric, corpus, language, borrow. Repeatable.",
        ),
    ] = None,
    tolerance: shared.EquivalenceTolerance = None,
    documents: shared.DocumentsFile = None,
    reference: shared.ReferenceFiles = None,
    option: shared.TechnologyOptions = None,
    independent: shared.Independent = False,
    as_json: shared.AsJson = False,
) -> None:
    """Say which systems are better: on one gold, or across corpora from cards and reported scores."""
    from evalsite.cli.local.comparison_text import print_comparison

    with progress_bar() as progress:
        result = evalsite.compare(
            *(files or ()),
            technology=technology,
            metric=metric,
            tolerance=tolerance,
            by_domain=by_domain,
            independent=independent,
            same_population=same_population,
            reported=reported or (),
            **shared.reading(documents, reference, option, progress, scorer),
        )
        output = result.to_dict()
    if as_json:
        print_json(output)
    else:
        print_comparison(result)
    warn_about_systems(output)


@app.command()
def card(
    gold: shared.GoldFile,
    system: Annotated[Path, typer.Argument(metavar="SYSTEM", help="The system's output file.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="Where to write the card, as JSON.")],
    technology: shared.TechnologyName = None,
    scorer: shared.ScorerCommand = None,
    metric: Annotated[
        list[str] | None, typer.Option(metavar="KEY", help="Add this further metric. Repeatable.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The system's name; by default its file's.")] = None,
    corpus: Annotated[str, typer.Option(help="A name for the corpus, for others to see.")] = "",
    language: Annotated[str, typer.Option(help="The corpus's language, as a code such as en or de-en.")] = "",
    documents: shared.DocumentsFile = None,
    reference: shared.ReferenceFiles = None,
    option: shared.TechnologyOptions = None,
    independent: shared.Independent = False,
    as_json: shared.AsJson = False,
) -> None:
    """Score a system here, and write a card of counts that can be shared. It holds no text of the corpus."""
    from evalsite.cli.local.comparison_text import print_card

    with progress_bar() as progress:
        result = evalsite.card(
            gold,
            system,
            technology=technology,
            metrics=metric or (),
            out=out,
            name=name,
            corpus=corpus,
            language=language,
            independent=independent,
            **shared.reading(documents, reference, option, progress, scorer),
        )
    if as_json:
        print_json(result.to_dict())
    else:
        print_card(result.card, out)
    warn_notes(result.warnings)
