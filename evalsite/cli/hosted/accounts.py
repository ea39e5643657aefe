"""`evalsite account`: one's own account, and an operator's care of others'. They go to EVALSITE_URL."""

from pathlib import Path
from typing import Annotated

import typer

import evalsite
from evalsite.cli.options import RevokeTokens
from evalsite.cli.output import say, warn

accounts = typer.Typer(help="Look after accounts on a service.", no_args_is_help=True, rich_markup_mode=None)
app = typer.Typer()
app.add_typer(accounts, name="account")

UserName = Annotated[str, typer.Argument(metavar="USER", help="The user name.")]


@accounts.command()
def download(out: Annotated[Path, typer.Option("--out", help="Where to save the zip.")]) -> None:
    """Save your details, boards and submitted files."""
    evalsite.Client().export_own_data(out)
    warn(f"Saved {out}.")


@accounts.command()
def delete() -> None:
    """Delete your account for good. It asks for your password."""
    client = evalsite.Client()
    username = client.account()["username"]
    warn("A team that you leave empty withdraws its entries in open phases. Other results stay.")
    warn("To keep a copy of your data, stop now and run `evalsite account download`.")
    password = typer.prompt(f"To delete {username} for good, type its password", hide_input=True, err=True)
    client.delete_account(password)
    say(f"The account {username} is deleted.")


@accounts.command()
def lock(username: UserName) -> None:
    """For operators: stop a user's sign-in and tokens."""
    evalsite.Client().edit_user(username, active=False)
    say(f"{username} is locked.")


@accounts.command()
def unlock(username: UserName) -> None:
    """For operators: let a locked user in again."""
    evalsite.Client().edit_user(username, active=True)
    say(f"{username} is unlocked.")


@accounts.command()
def reset_password(username: UserName, revoke_tokens: RevokeTokens = False) -> None:
    """For operators: replace a user's password, and print the new one."""
    say(evalsite.Client().reset_password(username, revoke_tokens=revoke_tokens))
    warn(
        "Their tokens are revoked." if revoke_tokens else "Their tokens are kept. --revoke-tokens ends them."
    )
