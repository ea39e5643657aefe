import subprocess
import sys

import psutil

from tests.processes.running import wait_for
from tests.shared_data import ROOT

KILLED_RUN = """
import os, pathlib, signal, sys
from tests.processes.running import Program
server = Program(["sh", "-c", "echo ready; exec sleep 300"], pathlib.Path(sys.argv[1]), "ready").start()
print(server.process.pid, flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_test_run_that_is_killed_leaves_no_server_behind(tmp_path):
    command = [sys.executable, "-c", KILLED_RUN, tmp_path / "log"]
    server = int(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=False).stdout)
    assert wait_for(lambda: has_ended(server), "the server to end", seconds=30)
