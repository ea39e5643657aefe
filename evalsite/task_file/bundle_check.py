"""Tells a Codabench or CodaLab bundle from a task file or a task's archive."""

import posixpath
import zipfile
from pathlib import Path
from typing import IO

from evalsite.common.errors import InputError
from evalsite.scoring.files import archives
from evalsite.scoring.files.sources import Source

MANIFESTS = ("competition.yaml", "competition.yml")
MAX_BUNDLE_FILES = 20_000


def refuse_bundle(source: Source) -> None:
    """Point to the converter if this is a bundle, or the YAML of one."""
    if archives.is_packed(source.data):
        _refuse_packed(source.name, source.data)
    elif posixpath.basename(source.name) in MANIFESTS and b"\nleaderboard" in source.data:
        raise _refusal(source.name)


def refuse_bundle_at(path: Path) -> None:
    """For a zip or a folder. A task's archive may be large, so only its list of files is read."""
    if any((path / name).is_file() for name in MANIFESTS):
        raise _refusal(str(path))
    if zipfile.is_zipfile(path):
        with path.open("rb") as file:
            _refuse_packed(str(path), file)


def _refuse_packed(name: str, content: bytes | IO[bytes]) -> None:
    try:
        archive = archives.open_archive(name, content, MAX_BUNDLE_FILES)
    except InputError:
        return
    refuse_bundle_archive(archive)


def refuse_bundle_archive(archive: archives.Archive) -> None:
    for member in archive.visible:
        if member.path.count("/") < 2 and posixpath.basename(member.path) in MANIFESTS:
            raise _refusal(archive.name)


def _refusal(name: str) -> InputError:
    fix = "Convert it with `evalsite task convert BUNDLE --out DIR`, then create the task of DIR/task.yaml."
    return InputError("This is a Codabench or CodaLab bundle.", fix, name)
