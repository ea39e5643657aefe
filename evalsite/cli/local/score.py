"""`evalsite score` and `evalsite technologies`."""

from dataclasses import asdict, astuple
from typing import TYPE_CHECKING, Annotated

import typer

import evalsite
from evalsite.cli import options as shared
from evalsite.cli.output import print_json, progress_bar, say, warn_about_systems
from evalsite.reports.scores import ShownScore
from evalsite.reports.tables import SCORE_COLUMNS, Table, figures

if TYPE_CHECKING:
    from evalsite.local.score import Scores
    from evalsite.reliability.diagnosis import Diagnosis, ScoredBreakdown

app = typer.Typer()
# A larger confusion table is wider than a screen, and is shown as its commonest cells.
MAX_CONFUSION_LABELS = 20


@app.command()
def score(
    gold: shared.GoldFile,
    systems: shared.SystemFiles,
    technology: shared.TechnologyName = None,
    scorer: shared.ScorerCommand = None,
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
    validation: shared.Validation = "rotate",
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
            validation=validation,
            **shared.reading(documents, reference, option, progress, scorer),
        )
        output = result.to_dict()
    if as_json:
        if errors:
            for system in output["systems"]:
                system["errors"] = [asdict(mistake) for mistake in result.mistakes(system["name"])]
        print_json(output)
    else:
        say(_scores_table(result, interval).to_text())
        for name in result.values:
            if breakdown:
                _print_diagnosis(name, result.diagnoses[name], interval)
            if errors:
                say(f"\n{name}: errors")
                rows = map(astuple, result.mistakes(name))
                say(Table.of((*figures("Line"), "Text", "Gold", "System"), rows).to_text())
    warn_about_systems(output)


@app.command()
def technologies() -> None:
    """List the technologies, with their formats, metrics and options."""
    from evalsite.scoring.technologies.registry import load_technology, technology_keys

    for key in technology_keys():
        technology = load_technology(key)
        say(f"{key}: {technology.title}")
        say(f"  Gold: {technology.gold_format}")
        say(f"  System: {technology.system_format}")
        say(f"  Metrics: {', '.join(metric.key for metric in technology.metrics)}")
        if technology.further_metrics:
            say(f"  With --metric: {', '.join(metric.key for metric in technology.further_metrics)}")
        for name, (default, description) in technology.described_options().items():
            say(f"  --option {name}={default}  {description}")
        say()


def _scores_table(result: "Scores", interval: bool) -> Table:
    size_noun = result.inputs.test_set.technology.size_noun
    rows = []
    for metric in result.metrics:
        for name, scores in result.values.items():
            score = scores[metric.key]
            if interval:
                rows.append([metric.title, name, *ShownScore.of(score, metric.scale, size_noun).cells])
            else:
                rows.append([metric.title, name, metric.display(score["value"])])
    score_columns = SCORE_COLUMNS if interval else figures("Score")
    return Table.of(("Metric", "System", *score_columns), rows)


def _breakdown_table(breakdown: "ScoredBreakdown", interval: bool) -> Table:
    rows = []
    for part in breakdown.parts:
        row = [part.label]
        row += [f"{count:,}" for count in part.counts.values()]
        for score in breakdown.shown_scores(part):
            row.append(f"{score.value} ({score.interval})" if interval else score.value)
        rows.append(row)
    titles = [metric.title for metric in breakdown.metrics]
    return Table.of(("", *figures(*breakdown.count_names, *titles)), rows)


def _print_diagnosis(name: str, diagnosis: "Diagnosis", interval: bool) -> None:
    for breakdown in diagnosis.breakdowns:
        say(f"\n{name}: {breakdown.title.lower()}")
        say(_breakdown_table(breakdown, interval).to_text())
    labels = diagnosis.confusion_labels
    if len(labels) > MAX_CONFUSION_LABELS:
        say(f"\n{name}: commonest confusions")
        commonest = diagnosis.commonest_confusions(MAX_CONFUSION_LABELS)
        say(Table.of(("Gold", "System", *figures("Count")), commonest).to_text())
    elif labels:
        say(f"\n{name}: confusion (gold in rows, system in columns)")
        rows = []
        for gold, given in diagnosis.confusion.items():
            counts = [given.get(label, "") for label in labels]
            rows.append([gold, *counts])
        say(Table.of(("", *figures(*labels)), rows).to_text())
