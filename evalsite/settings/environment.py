"""The variables that decide how the service runs."""

from urllib.parse import urlsplit

import environ

from evalsite.common.errors import InputError, quote

env = environ.Env()


def number(name: str, default: int) -> int:
    text = env.str(name, "").strip() or str(default)
    if not text.isdecimal():
        raise InputError(f"{name} is {quote(text)}.", "Set it to a whole number.")
    return int(text)


def required(name: str) -> str:
    if not (text := env.str(name, "").strip()):
        raise InputError(f"{name} is not set.", "The other settings need it.")
    return text


def address(name: str, *schemes: str) -> str:
    text = env.str(name, "").strip()
    if text and urlsplit(text).scheme not in schemes:
        # Not quoted, because it may hold a password.
        raise InputError(f"{name} is not an address that can be used.", f"Begin it with {schemes[0]}://.")
    return text


DATABASE_URL = address("DATABASE_URL", "postgres", "postgresql")
REDIS_URL = address("REDIS_URL", "redis", "rediss")
PUBLIC_URL = address("EVALSITE_PUBLIC_URL", "https", "http").rstrip("/")
# Without a broker, `evalsite serve` runs its own workers.
EMBEDDED = not REDIS_URL
