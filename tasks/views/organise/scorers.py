"""The state of a task's own scorers, and their tokens."""

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.cache import never_cache

from tasks.forms.accounts import TokenForm
from tasks.services.scorers import status, tokens
from tasks.views.buttons import task_button
from tasks.views.errors import errors_on
from tasks.views.requests import as_organiser, bind, site_address, task_page


@never_cache
def scorer(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = as_organiser(request, slug)
    made = tokens.list_tokens(viewer)
    form = bind(TokenForm, request, tokens=made)
    secret = None
    if form.is_valid():
        with errors_on(form):
            _, secret = tokens.create_token(viewer, form.cleaned_data["name"])
            form = TokenForm(tokens=made)
    return task_page(
        request,
        viewer,
        "organise/scorer.html",
        form=form,
        secret=secret,
        address=site_address(request),
        tokens=made,
        scorers=status.scorer_statuses(viewer),
    )


revoke_token = task_button(tokens.revoke_token, "The token is revoked.", back="scorer")

urlpatterns = [
    path("scorer/", scorer, name="scorer"),
    path("scorer/tokens/<int:token_id>/revoke/", revoke_token, name="revoke-scorer-token"),
]
