"""Runs the installed `evalsite` command, as a user does."""

import os
import subprocess
import sys
from pathlib import Path

# `EVALSITE_TEST_PYTHON` names the Python of another environment, to run the evalsite that is there.
PYTHON = Path(os.environ.get("EVALSITE_TEST_PYTHON") or sys.executable).absolute()
EVALSITE = PYTHON.with_name("evalsite")


def run(*arguments, **options):
    command = [EVALSITE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)
