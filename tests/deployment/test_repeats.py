"""An organiser's slow requests, through an nginx that gives up on them."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import psycopg

import evalsite
from tests.processes.proxies import documented_server, nginx
from tests.processes.running import free_port, wait_for


def documented_without_tls(port, service):
    server = re.sub(r" *ssl_.*\n", "", documented_server()).replace(":8000", f":{service.port}")
    return server.replace("443 ssl", f"127.0.0.1:{port}")


def test_a_request_that_the_proxy_cut_off_is_done_once(postgres_service, corpus, tmp_path, monkeypatch):
    service = postgres_service
    monkeypatch.setattr("evalsite.client.connection.RETRY_PAUSES", [0.5] * 100)
    token = service.create_user("impatient", "--organiser")
    gold = tmp_path / "gold.txt"
    gold.write_bytes(corpus.gold())
    task_file = tmp_path / "task.yaml"
    task = {"slug": "cut-off", "title": "Cut off", "technology": "ner", "gold": "gold.txt"}
    task_file.write_text(json.dumps(task))
    port = free_port()

    patient = documented_without_tls(port, service)
    impatient = re.sub(r"proxy_read_timeout \w+", "proxy_read_timeout 300ms", patient)

    with evalsite.Client(f"http://127.0.0.1:{port}", token) as client, ThreadPoolExecutor() as pool:

        def cut_off(call, *arguments):
            """The first try is held up until it gets 504. Later ones may take their time."""
            with psycopg.connect(service.environment["DATABASE_URL"]) as blocker:
                blocker.execute("LOCK TABLE tasks_task IN EXCLUSIVE MODE")
                with nginx(tmp_path, impatient) as proxy:
                    sent = pool.submit(call, *arguments)
                    wait_for(lambda: "upstream timed out" in proxy.output(), "a 504")
            with nginx(tmp_path, patient):
                return sent.result()

        assert cut_off(client.create_task, task_file)["slug"] == "cut-off"
        service.run("task", "create", task_file, token=token)

        task_file.write_text(json.dumps(task | {"title": "Renamed"}))
        assert cut_off(client.update_task, task_file)["title"] == "Renamed"

        gold.write_bytes(corpus.gold().replace(b"B-PER", b"B-LOC", 1))
        assert cut_off(client.correct_gold, "cut-off", gold)["number"] == 2

        (tmp_path / "task.zip").write_bytes(service.api("GET", "tasks/cut-off/archive/", token).content)
        assert cut_off(client.import_task, tmp_path / "task.zip", "cut-off-copy")["slug"] == "cut-off-copy"

    events = service.api("GET", "tasks/cut-off/audit/", token).json()["results"]
    actions = [event["action"] for event in events]
    for action in ("task created", "task changed", "gold corrected"):
        assert actions.count(action) == 1

    refused = service.run("task", "create", task_file, token=token, check=False)
    assert refused.returncode == 2
    assert "is taken by a task of yours" in refused.stderr
