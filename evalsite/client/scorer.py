"""Scores a hosted task's queue on this machine. The command comes from the local task file alone."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from evalsite.client.connection import Connection, ServiceError
from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.scorers.description import Description
from evalsite.scoring.scorers.figures import MAX_MESSAGE, Failed, Outcome, Subsets
from evalsite.scoring.scorers.messages import (
    MAX_RESULT_BYTES,
    Claim,
    ClaimAnswer,
    Offer,
    ScorerJob,
    ScorerResult,
    Verdict,
)
from evalsite.scoring.scorers.programs import load_program
from evalsite.scoring.scorers.runner import Runner

IDLE_SECONDS = 1
# After a refusal or a lost connection.
RETRY_SECONDS = 3
CLAIM_TIMEOUT_SECONDS = 30
# Statuses of HTTP.
_UNUSABLE = (400, 413)
_PASSED_ON = 409
_TOO_OFTEN = 429


class QueueScorer:
    """It takes one job at a time. Any number may serve one task, on any machines."""

    def __init__(
        self,
        connection: Connection,
        jobs_path: str,
        scorers: dict[str, Description],
        folder: Path,
        tell: Callable[[str], object],
    ) -> None:
        self.connection = connection
        self.jobs_path = jobs_path
        self.tell = tell
        self.programs = {track: load_program(each, folder) for track, each in scorers.items()}
        self.offers = self._offers()
        self.scored = 0
        self._refusals: dict[str, str] = {}
        # The last job's, by its track and the digest of its gold.
        self._runners: dict[tuple[str, str], Runner] = {}

    def run(self, stop: threading.Event, *, until_empty: bool = False) -> None:
        """A service that never answers is an error. One that goes away later is waited for."""
        has_connected = False
        is_away = False
        while not stop.is_set():
            try:
                job = self._claim()
                if not has_connected or is_away:
                    self.tell(f"Connected to {self.connection.url}. Waiting for submissions.")
                has_connected = True
                is_away = False
                if job:
                    self._work_on(job, stop)
                elif until_empty:
                    self._raise_refusals()
                    return
                else:
                    self._rest(stop)
            except (ConnectionError, ServiceError) as error:
                if not has_connected or not _is_passing(error):
                    raise
                if not is_away:
                    self.tell(f"{error} Trying again until it answers.")
                is_away = True
                stop.wait(RETRY_SECONDS)

    def _offers(self) -> dict[str, Offer]:
        offers = {}
        for track, program in self.programs.items():
            stated = program.description
            offers[track] = Offer(
                program.version(), stated.digest, stated.metrics, stated.items, stated.id_column
            )
        return offers

    def _claim(self) -> ScorerJob | None:
        sent = self._post(
            self.jobs_path, msgspec.json.encode(Claim(self.offers)), timeout=CLAIM_TIMEOUT_SECONDS
        )
        answer = msgspec.convert(sent, ClaimAnswer)
        for track, refusal in answer.refusals.items():
            if self._refusals.get(track) != refusal:
                self.tell(f"Claiming nothing in the track {track}. {refusal}")
        self._refusals = answer.refusals
        return answer.job

    def _rest(self, stop: threading.Event) -> None:
        if len(self._refusals) < len(self.offers):
            stop.wait(IDLE_SECONDS)
        elif not stop.wait(RETRY_SECONDS):
            # The script may have been put back meanwhile.
            self.offers = self._offers()

    def _raise_refusals(self) -> None:
        if self._refusals:
            raise InputError(f"Nothing was claimed in these tracks: {', '.join(self._refusals)}.")

    def _work_on(self, job: ScorerJob, stop: threading.Event) -> None:
        path = f"{self.jobs_path}{job.lease}/"
        verdict = None
        try:
            with self._renewing(path, job.lease_seconds, stop) as abandon:
                outcome = self._score(job, path, abandon)
                if not abandon.is_set() and self._is_as_offered(job.track):
                    verdict = self._deliver(path, outcome, abandon)
        except ServiceError as error:
            if error.status != _PASSED_ON:
                raise
        finally:
            if verdict is None:
                # If this fails too, the job goes back when its lease ends.
                with suppress(ConnectionError, ServiceError):
                    self.connection.call("DELETE", path, timeout=RETRY_SECONDS)
        if verdict is None:
            self.tell(f"Submission {job.submission} is left to the queue.")
            return
        self.scored += 1
        ending = "failed" if verdict.status == "failed" else f"is {verdict.status}"
        self.tell(f"Submission {job.submission} {ending}. {verdict.message}".strip())

    def _score(self, job: ScorerJob, path: str, abandon: threading.Event) -> Outcome:
        key = job.track, job.gold_sha256
        if key not in self._runners:
            gold = Source(job.gold_name, self.connection.fetch(f"{path}gold/"))
            self._runners = {key: Runner(self.programs[job.track], gold)}
        subsets = msgspec.convert(self.connection.call("GET", f"{path}subsets/"), Subsets)
        output = Source(job.output_name, self.connection.fetch(f"{path}output/"))
        return self._runners[key].score(output, subsets, stop=abandon)

    def _is_as_offered(self, track: str) -> bool:
        """The figures of a script that was edited while this ran must not pass for the old version's."""
        if self.programs[track].version() == self.offers[track].version:
            return True
        self.offers = self._offers()
        return False

    def _deliver(self, path: str, outcome: Outcome, abandon: threading.Event) -> Verdict | None:
        """Sending it again is safe: the first that arrives ends the lease."""
        result = msgspec.json.encode(ScorerResult(outcome))
        if len(result) > MAX_RESULT_BYTES:
            return self._deliver(
                path, Failed("The figures are too many to send. State fewer metrics."), abandon
            )
        while True:
            try:
                return msgspec.convert(self._post(f"{path}result/", result), Verdict)
            except (ConnectionError, ServiceError) as error:
                is_unusable = isinstance(error, ServiceError) and error.status in _UNUSABLE
                if is_unusable and not isinstance(outcome, Failed):
                    failure = Failed(f"The service refused the figures. {error}"[:MAX_MESSAGE], outcome.log)
                    return self._deliver(path, failure, abandon)
                if not _is_passing(error):
                    raise
            if abandon.wait(RETRY_SECONDS):
                return None

    def _post(self, path: str, content: bytes, **request: Any) -> Any:
        headers = {"Content-Type": "application/json"}
        return self.connection.call("POST", path, content=content, headers=headers, **request)

    @contextmanager
    def _renewing(self, path: str, lease_seconds: float, stop: threading.Event) -> Iterator[threading.Event]:
        """Gives an event that is set once the job is no longer worth finishing."""
        abandon = threading.Event()
        pause = lease_seconds / 4

        def renew() -> None:
            while not abandon.wait(pause):
                try:
                    self.connection.call("PUT", path, timeout=2 * pause)
                except (ConnectionError, ServiceError) as error:
                    if not _is_passing(error):
                        abandon.set()

        def pass_on_stop() -> None:
            while not abandon.wait(0.1):
                if stop.is_set():
                    abandon.set()

        for watch in (renew, pass_on_stop):
            threading.Thread(target=watch, daemon=True).start()
        try:
            yield abandon
        finally:
            abandon.set()


def _is_passing(error: Exception) -> bool:
    """A proxy's own refusal, while the service behind it restarts, has no code of the API's."""
    return not isinstance(error, ServiceError) or error.status == _TOO_OFTEN or error.code == "http"
