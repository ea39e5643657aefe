"""`evalsite.Client`: a service's tasks from Python. Results are the REST API's JSON."""

import os
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from evalsite.client.connection import Connection
from evalsite.common.errors import InputError

if TYPE_CHECKING:
    from evalsite.task_file import TaskFile

File = str | os.PathLike[str]
Json = dict[str, Any]
ENDED = ("scored", "invalid", "failed")
_TRACKS_A_STEP = 25
# A task with more files sends them as one zip.
_MAX_LOOSE_FILES = 50


class Client(Connection):
    """`place` is `phase=` and `track=`, by slug, where there is a choice. `call` reaches any endpoint."""

    # For anyone

    def tasks(self) -> list[Json]:
        return list(self.each("tasks/"))

    def task(self, task: str) -> Json:
        return self.call("GET", _in(task))

    def leaderboard(self, task: str, **view: str | int | None) -> Json:
        """`view` is the place, `sort=` and `domain=`. The track may be `overall` or `overall:SUBSET`.

        It gives all rows, unless you narrow them with `search=`, `page=` or `page_size=`.
        """
        return self.call("GET", _in(task, "leaderboard"), params=view)

    def matrix(
        self, task: str, *, phase: str | None = None, subset: str | None = None, **rows: str | int | None
    ) -> Json:
        """Every team's score in every track, and who could be first in each. `rows` as for a leaderboard."""
        return self.call("GET", _in(task, "matrix"), params=_across(phase, subset) | rows)

    def progress(self, task: str, *, phase: str | None = None, subset: str | None = None) -> Json:
        """The team's scores after each of its uploads."""
        return self.call("GET", _in(task, "progress"), params=_across(phase, subset))

    def head_to_head(self, task: str, a: int, b: int, **view: str | None) -> Json:
        """Of two submissions, under `metric=`. With `track="overall"`, of the rows that they are part of."""
        return self.call("GET", _in(task, "head-to-head"), params={"a": a, "b": b, **view})

    def export_results(self, task: str, format: str, out: File | None = None, **place: str | None) -> bytes:
        """A leaderboard as `csv`, `json` or `tex`. `content=` asks for something else.

        `matrix` comes in the same formats, `intervals` and `pairs` as `svg` or `pdf`, and `method` as `txt`,
        `tex` or `bib`.
        """
        return self.fetch(_in(task, "results", format), out, **place)

    def tracks(self, task: str) -> list[Json]:
        return list(self.each(_in(task, "tracks")))

    def announcements(self, task: str) -> list[Json]:
        """Newest first."""
        return list(self.each(_in(task, "announcements")))

    # For one's own account

    def account(self) -> Json:
        """Whose token this is."""
        return self.call("GET", "me/")

    def export_own_data(self, out: File) -> None:
        """A zip of your details, boards and submitted files."""
        self.fetch("me/data/", out)

    def delete_account(self, password: str) -> None:
        """For good. A team that you leave empty withdraws its entries in open phases."""
        self.call("POST", "me/deletion/", json={"password": password})

    # For operators

    def edit_user(self, username: str, **changes: bool) -> None:
        """`active=False` locks the account, and `organiser=True` lets it create tasks."""
        self.call("PUT", _path("users", username), json=changes)

    def reset_password(self, username: str, *, revoke_tokens: bool = False) -> str:
        """Gives the user's new password."""
        path = _path("users", username, "password")
        return self.call("POST", path, json={"revoke_tokens": revoke_tokens})["password"]

    # For participants

    def enter(
        self, task: str, *, accept_terms: bool = False, team_name: str = "", anonymous: bool | None = None
    ) -> Json:
        registration = {"accept_terms": accept_terms, "team_name": team_name}
        if anonymous is not None:
            registration["anonymous"] = anonymous
        return self.call("POST", _in(task, "participants"), json=registration)

    def team(self, task: str) -> Json:
        return self.call("GET", _in(task, "team"))

    def remove_member(self, task: str, username: str) -> None:
        self.call("DELETE", _in(task, "team", "members", username))

    def invite(self, task: str, username: str) -> Json:
        return self.call("POST", _in(task, "team", "invitations"), json={"username": username})

    def invitations(self) -> list[Json]:
        return list(self.each("invitations/"))

    def accept_invitation(self, invitation: int, **agreements: bool) -> None:
        self.call("POST", f"invitations/{invitation:d}/", json=agreements)

    def input(self, task: str, out: File | None = None, **place: str | None) -> bytes:
        return self.fetch(_in(task, "input"), out, **place)

    def sample(self, task: str, out: File | None = None, **place: str | None) -> bytes:
        return self.fetch(_in(task, "sample"), out, **place)

    def inputs(
        self, task: str, out: File | None = None, *, phase: str | None = None, sample: bool = False
    ) -> bytes:
        """A zip with each track's input or, with `sample`, its sample submission."""
        return self.fetch(_in(task, "inputs"), out, phase=phase, sample=sample)

    def check(self, task: str, file: File | Sequence[File], **place: str | None) -> Json:
        """The file's problems, if any. It costs no quota."""
        return self.call("POST", _in(task, "format-checks"), data=place, files=_outputs(file))

    def submit(self, task: str, file: File | Sequence[File], *, wait: bool = False, **fields: Any) -> Json:
        """`fields` are the place, `name`, `description`, `link` and `contrastive`.

        With several tracks and no `track=`, `file` is an archive, a folder or a list of files, and the
        result is an upload, with a line for each of its `tracks`.
        """
        # With a key, a request whose answer was lost is safe to send again.
        headers = {"Idempotency-Key": uuid.uuid4().hex}
        sent = self.call("POST", _in(task, "submissions"), data=fields, files=_outputs(file), headers=headers)
        if not wait:
            return sent
        return self.wait_for_upload(sent["id"]) if "tracks" in sent else self.wait(sent["id"])

    def submission(self, submission: int) -> Json:
        return self.call("GET", f"submissions/{submission:d}/")

    def wait(self, submission: int, waiting: Callable[[Json], object] = lambda state: None) -> Json:
        """Until it is scored, invalid or failed."""
        pause = 0.03
        while (state := self.submission(submission))["status"] not in ENDED:
            waiting(state)
            time.sleep(pause)
            pause = min(pause * 1.3, 2)
        return state

    def upload(self, upload: int) -> Json:
        """The id of any of its submissions finds it too."""
        return self.call("GET", f"uploads/{upload:d}/")

    def wait_for_upload(self, upload: int, waiting: Callable[[Json], object] = lambda state: None) -> Json:
        """Until each of its submissions is scored, invalid or failed."""
        started = time.monotonic()
        while (state := self.upload(upload))["status"] not in ENDED:
            waiting(state)
            # Asking for one submission costs the service far less, and they are scored in order.
            pending = [
                line["submission"] for line in state["tracks"] if line["status"] in ("queued", "running")
            ]
            watched = pending[:_TRACKS_A_STEP][-1]["id"]
            while self.submission(watched)["status"] not in ENDED:
                time.sleep(min(0.1 + (time.monotonic() - started) / 30, 2))
        return state

    def choose_upload(self, upload: int, **choice: bool) -> Json:
        """`primary=` or `contrastive=`, in each track where it has a score."""
        return self.call("PATCH", f"uploads/{upload:d}/", json=choice)

    def withdraw_upload(self, upload: int) -> None:
        self.call("DELETE", f"uploads/{upload:d}/")

    def submissions(self, task: str, **filters: Any) -> list[Json]:
        """The team's, newest first. Organisers may ask for `everyone=True`."""
        return list(self.each(_in(task, "submissions"), **filters))

    def choose(self, submission: int, **choice: bool) -> Json:
        """`primary=` or `contrastive=`."""
        return self.call("PATCH", f"submissions/{submission:d}/", json=choice)

    def withdraw(self, submission: int) -> None:
        self.call("DELETE", f"submissions/{submission:d}/")

    # For organisers

    def create_task(self, task_file: File) -> Json:
        """Safe to repeat: the same files give the same task."""
        return self.call("POST", "task-files/", repeatable=True, **_task_files(task_file)[1])

    def update_task(
        self, task_file: File, *, dry_run: bool = False, prefer: str | None = None, reason: str = ""
    ) -> Json:
        """The task, with `changes`, `conflicts` and `kept`. To settle a conflict, prefer "file" or "task"."""
        slug, request = _task_files(task_file)
        request["data"] |= {"dry_run": dry_run, "prefer": prefer, "reason": reason}
        return self.call("PUT", _in(slug, "task-file"), repeatable=True, **request)

    def edit_task(self, task: str, **settings: Any) -> Json:
        """`draft=False` publishes it."""
        return self.call("PATCH", _in(task), json=settings)

    def edit_phase(self, task: str, phase: str, **settings: Any) -> Json:
        return self.call("PATCH", _in(task, "phases", phase), json=settings)

    def correct_gold(self, task: str, gold: File, *, references: Sequence[File] = (), **fields: Any) -> Json:
        """`fields` are the place, `reason`, and side files: `documents`, `input` and `modelling_gold`."""
        files = [("gold", _upload_packed(gold))]
        for role in ("documents", "input", "modelling_gold"):
            if file := fields.pop(role, None):
                files.append((role, _upload(file)))
        files += [("references", _upload(reference)) for reference in references]
        return self.call("POST", _in(task, "golds"), data=fields, files=files, repeatable=True)

    def set_input(self, task: str, file: File, **fields: Any) -> Json:
        """Add or replace what participants download. `fields` are the place and `everywhere`."""
        return self.call("POST", _in(task, "input"), data=fields, files=[("input", _upload(file))])

    def review(self, task: str, username: str, *, approve: bool = True, reason: str = "") -> Json:
        return self.call(
            "PUT", _in(task, "participants", username), json={"approve": approve, "reason": reason}
        )

    def teams(self, task: str) -> list[Json]:
        return list(self.each(_in(task, "teams")))

    def team_for(self, task: str, username: str) -> Json:
        """A person's team, formed if they have none."""
        return self.call("POST", _in(task, "teams"), json={"username": username})

    def preview_move(self, task: str, username: str, team_id: int) -> Json:
        """The `outcome` of `move` in sentences, and whether it `withdraws_entries`."""
        return self.call("GET", _in(task, "teams", str(team_id), "members", username))

    def move(self, task: str, username: str, team_id: int, *, withdraw_entries: bool = False) -> None:
        path = _in(task, "teams", str(team_id), "members", username)
        self.call("PUT", path, json={"withdraw_entries": withdraw_entries})

    def extend(self, task: str, phase: str, team_id: int, closes_at: str, reason: str = "") -> Json:
        path = _in(task, "phases", phase, "extensions", str(team_id))
        return self.call("PUT", path, json={"closes_at": closes_at, "reason": reason})

    def rule(self, submission: int, moderation: str, reason: str) -> None:
        """Mark an entry `hidden` or `disqualified`."""
        self.call(
            "PUT", f"submissions/{submission:d}/ruling/", json={"moderation": moderation, "reason": reason}
        )

    def close_phase(self, task: str, phase: str) -> Json:
        return self.call("POST", _in(task, "phases", phase, "close"))

    def rescore(self, task: str) -> list[Json]:
        """Give an older task's unmarked golds sharper intervals. Gives each `phase` and `track` rescored."""
        return list(self.call("POST", _in(task, "rescore")))

    def retry_failed(self, task: str, phase: str) -> Json:
        """Score a phase's failed submissions again. Gives the ids of those `queued` and `over_quota`."""
        return self.call("POST", _in(task, "phases", phase, "retry"))

    def retry_upload(self, upload: int) -> Json:
        """As `retry_failed`, for one upload."""
        return self.call("POST", f"uploads/{upload:d}/retry/")

    def announce(self, task: str, title: str, text: str = "") -> Json:
        """On the task's page and, where there is a mail server, by mail to its participants."""
        return self.call("POST", _in(task, "announcements"), json={"title": title, "text": text})

    def remove_announcement(self, task: str, announcement: int) -> None:
        self.call("DELETE", _in(task, "announcements", f"{announcement:d}"))

    def same_outputs(self, task: str) -> list[Json]:
        """The groups of submissions in which different teams sent the same output."""
        return list(self.each(_in(task, "same-outputs")))

    def publish_results(self, task: str, phase: str, *, leave_out_failed: bool = False) -> Json:
        path = _in(task, "phases", phase, "publish")
        return self.call("POST", path, json={"leave_out_failed": leave_out_failed})

    def export_submissions(self, task: str, out: File) -> None:
        self.fetch(_in(task, "submission-files"), out)

    def export_task(self, task: str, out: File) -> None:
        """The whole task, its gold included, for `import_task` on another instance."""
        self.fetch(_in(task, "archive"), out)

    def import_task(self, archive: File, slug: str | None = None) -> Json:
        files = {"archive": _upload(archive)}
        return self.call("POST", "task-archives/", data={"slug": slug}, files=files, repeatable=True)

    # For organisers with their own scorer

    def run_scorer(
        self,
        task_file: File,
        *,
        until_empty: bool = False,
        stop: threading.Event | None = None,
        tell: Callable[[str], object] = lambda sentence: None,
    ) -> int:
        """Score the task's submissions here, until `stop` is set. Gives the number of results posted."""
        from evalsite.client.scorer import QueueScorer

        read = _read_task_file(task_file)
        if not read.scorers:
            fix = "Give its command under `scorer:`, in place of `technology:`."
            raise InputError("No track here has its own scorer.", fix, os.fspath(task_file))
        scorer = QueueScorer(self, _in(read.slug, "scorer-jobs"), read.scorers, Path(task_file).parent, tell)
        scorer.run(stop or threading.Event(), until_empty=until_empty)
        return scorer.scored

    def scorers(self, task: str) -> list[Json]:
        """For each track, whether its scorer is running and what waits for it."""
        return list(self.each(_in(task, "scorers")))

    def create_scorer_token(self, task: str, name: str) -> Json:
        return self.call("POST", _in(task, "scorer-tokens"), json={"name": name})

    def scorer_tokens(self, task: str) -> list[Json]:
        return list(self.each(_in(task, "scorer-tokens")))

    def revoke_scorer_token(self, task: str, token: int) -> None:
        self.call("DELETE", _in(task, "scorer-tokens", f"{token:d}"))

    def scorer_log(self, submission: int) -> str:
        return self.call("GET", f"submissions/{submission:d}/scorer-log/")["log"]


