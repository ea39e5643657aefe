"""The three kinds of scorer, and one run of each on a gold and an output in a fresh folder."""

import hashlib
import inspect
import re
import shutil
import sys
import tempfile
import threading
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from evalsite.common.errors import InputError
from evalsite.common.limits import MEGABYTE
from evalsite.scoring.scorers.description import GOLD, SYSTEM, Description
from evalsite.scoring.scorers.folders import Files, files_under
from evalsite.scoring.scorers.keeper import cleared_if_killed
from evalsite.scoring.scorers.processes import Ended, Limits, read_text, run_process
from evalsite.scoring.scorers.reports import Report, Run, last_json_object, read_report, read_score_lines

# The only trace of a sender's file name on a command line is one of these.
_SUFFIXES = (".txt", ".tsv", ".csv", ".json", ".jsonl", ".conll", ".conllu", ".xml", ".xlsx", ".npy", ".npz")
# And their settings.
_SCRIPTS = (".py", ".sh", ".r", ".pl", ".rb", ".js", ".yaml", ".yml", ".toml", ".ini", ".cfg")
_CONTAINER_ROOT = re.compile(r"""(?<![\w./~})])(?<!\w-)/app(?=[/"'\s;]|$)""")
_CONTAINER_FOLDERS = {
    "program": "program",
    "input": "input",
    "output": "output",
    "hidden": "input/ref",
    "predictions": "input/res",
    "shared": "shared",
    "tmp": "tmp",
}
_CONTAINER_VARIABLE = re.compile(rf"\$\{{?({'|'.join(_CONTAINER_FOLDERS)})\b\}}?")


class Program(ABC):
    def __init__(self, description: Description) -> None:
        self.description = description

    @abstractmethod
    def version(self) -> str:
        """Changes with the description's digest and with the code. It is the same on any machine."""

    def run(self, gold: Files, system: Files, stop: threading.Event) -> Run:
        scratch = tempfile.TemporaryDirectory(prefix="evalsite-", ignore_cleanup_errors=True)
        with cleared_if_killed(scratch.name), scratch:
            found = self._run_in(Path(scratch.name), gold, system, stop)
        return found.with_computed(self.description.metrics) if isinstance(found, Report) else found

    @abstractmethod
    def _run_in(self, scratch: Path, gold: Files, system: Files, stop: threading.Event) -> Run: ...


class Command(Program):
    """Takes the paths of both as arguments, and prints JSON. It runs in the folder of its description."""

    def __init__(self, description: Description, folder: Path) -> None:
        super().__init__(description)
        description.check_command()
        self.folder = folder.resolve()

    def version(self) -> str:
        first, *rest = self.description.words
        is_interpreter = re.fullmatch(r"python[\d.]*(\.exe)?", Path(first).name)
        program = "python" if is_interpreter else self._content(first)
        return self.description.digest_with([program, *map(self._content, rest)])

    def _content(self, word: str) -> str:
        """A file's digest in place of its name."""
        with suppress(OSError):
            path = self.folder / word.rpartition("=")[2]
            if path.is_file():
                return word.rpartition("=")[0] + _file_digest(path)
        return word

    def _run_in(self, scratch: Path, gold: Files, system: Files, stop: threading.Event) -> Run:
        gold_path = str(_place(gold, scratch / "gold"))
        system_path = str(_place(system, scratch / "system"))
        words = [
            word.replace(GOLD, gold_path).replace(SYSTEM, system_path) for word in self.description.words
        ]
        ended = self._execute(words, self.folder, scratch, stop)
        return read_report(last_json_object(ended.stdout), ended.stdout + ended.stderr, ended.problem)

    def _execute(self, words: list[str], directory: Path, scratch: Path, stop: threading.Event) -> Ended:
        if words[0] in ("python", "python3") and not shutil.which(words[0]):
            words = [sys.executable, *words[1:]]
        limits = Limits(self.description.time_limit, self.description.memory_limit)
        return run_process(words, directory, scratch, limits, stop)


