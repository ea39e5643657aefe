import os
import subprocess
import sys

import pytest

# Prints, as the command ends, which modules were loaded and the number of BLAS threads.
PROBE = """
import atexit, os, sys
atexit.register(lambda: print(os.environ.get("OPENBLAS_NUM_THREADS"), *sys.modules, sep="\\n"))
from evalsite.cli.main import main
main()
"""


def probe(folder, *arguments):
    environment = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
    command = [sys.executable, "-c", PROBE, *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True)
    return set(done.stdout.splitlines())


def test_a_score_with_intervals_loads_only_what_it_uses(tmp_path):
    for name, word in (("gold.txt", "cat"), ("system.txt", "dog")):
        (tmp_path / name).write_text("".join(f"The {word} sat on mat {n}.\n" for n in range(60)))
    loaded = probe(tmp_path, "score", "--technology", "translation", "gold.txt", "system.txt")
    assert {"sacrebleu", "scipy.special"} <= loaded
    assert not loaded & {"redis", "numpy.f2py.f2py2e", "unittest", "pandas", "evalsite.cli.server"}


@pytest.mark.parametrize(("option", "threads"), [("--technology=ner", "1"), ("--scorer=own", "None")])
def test_a_users_scorer_keeps_its_threads(tmp_path, option, threads):
    assert threads in probe(tmp_path, "score", option, "--help")


def test_a_postponed_module_works_once_it_is_used():
    code = (
        "from evalsite.cli import start_up; start_up.load_libraries_lightly([]); "
        "import scipy.special, numpy; print(numpy.fft.fft([1, 1]).real)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[2. 0.]\n"
