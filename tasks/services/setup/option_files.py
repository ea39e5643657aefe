"""Reads the options that an organiser sends as a file. A track keeps only their content."""

from evalsite.scoring.files.option_files import read_parents
from tasks.disclosure import Viewer
from tasks.services.common.access import require_organiser
from tasks.services.files import stored_files
from tasks.services.files.apart import read_apart, reads_files


@reads_files
def read_parents_file(viewer: Viewer, upload: stored_files.Upload) -> dict[str, list[str]]:
    require_organiser(viewer)
    return read_apart(parents_in, upload)


def parents_in(upload: stored_files.Upload) -> dict[str, list[str]]:
    """For `read_apart`."""
    return read_parents(stored_files.unpacked(upload))
