"""What Codabench's version 2 and CodaLab's YAML each say of a competition, in one form."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

import msgspec

from evalsite.bundles.contents import Section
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
class Job:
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
    jobs: list[Job]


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


def read_competition(manifest: Section) -> Competition:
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


def _read_codabench(manifest: Section, competition: Competition) -> None:
    competition.terms = manifest.text("terms")
    competition.needs_approval = not manifest.flag("registration_auto_approve")
    competition.pages = [(page.text("title"), page.text("file")) for page in manifest.sections("pages")]
    leaderboards = manifest.sections("leaderboards")
    tasks = {task.text("index"): task for task in manifest.sections("tasks")}
    for section in [*tasks.values(), *leaderboards]:
        competition.left_out += _left_out(section)
    for section in manifest.sections("phases"):
        competition.left_out += _left_out(section)
        title = section.text("name")
        jobs = []
        for index in section.texts("tasks"):
            if index not in tasks:
                cause = f"The phase {quote(title)} names the task {quote(index)}, which is missing."
                raise InputError(cause, "Add it to competition.yaml.")
            jobs.append(_job(tasks[index], tasks[index].text("name") or f"Task {index}"))
        phase = _phase(section, title, section.moment("start"), section.moment("end"), jobs)
        is_hidden = any(leaderboard.flag("hidden") for leaderboard in leaderboards)
        competition.phases.append(replace(phase, blind=phase.blind or is_hidden))
    for leaderboard in leaderboards:
        columns = leaderboard.sections("columns")
        keys = {column.text("index"): column.text("key") for column in columns}
        competition.ranking = competition.ranking or keys.get(leaderboard.text("primary_index"), "")
        for column in columns:
            computation = column.text("computation").lower()
            of = [keys[index] for index in column.texts("computation_indexes") if index in keys]
            _add_column(competition, column, column.text("title"), column.text("sorting"), computation, of)


def _read_codalab(manifest: Section, competition: Competition) -> None:
    if "has_registration" in manifest.values:
        competition.needs_approval = manifest.flag("has_registration")
    html = manifest.section("html")
    for name in html.values:
        if name == "terms":
            competition.terms = html.text(name)
        else:
            title = str(name).replace("_", " ")
            competition.pages.append((title[:1].upper() + title[1:], html.text(name)))
    # A parallel parent only gathers the scores of its children.
    sections = manifest.sections("phases", "phasenumber")
    sections = [each for each in sections if not each.flag("is_parallel_parent")]
    starts = [section.moment("start_date") for section in sections]
    for section, opens in zip(sections, starts, strict=True):
        competition.left_out += _left_out(section)
        later = [start for start in starts if start and opens and start > opens]
        closes = None if section.flag("phase_never_ends") else min(later, default=manifest.moment("end_date"))
        title = section.text("label")
        competition.phases.append(_phase(section, title, opens, closes, [_job(section, title)]))
    for column in manifest.section("leaderboard").sections("columns", "rank"):
        # CodaLab's computed column is a mean of ranks.
        computation = "avg_rank" if column.section("computed").values else ""
        _add_column(competition, column, column.text("label"), column.text("sort"), computation, [])


def _job(section: Section, name: str) -> Job:
    paths = map(section.text, ("reference_data", "scoring_program", "input_data"))
    return Job(name, *paths)


def _phase(
    section: Section, title: str, opens: datetime | None, closes: datetime | None, jobs: list[Job]
) -> Phase:
    return Phase(
        title=title or "Phase",
        description=section.text("description"),
        opens=opens,
        closes=closes,
        daily_quota=section.number("max_submissions_per_day"),
        total_quota=section.number("max_submissions"),
        seconds=section.number("execution_time_limit"),
        blind=section.flag("hide_output") or section.text("leaderboard_management_mode") == "hide_results",
        public_data=section.text("public_data"),
        starting_kit=section.text("starting_kit"),
        jobs=jobs,
    )


def _add_column(
    competition: Competition, column: Section, title: str, sorting: str, computation: str, of: list[str]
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
            metric = msgspec.structs.replace(metric, computed=_COMPUTATIONS[computation], of=tuple(of))
        competition.columns.append(metric)


def _left_out(section: Section) -> Iterator[str]:
    for key, sentence in _LEFT_OUT.items():
        if section.values.get(key):
            yield sentence.format(quote(", ".join(section.texts(key)))) if "{}" in sentence else sentence
