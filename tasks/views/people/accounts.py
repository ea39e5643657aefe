"""A user's own account and API tokens, and the operator's list of users."""

from collections.abc import Callable

from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tasks.attachments import attachment
from tasks.disclosure import Actor
from tasks.forms.accounts import DeletionForm, TokenForm
from tasks.operations.sign_in import limit_password_guesses
from tasks.services.people import account_care, accounts, own_data
from tasks.views.errors import errors_on, reporting
from tasks.views.requests import bind, limit_rate, page_of, site_address

USER_CHANGES: dict[str, tuple[Callable[[Actor, str, bool], object], bool, str]] = {
    "approve": (accounts.set_organiser, True, "may now create tasks"),
    "revoke": (accounts.set_organiser, False, "may no longer create tasks"),
    "lock": (account_care.set_locked, True, "is locked"),
    "unlock": (account_care.set_locked, False, "is unlocked"),
}


@login_required
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    tokens = accounts.list_tokens(request.user)
    form = bind(TokenForm, request, tokens=tokens)
    secret = None
    if form.is_valid():
        with errors_on(form):
            _, secret = accounts.create_token(request.user, form.cleaned_data["name"])
            form = TokenForm(tokens=tokens)
    context = {
        "form": form,
        "secret": secret,
        "address": site_address(request),
        "tokens": tokens,
        "may_organise": accounts.may_organise(request.user),
    }
    return render(request, "people/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    with reporting(request, "The token is revoked."):
        accounts.revoke_token(request.user, token_id)
    return redirect("account")


def own_data_file(request: HttpRequest) -> FileResponse:
    accounts.signed_in(request.user)
    limit_rate("format_check", request)
    return attachment(own_data.export_own_data(request.user))


def delete_account(request: HttpRequest) -> HttpResponse:
    user = accounts.signed_in(request.user)
    form = bind(DeletionForm, request)
    if form.is_valid():
        with errors_on(form):
            limit_password_guesses(request)
            own_data.delete_account(user, form.cleaned_data["password"])
            logout(request)
            messages.success(request, "Your account is deleted.")
            return redirect("home")
    context = {"form": form, "refusal": own_data.why_undeletable(user)}
    return render(request, "people/delete_account.html", context)


@never_cache
def users(request: HttpRequest) -> HttpResponse:
    found = accounts.list_users(request.user, request.GET.get("search", ""))
    password = None
    if "reset" in request.POST:
        name = request.POST["reset"]
        revoke = "revoke_tokens" in request.POST
        tokens = "Their tokens are revoked." if revoke else "Their tokens are kept."
        with reporting(request, f"The password of {name} is replaced. {tokens}"):
            seen = request.POST.get("seen")
            password = account_care.reset_password(request.user, name, revoke_tokens=revoke, seen=seen)
    elif request.method == "POST":
        for button in USER_CHANGES.keys() & request.POST.keys():
            change, value, done = USER_CHANGES[button]
            name = request.POST[button]
            with reporting(request, f"{name} {done}."):
                change(request.user, name, value)
        return redirect(request.get_full_path())
    page = page_of(found, request)
    people = [(person, account_care.password_mark(person)) for person in page]
    return render(request, "people/users.html", {"page": page, "people": people, "password": password})


urlpatterns = [
    path("account/", account, name="account"),
    path("account/tokens/<int:token_id>/revoke/", revoke_token, name="revoke-token"),
    path("account/data/", own_data_file, name="account-data"),
    path("account/delete/", delete_account, name="delete-account"),
    path("users/", users, name="users"),
]
