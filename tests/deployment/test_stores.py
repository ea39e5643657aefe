"""The settings against real servers: Redis over TLS, and S3."""

import os
import subprocess
import sys

import pytest

from evalsite.instance import forget_settings
from tests.processes import stores
from tests.processes.running import Program, free_port

PUBLISH = """
from evalsite.celery import app
app.connection_for_write().ensure_connection(max_retries=0).default_channel.client.ping()
"""
STORAGE = """
import django
django.setup()
from tasks.operations import health
print(health.passes(health.storage_has_room))
"""
HEADERS_OF_A_SAVE = """
import django
django.setup()
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

def show(request, **event):
    print(request.method, *request.headers)

default_storage.connection.meta.client.meta.events.register("before-send.s3", show)
default_storage.save("ab/cd", ContentFile(b"some bytes"))
"""


def in_settings(folder, code, **variables):
    environment = dict(os.environ)
    forget_settings(environment)
    environment |= {"DJANGO_SETTINGS_MODULE": "evalsite.settings", "EVALSITE_DATA": str(folder), **variables}
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)


@pytest.fixture
def tls_redis(tmp_path):
    """Its port, and its self-signed certificate, which is for the name localhost alone."""
    certificate = tmp_path / "certificate.pem"
    key = tmp_path / "key.pem"
    sign = [stores.program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
    sign += ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run([*sign, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    port = free_port()
    command = [stores.program("redis-server"), "--bind", "127.0.0.1", "--port", "0", "--tls-port", port]
    command += ["--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    with stores.started(Program(command, tmp_path / "log", "Ready to accept", cwd=tmp_path)):
        yield port, certificate


def test_celery_verifies_the_certificate_and_the_name_of_redis(tls_redis, tmp_path):
    port, certificate = tls_redis
    trusted = f"?ssl_ca_certs={certificate}"
    assert in_settings(tmp_path, PUBLISH, REDIS_URL=f"rediss://localhost:{port}/0{trusted}").returncode == 0
    for url in (f"rediss://localhost:{port}/0", f"rediss://127.0.0.1:{port}/0{trusted}"):
        assert "CERTIFICATE_VERIFY_FAILED" in in_settings(tmp_path, PUBLISH, REDIS_URL=url).stderr


@pytest.fixture(scope="module")
def bucket():
    with stores.seaweedfs() as variables:
        yield variables


def test_a_bucket_that_does_not_exist_is_not_healthy(bucket, tmp_path):
    assert in_settings(tmp_path, STORAGE, **bucket).stdout == "True\n"
    assert in_settings(tmp_path, STORAGE, **bucket | {"EVALSITE_S3_BUCKET": "absent"}).stdout == "False\n"


def test_a_save_is_one_request_with_no_checksum(bucket, tmp_path):
    (request,) = in_settings(tmp_path, HEADERS_OF_A_SAVE, **bucket).stdout.splitlines()
    assert request.startswith("PUT ")
    assert "checksum" not in request.lower()


def test_a_secret_may_start_with_a_dollar_and_hsts_keeps_to_its_host(tmp_path):
    code = "from evalsite.settings import *; print(SECRET_KEY, SECURE_HSTS_INCLUDE_SUBDOMAINS)"
    variables = {"EVALSITE_SECRET_KEY": "$ecret", "EVALSITE_PUBLIC_URL": "https://localhost"}
    assert in_settings(tmp_path, code, **variables).stdout == "$ecret False\n"
    assert in_settings(tmp_path, code, **variables, EVALSITE_HSTS_SUBDOMAINS="1").stdout == "$ecret True\n"
