"""The counts that scoring produces for each sentence, and their sums."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from evalsite.common.arrays import Floats, Ints
from evalsite.scoring.items import Items

FORMAT_VERSION = 1
# An array is stored as it is if packing leaves more than this share of its first numbers.
_WORTHWHILE_SHARE = 0.85
_NUMBERS_TRIED = 1024


@dataclass(frozen=True)
class Tally:
    """A count for each sentence and label, kept sparse: a sentence and a label for each thing counted."""

    sentence: Ints
    label: Ints
    labels: tuple[str, ...]

    def sum_by(self, group: Ints, groups: int) -> Floats:
        """A table of groups by labels. Sentences in group -1 are left out."""
        width = len(self.labels)
        cells = (group.astype(np.int64) + 1)[self.sentence] * width + self.label
        table = np.bincount(cells, minlength=(groups + 1) * width).reshape(groups + 1, width)
        return table[1:].astype(np.float64)

    def totals(self) -> Ints:
        """How often each label occurs."""
        return np.bincount(self.label, minlength=len(self.labels))

    def totals_by_label(self) -> dict[str, int]:
        """The same by name, for the labels that occur."""
        return {
            label: total for label, total in zip(self.labels, self.totals().tolist(), strict=True) if total
        }


@dataclass(frozen=True)
class Amounts:
    """A real number for each sentence and label, such as the error on each of several named numbers."""

    # Sentences by labels.
    values: Floats
    labels: tuple[str, ...]

    def sum_by(self, group: Ints, groups: int) -> Floats:
        """A table of groups by labels. Sentences in group -1 are left out."""
        shifted = group + 1
        by_label = [np.bincount(shifted, column, minlength=groups + 1)[1:] for column in self.values.T]
        return np.stack(by_label, axis=-1).astype(np.float64)


@dataclass(frozen=True)
class Sums:
    """Summed counts by column. All columns share their leading axes; a tally has a last one for labels.

    So have `Amounts`. The sums of `Items` are `ItemSets`, which stand in for an array.
    """

    columns: Mapping[str, Any]

    def __getitem__(self, name: str) -> Floats:
        return self.columns[name]

    def __add__(self, other: "Sums") -> "Sums":
        return Sums({name: column + other[name] for name, column in self.columns.items()})

    def __sub__(self, other: "Sums") -> "Sums":
        return Sums({name: column - other[name] for name, column in self.columns.items()})

    def map(self, function: Callable[[Floats], Floats]) -> "Sums":
        return Sums({name: function(column) for name, column in self.columns.items()})

    def total(self) -> "Sums":
        return self.map(lambda column: column.sum(axis=0))

    def only(self, columns: Iterable[str]) -> "Sums":
        return Sums({name: self[name] for name in columns})

    def take(self, rows: Ints) -> "Sums":
        return self.map(lambda column: column[rows])

    def weighted(self, weights: Floats) -> "Sums":
        """One sum for each row of `weights`, which says how often it counts each row of these sums."""
        return self.map(lambda column: weights @ column)


Column = Ints | Floats | Tally | Amounts | Items


@dataclass(frozen=True)
class Counts:
    """One system's counts on one gold. A column is a number for each sentence, or one of the types above."""

    sentences: int
    columns: Mapping[str, Column]
    # Participants read these, so they draw on the system file and the input, never on the answers.
    warnings: tuple[str, ...] = ()
    # How often the system gave each label, for technologies that have labels.
    predicted_labels: Mapping[str, int] = field(default_factory=dict)
    # Which of several columns was read, with its first items. It draws on the system file alone.
    reading: str = ""

    @property
    def remarks(self) -> list[str]:
        """All that the file's author is told about it."""
        return [*self.warnings, self.reading] if self.reading else list(self.warnings)

    def sum_by(self, group: Ints, groups: int, columns: Iterable[str]) -> Sums:
        """Sum the sentences of each group, such as a document or a domain. Group -1 is left out."""

        def summed(column: Column) -> Any:
            if isinstance(column, Tally | Amounts | Items):
                return column.sum_by(group, groups)
            return np.bincount(group + 1, column, minlength=groups + 1)[1:].astype(np.float64)

        return Sums({name: summed(self.columns[name]) for name in columns})

    def total(self, columns: Iterable[str]) -> Sums:
        def summed(column: Column) -> Any:
            if isinstance(column, Tally):
                return column.totals().astype(np.float64)
            if isinstance(column, Amounts):
                return column.values.sum(axis=0, dtype=np.float64)
            if isinstance(column, Items):
                return column.total(self.sentences)
            return column.sum(dtype=np.float64)

        return Sums({name: summed(self.columns[name]) for name in columns})

    def labels(self, column: str) -> tuple[str, ...]:
        tally = self.columns[column]
        return tally.labels if isinstance(tally, Tally | Amounts) else ()

    def to_bytes(self) -> bytes:
        """Plain NumPy arrays and a JSON header, in one `.npz`."""
        file = io.BytesIO()
        # As `np.savez_compressed`, whose level of compression takes longer than the scoring did.
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for path, array in self._arrays().items():
                member = path if _is_worth_packing(array) else zipfile.ZipInfo(path)
                with archive.open(member, "w") as packed:
                    np.save(packed, array, allow_pickle=False)
        return file.getvalue()

    def digest(self) -> str:
        """Equal for equal counts, whatever was noted of their file's form. The service stores these."""
        file = io.BytesIO()
        arrays = replace(self, warnings=(), predicted_labels={})._arrays()
        for path in sorted(arrays):
            file.write(path.encode())
            np.save(file, arrays[path], allow_pickle=False)
        return hashlib.sha256(file.getbuffer()).hexdigest()

    def _arrays(self) -> dict[str, np.ndarray]:
        """By their paths in the `.npz`."""
        arrays = {}
        tallies = {}
        known_scores = {}
        reasons = {}
        for name, column in self.columns.items():
            if isinstance(column, Tally):
                tallies[name] = column.labels
                # Steps between sentences are nearly all 0 or 1, and pack to almost nothing.
                arrays[f"steps:{name}"] = _narrowed(np.diff(column.sentence, prepend=0))
                arrays[f"label:{name}"] = _narrowed(column.label)
            elif isinstance(column, Amounts):
                tallies[name] = column.labels
                arrays[f"amounts:{name}"] = column.values
            elif isinstance(column, Items):
                arrays[f"items:{name}"] = column.values
                if column.sentence is not None:
                    arrays[f"steps:{name}"] = _narrowed(np.diff(column.sentence, prepend=0))
                if column.known_scores is not None:
                    known_scores[name] = dict(column.known_scores)
                    reasons[name] = column.reason
            else:
                arrays[f"plain:{name}"] = _narrowed(column)
        header = {
            "format": FORMAT_VERSION,
            "sentences": self.sentences,
            "columns": list(self.columns),
            "tallies": tallies,
            "warnings": self.warnings,
            "predicted_labels": dict(self.predicted_labels),
        }
        if known_scores:
            header["known_scores"] = known_scores
            header["reasons"] = reasons
        arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
        return {f"{name}.npy": array for name, array in arrays.items()}

    @classmethod
    def from_bytes(cls, data: bytes, columns: Iterable[str] | None = None) -> "Counts":
        """Stored counts. Naming the columns that are needed saves unpacking the others."""
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            stored = _StoredArrays(archive)
            header = json.loads(stored["header"].tobytes())
            if header["format"] != FORMAT_VERSION:
                raise ValueError(
                    f"These counts have format {header['format']}; upgrade evalsite to read them."
                )
            names = header["columns"] if columns is None else columns
            loaded = {name: _stored_column(stored, header, name) for name in names}
        return cls(header["sentences"], loaded, tuple(header["warnings"]), header["predicted_labels"])


