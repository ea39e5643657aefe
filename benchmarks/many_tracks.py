"""Times one team's upload to a synthetic task of many tracks, beside scoring the same files locally.

python -m benchmarks.many_tracks [--tracks 80] [--documents 60]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.command import run
from tests.processes.service import Service

_WRITE_FILES = """
import sys
from pathlib import Path
from tests.tasks.builders import gold_file, system_file
folder, tracks, documents = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
for track in range(tracks):
    (folder / f"gold/t{track}.conll").write_bytes(gold_file(track, documents).data)
    for seed, team in enumerate(("first", "second")):
        (folder / f"{team}/pred_t{track}.conll").write_bytes(system_file(0.8, seed, track, documents).data)
print("null")
"""
_SCORE_IN_ONE_PROCESS = """
import sys, evalsite
from pathlib import Path
for gold in Path(sys.argv[1], "gold").iterdir():
    evalsite.score(gold, [gold.parents[1] / "first" / f"pred_{gold.name}"], technology="ner").to_dict()
"""


@contextmanager
def timed(what: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    print(f"{time.perf_counter() - started:7.1f} s  {what}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracks", type=int, default=80)
    parser.add_argument("--documents", type=int, default=60, help="of 40 tokens each, in each track")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary, Service(Path(temporary, "service")) as service:
        folder = Path(temporary)
        for name in ("gold", "first", "second"):
            (folder / name).mkdir()
        service.start()
        repository = f"import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r})"
        service.python(repository + _WRITE_FILES, folder, options.tracks, options.documents)
        task_file = folder / "task.yaml"
        task_file.write_text("slug: many\ntitle: Many tracks\ntechnology: ner\ngold: gold/{track}.conll\n")
        organiser = service.create_user("organiser", "--organiser")
        with timed(f"creating the task of {options.tracks} tracks"):
            service.run("task", "create", task_file, token=organiser)
        teams = ["first", "second"]
        for team, token in zip(teams, service.create_users(teams), strict=True):
            with timed(f"evalsite submit --wait, for the {team} team"):
                service.run("submit", "many", folder / team, "--wait", token=token)
            with timed("the refits that were left"):
                service.wait_until_idle()
        with timed("evalsite.score on each track, in one process"):
            subprocess.run([sys.executable, "-c", _SCORE_IN_ONE_PROCESS, folder], check=True)
        with timed("evalsite score, once for each track"):
            for gold in (folder / "gold").iterdir():
                run(
                    "score", "--technology", "ner", gold, folder / "first" / f"pred_{gold.name}"
                ).check_returncode()


if __name__ == "__main__":
    main()
