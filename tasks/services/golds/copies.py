"""Recognises a gold in another file: an input, a download, or another phase's gold."""

from collections.abc import Iterable, Sequence

from evalsite.common import limits
from evalsite.common.errors import InputError
from evalsite.scoring import archives
from evalsite.scoring.sources import Source
from tasks.models import GoldVersion, StoredFile
from tasks.services import files
from tasks.services.golds.parsing import ParsedGold, load_gold
from tasks.services.zips import open_upload

ANSWER_ROLES = ("gold", "modelling_gold", "reference")
# In macro-F1, unrelated labels agree on a half at most, however lopsided they are.
COPY_AGREEMENT = 0.7
# A larger download is compared with the golds by its hash alone.
SEARCHED_BYTES = 8 * limits.MEGABYTE
SEARCHED_ENTRIES = 100_000


def holds_answers(parsed: ParsedGold, upload: files.Upload, share: float = 1 - 1e-9) -> bool:
    """Whether the file, sent as a system, would score above `share`. That finds a gold saved another way."""
    metric = parsed.technology.metric()
    try:
        counts = parsed.technology.count(parsed.gold, files.unpacked(upload))
    except InputError:
        return False
    score = metric.value(counts.total(metric.columns))
    return metric.scale.is_bounded and bool(score > share * metric.scale.bounds[1])


def original_of(version: GoldVersion, upload: files.Upload) -> GoldVersion | None:
    """The gold of another phase that this one is a reordered or lightly edited copy of."""
    alike = GoldVersion.objects.filter(
        track=version.track, technology=version.technology, sentences=version.sentences
    )
    others = alike.exclude(phase=version.phase).order_by("-id")
    return next((each for each in others if holds_answers(load_gold(each), upload, COPY_AGREEMENT)), None)


def gives_away(
    file: StoredFile, download: files.Upload, answers: Sequence[StoredFile], golds: Iterable[ParsedGold]
) -> bool:
    """Whether the download is one of the `answers`, has one in its archive, or holds those of a gold."""
    hashes = {each.sha256 for each in answers}
    if file.sha256 in hashes or hashes & _packed_hashes(download, {each.size for each in answers}):
        return True
    return file.size <= SEARCHED_BYTES and any(holds_answers(parsed, download) for parsed in golds)


def _packed_hashes(download: files.Upload, sizes: set[int]) -> set[str]:
    """Of the files in an archive that have one of these sizes."""
    if not archives.SUFFIX.search(files.file_name(download)):
        return set()
    try:
        archive = open_upload(download, SEARCHED_ENTRIES, 8 * limits.MAX_FILE_BYTES)
        members = [member for member in archive.members if member.size in sizes]
        return {files.describe(Source(member.path, member.read())).sha256 for member in members}
    except InputError:
        return set()
