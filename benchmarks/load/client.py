"""A bare HTTP client. It shares the cores with the service, so it must cost little."""

import threading
import time
from collections import Counter
from http.client import HTTPConnection


class Client:
    """One kept connection for each thread. It counts the statuses that it gets."""

    def __init__(self, port):
        self.port = port
        self._threads = threading.local()
        self._statuses = []

    @property
    def statuses(self):
        return Counter(self._statuses)

    def request(self, method, path, body=None, headers=None):
        """The answer's body, and the seconds that it took."""
        if not hasattr(self._threads, "connection"):
            self._threads.connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        started = time.perf_counter()
        self._threads.connection.request(method, path, body, headers or {})
        response = self._threads.connection.getresponse()
        content = response.read()
        self._statuses.append(response.status)
        return content, time.perf_counter() - started

    def get(self, path, headers=None):
        return self.request("GET", path, headers=headers)

    def submit(self, slug, token, name, content):
        field = '--part\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n'.format
        head = field("name", "") + f"{name}\r\n" + field("file", '; filename="system.txt"')
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "multipart/form-data; boundary=part"}
        body = head.encode() + content + b"\r\n--part--\r\n"
        return self.request("POST", f"/api/v1/tasks/{slug}/submissions/", body, headers)
