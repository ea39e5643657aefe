"""Draws the part of the leaderboard page that is the same for a whole audience."""

import hashlib
from dataclasses import replace
from typing import Any

from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import mark_safe

from evalsite.reports import templating
from evalsite.reports.leaderboards import part_cells
from evalsite.reports.ranks import LEGEND, UNPLACED, Place, is_certain, lay_out
from tasks.disclosure import Viewer
from tasks.page_cache import cached
from tasks.services.common.access import find_phase
from tasks.services.leaderboards import reading
from tasks.services.leaderboards.standings import Column, Row, Standings
from tasks.services.overall.covered_tracks import CoveredTracks
from tasks.services.overall.rules import OVERALL, is_overall, overall_key, overall_title, subsets_in
from tasks.views.leaderboards.audience import Choice, Drawing, Link, paging_of
from tasks.views.leaderboards.scores import Ruler

NAMED_RIVALS = 3
MOST_TRACK_COLUMNS = 6


def whole_leaderboard(viewer: Viewer, choice: Choice) -> Standings:
    """The chosen leaderboard, read once for all of its pages."""
    view = {"phase": choice.phase, "track": choice.track, "sort": choice.sort, "domain": choice.domain}
    return cached(viewer, ("standings", view), lambda: reading.leaderboard(viewer, **view))


def draw_leaderboard(viewer: Viewer, choice: Choice) -> Drawing:
    """It is rendered without the request, so nothing of one user can enter the cache."""
    address = reverse("leaderboard", args=[viewer.task.slug])
    context: dict[str, Any] = {"task": viewer.task, "is_organiser": viewer.is_organiser, "address": address}
    if not viewer.leaderboards:
        return Drawing(*_live(context, address, choice))
    whole = whole_leaderboard(viewer, choice)
    part = choice.part_of(whole)
    shown = replace(choice, phase=whole.phase, track=whole.track or overall_key(whole.subset))
    phase = find_phase(viewer, whole.phase)
    context |= _filters(viewer, whole, replace(shown, page=None))
    context |= _rows(whole, part, shown, address)
    context |= _verdict(whole)
    context |= {"track": shown.track, "place": Choice(shown.phase, shown.track).query()}
    context |= {"phase": phase, "opens_later": phase.opens_at and phase.opens_at > viewer.now}
    context |= {"part": part, "paging": paging_of(part, shown)}
    # An update stays with the phase that is being read, even if another has become the default.
    html, mark = _live(context, address, replace(choice, phase=whole.phase))
    return Drawing.of(html, shown, whole, mark)


def _live(context: dict[str, Any], address: str, choice: Choice) -> tuple[str, str]:
    """The table in an element that polls for news, and its mark."""
    content = render_to_string("leaderboard/table.html", context)
    mark = hashlib.sha256(content.encode()).hexdigest()[:16]
    poll = address + choice.query(seen=mark)
    return render_to_string("leaderboard/live.html", {"content": content, "poll": poll}), mark


def _filters(viewer: Viewer, standings: Standings, shown: Choice) -> dict[str, Any]:
    """A link leaves out what its target may not have, such as another track's metric."""
    tracks = _tracks_in(viewer, standings.phase)

    def to_phase(slug: str) -> str:
        offered = _tracks_in(viewer, slug)
        if shown.track in offered:
            return Choice(slug, shown.track).query()
        return Choice(slug, OVERALL if is_overall(shown.track) and OVERALL in offered else None).query()

    phases = {leaderboard.phase.slug: leaderboard.phase.title for leaderboard in viewer.leaderboards}
    domains = {None: "All"} | {domain: domain for domain in standings.domains}
    filters: dict[str, list[Link]] = {
        "Phase": [(title, to_phase(slug), slug == shown.phase) for slug, title in phases.items()],
        "Track": [
            (title, Choice(shown.phase, slug).query(), slug == shown.track) for slug, title in tracks.items()
        ],
        "Domain": [
            (title, shown.query(domain=key), key == standings.domain) for key, title in domains.items()
        ],
    }
    return {
        "filters": [(name, links) for name, links in filters.items() if len(links) > 1],
        "sorts": [
            (each.title, shown.query(sort=each.key), each.key == standings.sort)
            for each in _columns(standings)
        ],
        "has_matrix": len(viewer.leaderboards_in(standings.phase)) > 1,
        "matrix_query": Choice(shown.phase, shown.track if standings.subset else None).query(),
    }


