"""A gold or an output as a scorer gets it: one file, or a folder, which travels as an archive."""

import io
import os
import posixpath
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from evalsite.common import limits
from evalsite.common.errors import InputError, quote
from evalsite.scoring.files import archives
from evalsite.scoring.files.sources import PathLike, Source

# The comment of a zip that stands for a folder, even if it holds one file.
FOLDER_MARK = b"evalsite folder"
_MAX_NAME_BYTES = 255
_MAX_PATH_BYTES = 1_000


@dataclass(frozen=True, repr=False)
class Files:
    # By relative path, with forward slashes. No path leaves the folder.
    contents: Mapping[str, bytes]
    is_folder: bool

    def write(self, folder: Path) -> None:
        """As plain files, so none is a link or can be executed."""
        folder.mkdir(parents=True, exist_ok=True)
        for path, data in self.contents.items():
            target = folder / path
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)

    def without_top_folder(self) -> "Files":
        """The files as they were before someone packed their folder with them."""
        tops = {path.partition("/")[:2] for path in self.contents}
        if len(tops) != 1 or not tops.pop()[1]:
            return self
        return replace(self, contents={path.partition("/")[2]: data for path, data in self.contents.items()})


def open_packed(path: PathLike) -> Source:
    """A file as it is, packed or not, or a folder as a zip."""
    name = os.fspath(path)
    try:
        paths = sorted(files_under(Path(path))) if Path(path).is_dir() else [Path(path)]
        if sum(each.stat().st_size for each in paths) > limits.MAX_FILE_BYTES:
            cause = f"It is larger than the limit of {limits.MAX_FILE_BYTES // limits.MEGABYTE:,} MB."
            raise InputError(cause, "Split it.", name)
        if not Path(path).is_dir():
            return Source(name, Path(path).read_bytes())
        return Source(name, pack_folder({p.relative_to(path).as_posix(): p.read_bytes() for p in paths}))
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}.", "Check the path.", name) from None


def files_under(folder: Path) -> Iterator[Path]:
    """Without hidden files, and without what Python compiles."""
    for path in folder.rglob("*"):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(part.startswith(".") or part == "__pycache__" for part in parts):
            yield path


def pack_folder(contents: Mapping[str, bytes]) -> bytes:
    """The same files give the same bytes."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = FOLDER_MARK
        for path in sorted(contents):
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, contents[path], zipfile.ZIP_DEFLATED, compresslevel=1)
    return file.getvalue()


def read_files(source: Source, max_bytes: int = limits.MAX_UNPACKED_BYTES) -> Files:
    """The files of an archive, or a plain file alone. Raises `InputError`, in words fit for its sender."""
    name = posixpath.basename(source.name.replace("\\", "/"))
    alone = Files({name if _is_safe(name) else "file": source.data}, is_folder=False)
    # NumPy's arrays and workbooks are zips that their readers take whole.
    if not archives.is_packed(source.data) or name.lower().endswith(".npz"):
        return alone
    archive = archives.open_archive(source.name, source.data, max_bytes=max_bytes)
    if archive.is_workbook:
        return alone
    contents = read_members(archive)
    if not contents:
        raise source.error("It holds no files.", "Check that it was packed in full.")
    return Files(contents, is_folder=len(contents) > 1 or source.data.endswith(FOLDER_MARK))


def read_members(archive: archives.Archive) -> dict[str, bytes]:
    """The visible files, once each is known to have a place of its own within a folder."""
    files: set[str] = set()
    folders: set[str] = set()
    for member in archive.visible:
        if not _is_safe(member.path):
            cause = f"The name {quote(member.path)} leaves the folder, or cannot be a file's."
            raise InputError(cause, "Pack the files under plain names.", archive.name)
        # Some disks do not tell capitals from small letters.
        path = member.path.casefold()
        parents = {path[:at] for at, letter in enumerate(path) if letter == "/"}
        if path in files or path in folders or parents & files:
            cause = f"The name {quote(member.path)} is used twice."
            raise InputError(cause, "Give each file its own.", archive.name)
        files.add(path)
        folders |= parents
    return {member.path: member.read() for member in sorted(archive.visible, key=lambda each: each.path)}


def _is_safe(path: str) -> bool:
    if not path.isprintable() or len(path.encode()) > _MAX_PATH_BYTES or path[1:2] == ":":
        return False
    return all(
        part not in ("", ".", "..") and len(part.encode()) <= _MAX_NAME_BYTES for part in path.split("/")
    )
