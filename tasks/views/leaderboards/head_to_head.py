"""The page that sets two results of one leaderboard side by side."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path

from evalsite.common.errors import InputError
from evalsite.reliability.comparison.verdicts import Difference, signed
from tasks.disclosure import Viewer
from tasks.forms.boards import HeadToHeadQuery
from tasks.services.comparisons import head_to_head as service
from tasks.services.overall.head_to_head import overall_choices, overall_head_to_head
from tasks.services.overall.ranking import ranked_overall
from tasks.services.overall.rules import is_overall
from tasks.views.comparisons.forest import TONES, Plotted, forest
from tasks.views.requests import task_page


def head_to_head(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer.of(request.user, slug)
    form = HeadToHeadQuery(request.GET)
    if not form.is_valid():
        raise InputError("This address does not name two submissions.", "Choose them on the leaderboard.")
    asked = form.cleaned_data
    context: dict[str, Any] = {"several_leaderboards": len(viewer.leaderboards) > 1}
    compare: Callable[[int, int, str], service.HeadToHead]
    if is_overall(asked["track"]):
        entrants = ranked_overall(viewer, asked["phase"], asked["track"])
        covered = entrants.covered
        choices = overall_choices(entrants)
        compare = partial(overall_head_to_head, entrants)
        context["leaderboard"] = f"{covered.overall.title}, {covered.phase}"
        context["hidden"] = None if covered.is_seen else covered.hidden
        context["overall"] = {"phase": covered.phase.slug, "track": asked["track"]}
    else:
        leaderboard = service.leaderboard_of(viewer, asked["a"] or asked["b"], asked["phase"], asked["track"])
        choices = service.result_choices(viewer, leaderboard)
        compare = partial(service.head_to_head, viewer)
        context["leaderboard"] = leaderboard
        context["hidden"] = None if viewer.sees_scores(leaderboard) else viewer.why_hidden(leaderboard)
    context["choices"] = choices
    if len(choices) > 1:
        # What the address leaves open is filled from the top of the leaderboard.
        others = (submission for submission, _ in choices if submission not in (asked["a"], asked["b"]))
        a = asked["a"] or next(others)
        b = asked["b"] or next(others)
        found = compare(a, b, asked["metric"])
        context |= {"found": found, "sides": [("a", a), ("b", b)], **_plots(found)}
    return task_page(request, viewer, "leaderboard/head_to_head.html", **context)


def _plots(found: service.HeadToHead) -> dict[str, Any]:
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
