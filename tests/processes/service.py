"""The service, run through its own commands as a user would."""

import json
import os
import sqlite3
import subprocess
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import httpx
import psycopg

from evalsite.instance import forget_settings
from tests.command import EVALSITE, PYTHON
from tests.processes import stores
from tests.processes.running import Program, free_port, wait_for

PASSWORD = "a password for tests"
ENDED = ("scored", "invalid", "failed")

_CREATE_USERS = """
import json, sys
from tasks.services.people.accounts import create_token, create_user
print(json.dumps([create_token(create_user(name), "tests")[1] for name in sys.argv[1:]]))
"""


class Service(ExitStack):
    """Embedded, unless `variables` name PostgreSQL and Redis. Leaving the `with` block stops all of it."""

    def __init__(self, folder, **variables):
        super().__init__()
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        # Every command runs beside a file that would hide the app if the current folder got onto sys.path.
        (folder / "tasks.py").write_text("raise SystemExit('This is the tasks.py of another project.')\n")
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = dict(os.environ)
        forget_settings(self.environment)
        self.environment |= {"DJANGO_SETTINGS_MODULE": "evalsite.settings", "EVALSITE_URL": self.url}
        self.environment |= {"EVALSITE_DATA": str(folder / "data")} | variables
        self.http = self.enter_context(httpx.Client(base_url=self.url, timeout=120, trust_env=False))
        self.programs = []
        self.workers = []

    def __exit__(self, *error):
        # gunicorn would wait for its open connections.
        self.http.close()
        return super().__exit__(*error)

    def start(self):
        """`evalsite serve`, and `evalsite worker` where it needs one."""
        self.web = self.background("serve", "--port", self.port, ready=self.healthy)
        if "REDIS_URL" in self.environment:
            self.add_worker()
        self.web.wait_until_ready()
        return self

    def add_worker(self, *arguments, **variables):
        self.workers.append(self.background("worker", *arguments, ready="Worker ready", **variables))
        return self.workers[-1].wait_until_ready()

    def background(self, *arguments, ready, **variables):
        log = self.folder / f"{arguments[0]}-{len(self.programs)}.log"
        program = Program(
            [EVALSITE, *arguments], log, ready, cwd=self.folder, env=self.environment | variables
        )
        self.programs.append(program.start(wait=False))
        self.callback(program.stop)
        return program

    def healthy(self):
        try:
            return self.http.get("/healthz", timeout=2).status_code == 200
        except httpx.TransportError:
            return False

    def logs(self):
        return "\n".join(program.log.read_text(errors="replace") for program in self.programs)

    def run(self, *arguments, token="", check=True):
        """An `evalsite` command, on the server or as the client of the token's user."""
        return self._call([EVALSITE, *arguments], check, EVALSITE_TOKEN=token)

    def python(self, code, *arguments):
        """Run code with Django set up on this instance. Returns the JSON that it prints."""
        setup = "import django, evalsite.instance; evalsite.instance.prepare(); django.setup()\n"
        return json.loads(self._call([PYTHON, "-P", "-c", setup + code, *arguments], True).stdout)

    def _call(self, command, check, **variables):
        command = [str(part) for part in command]
        environment = self.environment | variables
        done = subprocess.run(command, capture_output=True, text=True, cwd=self.folder, env=environment)
        if check and done.returncode:
            raise RuntimeError(
                f"{command} ended with {done.returncode}:\n{done.stderr}\n{self.logs()[-5000:]}"
            )
        return done

    def sql(self, statement):
        """The rows of one statement, run on the service's database directly."""
        if url := self.environment.get("DATABASE_URL"):
            connection = psycopg.connect(url, autocommit=True)
        else:
            path = Path(self.environment["EVALSITE_DATA"], "evalsite.sqlite3")
            connection = sqlite3.connect(path, timeout=30, isolation_level=None)
        with closing(connection):
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def wait_until_idle(self):
        busy = "SELECT 1 FROM tasks_job WHERE state IN ('waiting', 'running')"
        wait_for(lambda: not self.sql(busy), lambda: f"an empty queue:\n{self.logs()[-5000:]}")

    def create_user(self, name, *flags):
        """Its API token. Its password is `PASSWORD`, and `flags` are `--organiser` or `--operator`."""
        return self.run("user", "create", name, "--password", PASSWORD, *flags).stdout.splitlines()[-1]

    def create_users(self, names):
        """Tokens for many users at once, who have no password."""
        return self.python(_CREATE_USERS, *names)

    def create_task(self, token, **task):
        """`evalsite task create` on a file with these keys."""
        path = self.folder / f"{task['slug']}.yaml"
        path.write_text(json.dumps({"title": task["slug"]} | task, default=str))
        self.run("task", "create", path, token=token)

    def api(self, method, path, token=None, headers=None, **request):
        headers = (headers or {}) | ({"Authorization": f"Bearer {token}"} if token else {})
        return self.http.request(method, f"/api/v1/{path}", headers=headers, **request)

    def upload(self, slug, token, content, name="system", **request):
        form = {"files": {"file": (f"{name}.txt", content)}, "data": {"name": name}}
        return self.api("POST", f"tasks/{slug}/submissions/", token, **form, **request)

    def submit(self, slug, token, content, name="system"):
        """The id of an accepted submission."""
        response = self.upload(slug, token, content, name)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def submission(self, submission_id, token):
        return self.api("GET", f"submissions/{submission_id}/", token).raise_for_status().json()

    def result(self, submission_id, token):
        """Waits for the submission to end."""

        def ended():
            submission = self.submission(submission_id, token)
            return submission["status"] in ENDED and submission

        return wait_for(ended, lambda: f"submission {submission_id}:\n{self.logs()[-5000:]}")

    def leaderboard(self, slug, token=None):
        return self.api("GET", f"tasks/{slug}/leaderboard/", token).raise_for_status().json()["rows"]


@contextmanager
def on_postgres(postgres, folder, **variables):
    """A service, not yet started, with an empty database and a Redis of its own."""
    with (
        stores.redis() as redis,
        Service(folder, DATABASE_URL=postgres.new_database(), REDIS_URL=redis.url, **variables) as service,
    ):
        service.postgres, service.redis = postgres, redis
        yield service


@contextmanager
def running_service(mode, folder, **variables):
    """A service that shares nothing. `mode` is "embedded" or "postgres"."""
    if mode == "embedded":
        with Service(folder, **variables) as service:
            yield service.start()
    else:
        with stores.postgres() as postgres, on_postgres(postgres, folder, **variables) as service:
            yield service.start()
