"""The page that sets two results of one leaderboard side by side."""

from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path

from evalsite.common.errors import InputError
from evalsite.reliability.comparison.verdicts import Difference, signed
from tasks.disclosure import Viewer
from tasks.forms.boards import HeadToHeadQuery
from tasks.services.comparisons.head_to_head import HeadToHead
from tasks.services.comparisons.matchups import Matchups
from tasks.views.comparisons.forest import TONES, Plotted, forest
from tasks.views.requests import task_page


def head_to_head(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer.of(request.user, slug)
    form = HeadToHeadQuery(request.GET)
    if not form.is_valid():
        raise InputError("This address does not name two submissions.", "Choose them on the leaderboard.")
    asked = form.cleaned_data
    matchups = Matchups(viewer, asked["phase"], asked["track"])
    offer = matchups.offer(asked["a"] or asked["b"])
    context: dict[str, Any] = {"several_leaderboards": len(viewer.leaderboards) > 1, "offer": offer}
    if len(offer.choices) > 1:
        # What the address leaves open is filled from the top of the leaderboard.
        others = (submission for submission, _ in offer.choices if submission not in (asked["a"], asked["b"]))
        a = asked["a"] or next(others)
        b = asked["b"] or next(others)
        found = matchups.compare(a, b, asked["metric"])
        context |= {"found": found, "sides": [("a", a), ("b", b)], **_plots(found)}
    return task_page(request, viewer, "leaderboard/head_to_head.html", **context)


def _plots(found: HeadToHead) -> dict[str, Any]:
    metric = found.metric
    scores = []
    for side, row in (("A", found.a), ("B", found.b)):
        score = row.metrics[metric.key]
        scores.append(Plotted(f"{side}: {row.team}", score["value"], (score["low"], score["high"]), row.name))
    differences = [_plotted("Whole corpus", found)]
    for each in found.domains or ():
        both = f"A {metric.display(each.a_value)}, B {metric.display(each.b_value)}"
        differences.append(_plotted(each.domain, each, both))
    return {
        "scores": forest(scores, metric, metric.display),
        "differences": forest(differences, metric, partial(signed, metric), zero=True),
    }


def _plotted(name: str, found: Difference, detail: str = "") -> Plotted:
    badge = f"A is {found.verdict}" if found.verdict in ("better", "worse") else found.verdict
    return Plotted(name, found.difference, (found.low, found.high), detail, badge, TONES[found.verdict])


urlpatterns = [path("tasks/<slug:slug>/head-to-head/", head_to_head, name="head-to-head")]
