"""One submission as its team and the organisers see it, and the organisers' ruling on it."""

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from tasks.attachments import attachment
from tasks.forms.submissions import RulingForm
from tasks.services.leaderboards.rows_and_columns import columns_of
from tasks.services.scorers.logs import read_log
from tasks.services.submissions import entries, history, unranking
from tasks.views.errors import errors_on
from tasks.views.leaderboards.scores import score_card
from tasks.views.live import has_seen, nothing_new
from tasks.views.requests import bind, task_page


def submission(request: HttpRequest, submission_id: int) -> HttpResponse:
    viewer, sent = history.find_submission(request.user, submission_id)
    report = history.report_of(viewer, sent)
    progress = f"{report.status}{report.place_in_queue or ''}{'-stalled' if report.waiting_for else ''}"
    if has_seen(request, progress):
        return nothing_new()
    form = bind(RulingForm, request, moderation=sent.entry.moderation)
    if form.is_valid():
        rule = entries.hide_entry if form.cleaned_data["ruling"] == "hide" else entries.disqualify_entry
        with errors_on(form):
            rule(request.user, submission_id, form.cleaned_data["reason"])
            messages.success(request, "Your ruling is recorded.")
            return redirect("submission", submission_id)
    leaderboard = sent.leaderboard
    columns = columns_of(leaderboard.gold)
    ranking = next(column for column in columns if column.key == report.ranking_metric)
    scorings = []
    if report.gold_version > 1:
        for scoring in history.submission_scorings(viewer, sent):
            score = (scoring.metrics or {}).get(ranking.key)
            scorings.append((scoring, score and ranking.show(score)))
    return task_page(
        request,
        viewer,
        "submissions/submission.html",
        report=report,
        leaderboard=leaderboard,
        progress=progress,
        scorer_log=read_log(viewer, sent) if viewer.is_organiser and leaderboard.gold.has_own_scorer else "",
        waiting=report.status in ("queued", "running"),
        card=report.metrics and score_card(columns, report.metrics, ranking.key),
        ranking=ranking,
        scorings=scorings,
        may_choose=not entries.why_no_choice(viewer, sent),
        is_last_ranked=unranking.would_unrank(sent),
        has_own_ruling=bool(sent.entry.moderation),
        form=form,
    )


def sent_file(request: HttpRequest, submission_id: int) -> FileResponse:
    return attachment(history.submission_file(request.user, submission_id))


urlpatterns = [
    path("submissions/<int:submission_id>/", submission, name="submission"),
    path("submissions/<int:submission_id>/file/", sent_file, name="submission-file"),
]
