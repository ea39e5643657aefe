"""All that a task gives to participants and that could hold a gold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db.models import Prefetch, Q, QuerySet
from django.db.models.functions import Coalesce

from evalsite.common.errors import quote
from evalsite.scoring.files.sources import Source
from tasks.models import GoldFile, GoldVersion, Leaderboard, StoredFile, Task
from tasks.services.files import stored_files

PUBLIC_TEXTS = ("summary", "terms")
_SIDE_FILES = {"input": "the input", "documents": "the documents file"}


@dataclass(frozen=True)
class Handout:
    # As a sentence names it, such as "the download 'train.csv'".
    what: str
    file: StoredFile | Source
    # For a side file: its role, and the gold that it came with.
    role: str = ""
    gold: GoldVersion | None = None

    @property
    def digest(self) -> str:
        return (self.file if isinstance(self.file, StoredFile) else stored_files.describe(self.file)).sha256


def handouts_of(task: Task, golds: Sequence[GoldVersion]) -> Iterator[Handout]:
    """The task's handouts, with the side files of these golds."""
    for gold in golds:
        for row in gold.files.all():
            if row.role in _SIDE_FILES:
                yield Handout(f"{_SIDE_FILES[row.role]} {quote(row.file.name)}", row.file, row.role, gold)
    for download in task.downloads.select_related("file"):
        yield Handout(f"the download {quote(download)}", download.file)
    for page in task.pages.all():
        yield Handout(f"the page {quote(page)}", text_file(page.text))
    for announcement in task.announcements.all():
        yield Handout(f"the announcement {quote(announcement)}", text_file(announcement.text))
    for name in PUBLIC_TEXTS:
        if text := getattr(task, name):
            yield Handout(f"the task's {name}", text_file(text))


def golds_in_use(task: Task) -> list[GoldVersion]:
    """Each leaderboard's gold, and any correction that is about to take over."""
    leaderboards = Leaderboard.objects.filter(phase__task=task)
    in_use = Q(pk__in=leaderboards.values("gold")) | Q(pk__in=leaderboards.values("next_gold"))
    return list(versions_of(task).filter(in_use))


def latest_golds(task: Task) -> QuerySet[GoldVersion]:
    """Each leaderboard's latest gold: the correction that is about to take over, or else the one in use."""
    leaderboards = Leaderboard.objects.filter(phase__task=task)
    return GoldVersion.objects.filter(pk__in=leaderboards.values(latest=Coalesce("next_gold", "gold")))


def live_golds(task: Task) -> list[GoldVersion]:
    return [gold for gold in golds_in_use(task) if not gold.phase.results_published_at]


def versions_of(task: Task) -> QuerySet[GoldVersion]:
    """The task's gold versions, with all that is needed to read their files."""
    versions = GoldVersion.objects.filter(phase__task=task).order_by("id")
    # A join, since SQLite cannot prefetch the files of a thousand rows in a second step.
    with_files = Prefetch("files", GoldFile.objects.select_related("file"))
    return versions.select_related("phase__task", "track").prefetch_related(with_files)


def text_file(text: str) -> Source:
    return Source("text", text.encode(errors="replace"))
