"""A user's own account and API tokens, and the operator's list of who may organise."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tasks.forms.accounts import TokenForm
from tasks.services.people import accounts
from tasks.views.errors import errors_on, reporting
from tasks.views.requests import bind, page_of, site_address


@login_required
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    form, secret = bind(TokenForm, request), None
    if form.is_valid():
        with errors_on(form):
            _, secret = accounts.create_token(request.user, form.cleaned_data["name"])
            form = TokenForm()
    context = {
        "form": form,
        "secret": secret,
        "address": site_address(request),
        "tokens": accounts.list_tokens(request.user),
        "may_organise": accounts.may_organise(request.user),
    }
    return render(request, "people/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    with reporting(request, "The token is revoked."):
        accounts.revoke_token(request.user, token_id)
    return redirect("account")


def users(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        approved = "approve" in request.POST
        name = request.POST.get("approve" if approved else "revoke", "")
        with reporting(request, f"{name} may {'now' if approved else 'no longer'} create tasks."):
            accounts.set_organiser(request.user, name, approved)
        return redirect(request.get_full_path())
    found = accounts.list_users(request.user, request.GET.get("search", ""))
    return render(request, "people/users.html", {"page": page_of(found, request)})


urlpatterns = [
    path("account/", account, name="account"),
    path("account/tokens/<int:token_id>/revoke/", revoke_token, name="revoke-token"),
    path("users/", users, name="users"),
]
