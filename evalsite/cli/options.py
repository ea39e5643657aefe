"""Arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from evalsite.common.errors import InputError, quote
from evalsite.scoring.technologies.registry import BUILT_IN

if TYPE_CHECKING:
    from evalsite.local.inputs import Progress, Reading

TECHNOLOGY_HELP = f"One of {', '.join(BUILT_IN)}, or a plug-in's name."

GoldFile = Annotated[Path, typer.Argument(metavar="GOLD", help="The gold file.")]
SystemFiles = Annotated[list[Path], typer.Argument(metavar="SYSTEM...", help="The systems' output files.")]
TechnologyName = Annotated[str | None, typer.Option("--technology", "-t", help=TECHNOLOGY_HELP)]
ScorerCommand = Annotated[
    str | None,
    typer.Option(
        "--scorer",
        metavar="COMMAND",
        help="Your own scorer, in place of a technology: 'python score.py {gold} {system}', or a task.yaml.",
    ),
]
MetricKey = Annotated[str | None, typer.Option("--metric", help="The metric; by default the one that ranks.")]
DocumentsFile = Annotated[
    Path | None, typer.Option("--documents", help="A line for each sentence: `id` or `domain<TAB>id`.")
]
ReferenceFiles = Annotated[
    list[Path] | None, typer.Option("--reference", help="A further reference translation. Repeatable.")
]
TechnologyOptions = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="NAME=VALUE", help="See `evalsite technologies`. Repeatable."),
]
Independent = Annotated[
    bool,
    typer.Option("--independent", help="Declare that sentences were sampled one by one, not as documents."),
]
Tolerance = Annotated[
    str | None,
    typer.Option(
        metavar="NUMBER",
        help="The largest half-width of a reliable score. Each metric has a default: 0.01 for F1.",
    ),
]
EquivalenceTolerance = Annotated[
    str | None,
    typer.Option(
        metavar="NUMBER",
        help="Differences within this are equivalent. Each metric has a default: 0.01 for F1.",
    ),
]
SamePopulation = Annotated[
    bool, typer.Option("--same-population", help="Across corpora: declare them samples of one kind of text.")
]
Validation = Annotated[
    Literal["rotate", "holdout"],
    typer.Option(help="`holdout` scores only a fifth of the documents, kept out of the model."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
RevokeTokens = Annotated[bool, typer.Option("--revoke-tokens", help="Revoke all of the user's tokens.")]


def reading(
    documents: Path | None,
    references: list[Path] | None,
    options: list[str] | None,
    progress: "Progress",
    scorer: str | None,
) -> "Reading":
    return {
        "documents": documents,
        "references": references or (),
        "options": read_options(options),
        "progress": progress,
        "scorer": scorer,
    }


def read_options(options: list[str] | None) -> dict[str, str]:
    pairs = {}
    for option in options or ():
        name, equals, value = option.partition("=")
        if not equals:
            raise InputError(f"The option {quote(option)} has no value.", "Write it as NAME=VALUE.")
        pairs[name.strip().lower().replace("-", "_")] = value.strip()
    return pairs