def _across(phase: str | None, subset: str | None) -> dict[str, str | None]:
    return {"phase": phase, "track": subset and f"overall:{subset}"}


def _in(task: str, *parts: str) -> str:
    return _path("tasks", task, *parts)


def _path(*parts: str) -> str:
    # Dots are escaped too, or a name such as `..` would lead to another endpoint.
    return "".join(f"{quote(part, safe='').replace('.', '%2E')}/" for part in parts)


def _upload(file: File) -> tuple[str, bytes]:
    try:
        return Path(file).name, Path(file).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}.", "Check the path.", os.fspath(file)) from None


def _upload_packed(file: File) -> tuple[str, bytes]:
    """A folder goes as a zip."""
    if not Path(file).is_dir():
        return _upload(file)
    from evalsite.scoring.scorers.folders import open_packed

    return f"{Path(file).resolve().name}.zip", open_packed(file).data


def _outputs(outputs: File | Sequence[File]) -> list[tuple[str, tuple[str, bytes]]]:
    paths = [outputs] if isinstance(outputs, str | os.PathLike) else outputs
    return [("file", _upload_packed(path)) for path in paths]


def _read_task_file(task_file: File) -> "TaskFile":
    from evalsite.scoring.files.sources import Source
    from evalsite.task_file import read_task_file

    return read_task_file(Source(os.fspath(task_file), _upload(task_file)[1]), Path(task_file).parent)


def _task_files(task_file: File) -> tuple[str, dict[str, Any]]:
    """The task's slug, and the request that carries the file with those that it names."""
    from evalsite.scoring.scorers.folders import pack_folder
    from evalsite.scoring.scorers.programs import load_program

    read = _read_task_file(task_file)
    folder = Path(task_file).parent
    upload = _upload_packed if read.scorers else _upload
    files = [("files", upload(folder / Path(path).expanduser())) for path in read.files]
    if len(files) > _MAX_LOOSE_FILES:
        numbered = {f"{number:06}/{name}": content for number, (_, (name, content)) in enumerate(files)}
        files = [("packed_files", ("files.zip", pack_folder(numbered)))]
    data = {"paths": read.files}
    if read.scorers:
        data["scorer_versions"] = [
            f"{track}={load_program(scorer, folder).version()}" for track, scorer in read.scorers.items()
        ]
    return read.slug, {"data": data, "files": [("task_file", _upload(task_file)), *files]}
