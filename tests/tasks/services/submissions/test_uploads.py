import gzip
import io
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import Evaluation, StoredFile, Submission, TeamUpload
from tasks.services import archives
from tasks.services.common.errors import Conflict, Forbidden, NotFound, QuotaExceeded
from tasks.services.golds import all_tracks
from tasks.services.setup import phases
from tasks.services.submissions import accepting
from tasks.services.submissions.history import find_submission
from tasks.services.submissions.limits import allowances
from tasks.services.submissions.scoring import give_up_evaluation
from tasks.services.submissions.uploads import uploading, whole_uploads
from tests.tasks import builders
from tests.tasks.several_tracks import SLUGS, make_task, outputs, report, send, statuses, zipped

pytestmark = pytest.mark.django_db
BROKEN = {"pred_ha.conll": b"too\tO\n"}


def viewer_of(task, name="team-a"):
    return Viewer.of(builders.make_user(name), task)


def ranked_names(task):
    return [[name for _, name in builders.ranked(task, track=track)] for track in SLUGS]


def test_valid_tracks_are_scored_and_stray_files_are_named(run_jobs):
    task = make_task()
    stray = {"README.md": b"x", "en_ha.txt": b"x", "__MACOSX/._pred_en.conll": b"x"}
    receipt = send(task, outputs() | BROKEN | stray)
    run_jobs("score")
    assert statuses(receipt) == ["scored", "scored", "invalid"]
    assert [(each.file, each.cause) for each in report(receipt).unplaced] == [
        ("README.md", "Its name fits no track."),
        ("en_ha.txt", "Its name fits several tracks: en, ha."),
    ]
    assert len(set(Submission.objects.values_list("received_at", "upload", "name"))) == 1
    with pytest.raises(NotFound):
        whole_uploads.upload_report(*find_submission(builders.make_user("team-b"), receipt.submission.pk))


def test_two_files_for_one_track_are_not_chosen_between():
    receipt = send(make_task(), outputs() | {"old/pred_ha.conll": b"x"})
    assert statuses(receipt) == ["queued", "queued", "refused"]
    assert "pred_ha.conll, old/pred_ha.conll" in report(receipt).tracks[2].problems[0].cause


def test_an_upload_with_nothing_to_score_stores_nothing():
    task = make_task()
    stored = StoredFile.objects.count()
    with pytest.raises(InputError, match=r"hausa\.txt: Its name fits no track"):
        send(task, {"hausa.txt": b"x"})
    assert (StoredFile.objects.count(), TeamUpload.objects.count(), task.teams.count()) == (stored, 0, 0)


def test_packed_members_reach_their_tracks_whole(run_jobs):
    english, web, hausa = outputs().values()
    inner = zipped({"output.txt": hausa}).data
    receipt = send(make_task(), {"en/out.txt": english, "en_ewt.gz": gzip.compress(web), "ha.zip": inner})
    run_jobs("score")
    assert statuses(receipt) == ["scored"] * 3
    assert report(receipt).tracks[2].submission.file_name == "ha.zip"


def test_a_spent_quota_leaves_out_its_own_track_alone():
    task = make_task(extra="daily_quota: 1\n")
    accepting.submit(viewer_of(task), builders.system_file(0.5, corpus=2), track="en")
    receipt = send(task, outputs())
    assert statuses(receipt) == ["refused", "queued", "queued"]
    assert "has used its 1 submission for today" in report(receipt).tracks[0].problems[0].cause
    with pytest.raises(QuotaExceeded):
        send(task, outputs(seed=1))
    assert Submission.objects.count() == 3


def test_sending_again_scores_only_what_changed_and_the_choice_covers_the_rest(run_jobs):
    task = make_task()
    first = send(task, outputs() | BROKEN)
    run_jobs("score")
    assert report(send(task, outputs() | BROKEN)).id == report(first).id
    mended = send(task, outputs())
    assert run_jobs("score") == 1
    assert [line.unchanged for line in report(mended).tracks] == [True, True, False]
    later = send(task, outputs(0.5), name="later")
    with pytest.raises(Conflict, match="still being scored"):
        whole_uploads.choose_upload(later.viewer.user, later.submission.pk)
    run_jobs("score")
    assert ranked_names(task) == [["later"]] * 3
    whole_uploads.choose_upload(mended.viewer.user, mended.submission.pk)
    assert ranked_names(task) == [["run"]] * 3
    whole_uploads.choose_upload(mended.viewer.user, mended.submission.pk, chosen=False)
    assert ranked_names(task) == [["later"]] * 3
    whole_uploads.withdraw_upload(later.viewer.user, later.submission.pk)
    assert ranked_names(task) == [["run"]] * 3


