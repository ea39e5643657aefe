"""Accepts one upload for several tracks: a submission for each, with one time of arrival."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import msgspec

from evalsite.common.errors import InputError, refuse_any
from tasks.disclosure import Viewer
from tasks.models import Leaderboard, Submission, Team, TeamUpload
from tasks.services.common.access import matching_leaderboards, one_phase
from tasks.services.common.errors import Conflict, QuotaExceeded
from tasks.services.files import stored_files
from tasks.services.files.apart import for_each, reads_for_participant
from tasks.services.people.registration import admitted_team, require_admitted
from tasks.services.setup.schedule import open_leaderboards, why_closed
from tasks.services.submissions import accepting
from tasks.services.submissions.accepting import Receipt
from tasks.services.submissions.limits.allowances import why_read_first
from tasks.services.submissions.uploads.sorting import LeftOut, SortedFiles, sort_files

# Of several loose files, which have no name in common.
DEFAULT_NAME = "run"


def has_several_tracks(viewer: Viewer, phase: str | None, track: str | None) -> bool:
    """Whether the files' names must tell their tracks. Otherwise a file, packed or not, is one submission."""
    if track:
        return False
    leaderboards = matching_leaderboards(viewer, phase, None)
    is_open = [leaderboard for leaderboard in leaderboards if not why_closed(viewer, leaderboard)]
    return len({leaderboard.track_id for leaderboard in is_open or leaderboards}) > 1


def only_file(uploads: Sequence[stored_files.Upload]) -> stored_files.Upload:
    if len(uploads) != 1:
        raise InputError("One track takes one file.", "Send one, or a zip if the track takes many files.")
    return uploads[0]


@reads_for_participant
def submit_upload(
    viewer: Viewer,
    uploads: Sequence[stored_files.Upload],
    *,
    name: str = "",
    description: str = "",
    link: str = "",
    phase: str | None = None,
    contrastive: bool = False,
    idempotency_key: str = "",
    arrived_at: datetime | None = None,
) -> Receipt:
    """The receipt has its first submission. A track that cannot take its file leaves the others alone."""
    # A copy, which has not kept a team that an earlier, rolled-back round made.
    viewer = replace(viewer, now=arrived_at or viewer.now)
    require_admitted(viewer)
    digest = _digest(uploads, name, description, link, contrastive)
    # A database may refuse to look for control characters.
    key = idempotency_key if idempotency_key.isprintable() else ""

    def is_repeated(earlier: Submission) -> bool:
        first = earlier.upload
        return first is not None and first.digest == digest and (not phase or phase == first.phase.slug)

    if earlier := accepting.sent_with_key(viewer, key, is_repeated):
        return Receipt(earlier, repeated=True, viewer=viewer)
    sent = sort_files(viewer, one_phase(open_leaderboards(viewer, phase, None)), uploads)
    if not name.strip():
        name = accepting.default_name(uploads[0]) if len(uploads) == 1 else DEFAULT_NAME
    drafts = {
        slug: accepting.draft_submission(viewer, upload, name, description, link, idempotency_key)
        for slug, upload in sent.by_track.items()
    }
    with accepting.storing_under_lock(viewer, [(drafts[slug], sent.by_track[slug]) for slug in drafts]):
        # Afresh, since a gold may have been corrected while the files were being read.
        viewer = replace(Viewer.of(viewer.user, viewer.task), now=viewer.now)
        team = admitted_team(viewer)
        if earlier := accepting.sent_with_key(viewer, key, is_repeated):
            return Receipt(earlier, repeated=True, viewer=viewer)
        leaderboards = {each.track.slug: each for each in one_phase(open_leaderboards(viewer, phase, None))}
        return _Admission(viewer, team, leaderboards, sent, contrastive).run(drafts, digest)


@dataclass
class _Admission:
    """Decides which of an upload's files become submissions, under the task's lock."""

    viewer: Viewer
    team: Team
    # By the track's slug.
    leaderboards: dict[str, Leaderboard]
    sent: SortedFiles
    contrastive: bool

    def run(self, drafts: dict[str, Submission], digest: str) -> Receipt:
        read_first = why_read_first(self.team, sum(draft.file.size for draft in drafts.values()))
        admitted: list[Submission] = []
        unchanged: list[Submission] = []
        over_quota: list[QuotaExceeded] = []
        left_out = list(self.sent.left_out)

        def admit(slug: str) -> None:
            draft = drafts[slug]
            try:
                if earlier := self._admit(draft, slug, read_first):
                    unchanged.append(earlier)
                    left_out.append(LeftOut(draft.file.name, [], slug, unchanged=True))
                else:
                    admitted.append(draft)
            except InputError as error:
                left_out.append(LeftOut(draft.file.name, error.problems, slug))
            except (QuotaExceeded, Conflict) as error:
                left_out.append(LeftOut.because(draft.file.name, str(error), track=slug))
                if isinstance(error, QuotaExceeded):
                    over_quota.append(error)

        for_each(drafts, admit)
        if admitted:
            self._save(admitted, digest, left_out)
            return Receipt(admitted[0], repeated=False, viewer=self.viewer)
        for earlier in unchanged:
            if earlier.upload and earlier.upload.digest == digest:
                return Receipt(earlier, repeated=True, viewer=self.viewer)
        if over_quota:
            raise over_quota[0]
        refuse_any(problem for each in left_out for problem in each.problems)
        return Receipt(max(unchanged, key=lambda each: each.pk), repeated=True, viewer=self.viewer)

    def _admit(self, draft: Submission, slug: str, read_first: str | None) -> Submission | None:
        """Gives the earlier submission that this one repeats. Raises where its track cannot take it."""
        if slug not in self.leaderboards:
            raise Conflict("The track has just closed.")
        draft.team = self.team
        draft.leaderboard = self.leaderboards[slug]
        earlier = accepting.same_as_latest(draft, self.contrastive)
        if earlier is None:
            upload = self.sent.by_track[slug]
            accepting.require_within_limits(self.viewer, draft, upload, self.contrastive, read_first)
        return earlier

    def _save(self, admitted: list[Submission], digest: str, left_out: list[LeftOut]) -> None:
        phase = admitted[0].leaderboard.phase
        upload = TeamUpload.objects.create(phase=phase, digest=digest, left_out=msgspec.to_builtins(left_out))
        for later in admitted[1:]:
            # A key names one submission.
            later.idempotency_key = ""
        for submission in admitted:
            submission.upload = upload
            accepting.save_and_queue(submission, contrastive=self.contrastive)


def _digest(uploads: Sequence[stored_files.Upload], *details: str | bool) -> str:
    described = sorted((file.name, file.sha256) for file in map(stored_files.describe, uploads))
    return hashlib.sha256(msgspec.json.encode([described, [repr(each) for each in details]])).hexdigest()
