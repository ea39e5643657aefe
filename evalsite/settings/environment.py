"""The variables that decide how the service runs."""

import os
from urllib.parse import parse_qsl, urlencode, urlsplit

import environ

from evalsite.common.errors import InputError, quote

env = environ.Env()


def variable(name: str) -> str:
    """As it was set. django-environ would take a secret that starts with `$` for another variable's name."""
    return os.environ.get(name, "")


def number(name: str, default: int) -> int:
    text = variable(name).strip() or str(default)
    if not text.isdecimal():
        raise InputError(f"{name} is {quote(text)}.", "Set it to a whole number.")
    return int(text)


def required(name: str) -> str:
    if not (text := variable(name).strip()):
        raise InputError(f"{name} is not set.", "The other settings need it.")
    return text


def address(name: str, *schemes: str) -> str:
    text = variable(name).strip()
    # Not quoted, because it may hold a password.
    cause = f"{name} is not an address that can be used."
    if text and not text.lower().startswith(tuple(f"{scheme}://" for scheme in schemes)):
        raise InputError(cause, f"Begin it with {schemes[0]}://.")
    if _has_bare_marks(text):
        raise InputError(cause, "In a password, write / as %2F, ? as %3F, # as %23, [ as %5B and ] as %5D.")
    return text


def _has_bare_marks(url: str) -> bool:
    """Part of the password would then be taken for the port, and be shown in an error."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return True
    is_cut_short = "@" not in parts.netloc and "@" in url
    return is_cut_short and ":" in parts.netloc and "user=" not in parts.query


def _verifying(redis_url: str) -> str:
    """Celery checks neither the certificate nor the host's name unless the address says so."""
    parts = urlsplit(redis_url)
    if parts.scheme != "rediss":
        return redis_url
    options = {"ssl_cert_reqs": "required"} | dict(parse_qsl(parts.query))
    options.setdefault("ssl_check_hostname", "true" if options["ssl_cert_reqs"] == "required" else "false")
    return parts._replace(query=urlencode(options)).geturl()


DATABASE_URL = address("DATABASE_URL", "postgres", "postgresql")
REDIS_URL = _verifying(address("REDIS_URL", "redis", "rediss"))
PUBLIC_URL = address("EVALSITE_PUBLIC_URL", "https", "http").rstrip("/")
# Without a broker, `evalsite serve` runs its own workers.
EMBEDDED = not REDIS_URL