def test_a_key_gives_the_same_receipt_after_the_deadline_and_no_other_upload():
    task = make_task()
    first = send(task, outputs(), idempotency_key="k")
    phases.close_phase(viewer_of(task, "organiser"))
    again = send(task, outputs(), idempotency_key="k")
    assert (again.repeated, again.submission) == (True, first.submission)
    with pytest.raises(Conflict):
        send(task, outputs(0.5), idempotency_key="k")
    with pytest.raises(Forbidden, match="closed at"):
        send(task, outputs(0.5))
    on_time = send(task, outputs(0.5), "team-b", arrived_at=timezone.now() - timedelta(hours=1))
    assert statuses(on_time) == ["queued"] * 3


def test_past_the_bound_on_unscored_files_only_valid_ones_are_kept(monkeypatch):
    task = make_task()
    stored = StoredFile.objects.count()
    monkeypatch.setattr(allowances, "UNSCORED_BYTES", 1_000)
    assert statuses(send(task, outputs() | BROKEN)) == ["queued", "queued", "refused"]
    assert StoredFile.objects.count() == stored + 2


def test_organisers_retry_one_uploads_failures():
    task = make_task()
    first = send(task, outputs())
    other = send(task, outputs(0.5), "team-b")
    for evaluation in Evaluation.objects.exclude(gold__track__slug="en"):
        give_up_evaluation(evaluation.pk, "The worker stopped.")
    with pytest.raises(Forbidden):
        whole_uploads.retry_upload(first.viewer.user, first.submission.pk)
    assert len(whole_uploads.retry_upload(builders.make_user("organiser"), first.submission.pk).queued) == 2
    assert (statuses(first), statuses(other)) == (["queued"] * 3, ["queued", "failed", "failed"])


def test_a_blind_phase_shows_no_score_on_any_line(run_jobs):
    receipt = send(make_task(extra="blind: true\n"), outputs())
    run_jobs("score")
    assert [(line.score, line.submission.metrics) for line in report(receipt).tracks] == [(None, None)] * 3


@pytest.mark.parametrize("extra", ["", "submission_pattern: out/*.{track}.txt\n"])
def test_the_download_of_all_samples_is_a_valid_upload_and_no_input_holds_answers(extra):
    viewer = viewer_of(make_task(extra=extra))
    samples = Source("samples.zip", all_tracks.all_inputs(viewer, sample=True).read())
    assert [line.status for line in all_tracks.check_upload(viewer, [samples]).tracks] == ["valid"] * 3
    with zipfile.ZipFile(io.BytesIO(all_tracks.all_inputs(viewer).read())) as inputs:
        assert [name.split(".")[0] for name in inputs.namelist()] == list(SLUGS)
        assert not any(b"B-" in inputs.read(name) for name in inputs.namelist())


def test_one_format_check_covers_loose_files_and_stores_nothing():
    files = [Source("pred_en.conll", outputs()["pred_en.conll"]), Source("pred_ha.conll", b"too\tO\n")]
    check = all_tracks.check_upload(viewer_of(make_task()), files)
    assert (check.valid, [line.status for line in check.tracks]) == (False, ["valid", "missing", "invalid"])
    assert not Submission.objects.exists()


def test_a_single_track_takes_a_zip_as_one_submission():
    assert not uploading.has_several_tracks(viewer_of(builders.make_task("one")), None, None)
    assert not uploading.has_several_tracks(viewer_of(make_task()), None, "ha")


def test_an_upload_travels_in_the_tasks_archive(run_jobs):
    task = make_task(extra="contact: chairs@example.org\nsubmission_pattern: pred_{track}.conll\n")
    send(task, outputs() | BROKEN | {"notes.txt": b"x"})
    run_jobs("score")
    organiser = builders.make_user("organiser")
    archive = Source("task.zip", archives.export_task(Viewer.of(organiser, task)).read())
    copy = archives.import_task(organiser, archive, slug="copy")
    assert (copy.contact, copy.submission_pattern) == ("chairs@example.org", "pred_{track}.conll")
    moved = whole_uploads.upload_report(
        *find_submission(organiser, Submission.objects.filter(team__task=copy)[0].pk)
    )
    assert [line.status for line in moved.tracks] == ["scored", "scored", "invalid"]
    assert [problem.file for problem in moved.unplaced] == ["notes.txt"]


def test_withdrawing_an_upload_takes_no_track_from_its_mended_copy(run_jobs):
    task = make_task()
    first = send(task, outputs() | BROKEN)
    mended = send(task, outputs())
    run_jobs("score")
    user = first.viewer.user
    with pytest.raises(Conflict, match=f"upload {mended.submission.pk} repeats 2 files"):
        whole_uploads.withdraw_upload(user, first.submission.pk)
    assert ranked_names(task) == [["run"]] * 3
    whole_uploads.withdraw_upload(user, mended.submission.pk)
    whole_uploads.withdraw_upload(user, first.submission.pk)
    assert ranked_names(task) == [[]] * 3
