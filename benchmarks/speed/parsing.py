"""Parsing beside `udeval`, on eight outputs of the CoNLL 2018 shared task."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed import ours
from benchmarks.speed.inputs import Files
from benchmarks.speed.timing import BIN, Timing, time_command, time_function
from tests.shared_data import shared

SYSTEMS = 8
# The first is the largest, and the second has multiword tokens.
TREEBANKS = ("en_ewt", "pt_bosque")


def udeval_las(files):
    from udtools import udeval

    gold = udeval.load_conllu_file(files.gold)
    return [udeval.evaluate(gold, udeval.load_conllu_file(system))["LAS"].f1 for system in files.systems]


def comparisons(folder: Path, time_our_command) -> Iterator[tuple[str, str, Timing, Timing, int]]:
    """The work, the peer, its timing, ours, and the target."""
    warm_up = _unpacked(folder, "ga_idt", 1)
    for treebank in TREEBANKS:
        files = _unpacked(folder, treebank, SYSTEMS)
        work = f"Parsing, {SYSTEMS} systems, {treebank}, bare"
        theirs = time_function(udeval_las, files, warm_up)
        mine = time_function(ours.score, files, warm_up)
        yield f"{work}, in process", "`udeval`, reading the gold once", theirs, mine, 10
        yield (
            f"{work}, command",
            "`udeval` on each",
            _udeval_commands(files),
            time_our_command(files, "las"),
            5,
        )


def _udeval_commands(files: Files) -> Timing:
    runs = [time_command([BIN / "udeval", "--counts", files.gold, system], 1) for system in files.systems]
    scores = []
    for run in runs:
        (row,) = re.findall(r"(?m)^LAS .*", run.result)
        correct, gold, predicted, _ = map(int, re.findall(r"\d+", row))
        scores.append(2 * correct / (gold + predicted))
    return Timing(sum(run.seconds for run in runs), runs[0].megabytes, scores)


def _unpacked(folder: Path, treebank: str, systems: int) -> Files:
    task = shared("tasks/parsing-conll18")
    name = f"{treebank}.conllu.gz"
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for packed in [task / "gold" / name, *sorted(task.glob(f"systems/*/{name}"))[:systems]]:
        path = folder / f"{treebank}-{packed.parent.name}.conllu"
        path.write_bytes(gzip.decompress(packed.read_bytes()))
        paths.append(str(path))
    return Files("parsing", paths[0], paths[1:], None)
