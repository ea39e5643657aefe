"""The input file that organisers give participants, where the gold does not hold the text."""

from dataclasses import replace
from typing import Any

import msgspec

from tasks.disclosure import Viewer
from tasks.models import Leaderboard
from tasks.services.common.access import exact_leaderboard, organising
from tasks.services.common.validation import FieldError
from tasks.services.files import stored_files
from tasks.services.files.apart import reads_files
from tasks.services.golds.gold_versions import set_gold
from tasks.services.golds.parsing import GoldFiles, read_gold_files
from tasks.services.golds.shared_golds import leaderboards_sharing


class HandedInput(msgspec.Struct, frozen=True):
    name: str
    # The track and the phase of each leaderboard of this gold that has the file now.
    leaderboards: list[str]
    # What the organisers should see to, now that the gold has this input.
    warnings: list[str]


@reads_files
def set_input(
    viewer: Viewer,
    upload: stored_files.Upload,
    *,
    phase: str | None = None,
    track: str | None = None,
    everywhere: bool = True,
) -> HandedInput:
    """Add or replace an input. No score changes, and a file that holds a live gold is refused.

    With `everywhere`, so do the phases and tracks that have the same gold and had the same input.
    """
    with organising(viewer) as viewer:
        described = stored_files.describe(upload)
        if not described.size:
            raise FieldError("input", "The input is empty.", "Send the test text, without its answers.")
        leaderboard = exact_leaderboard(viewer, phase, track)
        leaderboards = [leaderboard, *leaderboards_sharing(leaderboard.latest_gold)]
        stored: GoldFiles[Any] = read_gold_files(leaderboard.latest_gold)
        uploads = replace(stored, input=upload)
        place: dict[str, Any] = {"phase": leaderboard.phase.slug, "track": leaderboard.track.slug}
        known = leaderboard.latest_gold.profile.get("advice", [])
        earlier_input = leaderboard.latest_gold.file_digests().get("input")
        version = set_gold(viewer, uploads, **place, reason="The input changed.", everywhere=everywhere)
        having = []
        for before in leaderboards:
            after = Leaderboard.objects.get(pk=before.pk)
            if after.next_gold_id != before.next_gold_id:
                raise FieldError(
                    "input",
                    f"With this input, the submissions to {after} would be scored differently.",
                    "Keep the items in their order, or send it with a correction of the gold.",
                )
            if after.latest_gold.file_digests().get("input") == [described.sha256]:
                having.append(str(after))
        warnings = [advice for advice in version.profile.get("advice", []) if advice not in known]
        if earlier_input and earlier_input != [described.sha256] and not viewer.task.draft:
            warnings.append("Participants may have the earlier input. Announce that there is a new one.")
        return HandedInput(described.name, having, warnings)
