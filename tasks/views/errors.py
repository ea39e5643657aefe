"""The one place where a service's refusal becomes a page, a form error or a message."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin

from evalsite.common.errors import InputError
from tasks.disclosure import Viewer
from tasks.forms.editing import EditForm
from tasks.services.common.errors import Barred, Forbidden, NoLeaderboard, Refusal
from tasks.services.common.validation import FieldError

# Pages with a choice of phases and tracks. A download must never give another track's file.
_PAGES_WITH_FILTERS = (
    "leaderboard",
    "matrix",
    "history",
    "organise-submissions",
    "task-reliability",
    "task-studies",
    "task-plan",
)


class ServiceErrorMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, InputError | Refusal) or request.path.startswith("/api/"):
            return None
        if isinstance(error, Forbidden) and not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        if isinstance(error, NoLeaderboard) and (wider := _with_fewer_filters(request)):
            messages.warning(request, str(error))
            return redirect(wider)
        status = error.status if isinstance(error, Refusal) else 400
        viewer = _viewer_of_address(request)
        # Within a task, only a want of rights calls for more advice than the message has.
        is_explained = viewer is not None and not _lacks_rights(error)
        context = {"message": str(error), "back_to": viewer and viewer.task, "is_explained": is_explained}
        return render(request, f"{status}.html", context, status=status)


def _with_fewer_filters(request: HttpRequest) -> str | None:
    """The address of the same page without its track or, if it names none, without its phase."""
    page = request.resolver_match and request.resolver_match.view_name
    chosen = [name for name in ("track", "phase") if request.GET.get(name)]
    if page not in _PAGES_WITH_FILTERS or not chosen:
        return None
    query = request.GET.copy()
    for name in (chosen[0], "sort", "domain", "page", "seen"):
        query.pop(name, None)
    return f"{request.path}?{query.urlencode()}"


def _viewer_of_address(request: HttpRequest) -> Viewer | None:
    slug = request.resolver_match and request.resolver_match.kwargs.get("slug")
    return Viewer.find(request.user, slug) if slug else None


def _lacks_rights(error: Exception) -> bool:
    return isinstance(error, Forbidden) and not isinstance(error, Barred)


@contextmanager
def errors_on(form: BaseForm) -> Iterator[None]:
    """Show a refusal on the form, which keeps what the user typed."""
    try:
        yield
    except InputError as error:
        field = error.field if isinstance(error, FieldError) and error.field in form.fields else None
        for problem in error.problems:
            form.add_error(field, str(problem))
    except Refusal as error:
        if _lacks_rights(error):
            raise
        form.add_error(None, str(error))


@contextmanager
def reporting(request: HttpRequest, success: str) -> Iterator[None]:
    """For a button: say on the next page that it worked, or why it did not."""
    try:
        yield
    except (InputError, Refusal) as error:
        if _lacks_rights(error):
            raise
        messages.error(request, str(error))
    else:
        messages.success(request, success)


def warn_of_outdated(request: HttpRequest, form: BaseForm) -> None:
    """After Back, setting a field to what it was looks like leaving it alone, and so undoes nothing."""
    for label in form.outdated if isinstance(form, EditForm) else ():
        messages.warning(
            request,
            f"“{label}” was changed after you opened the form, and keeps that newer value. "
            "To change it, use the form as it is now.",
        )
