"""The keys of `task.yaml`, and which track and phase each applies to."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from evalsite.common.errors import InputError, quote
from evalsite.scoring.files.option_files import PARENTS
from evalsite.scoring.files.sources import Source
from evalsite.scoring.scorers.description import Description
from evalsite.task_file import values
from evalsite.task_file.bundle_check import refuse_bundle
from evalsite.task_file.nodes import Node, read_nodes
from evalsite.task_file.patterns import PHASE, TRACK, Beside, filled, find_tracks, name_baselines, paths_in
from evalsite.task_file.scorers import read_scorer, take_scorer
from evalsite.task_file.values import Block, Path, Reader, block

# Of the track, and of the phase, that a file without `tracks` or `phases` stands for.
MAIN = "main"
MAX_PAIRS = 2_000
_NAMES: dict[str, Reader] = {"slug": values.text, "title": values.text}


def _files_with(readers: Mapping[str, Reader]) -> Reader:
    """A list of files. Each is a path, or a mapping with `file` and these keys."""

    def read(item: Node) -> Block:
        if isinstance(item.value, str):
            item = Node({"file": item}, item.line)
        return block(item, {"file": values.path, **readers}, required=("file",))

    return lambda node: [read(item) for item in values.items(node)]


def _markdown(node: Node) -> str | Path:
    """The text itself, or the name of a file that holds it."""
    text = values.text(node)
    return values.path(node) if re.fullmatch(r"\S+\.(md|markdown|txt)", text, re.IGNORECASE) else text


def _options(node: Node) -> dict[str, object]:
    """The labels' parents may stand in a file."""
    options = {}
    for key, child in values.mapping(node).items():
        names_file = key == PARENTS and isinstance(child.value, str)
        options[key] = values.path(child) if names_file else values.plain(child)
    return options


def _pages(node: Node) -> list[Block]:
    readers = {**_NAMES, "file": values.path, "text": values.text}
    pages = [block(item, readers, required=("title",)) for item in values.items(node)]
    for page in pages:
        if ("file" in page.values) == ("text" in page.values):
            raise InputError("A page has either a file or a text.", "Give one of them.", line=page.line)
    return pages


def _with_slugs(node: Node) -> Iterator[Node]:
    if isinstance(node.value, dict):
        for slug, child in node.value.items():
            yield Node({"slug": Node(slug, child.line), **values.mapping(child)}, child.line)
    elif isinstance(node.value, str):
        for slug in values.texts(node):
            yield Node({"slug": Node(slug, node.line)}, node.line)
    else:
        for item in node.value:
            yield Node({"slug": item}, item.line) if isinstance(item.value, str) else item


def _parts(node: Node, readers: Mapping[str, Reader]) -> list[Block]:
    """Tracks or phases: a list of slugs or of mappings with a `slug`, or a mapping by slug."""
    parts = [block(item, {**_NAMES, **readers}, ("slug",)) for item in _with_slugs(node)]
    seen: set[str] = set()
    for part in parts:
        if part.values["slug"] in seen:
            cause = f"The slug {quote(part.values['slug'])} is used twice."
            raise InputError(cause, "Give each its own.", line=part.line)
        seen.add(part.values["slug"])
    return parts


TASK_KEYS: dict[str, Reader] = {
    **_NAMES,
    "summary": values.text,
    "terms": _markdown,
    "time_zone": values.text,
    "registration": values.word,
    "max_team_size": values.limit,
    "overall_ranking": values.flag,
    "overall_weights": values.weights,
    "overall_subsets": values.named_lists,
    "missing_track": values.word,
    "submission_pattern": values.text,
    "contact": values.text,
    "draft": values.flag,
    "organisers": values.texts,
    "pages": _pages,
    "downloads": _files_with({"description": values.text}),
}
TRACK_KEYS: dict[str, Reader] = {
    "technology": values.word,
    "options": _options,
    "metrics": values.texts,
    "ranking_metric": values.text,
    "tolerance": values.figure,
    "validation": values.word,
    "independent": values.flag,
    # An empty list is no set of labels to publish.
    "labels": lambda node: values.texts(node) or ["withheld"],
    "language": values.text,
}
PHASE_KEYS: dict[str, Reader] = {
    "opens": values.moment,
    "closes": values.moment,
    "blind": values.flag,
    "hidden_share": values.share,
    "daily_quota": values.limit,
    "total_quota": values.limit,
    "ranked_runs": values.count,
}
DATA_KEYS: dict[str, Reader] = {
    "gold": values.path,
    "modelling_gold": values.path,
    "documents": values.path,
    "input": values.path,
    "references": values.paths,
    "baselines": _files_with({"name": values.text, "description": values.text, "link": values.text}),
}
_SCORER: dict[str, Reader] = {"scorer": read_scorer}
_PHASE_TRACKS: dict[str, Reader] = {"tracks": lambda node: _parts(node, DATA_KEYS)}
_TOP_KEYS: dict[str, Reader] = {
    **TASK_KEYS,
    **TRACK_KEYS,
    **_SCORER,
    **PHASE_KEYS,
    **DATA_KEYS,
    "tracks": lambda node: _parts(node, TRACK_KEYS | _SCORER | DATA_KEYS),
    "phases": lambda node: _parts(node, PHASE_KEYS | DATA_KEYS | _PHASE_TRACKS),
}


