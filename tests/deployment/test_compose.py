"""No Docker engine is needed: the file's own commands and settings run as plain processes."""

import json
import os
import re
import secrets
import signal
import ssl
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests.processes import stores
from tests.processes.proxies import documented_server, nginx
from tests.processes.running import Program, free_port, wait_for
from tests.processes.service import EVALSITE, PASSWORD, Service
from tests.shared_data import ROOT

DOCS = (ROOT / "docs/deployment.md").read_text()
REQUIRED = ("POSTGRES_PASSWORD", "REDIS_PASSWORD", "EVALSITE_PUBLIC_URL")


def compose_config(**variables):
    command = [stores.program("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


@pytest.mark.parametrize("missing", REQUIRED)
def test_there_is_no_default_password_or_address(missing):
    refused = compose_config(**{name: "set" for name in REQUIRED if name != missing})
    assert refused.returncode and missing in refused.stderr


def test_workers_scale_and_only_the_web_port_is_published_on_loopback():
    services = json.loads(compose_config(**dict.fromkeys(REQUIRED, "set")).stdout)["services"]
    ports = [(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", ())]
    assert ports == [("web", "127.0.0.1")]
    assert "container_name" not in services["worker"]
    assert all(each["healthcheck"]["test"] and each["restart"] for each in services.values())


def test_every_setting_is_documented_and_passed_on_by_compose():
    source = "".join(path.read_text() for path in (ROOT / "evalsite/settings").glob("*.py"))
    names = set(re.findall(r'"(EVALSITE_\w+|\w+_URL)"', source))
    compose = (ROOT / "docker-compose.yml").read_text()
    assert len(names) > 15
    assert [name for name in names if f"`{name}`" not in DOCS or f" {name}:" not in compose] == []


def test_the_image_copies_all_that_the_wheel_needs_and_does_not_run_as_root():
    dockerfile = (ROOT / "Dockerfile").read_text()
    copied = {
        name for names in re.findall(r"^COPY (?!--)(.+) \S+$", dockerfile, re.M) for name in names.split()
    }
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = {"pyproject.toml", "uv.lock", project["project"]["readme"], *project["project"]["license-files"]}
    assert copied == needed | set(project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"])
    assert copied == set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M))
    assert re.findall(r"^USER (\w+)", dockerfile, re.M) == ["evalsite"]


class Stack(Service):
    """The Compose services behind the documented nginx, with hosts, ports and folders replaced."""

    def start(self):
        proxy_port, redis_port = free_port(), free_port()
        self.public_url = f"https://localhost:{proxy_port}"
        secret = {name: secrets.token_hex(24) for name in REQUIRED[:2]}
        text = compose_config(**secret, EVALSITE_PUBLIC_URL=self.public_url).stdout
        database = json.loads(text)["services"]["postgres"]
        login = database["environment"]
        postgres = self.enter_context(stores.postgres(login["POSTGRES_PASSWORD"], database["command"][1:]))
        postgres.new_database(login["POSTGRES_USER"])
        replacements = {
            **dict.fromkeys(["@postgres", "@redis"], "@127.0.0.1"),
            "0.0.0.0": "127.0.0.1",
            "/data": self.folder / "data",
            "5432": postgres.port,
            "6379": redis_port,
            "8000": self.port,
        }
        pattern = "|".join(
            rf"{re.escape(old)}\b" if not old.isdigit() else rf"\b{old}\b" for old in replacements
        )
        self.services = json.loads(re.sub(pattern, lambda match: str(replacements[match[0]]), text))[
            "services"
        ]
        self.environment = self.variables("web")
        self.up("redis", "Ready to accept", "--bind", "127.0.0.1").wait_until_ready()
        # All at once, on an empty database, as Compose starts them.
        started = [self.up("web", self.healthy), self.up("sweeper", "Sweeper ready")]
        self.workers = [self.up("worker", "Worker ready") for _ in range(2)]
        for program in started + self.workers:
            program.wait_until_ready()
        self.start_proxy(proxy_port)
        return self

    def variables(self, name):
        path = [str(EVALSITE.parent), str(Path(stores.program("initdb")).parent), os.environ["PATH"]]
        given = {key: value for key, value in self.services[name]["environment"].items() if value is not None}
        return given | {"PATH": os.pathsep.join(path), "EVALSITE_URL": self.url}

    def up(self, name, ready, *more):
        command, log = [*self.services[name]["command"], *more], self.folder / f"{len(self.programs)}.log"
        self.programs.append(Program(command, log, ready, cwd=self.folder, env=self.variables(name)))
        self.callback(self.programs[-1].start(wait=False).stop)
        return self.programs[-1]

    def passes_health_check(self, name):
        _, *command = self.services[name]["healthcheck"]["test"]
        return subprocess.run(command, cwd=self.folder, env=self.variables(name)).returncode == 0

    def start_proxy(self, port):
        folder = self.folder
        subprocess.run(
            [
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-keyout",
                "key.pem",
                "-out",
                "certificate.pem",
                "-subj",
                "/CN=localhost",
                "-addext",
                "subjectAltName=DNS:localhost",
            ],
            cwd=folder,
            check=True,
            capture_output=True,
        )
        server = documented_server().replace("443", f"127.0.0.1:{port}").replace(":8000", f":{self.port}")
        self.enter_context(nginx(folder, server.replace("/etc/evalsite", str(folder))))
        trust = ssl.create_default_context(cafile=folder / "certificate.pem")
        self.https = self.enter_context(httpx.Client(base_url=self.public_url, verify=trust, timeout=120))
        self.environment |= {
            "EVALSITE_URL": self.public_url,
            "SSL_CERT_FILE": str(folder / "certificate.pem"),
        }
        self.http.close()
        self.http = self.https


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("compose")) as stack:
        yield stack.start()


def test_the_stack_scores_a_submission_over_https_and_logs_it_as_json(stack, open_task, corpus):
    _, team, _ = open_task(stack, "compose")
    assert stack.result(stack.submit("compose", team, corpus.system(0.1, 1)), team)["status"] == "scored"
    wait_for(lambda: "Job done" in stack.logs(), "the job's log line")
    records = [json.loads(line) for line in stack.logs().splitlines() if line.startswith("{")]
    assert any(record.get("kind") == "score" and record["seconds"] > 0 for record in records)
    assert any(record.get("status") == 202 for record in records)
    assert team not in stack.logs()


def test_djangos_deployment_check_is_clean(stack):
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    checked = subprocess.run(command, env=stack.variables("web"), capture_output=True, text=True)
    # The two are HSTS for subdomains and its preloading, which the operator chooses.
    assert checked.stdout == "System check identified no issues (2 silenced).\n", checked.stderr


def test_signing_in_through_the_proxy(stack):
    stack.create_user("visitor")
    form = stack.https.get("/accounts/login/")
    assert "max-age=31536000" in form.headers["Strict-Transport-Security"]
    fields = {"login": "visitor", "password": PASSWORD, "csrfmiddlewaretoken": form.cookies["csrftoken"]}
    assert stack.https.post(
        "/accounts/login/", data=fields, headers={"Origin": "https://other.example"}
    ).is_error
    signed_in = stack.https.post("/accounts/login/", data=fields, headers={"Origin": stack.public_url})
    assert signed_in.status_code == 302
    assert all("Secure" in cookie for cookie in signed_in.headers.get_list("Set-Cookie"))
    assert httpx.get(stack.url, trust_env=False).headers["Location"].startswith("https://")
    # The proxy connects from loopback too.
    assert stack.https.get("/metrics").status_code == 403


def test_the_health_checks_pass_and_notice_workers_that_have_stopped_listening(stack):
    assert [name for name in stack.services if not stack.passes_health_check(name)] == []
    stack.wait_until_idle()
    with ExitStack() as thaw:
        for worker in stack.workers:
            worker.signal(signal.SIGSTOP)
            thaw.callback(worker.signal, signal.SIGCONT)
        assert not stack.passes_health_check("worker")
