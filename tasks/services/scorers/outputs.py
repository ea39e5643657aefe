"""All that the service itself can tell of a file that only the organisers' scorer reads."""

from evalsite.scoring.scorers.folders import read_files
from tasks.services.files import stored_files

ONLY_PACKING = "Only the packing was checked. The organisers' scorer reads the file once you submit it."


def check_packing(upload: stored_files.Upload) -> None:
    """Refuses what is empty, past the limits, or would leave the folder that it is unpacked in."""
    stored_files.refuse_transaction()
    source = stored_files.as_source(upload)
    if not any(data.strip() for data in read_files(source).contents.values()):
        raise source.error("The file is empty.", "Check that it was written and saved in full.", 1)
