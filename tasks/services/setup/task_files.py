"""Creates or updates a task from `task.yaml`, through the same services as the forms."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils.text import slugify

from evalsite.common.errors import InputError, quote
from evalsite.scoring import archives
from evalsite.scoring.sources import Source
from evalsite.task_file import TaskFile, read_task_file
from evalsite.task_file.reader import MAIN
from evalsite.task_file.values import Block, Path
from tasks.disclosure import Actor, TaskRef
from tasks.models import Task
from tasks.services import files
from tasks.services.access import organising
from tasks.services.errors import NotFound
from tasks.services.golds import gold_versions
from tasks.services.golds.parsing import GoldFiles
from tasks.services.people.accounts import require_approved_organiser
from tasks.services.setup import content, phases, tasks, tracks
from tasks.services.submissions import accepting
from tasks.services.validation import FieldError
from tasks.services.zips import open_upload

_MAIN_TRACK: dict[str, Any] = {"title": "Main track"}
# A task without phases runs for as long as it is wanted, so it has no total quota.
_MAIN_PHASE: dict[str, Any] = {"title": "Main phase", "total_quota": None}
_MOMENTS = {"opens": "opens_at", "closes": "closes_at"}


def start_task(user: Actor, slug: str, title: str, technology: str, uploads: GoldFiles[Any]) -> Task:
    """What the smallest task file gives, as a draft."""
    with transaction.atomic(), files.undoing_writes():
        task = tasks.create_task(user, slug, title)
        tracks.add_track(user, task, MAIN, technology, **_MAIN_TRACK)
        phases.add_phase(user, task, MAIN, **_MAIN_PHASE)
        gold_versions.set_gold(user, task, uploads)
        return task


def sort_uploads(uploads: Sequence[files.Upload]) -> tuple[files.Upload, dict[str, files.Upload]]:
    """The task file and the files that it may name, from a browser's pick of files or a packed folder."""
    named = {files.file_name(upload): upload for upload in uploads}
    visible = list(named)
    if len(uploads) == 1 and archives.SUFFIX.search(files.file_name(uploads[0])):
        archive = open_upload(uploads[0])
        named = {member.path: Source(member.path, member.read()) for member in archive.members}
        visible = [member.path for member in archive.visible]
    found = [name for name in visible if name.lower().endswith((".yaml", ".yml"))]
    found = [name for name in found if posixpath.basename(name).lower().startswith("task.y")] or found
    if len(found) != 1:
        cause = f"There are {len(found)} task files here." if found else "There is no task.yaml here."
        raise InputError(cause, "Send one task.yaml with the files that it names, or a zip of their folder.")
    folder = "/" + posixpath.dirname(found[0])
    return named[found[0]], {posixpath.relpath("/" + name, folder): upload for name, upload in named.items()}


def create_task_from_file(user: Actor, task_file: files.Upload, named: Mapping[str, files.Upload]) -> Task:
    """All or nothing. `named` has each file as it was sent, by its path in the task file or its name."""
    require_approved_organiser(user)
    plan = _Plan.read(user, task_file, named)
    with transaction.atomic(), files.undoing_writes():
        with plan.at(plan.file.task):
            task = tasks.create_task(user, plan.file.slug, plan.file.task.values["title"])
        return plan.apply(task, draft=False)


def update_task_from_file(
    user: Actor, task: TaskRef, task_file: files.Upload, named: Mapping[str, files.Upload]
) -> Task:
    """What the file leaves out keeps its value. A track or a phase missing from its list is removed."""
    with organising(user, task) as viewer:
        plan = _Plan.read(user, task_file, named)
        if plan.file.slug != viewer.task.slug:
            cause = f"This file is for the task {quote(plan.file.slug)}, not {quote(viewer.task.slug)}."
            raise plan.source.error(cause, "A slug cannot change.", plan.file.task.lines["slug"])
        return plan.apply(viewer.task, draft=viewer.task.draft)


