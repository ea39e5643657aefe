"""The state of a task's own scorers, and their tokens."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tasks.disclosure import Viewer
from tasks.forms.accounts import TokenForm
from tasks.services.common.access import require_organiser
from tasks.services.scorers import status, tokens
from tasks.views.errors import errors_on, reporting
from tasks.views.requests import bind, site_address, task_page


@never_cache
def scorer(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = require_organiser(Viewer.of(request.user, slug))
    form = bind(TokenForm, request)
    secret = None
    if form.is_valid():
        with errors_on(form):
            _, secret = tokens.create_token(viewer, form.cleaned_data["name"])
            form = TokenForm()
    return task_page(
        request,
        viewer,
        "organise/scorer.html",
        form=form,
        secret=secret,
        address=site_address(request),
        tokens=tokens.list_tokens(viewer),
        scorers=status.scorer_statuses(viewer),
    )


@require_POST
def revoke_token(request: HttpRequest, slug: str, token_id: int) -> HttpResponse:
    with reporting(request, "The token is revoked."):
        tokens.revoke_token(Viewer.of(request.user, slug), token_id)
    return redirect("scorer", slug)


urlpatterns = [
    path("scorer/", scorer, name="scorer"),
    path("scorer/tokens/<int:token_id>/revoke/", revoke_token, name="revoke-scorer-token"),
]