@dataclass(frozen=True)
class TaskFile:
    """Each block has the defaults from the top of the file filled in."""

    task: Block
    tracks: list[Block]
    phases: list[Block]
    # By the slugs of a phase and a track. A pair without a gold is absent.
    data: dict[tuple[str, str], Block]
    # Whether the file lists them, or stands for one of each.
    lists_tracks: bool
    lists_phases: bool
    # By the slug of each track that has one. Its block has the technology `scorer`, and no command.
    scorers: dict[str, Description]

    @property
    def slug(self) -> str:
        return self.task.values["slug"]

    @property
    def files(self) -> list[str]:
        """The paths in the task file, each once, as they are written there: relative to the file."""
        paths = paths_in([self.task, self.tracks, self.data])
        return list(dict.fromkeys(path.name for path in paths))


def read_task_file(source: Source, beside: Beside = ()) -> TaskFile:
    """Without a list of tracks, `{track}` in a gold's path finds them among the files `beside` it."""
    refuse_bundle(source)
    root = read_nodes(source)
    try:
        return _arrange(block(root, _TOP_KEYS, required=("slug", "title")), beside)
    except InputError as error:
        problem = error.problems[0]
        raise source.error(problem.cause, problem.fix, problem.line) from None


def _arrange(top: Block, beside: Beside) -> TaskFile:
    phases = top.values.get("phases") or [Block(top.line, {"slug": MAIN})]
    found_tracks = {} if top.values.get("tracks") else _tracks_of_patterns(top, phases, beside)
    if found_tracks:
        all_slugs = sorted(set().union(*found_tracks.values()))
        top.values["tracks"] = [Block(top.line, {"slug": slug}) for slug in all_slugs]
    tracks = top.values.get("tracks") or [Block(top.line, {"slug": MAIN})]
    if len(tracks) * len(phases) > MAX_PAIRS:
        raise InputError(f"There are more than {MAX_PAIRS:,} pairs of a track and a phase.", line=top.line)
    slugs = [track.values["slug"] for track in tracks]
    data = {}
    for phase in phases:
        own = {each.values["slug"]: each for each in phase.values.get("tracks", [])}
        for slug in own.keys() - slugs:
            fix = f"The tracks are: {', '.join(slugs)}."
            raise InputError(f"There is no track {quote(slug)}.", fix, line=own[slug].line)
        for slug, track in zip(slugs, tracks, strict=True):
            if slug not in own and slug not in found_tracks.get(phase.values["slug"], slugs):
                continue
            if found := _data([top, track, phase, own.get(slug, Block(phase.line))], track, phase):
                found = filled(found, PHASE, phase.values["slug"])
                data[phase.values["slug"], slug] = filled(name_baselines(found), TRACK, slug)
    if not data and not top.values.get("draft"):
        raise InputError("The key gold is missing.", "Add a line `gold: FILE`.", line=top.line)
    scorers = {}
    for slug, track in zip(slugs, tracks, strict=True):
        if description := take_scorer(track, top):
            scorers[slug] = description
    tracks = [track.only(_NAMES | TRACK_KEYS).over(top.only(TRACK_KEYS)) for track in tracks]
    for track in tracks:
        if not track.values.get("technology"):
            fix = "Add a line such as `technology: ner`."
            raise InputError("The key technology is missing.", fix, line=track.line)
    phases = [phase.only(_NAMES | PHASE_KEYS).over(top.only(PHASE_KEYS)) for phase in phases]
    lists_tracks = bool(top.values.get("tracks"))
    lists_phases = bool(top.values.get("phases"))
    return TaskFile(top.only(TASK_KEYS), tracks, phases, data, lists_tracks, lists_phases, scorers)


def _tracks_of_patterns(top: Block, phases: list[Block], beside: Beside) -> dict[str, list[str]]:
    """By the slug of each phase whose gold is a pattern: the tracks that have a file there."""
    found = {}
    for phase in phases:
        slug = phase.values["slug"]
        gold: Path | None = filled(phase.over(top).values.get("gold"), PHASE, slug)
        if gold and TRACK in gold.name:
            named = [path.name.replace(PHASE, slug) for path in paths_in(top)]
            found[slug] = find_tracks(gold.name, named, beside)
            if not found[slug]:
                fix = "Check the pattern. On the page, send a zip of the task's folder."
                raise InputError(f"No file fits the pattern {quote(gold.name)}.", fix, line=gold.line)
    return found


def _data(blocks: list[Block], track: Block, phase: Block) -> Block | None:
    """A pair's files, from its blocks with the most specific last. Side files pass to no other gold."""
    naming = [each for each in blocks if "gold" in each.values]
    if not naming:
        return None
    if len(naming) > 1 and naming[-2] is track and naming[-1] is phase:
        names = f"the track {quote(track.values['slug'])} and the phase {quote(phase.values['slug'])}"
        fix = "Name it under the phase's `tracks`."
        raise InputError(f"Both {names} name a gold.", fix, line=phase.lines["gold"])
    found = Block(0)
    for each in blocks:
        if "gold" not in each.values or each is naming[-1]:
            found = each.only(DATA_KEYS).over(found)
    return Block(found.lines["gold"], found.values, found.lines)
