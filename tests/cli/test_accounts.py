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
