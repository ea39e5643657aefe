"""Where one system goes wrong: by domain, by label, and what it confuses."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path

from evalsite.reliability.diagnosis import Diagnosis, ScoredBreakdown
from tasks.services.submissions import history
from tasks.views.requests import task_page

MATRIX_LABELS = 25
LISTED_CONFUSIONS = 10
LISTED_ROWS = 300


def diagnosis(request: HttpRequest, submission_id: int) -> HttpResponse:
    viewer, sent = history.find_submission(request.user, submission_id)
    found = history.submission_diagnosis(viewer, sent)
    tables = [_table(breakdown) for breakdown in found.breakdowns]
    return task_page(
        request, viewer, "submissions/diagnosis.html", sent=sent, tables=tables, **_confusion(found)
    )


def _table(breakdown: ScoredBreakdown) -> dict[str, Any]:
    rows = [(part, breakdown.shown_scores(part)) for part in breakdown.parts[:LISTED_ROWS]]
    counts = [name.replace("_", " ") for name in breakdown.count_names]
    return {"breakdown": breakdown, "counts": counts, "rows": rows}


def _confusion(found: Diagnosis) -> dict[str, Any]:
    """The commonest mistakes, and the whole matrix where it is small enough to read."""
    commonest = found.commonest_confusions(LISTED_CONFUSIONS)
    labels = found.confusion_labels if len(found.confusion_labels) <= MATRIX_LABELS else []

    def cell(gold: str, given: str) -> tuple[int, str]:
        count = found.confusion.get(gold, {}).get(given, 0)
        if gold == given:
            return count, "same"
        return count, "often" if (gold, given, count) in commonest else ""

    matrix = [(gold, [cell(gold, given) for given in labels]) for gold in labels]
    return {"commonest": commonest, "labels": labels, "matrix": matrix}


urlpatterns = [path("submissions/<int:submission_id>/diagnosis/", diagnosis, name="diagnosis")]
