"""`evalsite.convert_bundle`: writes a bundle out as a task file and the files that it names."""

import posixpath
import re
import shlex
import unicodedata
from collections.abc import Container
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
import yaml

from evalsite.bundles.competitions import Job, Phase, read_competition
from evalsite.bundles.contents import Bundle, Section
from evalsite.bundles.pages import read_page
from evalsite.common.errors import InputError, quote
from evalsite.common.saving import write_file
from evalsite.scoring.files.archives import plain_path
from evalsite.scoring.files.sources import PathLike, Source
from evalsite.scoring.scorers.description import Description
from evalsite.scoring.scorers.folders import Files, pack_folder
from evalsite.task_file import read_task_file
from evalsite.task_file.reader import MAIN

TASK_FILE = "task.yaml"
_METADATA = ("metadata.yaml", "metadata")
_LONGEST_SLUG = 46
_LONGEST_TITLE = 200
_LONGEST_SUMMARY = 2_000


@dataclass(frozen=True)
class Converted:
    task_file: Path
    # A sentence for each thing of the bundle that the task does not have.
    left_out: list[str]


def convert_bundle(bundle: PathLike, out: PathLike) -> Converted:
    """Convert a Codabench or CodaLab bundle, as a zip or a folder, into the new or empty folder `out`."""
    folder = Path(out)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError("It is not an empty folder.", "Choose a new one, so that nothing is lost.", str(out))
    opened = Bundle.open(bundle)
    try:
        conversion = _Conversion(opened)
        task = yaml.safe_dump(conversion.task(), sort_keys=False, allow_unicode=True, width=200).encode()
        read_task_file(Source(opened.name, task))
    except InputError as error:
        problem = error.problems[0]
        line = None if problem.file == opened.name else problem.line
        raise InputError(problem.cause, problem.fix, problem.file or opened.name, line) from None
    for path, data in {**conversion.files, TASK_FILE: task}.items():
        write_file(folder / path, data)
    return Converted(folder / TASK_FILE, list(dict.fromkeys(conversion.left_out)))


@dataclass
class _Track:
    """The jobs that have one place in their phases, and the same scoring program."""

    place: int
    program: dict[str, bytes]
    slug: str
    title: str
    seconds: list[int] = field(default_factory=list)


