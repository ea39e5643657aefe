"""A score from JSON, as the cells of a table."""

from collections.abc import Mapping
from typing import Any

from evalsite.common.display import display

SCORE_HEADER = ("Score", "95% interval", "Reliability")


def score_cells(score: Mapping[str, Any], kind: str, size_noun: str = "tokens") -> tuple[str, ...]:
    value = display(score["value"], kind)
    if "low" not in score:
        return (value,)
    flag = "reliable" if score["reliable"] else "not reliable"
    if score.get("tokens_needed"):
        flag += f": needs about {score['tokens_needed']:,} {size_noun}"
    return value, f"{display(score['low'], kind)} to {display(score['high'], kind)}", flag
