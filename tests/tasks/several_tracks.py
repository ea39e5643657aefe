"""A small synthetic task with three tracks, and uploads for it."""

import io
import zipfile

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.services.submissions.uploads import uploading, whole_uploads
from tests.tasks import builders

SLUGS = ("en", "en-ewt", "ha")
TASK = "slug: {slug}\ntitle: Three languages\ntechnology: ner\ngold: gold/{{track}}.conll\n"


def make_task(slug="demo", extra=""):
    golds = {f"gold/{track}.conll": builders.gold_file(corpus) for corpus, track in enumerate(SLUGS, 2)}
    return builders.make_task(slug, extra, text=TASK, files=golds)


def outputs(quality=0.8, seed=0):
    """The bytes of a file for each track, by its name."""
    return {
        f"pred_{track.replace('-', '_')}.conll": builders.system_file(quality, seed, corpus).data
        for corpus, track in enumerate(SLUGS, 2)
    }


def zipped(files, name="run.zip"):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, data in files.items():
            archive.writestr(zipfile.ZipInfo(path), data)
    return Source(name, packed.getvalue())


def send(task, files, username="team-a", **options):
    return uploading.submit_upload(Viewer.of(builders.make_user(username), task), [zipped(files)], **options)


def report(receipt):
    return whole_uploads.upload_report(receipt.viewer, receipt.submission)


def statuses(receipt):
    return [line.status for line in report(receipt).tracks]
