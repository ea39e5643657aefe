"""The metrics of Eiselen (2013), chapters 3 and 4.

A positive is a correct word: tp is correct and accepted, fn correct and flagged, tn an error that is
flagged, and fp an error that is accepted.
"""

from dataclasses import replace
from typing import Annotated, Literal

from evalsite.common.arrays import Floats
from evalsite.common.scales import RATE_PER_PAGE, Proportion
from evalsite.scoring.metrics import Metric, f_measure, first_column, ratio
from evalsite.scoring.technology import Options, means

OUTCOMES = ("tp", "fn", "tn", "fp")
# Flagged errors whose correction is among the top suggestions, lower down, or absent from a list.
SUGGESTED = ("suggested_top", "suggested_lower", "suggested_absent")
PAGE_CHARACTERS = 2_500
PAGE_WORDS = 300


class SpellingOptions(Options, frozen=True):
    unit: Annotated[
        Literal["tokens", "types"], means("Types count each distinct pair of token and correction once.")
    ] = "tokens"
    beta: Annotated[
        float, means("How many times as much as precision recall weighs in error_f1.", gt=0, le=100)
    ] = 1.0
    error_density: Annotated[
        float, means("The share of errors to which error precision is normalised.", gt=0, lt=1)
    ] = 0.05
    page: Annotated[
        Literal["characters", "words"],
        means("A page is 2,500 characters or 300 words."),
    ] = "characters"
    max_suggestions: Annotated[
        int, means("How many suggestions of each list are read; 0 reads all.", ge=0, le=1_000_000)
    ] = 0
    top_ranks: Annotated[
        int, means("How many of the first suggestions earn full credit.", ge=1, le=1_000_000)
    ] = 1
    lower_weight: Annotated[float, means("The credit for a correction lower in the list.", ge=0, le=1)] = 0.5
    absent_weight: Annotated[
        float, means("The strict credit for a list without the correction.", ge=-10, le=0)
    ] = -1.0


def headline_metrics(options: SpellingOptions) -> list[Metric]:
    unit = options.unit

    def normalised(tp: Floats, fn: Floats, tn: Floats, fp: Floats) -> Floats:
        caught = ratio(tn, tn + fp) * options.error_density
        return ratio(caught, caught + ratio(fn, tp + fn) * (1 - options.error_density))

    metrics = [
        _harmonic("error_f1", "Error F1 (fmi)", ("tn", "fn", "fp"), "errors", options.beta, ("beta",)),
        _harmonic("lexical_f1", "Lexical F1 (fmc)", ("tp", "fp", "fn"), "correct words", 1.0, ()),
        _share("lexical_recall", "Lexical recall (Rc)", "tp", "fn", "correct words"),
        _share("error_recall", "Error recall (Ri)", "tn", "fp", "errors"),
        _share("lexical_precision", "Lexical precision (Pc)", "tp", "fp", "accepted words"),
        _share("error_precision", "Error precision (Pi)", "tn", "fn", "flagged words"),
        Metric(
            "error_precision_normalised",
            f"Pi at {100 * options.error_density:g}% errors",
            OUTCOMES,
            normalised,
            lambda tp, fn, tn, fp: tn + fn,
            "flagged words",
            options=("error_density",),
        ),
        Metric(
            "accuracy",
            "Accuracy (PA)",
            OUTCOMES,
            lambda tp, fn, tn, fp: ratio(tp + tn, tp + fn + tn + fp),
            lambda *outcomes: sum(outcomes),
            unit,
            options=(),
        ),
        _per_page("false_flags_per_page", "False flags per page (FFPP)", ("fn",), options.page),
        _per_page("false_instances_per_page", "False instances per page (FIPP)", ("fn", "fp"), options.page),
        _adequacy("", "Suggestion adequacy (SA)", 1, 0, ()),
        _adequacy("_ranked", "Ranked SA", options.lower_weight, 0, ("top_ranks", "lower_weight")),
        _adequacy(
            "_strict",
            "Strict SA",
            options.lower_weight,
            options.absent_weight,
            ("top_ranks", "lower_weight", "absent_weight"),
        ),
    ]
    return [replace(metric, options=("unit", *(metric.options or ()))) for metric in metrics]


def _share(key: str, title: str, hits: str, misses: str, noun: str) -> Metric:
    return Metric(key, title, (hits, misses), lambda a, b: ratio(a, a + b), lambda a, b: a + b, noun)


def _harmonic(
    key: str, title: str, columns: tuple[str, ...], noun: str, beta: float, options: tuple[str, ...]
) -> Metric:
    def formula(hits: Floats, spurious: Floats, missed: Floats) -> Floats:
        return f_measure(ratio(hits, hits + spurious), ratio(hits, hits + missed), beta)

    return Metric(key, title, columns, formula, lambda hits, a, b: hits + (a + b) / 2, noun, options=options)


def _per_page(key: str, title: str, events: tuple[str, ...], page: str) -> Metric:
    length, size = ("characters", PAGE_CHARACTERS) if page == "characters" else ("words", PAGE_WORDS)
    return Metric(
        key,
        title,
        (length, *events),
        lambda text, *counts: size * ratio(sum(counts[1:], counts[0]), text),
        lambda text, *_: text / size,
        "pages",
        scale=RATE_PER_PAGE,
        options=("page",),
    )


def _adequacy(
    suffix: str, title: str, lower_weight: float, absent_weight: float, options: tuple[str, ...]
) -> Metric:
    return Metric(
        f"suggestion_adequacy{suffix}",
        title,
        ("tn", *SUGGESTED),
        lambda tn, top, lower, absent: ratio(top + lower_weight * lower + absent_weight * absent, tn),
        first_column,
        "flagged errors",
        scale=Proportion(lowest=float(absent_weight)),
        options=("max_suggestions", *options),
    )
