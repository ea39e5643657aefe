"""The folder that holds an instance's embedded database, files and secret key."""

import os
import secrets
from collections.abc import MutableMapping
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from evalsite.common.errors import InputError

DEMO_FOLDER_PREFIX = "evalsite-demo-"


def data_folder() -> Path:
    return Path(os.environ.get("EVALSITE_DATA") or "evalsite-data").expanduser().resolve()


def stored_secret_key() -> str:
    path = data_folder() / "secret-key"
    return path.read_text().strip() if path.exists() else ""


def prepare() -> None:
    """Every entry point calls this before Django starts. The settings themselves write nothing."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
    # Arrow would start a thread for an allocator that it does not use, and the servers fork after loading it.
    os.environ.setdefault("JE_ARROW_MALLOC_CONF", "background_thread:false")
    folder = data_folder()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not os.environ.get("EVALSITE_SECRET_KEY") and not stored_secret_key():
            _make_secret_key(folder)
    except OSError as error:
        raise InputError(
            f"The data folder cannot be used: {error.strerror}.",
            "Set EVALSITE_DATA to a folder that you can write to.",
            str(folder),
        ) from error


def forget_settings(environment: MutableMapping[str, str]) -> None:
    """Take out every variable that points at an instance or configures one."""
    for name in list(environment):
        ours = name.startswith("EVALSITE_") and not name.startswith("EVALSITE_TEST_")
        if ours or name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL"):
            del environment[name]


def _make_secret_key(folder: Path) -> None:
    # Linked into place whole, so that processes which start together agree on one key.
    with NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
        draft.write(secrets.token_urlsafe(48))
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, folder / "secret-key")
