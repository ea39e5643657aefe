"""Files on the local disk."""

import os
from pathlib import Path
from typing import Any

from django.core.files.storage import FileSystemStorage


class DurableStorage(FileSystemStorage):
    """A file is on the disk before the row that names it is committed, so a power cut loses neither."""

    def _save(self, name: str, content: Any) -> str:
        try:
            name = super()._save(name, content)  # type: ignore[misc]
        except OSError:
            # On a full disk, half a file would keep the last of the room.
            self.delete(name)
            raise
        path = Path(self.path(name))
        _flush(path, os.O_RDWR)
        if os.name == "posix":
            for folder in path.relative_to(self.location).parents:
                _flush(self.location / folder, os.O_RDONLY)
        return name


def _flush(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
