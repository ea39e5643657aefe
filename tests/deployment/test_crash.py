"""The web server is killed just before it commits a new task."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import boto3
import psycopg
import pytest

from tests.processes import stores
from tests.processes.running import wait_for
from tests.processes.service import on_postgres

TASK_FILE = b"slug: crashed\ntitle: Crashed\ntechnology: ner\ngold: gold.txt\n"


def stored_keys(service):
    variables = service.environment
    if "EVALSITE_S3_BUCKET" not in variables:
        files = service.folder / "data/files"
        return {str(path.relative_to(files)) for path in files.glob("*/*")}
    client = boto3.client(
        "s3",
        endpoint_url=variables["EVALSITE_S3_ENDPOINT"],
        region_name="us-east-1",
        aws_access_key_id=variables["EVALSITE_S3_ACCESS_KEY"],
        aws_secret_access_key=variables["EVALSITE_S3_SECRET_KEY"],
    )
    return {each["Key"] for each in client.list_objects_v2(Bucket="evalsite")["Contents"]}


@pytest.mark.parametrize("storage", ["disk", "s3"])
def test_the_retry_works_and_the_file_left_behind_is_swept(storage, postgres, corpus, tmp_path):
    with (
        stores.seaweedfs() if storage == "s3" else nullcontext({}) as bucket,
        on_postgres(postgres, tmp_path, **bucket) as service,
        ThreadPoolExecutor() as pool,
    ):
        web = service.background("serve", "--port", service.port, "--processes", 1, ready=service.healthy)
        token = service.create_user("organiser", "--organiser")
        web.wait_until_ready()
        foreign = stored_keys(service)

        def create():
            files = {"task_file": ("task.yaml", TASK_FILE), "files": ("gold.txt", corpus.gold())}
            return service.api("POST", "task-files/", token, files=files)

        with psycopg.connect(service.environment["DATABASE_URL"]) as blocker:
            blocker.execute("LOCK TABLE tasks_creation IN EXCLUSIVE MODE")
            pool.submit(create)
            wait_for(lambda: service.sql("SELECT 1 FROM pg_locks WHERE NOT granted"), "the last insert")
            web.kill()
        (loose,) = stored_keys(service) - foreign
        (note,) = tmp_path.glob("data/loose-files/*/*")
        long_ago = time.time() - 8 * 24 * 3600
        os.utime(note, (long_ago, long_ago))

        web.start()
        # Twice at once, as after a double click.
        retries = [pool.submit(create), pool.submit(create)]
        assert [retry.result().status_code for retry in retries] == [201, 201]
        wait_for(lambda: loose not in stored_keys(service), "the sweep")
        ((named,),) = service.sql("SELECT content FROM tasks_storedfile")
        assert stored_keys(service) == foreign | {named}
        wait_for(lambda: not any(tmp_path.glob("data/loose-files/*/*")), "no note to be left")
