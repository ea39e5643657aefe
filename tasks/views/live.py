"""Requests that a page's script makes: polls for news, and uploads that show their progress."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

View = Callable[[HttpRequest], HttpResponse]


def from_script(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def has_seen(request: HttpRequest, state: str) -> bool:
    """Whether this is a poll from a page that already shows this state."""
    return from_script(request) and request.GET.get("seen") == state


def nothing_new() -> HttpResponse:
    return HttpResponse(status=204)


def redirect_in_browser(get_response: View) -> View:
    """Middleware: the browser follows a redirect. A script would do so unseen, and use up its messages."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if from_script(request) and isinstance(response, HttpResponseRedirect):
            response["HX-Redirect"] = response.url
            del response["Location"]
            response.status_code = 200
        return response

    return respond
