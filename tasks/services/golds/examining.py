"""Reads a new gold for the first time. This runs in a reader process."""

from typing import Any

from evalsite.common.errors import InputError, quote
from tasks.models import ScoringRules, StoredFile
from tasks.services.common.errors import Conflict
from tasks.services.files import stored_files
from tasks.services.golds.parsing import GoldFiles, parse_gold
from tasks.services.golds.profiles import gold_facts


def examine_gold(
    rules: ScoringRules,
    uploads: GoldFiles[Any],
    seed: int,
    cutting: str,
    is_stored: bool,
    must_fit: tuple[str, StoredFile] | None,
    first_reading: bool = False,
) -> dict[str, Any]:
    """Fields of its `GoldVersion`. `must_fit` is the name and the file of a submission that was scored."""
    parsed = parse_gold(
        rules, uploads, seed, cutting=cutting, is_stored=is_stored, first_reading=first_reading
    )
    if must_fit and not rules.has_own_scorer:
        # The wrong file, sent as a correction, would empty the leaderboard.
        name, file = must_fit
        try:
            parsed.technology.count(parsed.gold, stored_files.unpacked(stored_files.read(file)))
        except InputError as error:
            raise Conflict(
                f"The scored submission {quote(name)} does not fit this gold. {error.problems[0]} "
                "If the gold is the right one, send it again and allow submissions to become invalid."
            ) from None
    return gold_facts(parsed)
