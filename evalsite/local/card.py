"""`evalsite.card`: score a system here, and share only the counts."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from evalsite.common.errors import InputError
from evalsite.common.saving import write_file
from evalsite.local.inputs import Data, Reading, Systems, read_inputs
from evalsite.local.result import Result
from evalsite.reliability.comparison.cards.card import Card, corpus_key, looks_like_card, make_card
from evalsite.reliability.comparison.unshared.contenders import MAX_NAME
from evalsite.reliability.test_set import Sampling
from evalsite.scoring.files.sources import PathLike


@dataclass(frozen=True, repr=False)
class CardResult(Result):
    card: Card
    # For the gold's owner. They are not on the card.
    warnings: tuple[str, ...]

    def _described(self) -> object:
        return self.card

    def records(self) -> list[dict[str, Any]]:
        records = []
        for key, score in self.to_dict()["scores"].items():
            figures = {name: score[name] for name in ("value", "low", "high")}
            records.append({"system": self.card.system, "metric": key, **figures})
        return records

    def save(self, path: PathLike) -> None:
        """Replaces an earlier card, and refuses to write over any other file."""
        if os.path.isfile(path) and Path(path).stat().st_size and not looks_like_card(path):  # noqa: PTH113
            raise InputError("The card would overwrite a file that is no card.", "Choose another.", str(path))
        write_file(path, self.card.to_json())


def card(
    gold: Data,
    system: Systems,
    *,
    technology: str | None = None,
    metrics: Sequence[str] = (),
    out: PathLike | None = None,
    name: str | None = None,
    corpus: str = "",
    language: str = "",
    independent: bool = False,
    **reading: Unpack[Reading],
) -> CardResult:
    """One system's card, saved to `out` if that is given. `name` and `corpus` are what others will see.

    It holds the headline metrics, and any further ones that `metrics` names.
    """
    if isinstance(metrics, str):
        metrics = [metrics]
    sampling = Sampling(independent=independent)
    inputs = read_inputs(gold, system, technology, sampling, metrics, "card", **reading)
    if len(inputs.counts) > 1:
        raise InputError("A card holds one system.", "Make a card for each.")
    ((stem, counts),) = inputs.counts.items()
    if max(map(len, (name or stem, corpus, language))) > MAX_NAME:
        raise InputError("A name is too long.", f"Keep each within {MAX_NAME} characters.")
    test_set = inputs.test_set
    held = [*test_set.technology.metrics, *map(test_set.metric, metrics)]
    signatures = {metric.key: test_set.signature(metric) for metric in held}
    made = make_card(
        name or stem,
        test_set.technology,
        signatures,
        test_set.design,
        counts,
        corpus_key(test_set.gold.corpus.fingerprint),
        corpus_name=corpus.strip(),
        language=language.strip(),
    )
    result = CardResult(made, (*counts.warnings, *test_set.notes([counts])))
    if out is not None:
        result.save(out)
    return result
