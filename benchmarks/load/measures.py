"""What is measured on one service, in order. Each step leaves the board as the next one needs it."""

import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.load.client import Client
from tasks.demo.corpora import Entities
from tests.processes.running import wait_for

ROWS = 200
RUSHING_TEAMS = 100
AT_A_TIME = 50

_COUNT_QUERIES = """
import json, sys
from django.contrib.auth.models import User
from django.core.cache import caches
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
client = Client(SERVER_NAME="localhost")
client.force_login(User.objects.get(username="team-0"))
counts = []
for path in sys.argv[1:]:
    caches["pages"].clear()
    with CaptureQueriesContext(connection) as queries:
        assert client.get(path, secure=True).status_code == 200, path
    counts.append(len(queries))
print(json.dumps(counts))
"""

_SIGN_IN = """
import json, sys
from django.contrib.auth.models import User
from django.test import Client
sessions = []
for name in sys.argv[1:]:
    client = Client()
    client.force_login(User.objects.get(username=name))
    sessions.append(client.cookies["sessionid"].value)
print(json.dumps(sessions))
"""


def signed_in(service, names):
    """For each of these users, the headers of a browser that has signed in."""
    return [{"Cookie": f"sessionid={key}; csrftoken={'a' * 32}"} for key in service.python(_SIGN_IN, *names)]


def processor_seconds(service):
    """Of the service's own processes so far, without PostgreSQL's and Redis's."""
    family = [process for program in service.programs for process in program.family()]
    return sum(sum(process.cpu_times()[:2]) for process in family)


