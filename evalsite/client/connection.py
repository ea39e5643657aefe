"""Requests to a service's REST API, with its errors as exceptions."""

import os
import time
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, Self

import httpx

from evalsite.common.errors import InputError, Problem, quote
from evalsite.common.saving import write_file

DEFAULT_URL = "http://127.0.0.1:8000"
# Seconds between tries of a request that is safe to repeat. They outlast the restart of a service.
RETRY_PAUSES = (0.5, 1, 2, 4, 8, 15, 30)
_PASSING_FAULTS = (502, 503, 504)


class ServiceError(InputError):
    """The service refused. `status` is HTTP's, and `code` the API's own word for it."""

    status = 0
    code = ""


class Connection:
    """The address and the token default to EVALSITE_URL and EVALSITE_TOKEN."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self.url = (url or os.environ.get("EVALSITE_URL") or DEFAULT_URL).strip().rstrip("/")
        token = (os.environ.get("EVALSITE_TOKEN", "") if token is None else token).strip()
        if not self.url.startswith(("http://", "https://")):
            raise InputError(
                f"{quote(self.url)} is not an address.", f"Set EVALSITE_URL as in {DEFAULT_URL}."
            )
        if token and not (token.isascii() and token.isalnum()):
            raise InputError("That is not an API token.", "Set EVALSITE_TOKEN to the token alone.")
        try:
            self._http = httpx.Client(
                base_url=f"{self.url}/api/v1/",
                headers={"Authorization": f"Bearer {token}"} if token else {},
                timeout=httpx.Timeout(600, connect=10),
            )
        except httpx.InvalidURL as error:
            raise InputError(f"{quote(self.url)} is not an address: {error}.") from None
        self._has_answered = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._http.close()

    def call(self, method: str, path: str, **request: Any) -> Any:
        """Any endpoint, by its path after `/api/v1/`. It takes httpx's `params`, `json` and so on.

        With `repeatable=True` it is sent again when its answer is lost, as a GET always is.
        """
        response = self._send(method, path, **request)
        if response.content and "json" not in response.headers.get("Content-Type", ""):
            raise ConnectionError(f"{self.url} does not answer as an evalsite service. Check EVALSITE_URL.")
        return response.json() if response.content else None

    def each(self, path: str, **params: Any) -> Iterator[Any]:
        """Every item of a paged list."""
        for number in count(1):
            page = self.call("GET", path, params=params | {"page": number})
            yield from page["results"]
            if not page["next"]:
                return

    def fetch(self, path: str, out: os.PathLike[str] | str | None = None, **params: Any) -> bytes:
        """A file, which is also saved if `out` is given."""
        content = self._send("GET", path, params=params).content
        if out is not None:
            write_file(out, content)
        return content

    def _send(self, method: str, path: str, *, repeatable: bool = False, **request: Any) -> httpx.Response:
        for part in request.keys() & {"params", "data"}:
            request[part] = {name: value for name, value in request[part].items() if value is not None}
        is_safe = repeatable or method == "GET" or "Idempotency-Key" in request.get("headers", {})
        pauses = iter(RETRY_PAUSES if is_safe else ())
        was_cut_off = False
        while True:
            try:
                response = self._http.request(method, path, **request)
            except httpx.TransportError as error:
                # An address that has never answered is more likely wrong than restarting.
                if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout) and not self._has_answered:
                    pauses = iter(())
                fault = f"Cannot reach {self.url}: {error}. Start the service, or set EVALSITE_URL."
                pause = next(pauses, None)
            else:
                self._has_answered = True
                if response.is_success:
                    return response
                # The service may be busy with this same request, whose answer a proxy gave up on.
                is_behind_itself = was_cut_off and repeatable and response.status_code == 429
                if response.status_code < 500 and not is_behind_itself:
                    raise _refusal(response)
                was_cut_off = was_cut_off or response.status_code == 504
                fault = f"{self.url} answered {response.status_code}. {_error(response)['detail']}"
                may_pass = is_behind_itself or response.status_code in _PASSING_FAULTS
                pause = next(pauses, None) if may_pass else None
            if pause is None:
                if was_cut_off and method != "GET":
                    fault += " The service may still finish this request."
                raise ConnectionError(fault)
            time.sleep(pause)


def _error(response: httpx.Response) -> Mapping[str, Any]:
    """The API's error, or the like for the answer of a proxy or another site."""
    if "json" in response.headers.get("Content-Type", "") and "problems" in response.json():
        return response.json()
    moved = f" It has moved to {response.headers['Location']}." if response.has_redirect_location else ""
    return {"code": "http", "detail": f"{response.url}: {response.reason_phrase}.{moved}"}


def _refusal(response: httpx.Response) -> ServiceError:
    body = _error(response)
    fix = "Set EVALSITE_TOKEN to a token from your account page." if response.status_code == 401 else ""
    error = ServiceError(body["detail"], fix)
    error.status = response.status_code
    error.code = body["code"]
    error.problems = [Problem(**problem) for problem in body.get("problems", ())] or error.problems
    return error
