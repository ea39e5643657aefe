"""Refuses an option that would have no effect, so that nobody takes a result to reflect it."""

from collections.abc import Mapping

from evalsite.common.errors import InputError
from evalsite.local.inputs import Reading


def refuse_unused(work: str, reading: Mapping[str, object], **flags: bool) -> None:
    """For `work` that reads no gold, and so has no use for the options that say how one is read."""
    if unknown := reading.keys() - Reading.__annotations__.keys():
        raise TypeError(f"Unexpected keyword argument {min(unknown)!r}")
    for name, value in {**reading, **flags}.items():
        if name != "progress" and value:
            cause = f"The option {name.replace('_', '-')!r} has no effect on {work}."
            raise InputError(cause, "Leave it out: it goes with a gold and its systems' outputs.")
