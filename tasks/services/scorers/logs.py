"""What a scorer printed. It may quote the gold, so only organisers read it."""

from tasks.disclosure import Viewer
from tasks.models import ScorerLog, Submission
from tasks.services.common.access import require_organiser

# The end of the output, where a traceback is. The logs of an archive's part must fit in one JSON file.
KEPT_CHARACTERS = 8_000


def save_log(submission_id: int, message: str, output: str) -> None:
    text = printable(f"{output[-KEPT_CHARACTERS:].rstrip()}\n\n{message}").strip()
    ScorerLog.objects.update_or_create(submission_id=submission_id, defaults={"text": text})


def read_log(viewer: Viewer, submission: Submission) -> str:
    """What the scorer last printed for this submission, if anything."""
    require_organiser(viewer)
    return ScorerLog.objects.filter(submission=submission).values_list("text", flat=True).first() or ""


def printable(text: str) -> str:
    """Without control characters, which a database may refuse and a terminal would obey."""
    return "".join(letter for letter in text if letter.isprintable() or letter in "\n\t" or letter > "\xa0")
