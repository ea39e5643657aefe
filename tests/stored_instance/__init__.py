"""What each release stored for a small synthetic instance, which every later version must open.

`python -m tests.stored_instance` writes this version's folder in `releases/`, and never replaces one.
With `EVALSITE_TEST_PYTHON` it runs the release of that environment. The two files named `0.1.0` are a
further, smaller backup.
"""

from pathlib import Path

FOLDER = Path(__file__).parent
RELEASES = FOLDER / "releases"


def token_of(username):
    """The instance's API tokens are these plain words, so that no secret goes into the repository."""
    return username.title().replace("-", "") + "HasThisSyntheticToken"
