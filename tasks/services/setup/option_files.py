"""Reads the options that an organiser sends as a file. A track keeps only their content."""

from evalsite.scoring.option_files import read_parents
from tasks.disclosure import Viewer
from tasks.services import files
from tasks.services.access import require_organiser
from tasks.services.file_reads.apart import read_apart, reads_files


@reads_files
def read_parents_file(viewer: Viewer, upload: files.Upload) -> dict[str, list[str]]:
    require_organiser(viewer)
    return read_apart(parents_in, upload)


def parents_in(upload: files.Upload) -> dict[str, list[str]]:
    """For `read_apart`."""
    return read_parents(files.unpacked(upload))
