"""The database, the files and the caches."""

from typing import Any

from evalsite.common import limits
from evalsite.instance import data_folder
from evalsite.settings.environment import DATABASE_URL, REDIS_URL, address, env, required, variable

DATA_FOLDER = data_folder()

_database: dict[str, Any]
if DATABASE_URL:
    _database = env.db_url_config(DATABASE_URL)
    # A database host that has vanished is noticed in half a minute, not in the system's two hours.
    _timeouts = {"connect_timeout": 5, "keepalives_idle": 15, "keepalives_interval": 5, "keepalives_count": 3}
    _database["OPTIONS"] = _timeouts | _database.get("OPTIONS", {})
    _database["CONN_HEALTH_CHECKS"] = True
    # They outlive their transaction, which a pooler does not allow for. `in_batches` takes their place.
    _database["DISABLE_SERVER_SIDE_CURSORS"] = True
else:
    # With Django's defaults, parallel uploads fail with "database is locked".
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_FOLDER / "evalsite.sqlite3",
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": None}}

# No URL serves these files: every download goes through the disclosure policy.
MEDIA_ROOT = DATA_FOLDER / "files"
# A path for each file of a task, and the form's own fields.
DATA_UPLOAD_MAX_NUMBER_FIELDS = limits.MAX_TASK_FILES + 100
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "tasks.operations.stores.storage.DurableStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := variable("EVALSITE_S3_BUCKET"):
    from botocore.config import Config

    _endpoint = address("EVALSITE_S3_ENDPOINT", "https", "http") or None
    # boto3's own checksums come in an encoding that many other servers refuse, or store with the file.
    _checksums = "when_required" if _endpoint else "when_supported"
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": _bucket,
            "endpoint_url": _endpoint,
            "region_name": variable("EVALSITE_S3_REGION") or "us-east-1",
            "access_key": required("EVALSITE_S3_ACCESS_KEY"),
            "secret_key": required("EVALSITE_S3_SECRET_KEY"),
            # Keys are random, and looking before each save would need the right to list the bucket.
            "file_overwrite": True,
            "max_memory_size": 16 * 1024 * 1024,
            "client_config": Config(
                connect_timeout=5,
                read_timeout=20,
                retries={"max_attempts": 2},
                request_checksum_calculation=_checksums,
                response_checksum_validation=_checksums,
            ),
        },
    }

_in_memory = "django.core.cache.backends.locmem.LocMemCache"
CACHES: dict[str, dict[str, Any]] = {
    # Rendered pages. Their keys hold a version, so each process can keep its own.
    "pages": {"BACKEND": _in_memory, "LOCATION": "pages", "OPTIONS": {"MAX_ENTRIES": 200}},
    # Rate limits.
    "default": {"BACKEND": _in_memory, "LOCATION": "default", "OPTIONS": {"MAX_ENTRIES": 50_000}},
}
# How long a request waits for Redis before it carries on without it.
REDIS_SECONDS = 0.5
if REDIS_URL:
    CACHES["default"] = {
        "BACKEND": "tasks.operations.stores.cache.SharedCache",
        "LOCATION": REDIS_URL,
        "KEY_PREFIX": "evalsite",
        "OPTIONS": {"socket_timeout": REDIS_SECONDS, "socket_connect_timeout": REDIS_SECONDS},
    }
