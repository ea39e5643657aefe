"""What the commands say of changes to a task and to its results."""

from typing import Any

from evalsite.cli.output import say


def change_note(change: dict[str, Any]) -> str:
    """One of a leaderboard's dated notes."""
    return f"{change['title']} on {change['at'][:10]}. {change['reason']}".strip()


def print_outcome(outcome: dict[str, Any], dry_run: bool) -> None:
    """What a task file changed, or would change."""
    for change in outcome["changes"]:
        mark = " (conflict)" if change in outcome["conflicts"] else ""
        say(f"{'Would change' if dry_run else 'Changed'} {_in_words(change)}{mark}.")
    for change in outcome["kept"]:
        say(f"Kept the change to {_in_words(change)}.")
    if not outcome["changes"]:
        say("The file changes nothing.")


def _in_words(change: dict[str, str]) -> str:
    return f"{change['setting']}: from {change['before']} to {change['after']}"