class _Conversion:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.competition = read_competition(bundle.manifest)
        self.left_out = self.competition.left_out
        # What is to be written, by path.
        self.files: dict[str, bytes] = {}
        self.downloads: dict[str, str] = {}
        self.tracks: list[_Track] = []

    def task(self) -> dict[str, Any]:
        competition = self.competition
        task: dict[str, Any] = {
            "slug": _slug(competition.title, "task"),
            "title": competition.title[:_LONGEST_TITLE],
            "summary": competition.summary[:_LONGEST_SUMMARY],
            "contact": competition.contact if "@" in competition.contact else "",
            "time_zone": "UTC",
            "registration": "approved" if competition.needs_approval else "open",
            "terms": self._terms(),
            "pages": self._pages(),
        }
        phases = self._phases()
        if not self.tracks:
            fix = "A task needs a scoring program and reference data that are in the bundle."
            raise InputError(" ".join(["No phase can be scored.", *self.left_out[-1:]]), fix)
        task["downloads"] = [{"file": path, "description": text} for path, text in self.downloads.items()]
        if competition.ranking in [column.key for column in competition.columns]:
            task["ranking_metric"] = competition.ranking
        if len(self.tracks) == 1:
            task["scorer"] = self._scorer(self.tracks[0], "scoring_program")
            for phase in phases:
                phase["gold"] = phase.pop("tracks")[0]["gold"]
        else:
            task["tracks"] = []
            for track in self.tracks:
                scorer = self._scorer(track, f"programs/{track.slug}")
                task["tracks"].append({"slug": track.slug, "title": track.title, "scorer": scorer})
        task["phases"] = phases
        return {key: value for key, value in task.items() if value}

    def _terms(self) -> str:
        text = self._page_text(self.competition.terms) if self.competition.terms else None
        return self._add("terms.md", text.encode()) if text else ""

    def _pages(self) -> list[dict[str, str]]:
        competition = self.competition
        texts = [(title or "Page", self._page_text(path)) for title, path in competition.pages]
        phases = [phase for phase in competition.phases if phase.description]
        described = [f"## {phase.title}\n\n{phase.description}\n" for phase in phases]
        texts.append(("Phases", "\n".join(described)))
        logo = self.bundle.file(competition.logo)
        pages: dict[str, dict[str, str]] = {}
        for title, text in texts:
            if not text or not text.strip():
                continue
            if logo and not pages:
                text = f"![Logo]({self._add_image(posixpath.basename(competition.logo), logo)})\n\n{text}"
            slug = _unused(_slug(title, "page"), pages)
            file = self._add(f"pages/{slug}.md", text.encode())
            pages[slug] = {"slug": slug, "title": title[:_LONGEST_TITLE], "file": file}
        return list(pages.values())

    def _page_text(self, path: str) -> str | None:
        text = read_page(self.bundle, path, self._add_image, self.left_out)
        if text is None:
            self.left_out.append(f"The page {quote(path)}, which is not in the bundle.")
        return text

    def _add_image(self, name: str, data: bytes) -> str:
        stem, suffix = posixpath.splitext(name)
        path = self._add(f"downloads/{_slug(stem, 'image')}.{_slug(suffix, 'png')}", data)
        self.downloads[path] = "An image of the pages"
        return posixpath.basename(path)

    def _phases(self) -> list[dict[str, Any]]:
        phases: dict[str, dict[str, Any]] = {}
        starts = [phase.opens for phase in self.competition.phases]
        for phase in self.competition.phases:
            slug = _unused(_slug(phase.title, "phase"), phases)
            golds = [self._gold(phase, slug, place, job) for place, job in enumerate(phase.jobs)]
            self._offer(phase, slug, phase.starting_kit, "Starting kit")
            self._offer(phase, slug, phase.public_data, "Public data")
            if not any(golds):
                continue
            closes = phase.closes
            if closes and closes in starts:
                # Both of a phase's moments belong to it here.
                closes -= timedelta(seconds=1)
            stated = {
                "slug": slug,
                "title": phase.title[:_LONGEST_TITLE],
                "opens": _written(phase.opens),
                "closes": _written(closes),
                "blind": phase.blind,
                "daily_quota": phase.daily_quota or "unlimited",
                "total_quota": phase.total_quota or "unlimited",
                "tracks": [gold for gold in golds if gold],
            }
            phases[slug] = {key: value for key, value in stated.items() if value}
            # As on the platform, and since a scoring program may refuse a part of its gold.
            phases[slug]["hidden_share"] = "0"
        return list(phases.values())

    def _gold(self, phase: Phase, phase_slug: str, place: int, job: Job) -> dict[str, str] | None:
        reference = self.bundle.folder(job.reference_data)
        program = self.bundle.folder(job.scoring_program)
        if not reference or not program:
            missing = "scoring program" if reference else "reference data"
            names = f"{quote(job.name)} in the phase {quote(phase.title)}"
            self.left_out.append(f"The task {names}, whose {missing} is not in the bundle.")
            return None
        program = _from_metadata(program)
        reference = _from_metadata(reference)
        track = next((each for each in self.tracks if (each.place, each.program) == (place, program)), None)
        if track is None:
            slug = _unused(_slug(job.name, MAIN), [each.slug for each in self.tracks])
            track = _Track(place, program, slug, job.name[:_LONGEST_TITLE])
            self.tracks.append(track)
        track.seconds.append(phase.seconds)
        if place:
            self.left_out.append("Scoring one submission on several tasks: each is a track with its own.")
        name = f"{phase_slug}-{track.slug}" if place else phase_slug
        if self.competition.shares_input:
            self._offer(phase, name, job.input_data, "Input data")
        elif job.input_data:
            path = quote(job.input_data)
            self.left_out.append(f"The input data {path}, which participants did not see.")
        return {"slug": track.slug, "gold": self._add(f"gold/{name}.zip", pack_folder(reference))}

    def _offer(self, phase: Phase, name: str, path: str, noun: str) -> None:
        """A download is there from the start, so that of a later phase is only saved."""
        if not path:
            return
        data = self.bundle.file(path)
        suffix = _slug(posixpath.splitext(plain_path(path))[1], "zip")
        if data is None:
            folder = self.bundle.folder(path)
            if not folder:
                self.left_out.append(f"The {noun.lower()} {quote(path)}, which is not in the bundle.")
                return
            data = pack_folder(folder)
            suffix = "zip"
        if any(self.files[offered] == data for offered in self.downloads):
            return
        saved = self._add(f"downloads/{name}-{_slug(noun, '')}.{suffix}", data)
        first = self.competition.phases[0].opens
        if phase.opens and first and phase.opens > max(first, datetime.now(UTC)):
            later = f"The {noun.lower()} of the phase {quote(phase.title)}"
            self.left_out.append(f"{later}: add {saved} to `downloads` when it opens.")
        else:
            self.downloads[saved] = f"{noun}: {phase.title}"[:_LONGEST_TITLE]

    def _scorer(self, track: _Track, folder: str) -> dict[str, Any]:
        metadata = next((track.program[name] for name in _METADATA if name in track.program), b"{}")
        command = Section.parse(Source(f"The metadata of {quote(track.title)}", metadata)).text("command")
        if not command:
            fix = "Give it a file `metadata` or `metadata.yaml` with a `command`."
            raise InputError(f"The scoring program of {quote(track.title)} has no command.", fix)
        try:
            Description(command, folder).check_command()
        except InputError:
            command = shlex.join(["sh", "-c", command])
        self.files |= {f"{folder}/{path}": data for path, data in track.program.items()}
        scorer: dict[str, Any] = {"command": command, "program": folder}
        if max(track.seconds) > 0:
            scorer["time_limit"] = max(track.seconds)
        if self.competition.columns:
            scorer["metrics"] = msgspec.json.decode(msgspec.json.encode(self.competition.columns))
        return scorer

    def _add(self, path: str, data: bytes) -> str:
        """The path under which it is saved. Another file of that name makes it take a number."""
        stem, suffix = posixpath.splitext(path)
        taken = [posixpath.splitext(other)[0] for other, held in self.files.items() if held != data]
        path = _unused(stem, taken) + suffix
        self.files[path] = data
        return path


def _from_metadata(files: dict[str, bytes]) -> dict[str, bytes]:
    """CodaLab takes a part's one folder for the part itself, if the metadata is in there."""
    inner = dict(Files(files, is_folder=True).without_top_folder().contents)
    return inner if any(name in inner for name in _METADATA) else files


def _slug(title: str, default: str) -> str:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", plain)[:_LONGEST_SLUG].strip("-") or default


def _unused(name: str, taken: Container[str]) -> str:
    found = name
    number = 1
    while found in taken:
        number += 1
        found = f"{name}-{number}"
    return found


def _written(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S}" if moment else ""
