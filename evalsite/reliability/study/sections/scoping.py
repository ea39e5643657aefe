"""Steps 1 to 6: the purpose, type and method, the data, the candidate variables and the metrics."""

from typing import Any

import numpy as np
import pandas as pd

from evalsite.reliability.portable.linear import describe
from evalsite.reliability.study.content import Section, Statements
from evalsite.reliability.study.methods.findings import Findings
from evalsite.reliability.test_set import ScoredSystems
from evalsite.reports.tables import Column, Table

NOT_STATED = "The organiser has not stated it."
VALIDATION = {
    "rotate": "Scores come from all the data. To verify the model, each fifth was hidden from it in turn.",
    "holdout": "Scores come from the validation data alone, which the model was not fitted on.",
}


def statement_sections(scored: ScoredSystems, statements: Statements) -> list[Section]:
    metric = scored.metric
    flag = (
        "A score counts as reliable when its 95% interval reaches at most "
        f"{metric.scale.display_width_with_unit(scored.tolerance)} to either side. "
        f"{VALIDATION[scored.test_set.design.validation]}"
    )
    return [
        Section("purpose", "1. Purpose", (statements.purpose or NOT_STATED,)),
        Section("type", "2. Type of evaluation", (statements.evaluation_type or NOT_STATED,)),
        Section("method", "3. Method", (statements.procedure or NOT_STATED, flag)),
    ]


def data_section(scored: ScoredSystems) -> Section:
    design = scored.test_set.design
    corpus = design.corpus
    lengths = np.bincount(design.unmerged_document, corpus.tokens)
    words = corpus.word_types
    noun = design.document_noun
    size = scored.size_title
    facts = {
        size: corpus.tokens.sum(),
        f"{size} that are scored": design.scored_tokens,
        "Rows" if corpus.one_answer_each or size == "Rows" else "Sentences": corpus.sentences,
        f"{noun.capitalize()}s": len(lengths),
        f"{size} in the median {noun}": round(np.median(lengths)),
        f"{size} in the longest {noun}": round(lengths.max()),
        "Distinct words": None if words is None else np.count_nonzero(np.bincount(words)),
        "Domains": len(corpus.marks.domains) or None,
        "Labels": len(corpus.labels) or None,
        f"Targets of {scored.metric.title} ({scored.metric.target_noun})": round(scored.model.targets),
        "Degrees of freedom": round(scored.model.df),
        "Systems": len(scored.counts),
    }
    if noun == "row":
        del facts[f"{size} in the median {noun}"]
        del facts[f"{size} in the longest {noun}"]
    columns = [Column("measure", "Measure"), Column("value", "Value", "count")]
    rows = [(name, value) for name, value in facts.items() if value is not None]
    note = (
        f"The degrees of freedom are about the number of {noun}s, or fewer where a few of them outweigh the "
        "rest."
    )
    tables = [Table.from_rows("profile", "Corpus profile", columns, rows, note)]
    if corpus.marks.domain is not None and corpus.marks.domains:
        tokens = np.bincount(corpus.marks.domain, corpus.tokens, minlength=len(corpus.marks.domains))
        tables.append(_shares("domain", Column("tokens", size, "count"), corpus.marks.domains, tokens))
    if corpus.answers and corpus.labels:
        counts = np.bincount(corpus.answers.label, minlength=len(corpus.labels))
        tables.append(_shares("label", Column("count", "Count", "count"), corpus.labels, counts))
    return Section("data", "4. Data", tables=tuple(tables))


def variables_section(findings: Findings) -> Section:
    columns = [
        Column("variable", "Variable"),
        Column("meaning", "Meaning"),
        Column("outcome", "Outcome"),
        Column("lowest", "Lowest", "number"),
        Column("mean", "Mean", "number"),
        Column("highest", "Highest", "number"),
    ]
    tried = {name for step in findings.steps for name in step.f_values}
    rows = []
    for name in {**findings.meanings, **findings.variables}:
        meaning = describe(name, findings.meanings)
        values = findings.variables.get(name)
        if values is None:
            rows.append((name, meaning, "not in this data", None, None, None))
            continue
        outcome = "not selected" if name in tried else "constant"
        if name in findings.selected:
            outcome = "selected"
        rows.append((name, meaning, outcome, values.min(), values.mean(), values.max()))
    note = "Values are those of the modelling units."
    found = Table.from_rows("variables", "Candidate variables", columns, rows, note)
    return Section("variables", "5. Candidate variables", (findings.about_selection,), (found,))


def metrics_section(scored: ScoredSystems) -> Section:
    metrics = scored.test_set.technology.metrics
    cells: dict[Column, list[Any]] = {
        Column("metric", "Key"): [metric.key for metric in metrics],
        Column("title", "Metric"): [metric.title for metric in metrics],
        Column("studied", "Studied", "flag"): [metric.key == scored.metric.key for metric in metrics],
        Column("targets", "Targets"): [metric.target_noun for metric in metrics],
        Column("better", "Better"): ["higher" if metric.higher_is_better else "lower" for metric in metrics],
        Column("signature", "Signature"): [scored.test_set.signature(metric) for metric in metrics],
    }
    text = f"This study is of {scored.metric.title}. Each other metric has a model, and a study, of its own."
    table = Table.from_columns("metrics", "Headline metrics", cells)
    return Section("metrics", "6. Metrics", (text,), (table,))


def _shares(noun: str, measure: Column, names: tuple[str, ...], amounts: np.ndarray) -> Table:
    largest_first = pd.Series(amounts, names).sort_index().sort_values(ascending=False, kind="stable")
    cells = {
        Column(noun, noun.capitalize()): largest_first.index,
        measure: largest_first,
        Column("share", "Share", "share"): largest_first / max(amounts.sum(), 1),
    }
    return Table.from_columns(f"{noun}s", f"{noun.capitalize()}s in the gold", cells)
