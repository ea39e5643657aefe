"""What Codabench's version 2 and CodaLab's YAML each say of a competition, in one form."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

import msgspec

from evalsite.bundles.contents import Entry
from evalsite.common.errors import InputError, quote
from evalsite.scoring.scorers.description import StatedMetric

_COMPUTATIONS = {"avg": "mean", "sum": "sum", "min": "min", "max": "max"}
_DOCKER_IMAGE = "The Docker image {}: install what the scoring program needs where you run it."
# What has no counterpart here, by the key that asks for it.
_LEFT_OUT = {
    "docker_image": _DOCKER_IMAGE,
    "competition_docker_image": _DOCKER_IMAGE,
    "ingestion_program": "The ingestion program {}: participants send results here, and no code.",
    "solutions": "The solutions: send them as submissions or baselines.",
    "fact_sheet": "The fact sheet.",
    "queue": "The queue: `evalsite scorer` takes the place of compute workers.",
    "enable_detailed_results": "Detailed results: participants see only the scores.",
    "make_programs_available": "Sharing the scoring program: add it to `downloads` if it holds no answers.",
    "admin_names": "The organisers {}: add their user names here under `organisers`.",
    "auto_migrate_to_this_phase": "Moving submissions on to the next phase: teams send theirs again.",
    "auto_migration": "Moving submissions on to the next phase: teams send theirs again.",
    "submission_rule": "The submission rule {}: a team's latest entry is ranked until it chooses another.",
    "force_best_submission_to_leaderboard": "Ranking the best submission: a team chooses its ranked entry.",
    "anonymous_leaderboard": "Hiding all names on the leaderboard: each team chooses whether to be named.",
    "forum_enabled": "The forum.",
    "enable_forum": "The forum.",
    "reward": "The reward {}: name it on a page.",
}


@dataclass(frozen=True)
class Problem:
    """What Codabench calls a task: reference data and a scoring program, by their paths."""

    name: str
    reference_data: str
    scoring_program: str
    input_data: str


@dataclass(frozen=True)
class Phase:
    title: str
    description: str
    opens: datetime | None
    closes: datetime | None
    # Zero is no limit.
    daily_quota: int
    total_quota: int
    seconds: int
    blind: bool
    public_data: str
    starting_kit: str
    problems: list[Problem]


@dataclass
class Competition:
    title: str
    summary: str
    logo: str
    shares_input: bool
    contact: str = ""
    terms: str = ""
    needs_approval: bool = True
    # Titles and paths.
    pages: list[tuple[str, str]] = field(default_factory=list)
    phases: list[Phase] = field(default_factory=list)
    # In the leaderboard's order. The first ranks, unless `ranking` names another.
    columns: list[StatedMetric] = field(default_factory=list)
    ranking: str = ""
    left_out: list[str] = field(default_factory=list)


def read_competition(manifest: Entry) -> Competition:
    if not manifest.text("title"):
        raise InputError("The competition has no title.", "Add one to competition.yaml.")
    competition = Competition(
        manifest.text("title"),
        manifest.text("description"),
        manifest.text("image"),
        manifest.flag("make_input_data_available"),
        contact=manifest.text("contact_email"),
        left_out=list(_left_out(manifest)),
    )
    if manifest.text("version").startswith("2") or "tasks" in manifest.values:
        _read_codabench(manifest, competition)
    else:
        _read_codalab(manifest, competition)
    if not competition.phases:
        raise InputError("The competition has no phases.", "Add one to competition.yaml.")
    return competition


def _read_codabench(manifest: Entry, competition: Competition) -> None:
    competition.terms = manifest.text("terms")
    competition.needs_approval = not manifest.flag("registration_auto_approve")
    competition.pages = [(page.text("title"), page.text("file")) for page in manifest.entries("pages")]
    boards = manifest.entries("leaderboards")
    tasks = {task.text("index"): task for task in manifest.entries("tasks")}
    for entry in [*tasks.values(), *boards]:
        competition.left_out += _left_out(entry)
    for entry in manifest.entries("phases"):
        competition.left_out += _left_out(entry)
        problems = []
        for index in entry.texts("tasks"):
            if index not in tasks:
                cause = (
                    f"The phase {quote(entry.text('name'))} names the task {quote(index)}, which is missing."
                )
                raise InputError(cause, "Add it to competition.yaml.")
            problems.append(_problem(tasks[index], tasks[index].text("name") or f"Task {index}"))
        phase = _phase(entry, entry.text("name"), entry.moment("start"), entry.moment("end"), problems)
        is_hidden = any(board.flag("hidden") for board in boards)
        competition.phases.append(replace(phase, blind=phase.blind or is_hidden))
    for board in boards:
        columns = board.entries("columns")
        keys = {column.text("index"): column.text("key") for column in columns}
        competition.ranking = competition.ranking or keys.get(board.text("primary_index"), "")
        for column in columns:
            computation = column.text("computation").lower()
            of = [keys[index] for index in column.texts("computation_indexes") if index in keys]
            _add_column(competition, column, column.text("title"), column.text("sorting"), computation, of)


def _read_codalab(manifest: Entry, competition: Competition) -> None:
    competition.needs_approval = (
        manifest.flag("has_registration") or "has_registration" not in manifest.values
    )
    html = manifest.entry("html")
    for name in html.values:
        if name == "terms":
            competition.terms = html.text(name)
        else:
            title = str(name).replace("_", " ")
            competition.pages.append((title[:1].upper() + title[1:], html.text(name)))
    # A parallel parent only gathers the scores of its children.
    entries = [
        each for each in manifest.entries("phases", "phasenumber") if not each.flag("is_parallel_parent")
    ]
    starts = [entry.moment("start_date") for entry in entries]
    for entry, opens in zip(entries, starts, strict=True):
        competition.left_out += _left_out(entry)
        later = [start for start in starts if start and opens and start > opens]
        closes = None if entry.flag("phase_never_ends") else min(later, default=manifest.moment("end_date"))
        title = entry.text("label")
        competition.phases.append(_phase(entry, title, opens, closes, [_problem(entry, title)]))
    for column in manifest.entry("leaderboard").entries("columns", "rank"):
        # CodaLab's computed column is a mean of ranks.
        computation = "avg_rank" if column.entry("computed").values else ""
        _add_column(competition, column, column.text("label"), column.text("sort"), computation, [])


def _problem(entry: Entry, name: str) -> Problem:
    return Problem(
        name, entry.text("reference_data"), entry.text("scoring_program"), entry.text("input_data")
    )


def _phase(
    entry: Entry, title: str, opens: datetime | None, closes: datetime | None, problems: list[Problem]
) -> Phase:
    return Phase(
        title=title or "Phase",
        description=entry.text("description"),
        opens=opens,
        closes=closes,
        daily_quota=entry.number("max_submissions_per_day"),
        total_quota=entry.number("max_submissions"),
        seconds=entry.number("execution_time_limit"),
        blind=entry.flag("hide_output") or entry.text("leaderboard_management_mode") == "hide_results",
        public_data=entry.text("public_data"),
        starting_kit=entry.text("starting_kit"),
        problems=problems,
    )


def _add_column(
    competition: Competition, column: Entry, title: str, sorting: str, computation: str, of: list[str]
) -> None:
    key = column.text("key")
    if any(each.key.casefold() == key.casefold() for each in competition.columns):
        return
    if column.flag("hidden"):
        competition.left_out.append(f"The hidden column {quote(key)}, since everyone sees every column here.")
    elif computation and (computation not in _COMPUTATIONS or not of):
        competition.left_out.append(f"The column {quote(key)}, which is computed as {quote(computation)}.")
    else:
        metric = StatedMetric(key, title, direction="lower" if sorting.lower() == "asc" else "higher")
        if computation:
            metric = _computed(metric, _COMPUTATIONS[computation], of)
        competition.columns.append(metric)


def _computed(metric: StatedMetric, computation: str, of: list[str]) -> StatedMetric:
    return msgspec.structs.replace(metric, computed=computation, of=tuple(of))


def _left_out(entry: Entry) -> Iterator[str]:
    for key, sentence in _LEFT_OUT.items():
        if entry.values.get(key):
            yield sentence.format(quote(", ".join(entry.texts(key)))) if "{}" in sentence else sentence