def _tracks_in(viewer: Viewer, phase: str) -> dict[str, str]:
    """The title of each ranking that a phase has, by its key. The overall ones come first."""
    leaderboards = viewer.leaderboards_in(phase)
    tracks = {}
    if viewer.task.overall_ranking and len(leaderboards) > 1:
        for subset in (None, *subsets_in(viewer.task, leaderboards)):
            if CoveredTracks.of(viewer, phase, overall_key(subset)).counted:
                tracks[overall_key(subset)] = overall_title(subset)
    return tracks | {leaderboard.track.slug: leaderboard.track.title for leaderboard in leaderboards}


def _columns(standings: Standings) -> list[Column]:
    """Where an overall ranking has many tracks, they are left to the matrix."""
    if standings.track or len(standings.columns) <= 1 + MOST_TRACK_COLUMNS:
        return standings.columns
    return [each for each in standings.columns if each.key in (OVERALL, standings.sort)]


def _rows(standings: Standings, part: Standings, shown: Choice, address: str) -> dict[str, Any]:
    """The rows are those of `part`. The axis, lines and bands are those of the whole, on every page."""
    column = standings.column(standings.sort)
    ruler = Ruler.spanning(
        column, (row.metrics[column.key] for row in standings.rows + standings.contrastive)
    )
    query = shown.query()
    general = reverse("intervals") + "#methods"
    on_hidden_part = standings.part == "hidden" and not standings.domain
    places = lay_out(standings.rows, by_rank=standings.sort == standings.ranking_metric and not shown.search)
    rows = templating.render(
        "leaderboard/rows.jinja",
        groups=_groups(standings, part, places),
        column=column,
        others=[each for each in _columns(standings) if each is not column],
        on_hidden_part=on_hidden_part,
        ruler=ruler,
        part_cells=part_cells,
        explanation=lambda row: f"{address}{row.submission_id}/{query}" if row.submission_id else general,
        ranges_pending=standings.ranges_pending,
        is_certain=lambda row: len(standings.rows) > 1 and not standings.ranges_pending and is_certain(row),
    )
    return {
        "standings": standings,
        "column": column,
        "on_hidden_part": on_hidden_part,
        "ruler": ruler,
        "rows": mark_safe(rows),
        "precision": column.precision(standings.rows),
        "legend": LEGEND if any(place != UNPLACED for place in places) else "",
    }


def _groups(standings: Standings, part: Standings, places: list[Place]) -> list[dict[str, Any]]:
    """The rows between two lines, each with its bands and its position."""
    positions = {id(row): at for at, row in enumerate(standings.rows)}
    groups: list[dict[str, Any]] = []
    for row in part.rows:
        at = positions[id(row)]
        place = places[at]
        if place.line_above or not groups:
            groups.append({"rows": [], "heading": ""})
        groups[-1]["rows"].append((row, place.bands, at))
    if part.contrastive:
        rows = [(row, (), None) for row in part.contrastive]
        groups.append({"rows": rows, "heading": "Contrastive runs, not ranked"})
    return groups


def _verdict(standings: Standings) -> dict[str, Any]:
    """Who leads, and who else may be first, whichever column the rows are sorted by."""
    by_rank = sorted(standings.rows, key=lambda row: (row.rank, row.team, row.name))
    leaders = [row for row in by_rank if row.rank == 1]
    if not leaders:
        return {}
    ranking = standings.ranking
    rivals = [row for row in by_rank if row.rank != 1 and row.best_rank == 1]
    return {
        "ranking": ranking,
        "best": ranking.cell(leaders[0]),
        "leaders": _listed(leaders),
        "tied": len(leaders) > 1,
        "rivals": _listed(rivals),
        "clear_lead": len(standings.rows) > 1 and leaders[0].worst_rank == 1 and not standings.ranges_pending,
    }


def _listed(rows: list[Row]) -> str:
    names = [row.name if row.baseline else row.team for row in rows]
    if len(names) > NAMED_RIVALS:
        names[NAMED_RIVALS - 1 :] = [f"{len(names) - NAMED_RIVALS + 1} others"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"
