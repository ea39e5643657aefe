"""The variables of several corpora side by side, as people read them."""

from collections.abc import Sequence
from itertools import chain

from evalsite.reliability.comparison.unshared.contenders import CorpusFacts
from evalsite.reliability.comparison.unshared.pairs import UnsharedComparison
from evalsite.reports.tables import Column, Table

TITLES = {
    "answers": "Gold answers",
    "document_length": "Document length",
    "type_token_ratio": "Type-token ratio",
    "tag_set_size": "Tag-set variety",
    "error_type_token_ratio": "Error type-token ratio",
}
SIZES = ("Tokens", "Words", "Rows", "Queries")
FIRST = ("Corpus", "Language", *SIZES, "Sentences", "Documents", "Blocks", "Gold answers", "Targets")
MAX_LABELS_SHOWN = 20


def corpus_table(comparison: UnsharedComparison) -> Table:
    """A column for each corpus, under its systems' names, and a row for each variable that any states."""
    systems: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for name, contender in zip(comparison.names, comparison.contenders, strict=True):
        domains = contender.groups.domains if contender.groups else ()
        described = describe_corpus(contender.corpus, domains, contender.technology.size_noun)
        systems.setdefault(tuple(described.items()), []).append(name)
    stated = dict.fromkeys(title for title, text in chain.from_iterable(systems) if text)
    titles = sorted(stated, key=lambda title: FIRST.index(title) if title in FIRST else len(FIRST))
    cells = {Column("variable", "Corpus of"): titles}
    for number, (facts, names) in enumerate(systems.items(), 1):
        known = dict(facts)
        cells[Column(f"corpus_{number}", ", ".join(names))] = [known.get(title) or "–" for title in titles]
    return Table.from_columns("corpora", "The corpora", cells)


def describe_corpus(facts: CorpusFacts, domains: Sequence[str | None], size_noun: str) -> dict[str, str]:
    titles = TITLES | {"tokens": size_noun.capitalize()}
    described = {"Corpus": facts.name, "Language": facts.language}
    for name, value in facts.variables.items():
        title = titles.get(name) or name.replace("_", " ").capitalize()
        described[title] = f"{value:,.0f}" if value >= 100 else f"{value:g}"
    labels = list(facts.labels)
    if len(labels) > MAX_LABELS_SHOWN:
        labels[MAX_LABELS_SHOWN:] = [f"and {len(labels) - MAX_LABELS_SHOWN:,} more"]
    described["Domains"] = ", ".join(sorted(set(filter(None, domains))))
    described["Labels"] = ", ".join(labels)
    return described
