"""How an output's files are laid out for a scorer, whatever folders their sender packed around them."""

import posixpath
import re
from dataclasses import replace

from evalsite.common.errors import quote
from evalsite.scoring.files.sources import Source
from evalsite.scoring.scorers.folders import Files, read_files

# Each may cost a run of the scorer.
_MOST_ARRANGEMENTS = 4
# Many scripts put the names that they find into a shell's command line.
_SHELL_SYNTAX = re.compile(r"[$`;|&<>]")


def arrangements(output: Source, gold: Files) -> list[Files]:
    """With the fewest folders around the files first. A folder that the gold has too is no wrapper."""
    packed = read_files(output)
    was_packed = next(iter(packed.contents.values())) is not output.data
    # An output that was packed is a folder if the gold is one.
    packed = replace(packed, is_folder=packed.is_folder or (gold.is_folder and was_packed))
    gold_tops = {path.partition("/")[0] for path in gold.contents}
    found = [packed]
    while next(iter(found[0].contents)).partition("/")[0] not in gold_tops:
        inner = found[0].without_top_folder()
        if inner is found[0]:
            break
        found = [inner, *found[: _MOST_ARRANGEMENTS - 1]]
    name = _dangerous_name(found[0], gold)
    if not packed.is_folder:
        # The name of a file that was sent alone says nothing to the scorer.
        (data,) = packed.contents.values()
        return [Files({_SHELL_SYNTAX.sub("_", name): data}, is_folder=False) if name else found[0]]
    if name:
        cause = f"The name {quote(name)} holds one of $ ` ; | & < >, which a scorer could take for a command."
        raise output.error(cause, "Give the file a plain name.")
    return [each for each in found if not _dangerous_name(each, gold)]


def _dangerous_name(system: Files, gold: Files) -> str | None:
    """The gold's own names are the organiser's choice."""
    known = {posixpath.splitext(part)[0] for path in gold.contents for part in path.split("/")}
    for path in system.contents:
        for part in path.split("/"):
            stem, suffix = posixpath.splitext(part)
            if _SHELL_SYNTAX.search(suffix if stem in known else part):
                return path
    return None
