"""Runs a study from its first step to its last."""

from collections.abc import Callable

from evalsite.common.display import roughly
from evalsite.common.errors import InputError, quote
from evalsite.reliability.fitting.classic import FEWEST_SENTENCES, fit_classic
from evalsite.reliability.study.content import Method, Section, Statements, Study, Summary
from evalsite.reliability.study.methods.classic import classic_findings
from evalsite.reliability.study.methods.coverage import Coverage, measure_coverage
from evalsite.reliability.study.methods.default import default_findings
from evalsite.reliability.study.methods.findings import Findings
from evalsite.reliability.study.sections import answer, modelling, scoping
from evalsite.reliability.study.sections.plans import plan_section
from evalsite.reliability.test_set import ScoredSystems

MOST_NOTES = 12
MODELLED_STEPS = {
    "variables": "5. Candidate variables",
    "spread": "7. Metric validation",
    "selection": "8. Variable selection",
    "model": "9. Model and verification",
}


def checked_method(method: str) -> Method:
    match method.strip().lower():
        case "default":
            return "default"
        case "classic":
            return "classic"
    raise InputError(f"There is no method {quote(method)}.", "Choose default or classic.")


def conduct_study(
    scored: ScoredSystems,
    title: str,
    method: Method,
    statements: Statements,
    progress: Callable[[str, int, int], None] | None = None,
) -> Study:
    """With too little data for a model, it says what is missing and gives intervals from the counts."""
    tell = progress or (lambda *_: None)
    metric = scored.metric
    test_set = scored.test_set
    tell("Fitting the reliability model", 0, 3)
    plan = scored.plan(scored.model)
    sentences = (answer.precision_sentence(scored, plan), answer.ranking_sentence(scored, plan))

    tell("Verifying the model" if method == "default" else "Running the classic method", 1, 3)
    findings, coverage, missing = _find(scored, method)

    tell("Writing the report", 2, 3)
    scores = Section("scores", "Scores", sentences if coverage else (), (answer.scores_table(scored),))
    opening = [scores, plan_section(plan)]
    if coverage:
        opening.insert(0, Section("coverage", "Classic beside default", tables=(coverage.table,)))
    variables, *last_steps = _modelled_sections(scored, findings, missing)
    first_steps = [*scoping.statement_sections(scored, statements), scoping.data_section(scored), variables]
    selected = findings.selected if findings else ()
    notes = [
        missing,
        *test_set.notes(scored.counts.values(), on_intervals=False),
        *plan.notes,
        *scored.warnings(),
    ]
    return Study(
        title=title,
        signature=test_set.signature(metric),
        stated_scale=metric.scale,
        tolerance=scored.tolerance,
        summary=Summary(
            answer=answer.classic_sentences(scored, coverage) if coverage else sentences,
            method=method,
            technology=test_set.technology.key,
            metric=metric.key,
            metric_title=metric.title,
            statements=statements,
            tokens=roughly(test_set.design.scored_tokens),
            systems=len(scored.names),
            reliable_systems=sum(found.reliable for found in scored.estimates),
            pairs=scored.comparison.pair_count,
            pairs_told_apart=answer.pairs_told_apart(scored.comparison),
            variables=tuple(name.replace("_", " ") for name in selected),
            verification=findings.verdict if findings else missing,
        ),
        notes=_first_few(notes),
        sections=(*opening, *first_steps, scoping.metrics_section(scored), *last_steps),
        model=findings.saved_model if findings else None,
    )


def _first_few(notes: list[str]) -> tuple[str, ...]:
    distinct = tuple(dict.fromkeys(filter(None, notes)))
    left_out = len(distinct) - MOST_NOTES
    if left_out <= 1:
        return distinct
    return (*distinct[:MOST_NOTES], f"There are {left_out} more notes about single systems.")


def _find(scored: ScoredSystems, method: Method) -> tuple[Findings | None, Coverage | None, str]:
    """The findings, or else what is missing for them."""
    if method == "default":
        if findings := default_findings(scored):
            return findings, None, ""
        return None, None, scored.model.problem or ""
    test_set = scored.test_set
    corpus = test_set.design.corpus
    fit = fit_classic(
        corpus,
        scored.metric,
        scored.counts.values(),
        seed=test_set.sampling.seed,
        technology=test_set.technology.key,
        signature=test_set.signature(scored.metric),
        size_noun=test_set.technology.size_noun,
    )
    if fit:
        return classic_findings(fit), measure_coverage(scored, fit), ""
    needs = f"units with {scored.metric.target_noun} whose scores differ"
    if corpus.sentences < FEWEST_SENTENCES:
        needs = f"{FEWEST_SENTENCES} sentences and has only {corpus.sentences}"
    return None, None, f"The classic method needs {needs}. The intervals shown are the default method's."


def _modelled_sections(scored: ScoredSystems, findings: Findings | None, missing: str) -> list[Section]:
    if findings is None:
        return [
            Section(key, title, (f"There is no model. {missing}",)) for key, title in MODELLED_STEPS.items()
        ]
    return [
        scoping.variables_section(findings),
        modelling.spread_section(scored, findings),
        modelling.selection_section(findings),
        modelling.model_section(scored, findings),
    ]
