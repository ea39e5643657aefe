"""A verdict across corpora in plain sentences: what was counted, what was adjusted, what would settle it."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalsite.reliability.comparison.probabilities import chance_in_words
from evalsite.reliability.comparison.unshared.contenders import Contender
from evalsite.reliability.comparison.unshared.pairs import (
    FEWEST_LINKS_ALONE,
    Judgement,
    UnsharedComparison,
    UnsharedPair,
)
from evalsite.reliability.comparison.verdicts import headline, more_data, signed, signed_with_interval
from evalsite.scoring.metrics import Metric

FURTHER_CORPORA = "further corpora like these"
SAMPLING = {
    "paired": "the sampling of documents, which are the same for both",
    "same corpus": "the sampling of documents in their one corpus, for each score by itself",
    "same population": "the sampling of documents in each corpus, declared to be of one population",
}


@dataclass(frozen=True)
class Explanation:
    summary: str
    # The probability in words, with what it is about.
    probability: str
    # Why the difference is bounded by nothing, or what was done to make the corpora alike.
    adjustments: list[str]
    variance_counted: list[str]
    # Empty where it would repeat the summary.
    if_alike: str
    # Empty unless the verdict is `cannot tell`.
    to_settle: str

    @property
    def reasons(self) -> list[str]:
        counted = f"Variance counted: {'; '.join(self.variance_counted)}." if self.variance_counted else ""
        return list(filter(None, [*self.adjustments, counted]))

    @property
    def details(self) -> list[str]:
        return list(filter(None, [self.probability, *self.reasons, self.if_alike, self.to_settle]))


def explain_pair(comparison: UnsharedComparison, pair: UnsharedPair) -> Explanation:
    a = comparison.names[pair.a]
    b = comparison.names[pair.b]
    metric = comparison.metric
    judgement = pair.judgement
    alike = pair.if_alike
    adjusted = "adjusted " if pair.grounds.mix or pair.grounds.density or pair.grounds.link else ""
    summary = f"{headline(judgement.verdict, a, b)}: the {adjusted}difference in {metric.title} is "
    summary += _figures(metric, judgement)
    if not judgement.bounded:
        unlike = pair.grounds.unlike
        summary += f", but the corpora {unlike}" if unlike else ", but nothing is known that would bound it"
    if_alike = ""
    if alike.bounded and pair.grounds.rule not in SAMPLING:
        verdict = headline(alike.verdict, a, b, opening=False)
        if_alike = f"If the corpora are alike, {verdict}: {_figures(metric, alike)}."
    subject = FURTHER_CORPORA
    if pair.grounds.rule in SAMPLING or pair.grounds.mix:
        subject = "more text of the same kind"
    return Explanation(
        f"{summary}.",
        f"On {subject}, {chance_in_words(pair.probability, a, b)}.",
        _adjustments(comparison, pair),
        _variance_counted(comparison, pair) if judgement.bounded else [],
        if_alike,
        _to_settle(comparison, pair) if judgement.verdict == "cannot tell" else "",
    )


def comparison_notes(comparison: UnsharedComparison) -> list[str]:
    """What a reader should know of all the verdicts."""
    contenders = comparison.contenders
    notes = origin_notes(contenders)
    apart = any(pair.grounds.rule in ("common domains", "linked", "spread") for pair in comparison.pairs)
    if apart and not all(contender.corpus.language and contender.corpus.labels for contender in contenders):
        notes.append("Where a corpus states no language or labels, it is taken to have those of the others.")
    if len(contenders) > 2:
        notes.append("Each pair is judged by itself at 95%, with no correction for the number of pairs.")
    return notes


def origin_notes(contenders: Sequence[Contender]) -> list[str]:
    notes = [contenders[0].technology.note]
    if any(contender.origin != "hosted" for contender in contenders):
        notes.append("Cards and reported scores are self-reported: nobody else has checked them.")
    return list(filter(None, notes))


def _figures(metric: Metric, judgement: Judgement) -> str:
    if not judgement.bounded:
        return signed(metric, judgement.difference)
    return signed_with_interval(metric, judgement.difference, judgement.low, judgement.high)


def _adjustments(comparison: UnsharedComparison, pair: UnsharedPair) -> list[str]:
    grounds = pair.grounds
    found = []
    if grounds.rule == "none" and pair.if_alike.bounded:
        which = "such corpora" if grounds.unlike else "corpora"
        found.append(f"How much {which} differ in difficulty has not been measured for this metric.")
    elif grounds.unlike:
        found.append(f"The corpora {grounds.unlike}.")
    for side in (pair.a, pair.b):
        if not comparison.contenders[side].interval:
            found.append(f"Nothing is known of how much the score of {comparison.names[side]} varies.")
    if grounds.domains_disagree:
        found.append("Their domains share names, but differ in sentence length or in density of answers.")
    if grounds.mix:
        shares = ", ".join(f"{name} {share:.0%}" for name, share in sorted(grounds.mix.items()))
        found.append(
            f"Both were reweighted to one mix of the domains that they share ({shares}), "
            "taking a domain to be equally hard in both. The verdict is for that mix."
        )
    if grounds.density:
        found.append(f"Both were brought to an error density of {grounds.density:.2%}.")
    if link := grounds.link:
        is_a_easier = (link.shift > 0) == comparison.metric.higher_is_better
        easier = comparison.names[pair.a if is_a_easier else pair.b]
        quality = comparison.metric.scale.quality_name
        found.append(
            f"Scores of {', '.join(link.systems)} on both corpora show that the corpus of {easier} is the "
            f"easier, by {abs(link.shift):.2f} on the {quality} scale; that was taken out."
        )
    return found


def _variance_counted(comparison: UnsharedComparison, pair: UnsharedPair) -> list[str]:
    grounds = pair.grounds
    counted = [SAMPLING.get(grounds.rule, "the sampling of documents in each corpus")]
    borrowed = [
        comparison.names[i] for i in (pair.a, pair.b) if comparison.contenders[i].method == "borrowed"
    ]
    if borrowed:
        counted[0] += f" (borrowed for {' and '.join(borrowed)})"
    if grounds.spread:
        what = "the spread between corpora"
        if grounds.link:
            what = "how systems differ in their response to a corpus"
        counted.append(f"{what}, {grounds.spread:.2f} on the {comparison.metric.scale.quality_name} scale")
    return counted


def _to_settle(comparison: UnsharedComparison, pair: UnsharedPair) -> str:
    judgement = pair.judgement
    grounds = pair.grounds
    constants = comparison.constants
    if not pair.if_alike.bounded:
        return "To settle it, bring a card, or give the reported score a size and a model to borrow from."
    if grounds.rule == "linked":
        return "To settle it, score both of these systems on one corpus."
    if grounds.rule in ("spread", "none"):
        known = constants.linked_spread_if_unlike if grounds.unlike else constants.linked_spread
        others = "one other system" if known else f"{FEWEST_LINKS_ALONE} other systems"
        return (
            "To settle it, score one of these two on both corpora and add that card. "
            f"Scoring {others} on both would link the corpora, but settles only large differences."
        )
    assert judgement.low is not None and judgement.high is not None
    advice = more_data(judgement.difference, judgement.low, judgement.high, comparison.tolerance)
    if grounds.rule == "same corpus":
        return f"{advice} A card for each would allow a paired comparison, which is sharper."
    return advice