class _StoredArrays:
    """The arrays of an `.npz`. `np.load` would spend most of its time on headers that it has met before."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._paths = set(archive.namelist())

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self._paths

    def __getitem__(self, name: str) -> np.ndarray:
        data = self._archive.read(f"{name}.npy")
        # The header is one line, after the two bytes of its length.
        start = data.index(b"\n", np.lib.format.MAGIC_LEN + 2) + 1
        shape, by_column, dtype = _array_layout(data[:start])
        values = np.frombuffer(data, dtype, offset=start).copy()
        return values.reshape(shape, order="F" if by_column else "C")


@lru_cache(1024)
def _array_layout(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    file = io.BytesIO(header)
    np.lib.format.read_magic(file)
    return np.lib.format.read_array_header_1_0(file)


def _stored_column(stored: _StoredArrays, header: Mapping[str, Any], name: str) -> Column:
    if f"plain:{name}" in stored:
        return _widened(stored[f"plain:{name}"])
    if f"amounts:{name}" in stored:
        return Amounts(stored[f"amounts:{name}"], tuple(header["tallies"][name]))
    sentence = None
    if f"steps:{name}" in stored:
        sentence = np.cumsum(stored[f"steps:{name}"], dtype=np.int64)
    if sentence is not None and name in header["tallies"]:
        return Tally(sentence, stored[f"label:{name}"].astype(np.int32), tuple(header["tallies"][name]))
    known_scores = header.get("known_scores", {}).get(name)
    return Items(stored[f"items:{name}"], sentence, known_scores, header.get("reasons", {}).get(name))


def _is_worth_packing(values: np.ndarray) -> bool:
    """Real numbers with all their digits are slow to pack, and hardly shrink."""
    if values.dtype.kind != "f":
        return True
    start = values.flat[:_NUMBERS_TRIED].tobytes()
    return len(zlib.compress(start, 1)) <= _WORTHWHILE_SHARE * len(start)


def _narrowed(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "f":
        return values
    # A signed type holds n just if it holds -n - 1.
    lowest = min(int(values.min(initial=0)), -int(values.max(initial=0)) - 1)
    return values.astype(np.min_scalar_type(lowest))


def _widened(values: np.ndarray) -> np.ndarray:
    return values if values.dtype.kind == "f" else values.astype(np.int64)
