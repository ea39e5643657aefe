"""The service's own settings, in a temporary folder.

SQLite by default; `EVALSITE_TEST_DATABASE_URL` runs the same tests on a PostgreSQL server.
"""

import atexit
import os
import shutil
import tempfile

from evalsite.instance import forget_settings

_folder = tempfile.mkdtemp(prefix="evalsite-test-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

# Whatever instance the developer's shell points at stays untouched.
forget_settings(os.environ)
os.environ["EVALSITE_DATA"] = _folder

from evalsite.settings import *  # noqa: E402, F403
from evalsite.settings import ALLOWED_HOSTS, DATABASES, env  # noqa: E402

SECRET_KEY = "for tests only"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
ALLOWED_HOSTS = [*ALLOWED_HOSTS, "testserver"]
# Calls are still pickled and kept from the database, but see what a test has patched.
READ_APART = False

if _url := os.environ.get("EVALSITE_TEST_DATABASE_URL"):
    DATABASES["default"] = env.db_url_config(_url) | {"TEST": {"NAME": f"evalsite_test_{os.getpid()}"}}
else:
    # A file, not memory, so that threads lock as they do in the embedded service.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
    DATABASES["default"]["CONN_MAX_AGE"] = 0