class Board:
    """A task with synthetic entities, and a synthetic system for each of its teams."""

    def __init__(self, service, organiser, tokens, size):
        self.service, self.tokens, self.slug = service, tokens, f"load-{size}"
        self.page = f"/tasks/{self.slug}/leaderboard/"
        self.client = Client(service.port)
        corpus = Entities(size)
        gold = service.folder / "gold.txt"
        gold.write_bytes(corpus.gold())
        service.create_task(organiser, slug=self.slug, technology="ner", gold=gold, daily_quota=100)
        self._systems = [corpus.system(0.03 + row / len(tokens) / 2, row) for row in range(len(tokens))]
        self._sent = 0

    def submit(self, number, teams):
        rows = len(self._systems)
        system = self._systems[(number + number // rows) % rows]
        self.client.submit(self.slug, self.tokens[number % teams], f"run-{number}.", system)

    def rush(self, count, teams):
        """Submissions scored a second, from the first upload to the last result."""
        started, before = time.perf_counter(), self._evaluations("scored")
        with ThreadPoolExecutor(AT_A_TIME) as pool:
            list(pool.map(lambda number: self.submit(number, teams), range(self._sent, self._sent + count)))
        self._sent += count
        wait_for(lambda: not self._evaluations("queued"), "the scores", seconds=900)
        return (self._evaluations("scored") - before) / (time.perf_counter() - started)

    def _evaluations(self, status):
        return self.service.sql(f"SELECT count(*) FROM tasks_evaluation WHERE status = '{status}'")[0][0]

    def rush_with_readers(self, count):
        """The rate of scoring, and the 95th percentile of the seconds that the leaderboard page took."""
        over, seconds = threading.Event(), []

        def read():
            while not over.wait(0.2):
                seconds.append(self.client.get(self.page)[1])

        with ThreadPoolExecutor() as pool:
            readers = [pool.submit(read) for _ in range(2)]
            try:
                rate = self.rush(count, RUSHING_TEAMS)
            finally:
                over.set()
        for reader in readers:
            reader.result()
        return rate, statistics.quantiles(seconds, n=20)[-1]

    def reading(self, path, readers=({},), seconds=5, connections=8):
        """Requests a second, and the processor time of one. `readers` are headers, and take turns."""
        self.service.wait_until_idle()
        self.client.get(path, readers[0])
        used = processor_seconds(self.service)
        deadline = time.perf_counter() + seconds

        def read(_):
            count = 0
            while time.perf_counter() < deadline:
                self.client.get(path, readers[count % len(readers)])
                count += 1
            return count

        with ThreadPoolExecutor(connections) as pool:
            requests = sum(pool.map(read, range(connections)))
        each = (processor_seconds(self.service) - used) / requests
        return f"{requests / seconds:.0f} ({1000 * each:.1f} ms)"

    def first_views_by_domain(self, organiser):
        """The slowest of the first views of each domain, in seconds."""
        self.service.wait_until_idle()
        domains = self.service.api("GET", self.page[1:], organiser).json()["domains"]
        (browser,) = signed_in(self.service, ["organiser"])
        return max(self.client.get(f"{self.page}?domain={name}", browser)[1] for name in domains)

    def seconds_to_leaderboard(self, samples=15):
        """The median, from the start of an upload until the leaderboard shows its row."""
        self.service.wait_until_idle()
        seconds = []
        for number in range(self._sent, self._sent + samples):
            started = time.perf_counter()
            self.submit(number, ROWS)
            while f"run-{number}.".encode() not in self.client.get(f"/api/v1{self.page}")[0]:
                if time.perf_counter() - started > 60:
                    raise TimeoutError(f"Submission {number} never reached the leaderboard.")
                time.sleep(0.02)
            seconds.append(time.perf_counter() - started)
            time.sleep(0.5)
        self._sent += samples
        return statistics.median(seconds)

    def queries(self):
        """For a participant, uncached."""
        self.service.wait_until_idle()
        task = f"/tasks/{self.slug}/"
        return self.service.python(_COUNT_QUERIES, "/", task, self.page, f"{task}submit/")

    def scorer_megabytes(self):
        """Of the largest process that has scored a submission."""
        scorers = self.service.sql("SELECT DISTINCT worker FROM tasks_job WHERE kind = 'score'")
        ids = {int(name.partition("@")[0]) for (name,) in scorers if name}
        family = [process for program in self.service.programs for process in program.family()]
        return max(process.memory_info().rss for process in family if process.pid in ids) / 2**20


def measure(service):
    organiser = service.create_user("organiser", "--organiser")
    tokens = service.create_users([f"team-{number}" for number in range(ROWS)])
    board = Board(service, organiser, tokens, 25_000)
    board.rush(ROWS, ROWS)
    queries, memory = board.queries(), board.scorer_megabytes()
    browsers = signed_in(service, [f"team-{number}" for number in range(ROWS)])
    programs = [{"Authorization": f"Bearer {token}"} for token in tokens]
    yield (
        "200-row leaderboard page, requests a second (processor time of one)",
        "400",
        board.reading(board.page),
    )
    yield "The same through the API", "400", board.reading(f"/api/v1{board.page}")
    yield "The page, signed in as 200 participants in turn", "300", board.reading(board.page, browsers)
    yield "The API, with their tokens", "300", board.reading(f"/api/v1{board.page}", programs)

    rate, slow_page = board.rush_with_readers(1000)
    yield "1,000 submissions of 25,000 tokens, scored a second", "20", f"{rate:.1f}"
    yield "Leaderboard page during the rush, 95th percentile", "300 ms", f"{slow_page * 1000:.0f} ms"

    board.rush(800, RUSHING_TEAMS)
    yield "Queries of four pages, 200 → 2,000 submissions", "same", f"{queries} → {board.queries()}"
    yield "A scorer's memory, 200 → 2,000", "flat", f"{memory:.0f} → {board.scorer_megabytes():.0f} MB"

    large = Board(service, organiser, tokens, 50_000)
    large.rush(ROWS, ROWS)
    seconds = large.seconds_to_leaderboard()
    yield "Upload to leaderboard, 50,000 tokens, 200 rows, median", "500 ms", f"{seconds * 1000:.0f} ms"
    seconds = large.first_views_by_domain(organiser)
    yield "That leaderboard's first view by domain", "200 ms", f"{seconds * 1000:.0f} ms"
    statuses = board.client.statuses + large.client.statuses
    yield "Answers other than 200 or 202", "0", str(statuses.total() - statuses[200] - statuses[202])
