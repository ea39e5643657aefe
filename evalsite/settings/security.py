"""Hosts, HTTPS, the content security policy and limits on requests."""

from urllib.parse import urlsplit

from csp.constants import NONE, SELF

from evalsite.common.limits import MAX_JSON_BYTES, MEGABYTE
from evalsite.instance import stored_secret_key
from evalsite.settings.environment import DATABASE_URL, PUBLIC_URL, number, variable

SECRET_KEY = variable("EVALSITE_SECRET_KEY") or stored_secret_key()

_public = urlsplit(PUBLIC_URL)
_loopback = ["localhost", "127.0.0.1", "[::1]"]
_host = f"[{_public.hostname}]" if ":" in (_public.hostname or "") else _public.hostname
ALLOWED_HOSTS = [*_loopback, *filter(None, [_host])]
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"] if PUBLIC_URL else []

# On PostgreSQL the site is taken to be behind an HTTPS proxy, unless its address says otherwise.
HTTPS = _public.scheme == "https" if PUBLIC_URL else bool(DATABASE_URL)
LOCAL_ONLY = not HTTPS and _host in (None, *_loopback)
ALLAUTH_TRUSTED_PROXY_COUNT = number("EVALSITE_PROXIES", int(HTTPS))
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if HTTPS else None
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = HTTPS
# Probes reach these directly, not through the proxy.
SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
# These two bind every site under the host's name, so they are the operator's choice.
SECURE_HSTS_PRELOAD = bool(number("EVALSITE_HSTS_PRELOAD", 0))
SECURE_HSTS_INCLUDE_SUBDOMAINS = bool(number("EVALSITE_HSTS_SUBDOMAINS", 0)) or SECURE_HSTS_PRELOAD
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HTTPS else 0

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF],
        "style-src": [SELF],
        "img-src": [SELF, "data:"],
        "font-src": [SELF],
        "connect-src": [SELF],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}

MAX_UPLOAD_BYTES = number("EVALSITE_MAX_UPLOAD_MB", 256) * MEGABYTE
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_JSON_BYTES
# Enough for a task file with 100 tracks. Each file of a large upload holds a descriptor, so not many more.
DATA_UPLOAD_MAX_NUMBER_FILES = 400
# Calls in each minute, for one user or, before signing in, one address. Zero turns a limit off.
RATE_LIMITS = {
    "api": number("EVALSITE_API_RATE", 60_000),
    "format_check": number("EVALSITE_FORMAT_CHECK_RATE", 60),
    "upload": number("EVALSITE_UPLOAD_RATE", 600),
}
METRICS_TOKEN = variable("EVALSITE_METRICS_TOKEN")
