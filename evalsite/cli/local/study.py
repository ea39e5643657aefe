"""`evalsite study`, `plan`, `predict` and `models`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import evalsite
from evalsite.cli import options as shared
from evalsite.cli.output import print_json, progress_bar, say, warn_notes
from evalsite.common.errors import InputError
from evalsite.common.saving import write_file
from evalsite.common.scales import Scale
from evalsite.common.user_values import read_variables
from evalsite.reports.scores import ShownScore
from evalsite.reports.tables import Column, Header, Table, figures

app = typer.Typer()
MODEL_HELP = "A saved model's file, or a name from `evalsite models`."
Variables = Annotated[
    list[str] | None,
    typer.Option(
        "--variable", metavar="NAME=VALUE", help="For an equation that needs it: tags=4. Repeatable."
    ),
]


def _score_option(help_text: str) -> Any:
    return typer.Option("--score", metavar="SCORE", help=f"{help_text} As in 0.912, 91.2 or 91.2%.")


def _count_option(help_text: str) -> Any:
    return typer.Option(metavar="N", help=f"{help_text} As in 20000 or 20k.")


@app.command()
def study(
    gold: shared.GoldFile,
    systems: shared.SystemFiles,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the report, tables and model.")],
    technology: shared.TechnologyName = None,
    scorer: shared.ScorerCommand = None,
    method: Annotated[
        str, typer.Option(metavar="default|classic", help="`classic` is the thesis's procedure as written.")
    ] = "default",
    metric: shared.MetricKey = None,
    tolerance: shared.Tolerance = None,
    documents: shared.DocumentsFile = None,
    reference: shared.ReferenceFiles = None,
    option: shared.TechnologyOptions = None,
    independent: shared.Independent = False,
    validation: shared.Validation = "rotate",
    title: Annotated[str | None, typer.Option(help="The report's title.")] = None,
    purpose: Annotated[str, typer.Option(help="Step 1: what the evaluation is for.")] = "",
    evaluation_type: Annotated[str, typer.Option("--type", help="Step 2: its type, such as progress.")] = "",
    procedure: Annotated[str, typer.Option(help="Step 3: its method, such as how the data was chosen.")] = "",
    as_json: shared.AsJson = False,
) -> None:
    """Report whether a test set can support its scores and its ranking."""
    with progress_bar() as progress:
        result = evalsite.study(
            gold,
            systems,
            technology=technology,
            method=method,
            metric=metric,
            tolerance=tolerance,
            independent=independent,
            validation=validation,
            title=title,
            purpose=purpose,
            evaluation_type=evaluation_type,
            procedure=procedure,
            **shared.reading(documents, reference, option, progress, scorer),
        )
        report, *others = result.write(out)
    if as_json:
        print_json(result.to_dict())
    else:
        say("\n".join(result.study.summary.answer))
        _print(result.study.tables["scores"], result.study.scale, note=False)
        beside = (path.name for path in others if path.suffix != ".csv")
        say(f"\nThe report is {report}. Beside it: {', '.join(beside)}, and a CSV of each table.")
    warn_notes(result.study.notes)


@app.command()
def plan(
    gold: Annotated[Path | None, typer.Argument(metavar="[GOLD]", help="The pilot's gold file.")] = None,
    systems: Annotated[list[Path] | None, typer.Argument(metavar="[SYSTEM...]", help="Its outputs.")] = None,
    technology: shared.TechnologyName = None,
    scorer: shared.ScorerCommand = None,
    tolerance: shared.Tolerance = None,
    tokens: Annotated[
        str | None, _count_option("A size to ask about, in tokens, words, rows or queries.")
    ] = None,
    metric: shared.MetricKey = None,
    model: Annotated[
        str | None, typer.Option(metavar="FILE|NAME", help=f"In place of a pilot. {MODEL_HELP}")
    ] = None,
    score: Annotated[str | None, _score_option("With --model: the score that you expect.")] = None,
    variable: Variables = None,
    documents: shared.DocumentsFile = None,
    reference: shared.ReferenceFiles = None,
    option: shared.TechnologyOptions = None,
    independent: shared.Independent = False,
    chart: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the curve to this SVG file.")
    ] = None,
    as_json: shared.AsJson = False,
) -> None:
    """Say how much data a tolerance needs, from a pilot or from a model."""
    from evalsite.reliability.study.sections.plans import curve_table, plan_answer, plan_table

    if chart and chart.suffix.lower() != ".svg":
        raise InputError("The chart is SVG.", "Give a file name that ends in .svg.", str(chart))
    with progress_bar() as progress:
        result = evalsite.plan(
            gold,
            systems or None,
            technology=technology,
            metric=metric,
            tolerance=tolerance,
            tokens=tokens,
            independent=independent,
            model=model,
            score=score,
            variables=read_variables(" ".join(variable or ())),
            **shared.reading(documents, reference, option, progress, scorer),
        )
    if chart and (svg := result.chart()):
        write_file(chart, svg.encode())
    if as_json:
        print_json(result.to_dict())
    else:
        say(plan_answer(result.plan))
        _print(plan_table(result.plan), result.plan.scale)
        _print(curve_table(result.plan), result.plan.scale)
    warn_notes(result.plan.notes)


@app.command()
def predict(
    model: Annotated[str, typer.Option(metavar="FILE|NAME", help=MODEL_HELP)],
    score: Annotated[str, _score_option("The score, or a rate for each page.")],
    tokens: Annotated[str | None, _count_option("The test set's tokens, words, rows or queries.")] = None,
    targets: Annotated[str | None, _count_option("Its targets, such as entities.")] = None,
    documents: Annotated[str | None, _count_option("Its number of documents.")] = None,
    variable: Variables = None,
    tolerance: shared.Tolerance = None,
    as_json: shared.AsJson = False,
) -> None:
    """Give a bare score an interval from a saved or published model."""
    result = evalsite.predict(
        model,
        score=score,
        tokens=tokens,
        targets=targets,
        documents=documents,
        tolerance=tolerance,
        variables=read_variables(" ".join(variable or ())),
    )
    if as_json:
        print_json(result.to_dict())
    else:
        value, bounds, flag = ShownScore.of(result.to_dict(), result.model.scale).cells
        half_width = Column("half_width", "Half-width", "width")
        header: Header = ["Metric", *figures("Score", "95% interval"), half_width, "Reliability"]
        row = (result.model.metric_title, value, bounds, result.prediction.half_width, flag)
        say(Table.of(header, [row]).to_text(result.model.scale))
    warn_notes(result.prediction.warnings)


@app.command()
def models(as_json: shared.AsJson = False) -> None:
    """List the published models that `predict` and `plan` can apply."""
    import msgspec

    from evalsite.reliability.portable.published import published_models

    found = published_models()
    if as_json:
        print_json({"models": [{"name": model.name, **msgspec.to_builtins(model)} for model in found]})
        return
    rows = []
    for model in found:
        if model.reproduces:
            rows.append((model.name, model.symbol, ", ".join(model.inputs), model.describe_range()))
        else:
            rows.append((model.name, model.symbol, "", "not offered: it does not reproduce its own table"))
    say(Table.of(("Name", "Symbol", "Also needs", "Range"), rows).to_text())
    say(f"\nFrom {found[0].citation}")


def _print(table: Table, scale: Scale, *, note: bool = True) -> None:
    if table.rows:
        say()
        say(table.without_empty_columns().to_text(scale))
        if note and table.note:
            say(table.note)
