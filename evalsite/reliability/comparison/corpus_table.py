"""The variables of several corpora side by side, as people read them."""

from collections.abc import Sequence

from evalsite.reliability.comparison.contenders import Contender, CorpusFacts

UNKNOWN = "–"
TITLES = {
    "answers": "Gold answers",
    "document_length": "Document length",
    "type_token_ratio": "Type-token ratio",
    "tag_set_size": "Tag-set variety",
    "error_type_token_ratio": "Error type-token ratio",
}
FIRST = ("Corpus", "Language", "Tokens", "Sentences", "Documents", "Blocks", "Gold answers", "Targets")
MAX_LABELS_SHOWN = 20


def corpus_table(
    names: Sequence[str], contenders: Sequence[Contender]
) -> tuple[list[str], list[tuple[str, list[str]]]]:
    """The systems on each corpus, and a row for each variable that any corpus states."""
    systems: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for name, contender in zip(names, contenders, strict=True):
        described = describe_corpus(contender.corpus, contender.groups.domains if contender.groups else ())
        systems.setdefault(tuple(described.items()), []).append(name)
    columns = [dict(described) for described in systems]
    titles = dict.fromkeys(title for column in columns for title, text in column.items() if text)
    ordered = sorted(titles, key=lambda title: FIRST.index(title) if title in FIRST else len(FIRST))
    rows = [(title, [column.get(title) or UNKNOWN for column in columns]) for title in ordered]
    return [", ".join(each) for each in systems.values()], rows


def describe_corpus(facts: CorpusFacts, domains: Sequence[str | None]) -> dict[str, str]:
    labels = list(facts.labels)
    more = [f"and {len(labels) - MAX_LABELS_SHOWN:,} more"] if len(labels) > MAX_LABELS_SHOWN else []
    return {
        "Corpus": facts.name,
        "Language": facts.language,
        **{
            TITLES.get(name) or name.replace("_", " ").capitalize(): f"{value:,.0f}"
            if value >= 100
            else f"{value:g}"
            for name, value in facts.variables.items()
        },
        "Domains": ", ".join(sorted(set(filter(None, domains)))),
        "Labels": ", ".join([*labels[:MAX_LABELS_SHOWN], *more]),
    }
