"""Looking after accounts from Python and the command."""

import zipfile

import pytest

import evalsite


def test_an_account_is_locked_reset_downloaded_and_deleted(embedded_service, tmp_path):
    service = embedded_service
    operator = evalsite.Client(service.url, service.create_user("care-operator", "--operator"))
    (token,) = service.create_users(["care.user"])
    user = evalsite.Client(service.url, token)

    operator.edit_user("care.user", active=False)
    with pytest.raises(evalsite.InputError):
        user.account()
    operator.edit_user("care.user", active=True)
    password = operator.reset_password("care.user")

    service.run("account", "download", "--out", tmp_path / "own.zip", token=token)
    assert b"care.user" in zipfile.ZipFile(tmp_path / "own.zip").read("account.json")
    with pytest.raises(evalsite.InputError, match="not your password"):
        user.delete_account("a guess")
    user.delete_account(password)
    with pytest.raises(evalsite.InputError, match="no user"):
        operator.reset_password("care.user")


def test_a_reset_revokes_tokens_if_asked(embedded_service):
    service = embedded_service
    operator = service.create_user("revoking-operator", "--operator")
    (token,) = service.create_users(["revoked.user"])
    reset = service.run("account", "reset-password", "revoked.user", "--revoke-tokens", token=operator)
    assert "Their tokens are revoked" in reset.stderr
    with pytest.raises(evalsite.InputError):
        evalsite.Client(service.url, token).account()
