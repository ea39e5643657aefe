"""The page and the refit of a leaderboard with 200 rows, and of one with ten times as many."""

from pathlib import Path

from benchmarks.load.measures import ROWS, Board
from benchmarks.speed.timing import print_table, seconds
from tests.processes.service import Service

TOKENS = 50_000

# In a process of its own, so that its peak memory is the refit's. Without a fit, every row is done anew.
_REFIT = """
import json, re, time
from pathlib import Path
from tasks.models import Leaderboard, Phase
from tasks.services.leaderboards.refits import finish_refits
Leaderboard.objects.update(fit=None)
start = time.perf_counter()
finish_refits(Phase.objects.get())
elapsed = time.perf_counter() - start
peak = re.search(r"VmHWM:\\s+(\\d+) kB", Path("/proc/self/status").read_text())[1]
print(json.dumps([elapsed, int(peak) / 1024, Leaderboard.objects.get().fit.systems]))
"""


def run(folder: Path) -> None:
    header = ("Rows", "First page, kB", "Its first view, s", "Refit, s", "Refit, peak MB")
    print_table(header, (_measure(folder / str(rows), rows) for rows in (ROWS, 10 * ROWS)))


def _measure(folder: Path, rows: int) -> tuple[str, ...]:
    with Service(folder) as service:
        organiser = service.start().create_user("organiser", "--organiser")
        teams = service.create_users([f"team-{number}" for number in range(rows)])
        board = Board(service, organiser, teams, TOKENS)
        board.rush(rows, rows)
        service.wait_until_idle()
        page, first_view = board.client.get(board.page)
        refit, megabytes, fitted = service.python(_REFIT)
    assert fitted == rows
    return f"{rows:,}", f"{len(page) / 1000:.0f}", seconds(first_view), seconds(refit), f"{megabytes:.0f}"
