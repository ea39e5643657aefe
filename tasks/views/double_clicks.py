"""Makes a form that arrives twice act once, and gives both requests the same answer.

Each drawing of a page has a CSRF token of its own, so only the same form on the same page is a repeat.
It stops being one once its sender has sent another change, which may have undone it.
"""

import hashlib
import time
from dataclasses import dataclass

from django.contrib import messages
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from tasks.operations.requests.held_turn import stepping_aside
from tasks.views.live import View

# How long a repeat waits for the first request, and for how long after its end one is still a repeat.
WAITING_SECONDS = 60
REPEAT_SECONDS = 5
_PAUSE_SECONDS = 0.05
_UNDER_WAY = "under way"
# The API has keys for this. Signing in answers with a session, which a repeat would not get.
_LEFT_ALONE = ("/api/", "/accounts/")


@dataclass(frozen=True)
class _Answer:
    address: str
    # The level and the text of each message for the next page.
    said: list[tuple[int, str]]


def act_once(get_response: View) -> View:
    """Middleware. Only a redirect is given again: a form that comes back, or shows a secret, is not kept."""

    def respond(request: HttpRequest) -> HttpResponse:
        if request.method in ("GET", "HEAD", "OPTIONS"):
            return get_response(request)
        if request.path.startswith(_LEFT_ALONE) or "csrfmiddlewaretoken" not in request.POST:
            response = get_response(request)
            _forget_latest_answer(request)
            return response
        key = _key(request)
        if earlier := _earlier_answer(key):
            return _again(request, earlier)
        response = get_response(request)
        _forget_latest_answer(request)
        if isinstance(response, HttpResponseRedirect):
            cache.set(key, _Answer(response.url, _waiting_messages(request)), REPEAT_SECONDS)
            cache.set(_latest_key(request), key, REPEAT_SECONDS)
        else:
            cache.delete(key)
        return response

    return respond


def _key(request: HttpRequest) -> str:
    sent = (request.session.session_key, request.get_full_path(), list(request.POST.lists()))
    digest = hashlib.sha256(repr(sent).encode())
    for field, files in request.FILES.lists():
        for file in files:
            digest.update(repr((field, file.name, file.size)).encode())
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
    return f"form:{digest.hexdigest()}"


def _latest_key(request: HttpRequest) -> str:
    """The API knows its user only once it has answered."""
    return f"latest-form:{request.user.pk}"


def _forget_latest_answer(request: HttpRequest) -> None:
    if key := cache.get(_latest_key(request)):
        cache.delete(key)
        cache.delete(_latest_key(request))


def _earlier_answer(key: str) -> _Answer | None:
    """None once it is this request's turn to act."""
    while not cache.add(key, _UNDER_WAY, WAITING_SECONDS):
        found = cache.get(key)
        if isinstance(found, _Answer):
            return found
        with stepping_aside():
            time.sleep(_PAUSE_SECONDS)
    return None


def _again(request: HttpRequest, answer: _Answer) -> HttpResponse:
    # The browser may or may not have kept the first answer's messages.
    waiting = _waiting_messages(request)
    for message in answer.said:
        if message not in waiting:
            messages.add_message(request, *message)
    return HttpResponseRedirect(answer.address)


def _waiting_messages(request: HttpRequest) -> list[tuple[int, str]]:
    storage = messages.get_messages(request)
    waiting = [(message.level, str(message)) for message in storage]
    # Reading them would use them up.
    storage.used = False  # type: ignore[union-attr]
    return waiting
