"""The one place where a service's refusal becomes a page, a form error or a message."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from evalsite.common.errors import InputError
from tasks.services.common.errors import Forbidden, Refusal
from tasks.services.common.validation import FieldError


def error_page(request: HttpRequest, status: int, message: str = "") -> HttpResponse:
    return render(request, f"{status}.html", {"message": message}, status=status)


class ServiceErrorMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, InputError | Refusal) or request.path.startswith("/api/"):
            return None
        if isinstance(error, Forbidden) and not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        return error_page(request, error.status if isinstance(error, Refusal) else 400, str(error))


@contextmanager
def errors_on(form: BaseForm) -> Iterator[None]:
    """Show a refusal on the form, which keeps what the user typed."""
    try:
        yield
    except InputError as error:
        field = error.field if isinstance(error, FieldError) and error.field in form.fields else None
        for problem in error.problems:
            form.add_error(field, str(problem))
    except Forbidden:
        raise
    except Refusal as error:
        form.add_error(None, str(error))


@contextmanager
def reporting(request: HttpRequest, success: str) -> Iterator[None]:
    """For a button: say on the next page that it worked, or why it did not."""
    try:
        yield
    except Forbidden:
        raise
    except (InputError, Refusal) as error:
        messages.error(request, str(error))
    else:
        messages.success(request, success)