@dataclass(frozen=True)
class _Plan:
    user: Actor
    source: Source
    file: TaskFile
    named: Mapping[str, files.Upload]

    @classmethod
    def read(cls, user: Actor, task_file: files.Upload, named: Mapping[str, files.Upload]) -> "_Plan":
        source = files.as_source(task_file)
        return cls(user, source, read_task_file(source), named)

    def apply(self, task: Task, *, draft: bool) -> Task:
        top = self.file.task
        settings = top.only(dict.fromkeys(tasks.SETTINGS)).values
        with self.at(top):
            if "terms" in settings:
                settings["terms"] = self.text(settings["terms"])
            # Whether the tracks can be averaged is checked once they are all in place.
            overall = settings.pop("overall_ranking", task.overall_ranking)
            tasks.update_task(self.user, task, **settings | ({} if overall else {"overall_ranking": False}))
        track_slugs, phase_slugs = self.apply_tracks(task), self.apply_phases(task)
        for (phase, track), data in self.file.data.items():
            self.apply_data(task, data, phase_slugs[phase], track_slugs[track])
        self.apply_content(task)
        with self.at(top), organising(self.user, task) as viewer:
            for each in task.tracks.all():
                tracks.apply_rules(viewer, each)
            tasks.update_task(self.user, task, overall_ranking=overall)
            return tasks.publish_task(self.user, task, not top.values.get("draft", draft))

    def apply_tracks(self, task: Task) -> dict[str, str]:
        present = list(task.tracks.values_list("slug", flat=True))
        slugs = self.match(self.file.tracks, present, self.file.lists_tracks, "tracks")
        for slug in set(present) - set(slugs.values()):
            tracks.remove_track(self.user, task, slug)
        for position, block in enumerate(self.file.tracks):
            settings = block.values | {"position": position}
            slug = slugs[settings.pop("slug")]
            with self.at(block):
                if slug in present:
                    tracks.update_track(self.user, task, slug, regold=False, **settings)
                else:
                    defaults = {} if self.file.lists_tracks else _MAIN_TRACK
                    tracks.add_track(self.user, task, slug, **defaults | settings)
        return slugs

    def apply_phases(self, task: Task) -> dict[str, str]:
        present = list(task.phases.values_list("slug", flat=True))
        slugs = self.match(self.file.phases, present, self.file.lists_phases, "phases")
        for slug in set(present) - set(slugs.values()):
            phases.remove_phase(self.user, task, slug)
        for position, block in enumerate(self.file.phases):
            settings = {_MOMENTS.get(key, key): value for key, value in block.values.items()}
            slug = slugs[settings.pop("slug")]
            with self.at(block):
                if slug in present:
                    phases.update_phase(self.user, task, slug, position=position, **settings)
                else:
                    defaults = {} if self.file.lists_phases else _MAIN_PHASE
                    phases.add_phase(self.user, task, slug, position=position, **defaults | settings)
        return slugs

    def match(self, blocks: list[Block], present: list[str], listed: bool, key: str) -> dict[str, str]:
        """The task's slug for each in the file. A file without the list stands for the task's only one."""
        slugs = [block.values["slug"] for block in blocks]
        if listed or not present:
            return {slug: slug for slug in slugs}
        if len(present) > 1:
            raise self.source.error(
                f"The task has several {key}, and the file lists none.", f"Add `{key}`.", 1
            )
        return {slugs[0]: present[0]}

    def apply_data(self, task: Task, data: Block, phase: str, track: str) -> None:
        uploads: dict[str, Any] = {
            key: tuple(map(self.upload, value)) if key == "references" else self.upload(value)
            for key, value in data.values.items()
            if key != "baselines"
        }
        with self.at(data):
            reason = f"From {self.source.name}."
            gold_versions.set_gold(
                self.user, task, GoldFiles(**uploads), phase=phase, track=track, reason=reason
            )
        for baseline in data.values.get("baselines", []):
            settings = dict(baseline.values)
            with self.at(baseline):
                upload = self.upload(settings.pop("file"))
                accepting.add_baseline(self.user, task, upload, phase=phase, track=track, **settings)

    def apply_content(self, task: Task) -> None:
        top = self.file.task
        for position, page in enumerate(top.values.get("pages", [])):
            title, text = page.values["title"], self.text(page.values.get("file") or page.values["text"])
            slug = page.values.get("slug") or slugify(title)[:50] or f"page-{position + 1}"
            with self.at(page):
                content.save_page(self.user, task, slug, title=title, text=text, position=position)
        for download in top.values.get("downloads", []):
            with self.at(download):
                upload = self.upload(download.values["file"])
                content.add_download(self.user, task, upload, download.values.get("description", ""))
        for username in top.values.get("organisers", []):
            with self.at(Block(top.lines["organisers"])):
                tasks.add_organiser(self.user, task, username)

    def upload(self, path: Path) -> files.Upload:
        """Only from what was sent: a path never names a file on the server."""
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
        return files.unpacked(self.upload(value)).text() if isinstance(value, Path) else value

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
