"""Finds technologies by name: our own, and those that packages register."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from evalsite.common.errors import InputError, quote

if TYPE_CHECKING:
    from evalsite.scoring.technology import Technology

ENTRY_POINT = "evalsite.technologies"
# Named by string, so that scoring one technology loads no other's libraries.
BUILT_IN = {
    "ner": "evalsite.scoring.technologies.ner.technology:Ner",
    "pos": "evalsite.scoring.technologies.pos.technology:Pos",
    "spelling": "evalsite.scoring.technologies.spelling.technology:Spelling",
    "grammar": "evalsite.scoring.technologies.grammar.technology:Grammar",
    "style": "evalsite.scoring.technologies.grammar.technology:Style",
    "classification": "evalsite.scoring.technologies.classification.technology:Classification",
    "parsing": "evalsite.scoring.technologies.parsing.technology:Parsing",
    "translation": "evalsite.scoring.technologies.translation.technology:Translation",
    "regression": "evalsite.scoring.technologies.numeric.regression:Regression",
    "multilabel": "evalsite.scoring.technologies.multilabel.technology:Multilabel",
    "probabilities": "evalsite.scoring.technologies.numeric.probabilities:Probabilities",
    "text": "evalsite.scoring.technologies.text.technology:Text",
    "spans": "evalsite.scoring.technologies.spans.technology:Spans",
    "ranking": "evalsite.scoring.technologies.ranking.technology:Ranking",
}
# Not offered by name: a scorer's description gives the first, and the second is the lack of a name.
_UNLISTED = {
    "scorer": "evalsite.scoring.scorers.technology:OwnScorer",
    "unstated": "evalsite.scoring.technologies.unstated:Unstated",
}


def technology_keys() -> list[str]:
    return list(BUILT_IN | _plug_ins())


def load_technology(key: str, options: Mapping[str, object] | None = None) -> "Technology[Any]":
    name = key.strip().lower()
    target = BUILT_IN.get(name) or _UNLISTED.get(name) or _plug_ins().get(name)
    if target is None:
        raise InputError(
            f"There is no technology {quote(key)}.", f"Choose from: {', '.join(technology_keys())}."
        )
    return resolve_name(target)(options)


def _plug_ins() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {entry.name.lower(): entry.value for entry in entry_points(group=ENTRY_POINT)}
