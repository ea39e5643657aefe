"""Sends a request as a role, notes all that came back and whether anything changed, and undoes the change."""

import io
import json
import re
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass

from django.conf import settings
from django.contrib.messages import get_messages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import reverse

from evalsite.scoring.files.sources import Source

_WRITE = re.compile(r'(INSERT|UPDATE|DELETE)\b[^"]*"(?!django_session)')


@dataclass(frozen=True)
class Answer:
    status: int
    # Where it redirects to.
    location: str
    # The headers, the messages for the next page, and the body with its zips unpacked.
    text: str
    is_page: bool
    wrote: bool

    @property
    def refused(self):
        to_sign_in = self.location.startswith(f"{reverse('account_login')}?next=")
        return to_sign_in or self.status in (401, 403, 404)


class Walker:
    def __init__(self, world):
        # From another machine, since the site's own may read the metrics.
        self.client = Client(raise_request_exception=False, REMOTE_ADDR="192.0.2.1")
        self.tokens, self.sessions = world.tokens, {}
        for role, user in world.users.items():
            self.client.cookies.clear()
            self.client.force_login(user)
            self.sessions[role] = self.client.session.session_key

    def send(self, request, role):
        is_api, headers = request.rule.name.startswith("api:"), {}
        self.client.cookies.clear()
        if is_api and role in self.tokens:
            headers["Authorization"] = f"Bearer {self.tokens[role]}"
        elif role in self.sessions:
            self.client.cookies[settings.SESSION_COOKIE_NAME] = self.sessions[role]
        if request.variant.poll:
            headers["HX-Request"] = "true"
        method = request.rule.method.replace("OWN", "GET")
        body = _encoded(request.body, is_api) if method != "GET" else ()
        with _undone() as writes:
            response = self.client.generic(method, request.address, *body, headers=headers)
            content = _unpacked(response.getvalue())
        said = [*map(str, response.items()), *map(str, get_messages(response.wsgi_request))]
        is_page = response.get("Content-Type", "").startswith("text/html")
        location = response.get("Location") or response.get("HX-Redirect", "")
        return Answer(response.status_code, location, "\n".join([*said, "", content]), is_page, bool(writes))


@contextmanager
def rolled_back():
    """Like the transaction that a test runs in, this one lets services read files."""
    block = transaction.atomic()
    block._from_testcase = True
    with block:
        yield
        transaction.set_rollback(True)


@contextmanager
def _undone():
    """Gives the writes that would have lasted: not those that the site rolled back itself."""
    writes, marks = [], {}

    def note(execute, sql, *rest):
        if sql.startswith("SAVEPOINT"):
            marks[sql.split()[-1]] = len(writes)
        elif sql.startswith("ROLLBACK TO"):
            del writes[marks[sql.split()[-1]] :]
        result = execute(sql, *rest)
        if _WRITE.match(sql) and (sql.startswith("INSERT") or rest[-1]["cursor"].rowcount):
            writes.append(sql)
        return result

    with rolled_back(), connection.execute_wrapper(note):
        yield writes


def _encoded(body, is_api):
    def sent(value):
        if isinstance(value, list):
            return [*map(sent, value)]
        return SimpleUploadedFile(value.name, value.data) if isinstance(value, Source) else value

    if is_api and not any(isinstance(value, Source) for value in body.values()):
        return json.dumps(body), "application/json"
    return encode_multipart(BOUNDARY, {name: sent(value) for name, value in body.items()}), MULTIPART_CONTENT


def _unpacked(data):
    if not data.startswith(b"PK\x03\x04"):
        return data.decode(errors="replace")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return "\n".join(f"{name}\n{_unpacked(archive.read(name))}" for name in archive.namelist())
