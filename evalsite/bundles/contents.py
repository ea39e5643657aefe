"""The files of a bundle, and the values of its YAML."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import yaml
from dateutil import parser

from evalsite.common import limits
from evalsite.common.errors import InputError, quote
from evalsite.scoring.files import archives
from evalsite.scoring.files.archives import plain_path
from evalsite.scoring.files.sources import PathLike, Source
from evalsite.scoring.scorers.folders import open_packed, read_members
from evalsite.task_file.bundle_check import MANIFESTS, MAX_BUNDLE_FILES


@dataclass(frozen=True)
class Section:
    """One mapping of a bundle's YAML. A key that is missing reads as empty."""

    values: Mapping[Any, Any]

    @classmethod
    def parse(cls, source: Source) -> "Section":
        if len(source.data) > limits.MEGABYTE:
            raise source.error("It is larger than 1 MB.", "Shorten it.")
        try:
            values = yaml.safe_load(source.text())
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            cause = f"This is not valid YAML: {getattr(error, 'problem', None) or error}."
            raise source.error(cause, "Mend it, and pack the bundle again.", mark and mark.line + 1) from None
        return cls(values if isinstance(values, dict) else {})

    def text(self, key: object) -> str:
        value = self.values.get(key)
        if isinstance(value, list | dict):
            raise InputError(f"The key {quote(key)} has a list or a mapping.", "Give it one value.")
        return "" if value is None else str(value).strip()

    def flag(self, key: str) -> bool:
        return self.text(key).lower() in ("true", "yes", "1")

    def number(self, key: str) -> int:
        text = self.text(key)
        try:
            return int(float(text)) if text else 0
        except (ValueError, OverflowError):
            raise InputError(f"The {key} {quote(text)} is not a number.", "Mend it.") from None

    def moment(self, key: str) -> datetime | None:
        """A moment as both sites read it: in UTC, with the month first, and a bare day at its start."""
        if self.text(key).lower() in ("", "null", "none"):
            return None
        try:
            moment = parser.parse(self.text(key), default=datetime.min)
        except (ValueError, OverflowError):
            moment = datetime.min
        if moment.year == datetime.min.year:
            raise InputError(f"The {key} {quote(self.text(key))} is not a date.", "Write it as 2027-03-15.")
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)

    def section(self, key: object) -> "Section":
        value = self.values.get(key)
        return Section(value if isinstance(value, dict) else {})

    def sections(self, key: str, order: str = "index") -> list["Section"]:
        """The sections in a list, or in a mapping, whose keys they then have as `key`."""
        value = self.values.get(key)
        if isinstance(value, dict):
            value = [{"key": name, **each} for name, each in value.items() if isinstance(each, dict)]
        if not isinstance(value, list):
            return []
        found = [Section(each) for each in value if isinstance(each, dict)]
        return sorted(found, key=lambda each: each.number(order))

    def texts(self, key: str) -> list[str]:
        """A list, or one line with commas."""
        value = self.values.get(key)
        listed = value if isinstance(value, list) else self.text(key).split(",")
        return [text for each in listed if (text := Section({key: each}).text(key))]


@dataclass(frozen=True, repr=False)
class Bundle:
    name: str
    # By their paths from the manifest.
    files: Mapping[str, bytes]
    manifest: Section

    @classmethod
    def open(cls, path: PathLike) -> "Bundle":
        source = open_packed(path)
        files = _unpacked(source.name, source.data)
        found = [each for each in files if posixpath.basename(each) in MANIFESTS]
        if not found:
            fix = "Give the zip that Codabench or CodaLab takes, or its folder."
            raise source.error("It holds no competition.yaml.", fix)
        manifest = min(found, key=lambda each: each.count("/"))
        section = Section.parse(Source(f"{source.name}/{manifest}", files[manifest]))
        return cls(source.name, _under(files, posixpath.dirname(manifest)), section)

    def file(self, path: str) -> bytes | None:
        return self.files.get(plain_path(path))

    def folder(self, path: str) -> dict[str, bytes]:
        """The files of a part that is a folder, a zip or one plain file. Empty if it is missing."""
        data = self.file(path)
        if data is None:
            return _under(self.files, plain_path(path)) if plain_path(path) != "." else {}
        if archives.SUFFIX.search(path) and archives.is_packed(data):
            return _unpacked(f"{self.name}/{path}", data)
        return {posixpath.basename(plain_path(path)): data}


def _unpacked(name: str, data: bytes) -> dict[str, bytes]:
    return read_members(archives.open_archive(name, data, MAX_BUNDLE_FILES))


def _under(files: Mapping[str, bytes], folder: str) -> dict[str, bytes]:
    start = f"{folder}/" if folder else ""
    return {path.removeprefix(start): data for path, data in files.items() if path.startswith(start)}