class ScoringProgram(Command):
    """Codabench's and CodaLab's: it reads `input/ref` and `input/res`, and writes its scores to `output`."""

    def __init__(self, description: Description, folder: Path) -> None:
        super().__init__(description, folder / description.program)
        if not self.folder.is_dir():
            raise InputError("The scoring program's folder is missing.", "Check the path.", str(self.folder))

    def version(self) -> str:
        paths = sorted(files_under(self.folder))
        digests = {path.relative_to(self.folder).as_posix(): _file_digest(path) for path in paths}
        return self.description.digest_with([self.description.words, digests])

    def _run_in(self, scratch: Path, gold: Files, system: Files, stop: threading.Event) -> Run:
        gold.write(scratch / "input/ref")
        system.write(scratch / "input/res")
        for name in ("program", "output", "shared"):
            (scratch / name).mkdir()
        self._copy_program(scratch)
        words = []
        for word in self.description.words:
            word = _CONTAINER_VARIABLE.sub(lambda name: f"/app/{_CONTAINER_FOLDERS[name[1]]}", word)
            words.append(_moved(word, scratch))
        ended = self._execute(words, scratch / "program", scratch, stop)
        reported = None
        if (scratch / "output/scores.json").is_file():
            reported = last_json_object(read_text(scratch / "output/scores.json"))
        elif (scratch / "output/scores.txt").is_file():
            reported = read_score_lines(read_text(scratch / "output/scores.txt"))
        problem = ended.problem or (None if reported else "wrote no scores to scores.json or scores.txt")
        return read_report(reported, ended.stdout + ended.stderr, problem)

    def _copy_program(self, scratch: Path) -> None:
        """Each run has its own copy, in whose scripts `/app` is the run's folder."""
        for path in files_under(self.folder):
            copy = scratch / "program" / path.relative_to(self.folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if path.suffix.lower() in _SCRIPTS:
                script = _moved(path.read_bytes().decode(errors="surrogateescape"), scratch)
                copy.write_bytes(script.encode(errors="surrogateescape"))
                copy.chmod(0o700)
            elif path.stat().st_size > 16 * MEGABYTE:
                copy.symlink_to(path)
            else:
                shutil.copy(path, copy)


class Function(Program):
    """Takes the paths of both, and returns a mapping or one score. It runs in this process."""

    def __init__(self, description: Description, function: Callable[..., Any]) -> None:
        super().__init__(description)
        self.function = function

    def version(self) -> str:
        try:
            code = inspect.getsource(self.function)
        except (OSError, TypeError):
            code = getattr(self.function, "__qualname__", type(self.function).__qualname__)
        return self.description.digest_with(code)

    def _run_in(self, scratch: Path, gold: Files, system: Files, stop: threading.Event) -> Run:
        arguments = [self._argument(gold, scratch / "gold"), self._argument(system, scratch / "system")]
        try:
            reported = self.function(*arguments)
        except (Exception, SystemExit) as error:
            return read_report(None, traceback.format_exc(), f"raised {type(error).__name__}")
        return read_report(reported if isinstance(reported, Mapping) else {"score": reported}, "")

    def _argument(self, files: Files, place: Path) -> object:
        return str(_place(files, place))


def load_program(description: Description, folder: Path) -> Command:
    """`folder` is the one that the description's paths start from."""
    return ScoringProgram(description, folder) if description.program else Command(description, folder)


def _place(files: Files, place: Path) -> Path:
    if files.is_folder:
        files.write(place)
        return place
    ((name, data),) = files.contents.items()
    suffix = PurePosixPath(name).suffix.lower()
    path = place.with_suffix(suffix if suffix in _SUFFIXES else "")
    path.write_bytes(data)
    return path


def _moved(text: str, root: Path) -> str:
    return _CONTAINER_ROOT.sub(lambda _: root.as_posix(), text)


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
