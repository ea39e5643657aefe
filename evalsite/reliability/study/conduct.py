"""Runs a study from its first step to its last."""

from collections.abc import Callable

from evalsite.common.errors import InputError, quote
from evalsite.reliability.comparison.paired import compare_paired
from evalsite.reliability.fitting.classic import FEWEST_SENTENCES, fit_classic
from evalsite.reliability.notes import gold_notes, system_warnings
from evalsite.reliability.planning.from_pilot import plan_from_pilot
from evalsite.reliability.study import answer, modelling, scoping
from evalsite.reliability.study.classic_findings import classic_findings
from evalsite.reliability.study.content import Method, Section, Statements, Study, Summary
from evalsite.reliability.study.coverage import Coverage, measure_coverage
from evalsite.reliability.study.default_findings import default_findings
from evalsite.reliability.study.plans import plan_section
from evalsite.reliability.study.subject import Findings, Subject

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
    subject: Subject,
    title: str,
    method: Method = "default",
    statements: Statements | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> Study:
    """With too little data for a model, it says what is missing and gives intervals from the counts."""
    statements, tell = statements or Statements(), progress or (lambda *_: None)
    design, metric, corpus = subject.design, subject.metric, subject.design.corpus
    tell("Fitting the reliability model", 0, 3)
    paired = compare_paired(design, metric, subject.sums, subject.tolerance)
    systems = dict(zip(subject.names, subject.sums, strict=True))
    noun = subject.technology.size_noun
    plan = plan_from_pilot(design, metric, systems, subject.model, subject.tolerance, size_noun=noun)
    sentences = (
        answer.precision_sentence(subject, plan),
        answer.ranking_sentence(subject, paired, plan),
    )

    tell("Verifying the model" if method == "default" else "Running the classic method", 1, 3)
    findings, coverage, missing = _find(subject, method)

    tell("Writing the report", 2, 3)
    opening = [
        Section(
            "scores",
            "Scores",
            sentences if coverage else (),
            (answer.scores_table(subject, paired),),
        ),
        plan_section(plan),
    ]
    if coverage:
        opening.insert(0, Section("coverage", "Classic beside default", tables=(coverage.table,)))
    variables, *last_steps = _modelled_sections(subject, findings, missing)
    scoped = [*scoping.statement_sections(subject, statements), scoping.data_section(subject), variables]
    selected = findings.steps[-1].selected if findings else ()
    notes = [missing, *gold_notes(subject.technology, corpus), *plan.notes, *system_warnings(subject.counts)]
    return Study(
        title=title,
        signature=subject.signature,
        kind=metric.kind,
        tolerance=subject.tolerance,
        summary=Summary(
            answer=answer.classic_sentences(subject, coverage) if coverage else sentences,
            method=method,
            technology=subject.technology.key,
            metric=metric.key,
            metric_title=metric.title,
            statements=statements,
            tokens=answer.roughly(design.scored_tokens),
            systems=len(subject.names),
            reliable_systems=sum(found.reliable for found in subject.estimates),
            pairs=paired.pair_count,
            pairs_told_apart=answer.pairs_told_apart(paired),
            variables=tuple(name.replace("_", " ") for name in selected),
            verification=findings.verdict if findings else missing,
        ),
        notes=_first_few(notes),
        sections=(*opening, *scoped, scoping.metrics_section(subject), *last_steps),
        model=findings.model if findings else None,
    )


def _first_few(notes: list[str]) -> tuple[str, ...]:
    distinct = tuple(dict.fromkeys(filter(None, notes)))
    left_out = len(distinct) - MOST_NOTES
    return (
        (*distinct[:MOST_NOTES], f"There are {left_out} more notes about single systems.")
        if left_out > 1
        else distinct
    )


def _find(subject: Subject, method: Method) -> tuple[Findings | None, Coverage | None, str]:
    """The findings, or else what is missing for them."""
    if method == "default":
        findings = default_findings(subject)
        return findings, None, "" if findings else subject.model.problem or ""
    corpus, systems = subject.design.corpus, subject.counts.values()
    about = {"technology": subject.technology.key, "signature": subject.signature}
    if fit := fit_classic(corpus, subject.metric, systems, seed=subject.seed, **about):
        return classic_findings(fit), measure_coverage(subject, fit), ""
    needs = f"units with {subject.metric.target_noun} whose scores differ"
    if corpus.sentences < FEWEST_SENTENCES:
        needs = f"{FEWEST_SENTENCES} sentences and has only {corpus.sentences}"
    return None, None, f"The classic method needs {needs}. The intervals shown are the default method's."


def _modelled_sections(subject: Subject, findings: Findings | None, missing: str) -> list[Section]:
    if findings is None:
        return [
            Section(key, title, (f"There is no model. {missing}",)) for key, title in MODELLED_STEPS.items()
        ]
    return [
        scoping.variables_section(findings),
        modelling.spread_section(subject, findings),
        modelling.selection_section(findings),
        modelling.model_section(subject, findings),
    ]
