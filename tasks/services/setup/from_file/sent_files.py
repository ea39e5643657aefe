"""A task file and the files that it names, as an organiser sent them."""

import posixpath
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from evalsite.common.errors import InputError, quote
from evalsite.scoring.files.option_files import PARENTS
from evalsite.scoring.files.sources import Source
from evalsite.task_file import TaskFile, read_task_file
from evalsite.task_file.values import Block, Path
from tasks.services.common.errors import NotFound
from tasks.services.common.validation import FieldError
from tasks.services.files import stored_files
from tasks.services.files.apart import read_apart
from tasks.services.setup.track_options import parents_in


@dataclass(frozen=True)
class SentFile:
    """A task file, with the files that came with it."""

    source: Source
    file: TaskFile
    named: Mapping[str, stored_files.Upload]
    scorer_versions: dict[str, str]

    @classmethod
    def read(
        cls,
        task_file: stored_files.Upload,
        named: Mapping[str, stored_files.Upload],
        scorer_versions: Mapping[str, str] | None,
    ) -> "SentFile":
        """`scorer_versions` is by track. Only the sender has the scripts, and can tell that one changed."""
        source = stored_files.as_source(task_file)
        sent = cls(
            source, read_apart(read_task_file, source, list(named)), named, dict(scorer_versions or {})
        )
        for track in sent.file.tracks:
            options = track.values.get("options", {})
            if isinstance(options.get(PARENTS), Path):
                parents = read_apart(parents_in, sent.upload(options[PARENTS]))
                track.values["options"] = options | {PARENTS: parents}
            slug = track.values["slug"]
            if scorer_versions and slug in scorer_versions and slug in sent.file.scorers:
                track.values["options"] = sent.file.scorers[slug].options(scorer_versions[slug])
        return sent

    def upload(self, path: Path) -> stored_files.Upload:
        """The sent file at this path. A path never names a file on the server."""
        for key in (path.name, posixpath.normpath(path.name)):
            if key in self.named:
                return self.named[key]
        # A browser sends no folders.
        name = posixpath.basename(path.name)
        namesakes = {posixpath.normpath(each) for each in self.file.files if posixpath.basename(each) == name}
        if name in self.named and len(namesakes) == 1:
            return self.named[name]
        fix = "Send it with the task file."
        if name in self.named:
            fix = "Several files have that name: rename them, or use `evalsite task create`."
        raise self.source.error(f"The file {quote(path.name)} was not sent.", fix, path.line)

    def text(self, value: str | Path) -> str:
        if isinstance(value, Path):
            return read_apart(_text_of, self.upload(value), meanwhile="")
        return value

    @contextmanager
    def at(self, block: Block) -> Iterator[None]:
        """Give an error the line of its key, unless it is about another file."""
        try:
            yield
        except InputError as error:
            problem = error.problems[0]
            if problem.file:
                raise
            key = error.field.removesuffix("_at") if isinstance(error, FieldError) else ""
            raise self.source.error(problem.cause, problem.fix, block.lines.get(key, block.line)) from None
        except NotFound as error:
            raise self.source.error(str(error), line=block.line) from None

    def digests(self, value: Path | tuple[Path, ...]) -> dict[str, list[str]] | None:
        """The digests of these files, as a snapshot has them."""
        paths = value if isinstance(value, tuple) else (value,)
        digests = [stored_files.describe(self.upload(path)).sha256 for path in paths]
        return {"sha256": digests} if digests else None

    def contents(self) -> dict[str, object]:
        """All that was sent, by digest. It is the same from a browser, a zip or the command."""
        files = {}
        for name in self.file.files:
            # A missing file is reported with its line once it is needed.
            with suppress(InputError):
                files[name] = self.digests(Path(name, line=0))
        return {
            "task_file": stored_files.describe(self.source).sha256,
            "files": files,
            "scorer_versions": self.scorer_versions,
        }


def _text_of(upload: stored_files.Upload) -> str:
    return stored_files.unpacked(upload).text()
