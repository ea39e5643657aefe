"""An upload of 50,000 tokens, rows or lines to the leaderboard, for each built-in technology."""

import gzip
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpora import DATA
from benchmarks.load.client import Client
from benchmarks.load.measures import processor_seconds
from benchmarks.speed import numeric_families
from benchmarks.speed.inputs import CORPORA, write_files
from benchmarks.speed.timing import print_table
from evalsite.scoring.tables.from_memory import write_json_lines
from evalsite.scoring.technologies.registry import BUILT_IN
from tests.processes.service import Service
from tests.scoring.technologies.entity_offsets import span_records

SIZE = 50_000
UPLOADS = 3
TASKS = DATA.parent / "tasks"
BORROWED_CORPORA = {"style": CORPORA["grammar"], "text": CORPORA["translation"], "spans": "ner-wnut17"}


def run(folder: Path, technologies=tuple(BUILT_IN)) -> None:
    with Service(folder / "service") as service:
        organiser = service.start().create_user("organiser", "--organiser")
        teams = service.create_users([f"team-{number}" for number in range(UPLOADS)])

        def rows() -> Iterator[tuple[object, ...]]:
            for technology in technologies:
                gold, *systems = _files(folder / technology, technology)
                service.create_task(organiser, slug=technology, technology=technology, gold=gold)
                first, *later = (
                    _upload(service, technology, *each) for each in zip(teams, systems, strict=True)
                )
                medians = map(statistics.median, zip(*later, strict=True))
                yield technology, *(round(1000 * seconds) for seconds in (*first, *medians)), 500

        header = ("First upload, ms", "Its processor time", "Later uploads, ms", "Their processor time")
        print_table(("Technology", *header, "Target"), rows())


def _upload(service: Service, slug: str, token: str, system: Path) -> tuple[float, float]:
    """The seconds until the leaderboard shows its row, and the processor time of the service meanwhile."""
    client = Client(service.port)
    content = system.read_bytes()
    name = f"run-{time.time_ns()}"
    service.wait_until_idle()
    used = processor_seconds(service)
    started = time.perf_counter()
    client.submit(slug, token, name, content)
    while name.encode() not in client.get(f"/api/v1/tasks/{slug}/leaderboard/")[0]:
        if time.perf_counter() - started > 30:
            raise TimeoutError(f"An upload never reached the leaderboard of {slug}.")
        time.sleep(0.02)
    return time.perf_counter() - started, processor_seconds(service) - used


def _files(folder: Path, technology: str) -> list[Path]:
    """The gold, then the systems."""
    if technology in ("regression", "multilabel", "probabilities"):
        folder.mkdir()
        files = numeric_families.write_files(folder, technology, SIZE)
        header, *rows = Path(files.systems[0]).read_text().splitlines(keepends=True)
        return [Path(files.gold), *(_other_answers(folder, header, rows, at) for at in range(UPLOADS))]
    if technology == "parsing":
        name = "en_ewt.conllu.gz"
        task = TASKS / "parsing-conll18"
        packed = [task / "gold" / name, *sorted(task.glob(f"systems/*/{name}"))[:UPLOADS]]
        # The treebank has 25,000 words.
        return _unpacked(folder, packed, lambda text: text * 2)
    if technology == "ranking":
        task = TASKS / "ranking-robust03"
        packed = [task / "gold.qrels.gz", *sorted((task / "systems").iterdir())[-UPLOADS:]]
        return _unpacked(folder, packed, _more_queries)
    files = write_files(folder, technology, SIZE, UPLOADS, BORROWED_CORPORA.get(technology, ""))
    paths = [Path(path) for path in (files.gold, *files.systems)]
    if technology != "spans":
        return paths
    for path in paths:
        path.with_suffix(".jsonl").write_bytes(write_json_lines("", span_records(paths[0], path)).data)
    return [path.with_suffix(".jsonl") for path in paths]


def _other_answers(folder: Path, header: str, rows: list[str], number: int) -> Path:
    """Each synthetic system gives some rows the first row's answer, so that no two are the same."""
    answer = rows[0].partition(",")[2]
    changed = [f"{row.partition(',')[0]},{answer}" for row in rows[: 500 * number]]
    path = folder / f"system-{number}.csv"
    path.write_text("".join([header, *changed, *rows[len(changed) :]]))
    return path


def _more_queries(text: str) -> str:
    """A run has 20,000 lines for 100 queries. Copies under other ids make 250 queries."""
    lines = text.splitlines(keepends=True)
    half = set(sorted({line.split()[0] for line in lines})[:50])
    copies = [f"1{line}" for line in lines] + [f"2{line}" for line in lines if line.split()[0] in half]
    return text + "".join(copies)


def _unpacked(folder: Path, packed: list[Path], lengthen) -> list[Path]:
    folder.mkdir()
    paths = [folder / f"{at}-{path.stem}" for at, path in enumerate(packed)]
    for source, path in zip(packed, paths, strict=True):
        path.write_text(lengthen(gzip.decompress(source.read_bytes()).decode()), encoding="utf-8")
    return paths
