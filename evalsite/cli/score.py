"""`evalsite score` and `evalsite technologies`."""

from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

import evalsite
from evalsite.cli import options as shared
from evalsite.cli.output import print_json, print_table, progress_bar, say, warn
from evalsite.cli.score_cells import SCORE_HEADER, score_cells

if TYPE_CHECKING:
    from evalsite.local.score import Scores
    from evalsite.reliability.diagnosis import Diagnosis

app = typer.Typer()
# A larger confusion table is wider than a screen, and is shown as its commonest cells.
MAX_CONFUSION_LABELS = 20


class Validation(StrEnum):
    ROTATE = "rotate"
    HOLDOUT = "holdout"


@app.command()
def score(
    gold: shared.GoldFile,
    systems: shared.SystemFiles,
    technology: shared.TechnologyName,
    metric: Annotated[
        list[str] | None, typer.Option(metavar="KEY", help="Only this metric. Repeatable.")
    ] = None,
    interval: Annotated[bool, typer.Option(help="Predict a 95% interval for each score.")] = True,
    breakdown: Annotated[
        bool, typer.Option("--breakdown", help="Add scores by domain and by label, and the confusion table.")
    ] = False,
    errors: Annotated[bool, typer.Option("--errors", help="List the errors themselves.")] = False,
    documents: shared.DocumentsFile = None,
    reference: shared.ReferenceFiles = None,
    option: shared.TechnologyOptions = None,
    independent: shared.Independent = False,
    tolerance: shared.Tolerance = None,
    validation: Annotated[
        Validation,
        typer.Option(help="`holdout` scores only a fifth of the documents, kept out of the model."),
    ] = Validation.ROTATE,
    as_json: shared.AsJson = False,
) -> None:
    """Score system outputs, with intervals and reliability flags."""
    with progress_bar() as progress:
        result = evalsite.score(
            gold,
            systems,
            technology=technology,
            metrics=metric,
            interval=interval,
            breakdown=breakdown,
            tolerance=tolerance,
            independent=independent,
            validation="holdout" if validation is Validation.HOLDOUT else "rotate",
            **shared.reading(documents, reference, option, progress),
        )
        output = result.to_dict()
    if as_json:
        for system in output["systems"] if errors else ():
            system["errors"] = [asdict(mistake) for mistake in result.mistakes(system["name"])]
        print_json(output)
    else:
        _print_scores(result, interval)
        for name in result.values:
            if breakdown:
                _print_diagnosis(name, result.diagnoses[name], interval)
            if errors:
                say(f"\n{name}: errors")
                rows = ((m.line, m.text, m.gold, m.system) for m in result.mistakes(name))
                print_table(("Line", "Text", "Gold", "System"), rows, numbers={0})
    for system in output["systems"]:
        for warning in system["warnings"]:
            warn(f"Warning: {system['name']}: {warning}")
    for note in result.notes:
        warn(f"Note: {note}")


@app.command()
def technologies() -> None:
    """List the technologies, with their formats, metrics and options."""
    from evalsite.scoring.registry import load_technology, technology_keys

    for key in technology_keys():
        technology = load_technology(key)
        say(f"{key}: {technology.title}")
        say(f"  Gold: {technology.gold_format}")
        say(f"  System: {technology.system_format}")
        say(f"  Metrics: {', '.join(metric.key for metric in technology.metrics)}")
        for name, (default, description) in technology.described_options().items():
            say(f"  --option {name}={default}  {description}")
        say()


def _print_scores(result: "Scores", interval: bool) -> None:
    rows = [
        (
            metric.title,
            name,
            *score_cells(scores[metric.key], metric.kind, result.inputs.test_set.technology.size_noun),
        )
        for metric in result.metrics
        for name, scores in result.values.items()
    ]
    print_table(("Metric", "System", *SCORE_HEADER[: None if interval else 1]), rows, numbers={2, 3})


def _print_diagnosis(name: str, diagnosis: "Diagnosis", interval: bool) -> None:
    for table in diagnosis.tables:
        say(f"\n{name}: {table.title.lower()}")
        header = ["", *table.rows[0].counts, *(metric.title for metric in table.metrics)]
        rows = []
        for row in table.rows:
            cells = (score_cells(row.scores[metric.key].to_dict(), metric.kind) for metric in table.metrics)
            scores = (f"{value} ({bounds})" if interval else value for value, bounds, _ in cells)
            rows.append([row.label, *(f"{count:,}" for count in row.counts.values()), *scores])
        print_table(header, rows, numbers=range(1, len(header)))
    labels, confusion = diagnosis.confusion_labels, diagnosis.confusion
    if len(labels) > MAX_CONFUSION_LABELS:
        say(f"\n{name}: commonest confusions")
        pairs = [
            (gold, given, n) for gold, row in confusion.items() for given, n in row.items() if gold != given
        ]
        commonest = sorted(pairs, key=lambda pair: -pair[2])[:MAX_CONFUSION_LABELS]
        print_table(("Gold", "System", "Count"), commonest, numbers={2})
    elif labels:
        say(f"\n{name}: confusion (gold in rows, system in columns)")
        grid = ([gold, *(row.get(label, "") for label in labels)] for gold, row in confusion.items())
        print_table(["", *labels], grid, numbers=range(1, len(labels) + 1))
