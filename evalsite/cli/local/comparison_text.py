"""Comparisons and cards as text for a terminal."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from evalsite.cli.output import say
from evalsite.local.compare import SystemComparison
from evalsite.reliability.comparison.paired import explain
from evalsite.reliability.comparison.verdicts import signed, signed_range
from evalsite.reliability.test_set import ScoredSystems
from evalsite.reports.ranks import LEGEND, is_certain, lay_out, lines_before
from evalsite.reports.tables import Header, Table, figures

if TYPE_CHECKING:
    from evalsite.local.compare_cards import CardComparison
    from evalsite.local.rank import LeagueResult
    from evalsite.reliability.comparison.cards.card import Card
    from evalsite.reliability.comparison.unshared.pairs import UnsharedComparison

WIDTH = 100
CELL_WIDTH = 40
# With more systems, only neighbours in the table are spelled out. With more corpora, the scores do not fit.
MOST_SYSTEMS_IN_ALL_PAIRS = 5
MOST_CORPORA_IN_COLUMNS = 12


def print_comparison(result: "SystemComparison | CardComparison") -> None:
    if isinstance(result, SystemComparison):
        _print_ranking(result.systems)
        _print_pairs(result.systems)
        if result.by_domain:
            _print_domains(result.systems)
    else:
        _print_unshared(result.comparison)


def print_league(result: "LeagueResult") -> None:
    from evalsite.reliability.comparison.league import exports
    from evalsite.reliability.comparison.league.descriptions import listed_pairs

    league = result.league
    tables = [exports.league_table(league)]
    if len(league.grid.corpora) > 1:
        tables.append(exports.difficulty_table(league))
    if 1 < len(league.grid.corpora) <= MOST_CORPORA_IN_COLUMNS:
        tables.append(exports.scores_table(league))
    for table in tables:
        say(f"{table.title} {table.note}".strip())
        say(table.to_text(league.scale))
        say()
    for pair in listed_pairs(league, MOST_SYSTEMS_IN_ALL_PAIRS):
        _paragraph(f"{pair.verdict.capitalize()}. {pair.explanation}", "- ")
    if len(league.order) > MOST_SYSTEMS_IN_ALL_PAIRS:
        say("These are neighbours in the table. --json and --out give every pair.")
    if result.next_evaluation:
        say()
        _paragraph(result.next_evaluation.explanation)


def print_card(card: "Card", path: Path) -> None:
    from evalsite.reliability.comparison.unshared.corpus_table import describe_corpus

    technology = card.load_technology()
    groups = card.groups
    options = [f"{name}={value}" for name, value in card.options.items()]
    say(f"Wrote {path}. It holds the following, and no token, document id or other text of the corpus.\n")
    counts = "none: the corpus is so small that they would give its answers away"
    if groups:
        counts = (
            f"{len(groups.counts)} columns, for {len(groups.domain)} shuffled groups of documents; "
            f"the smallest has {min(groups.sentences):,} sentences"
        )
    facts = {
        "System": card.system,
        "Technology": " ".join([card.technology, *options]),
        **describe_corpus(card.corpus, groups.domain if groups else (), technology.size_noun),
        "Fingerprint": card.corpus.fingerprint,
        "Notes": " ".join(card.corpus.notes),
        "Counts": counts,
    }
    stated = [(field, text) for field, text in facts.items() if text]
    say(Table.of(("Field", "Value"), stated).to_text())
    say()
    rows = []
    for key, score in card.scores.items():
        metric = technology.metric(key)
        interval = " to ".join(map(metric.display, score.interval or ())) or "none"
        rows.append((metric.title, metric.display(score.value), interval, score.signature))
    say(Table.of(("Metric", *figures("Score", "95% interval"), "Signature"), rows).to_text())


def _print_ranking(systems: ScoredSystems) -> None:
    metric = systems.metric
    named = zip(systems.names, systems.comparison.standings, strict=True)
    ranked = sorted(named, key=lambda each: each[1].rank)
    places = lay_out([standing for _, standing in ranked])
    rows = []
    for (name, standing), place in zip(ranked, places, strict=True):
        ranks = f"{standing.best_rank}-{standing.worst_rank}"
        if is_certain(standing):
            ranks = f"{standing.best_rank}, certain"
        rows.append((standing.rank, name, metric.display(standing.value), ranks, place.band_names))
    header: Header = [*figures("Rank"), "System", *figures(metric.title), "Possible ranks", "Band"]
    say(Table.of(header, rows).to_text(rules_before=lines_before(places)))
    say()
    _paragraph(LEGEND)
    say()


def _print_pairs(systems: ScoredSystems) -> None:
    comparison = systems.comparison
    metric = systems.metric
    names = systems.names
    if comparison.pair_count == 1:
        _paragraph(" ".join(explain(comparison.pair(0, 1), metric, names[0], names[1], comparison.tolerance)))
        return
    rows = []
    for a, b, pair in comparison.pairs():
        interval = signed_range(metric, pair.low, pair.high)
        corrected = signed_range(metric, pair.corrected_low, pair.corrected_high)
        rows.append((names[a], names[b], signed(metric, pair.difference), interval, corrected, pair.verdict))
    say(Table.of(("A", "B", *figures("A - B", "95% interval", "Corrected"), "Verdict on A"), rows).to_text())
    say()
    _paragraph(
        f"Verdicts read the interval corrected for {comparison.pair_count:,} pairs, by Holm's method. "
        "Possible ranks correct only for one system's own pairs, so they may tell a few more apart."
    )


def _print_domains(systems: ScoredSystems) -> None:
    metric = systems.metric
    for first, second, _ in systems.comparison.pairs():
        names = (systems.names[first], systems.names[second])
        rows = []
        for found in systems.differences_by_domain(*names):
            scores = (metric.display(found.a_value), metric.display(found.b_value))
            difference = signed(metric, found.difference)
            interval = signed_range(metric, found.low, found.high)
            rows.append((found.domain, *scores, difference, interval, found.verdict))
        say()
        if not rows:
            say("The gold does not mark several domains.")
            return
        say(Table.of(("Domain", *figures(*names, "Difference", "95% interval"), "Verdict"), rows).to_text())


def _print_unshared(comparison: "UnsharedComparison") -> None:
    from evalsite.reliability.comparison.unshared.corpus_table import corpus_table
    from evalsite.reliability.comparison.unshared.explanations import explain_pair

    metric = comparison.metric
    named = list(zip(comparison.names, comparison.contenders, strict=True))
    rows = []
    for name, contender in named:
        interval = " to ".join(map(metric.display, contender.interval or ())) or "unknown"
        rows.append((name, metric.display(contender.value), interval, contender.origin, contender.method))
    say(Table.of(("System", *figures(metric.title, "95% interval"), "From", "Method"), rows).to_text())
    say()
    corpora = corpus_table(comparison)
    header = [_shortened(column.title) for column in corpora.columns]
    shortened = [[_shortened(str(cell)) for cell in row] for row in corpora.rows]
    say(Table.of(header, shortened).to_text())
    for name, contender in named:
        if contender.remarks:
            say()
            _paragraph(f"{name}: {contender.remarks}")
    for pair in comparison.pairs:
        explanation = explain_pair(comparison, pair)
        say()
        _paragraph(explanation.summary)
        for detail in explanation.details:
            _paragraph(detail, "  - ")


def _paragraph(text: str, bullet: str = "") -> None:
    indent = " " * len(bullet)
    say(textwrap.fill(text, WIDTH, initial_indent=bullet, subsequent_indent=indent, break_on_hyphens=False))


def _shortened(text: str) -> str:
    return text if len(text) <= CELL_WIDTH else text[: CELL_WIDTH - 1] + "…"
