"""nginx, as the docs set it up, and PgBouncer."""

import os
import re
import signal
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.processes import stores
from tests.processes.running import Program, free_port
from tests.shared_data import ROOT


def documented_server():
    return re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)[1]


def nginx(folder, server):
    """Runs one `server` block, for the length of a `with` block."""
    temporary = "".join(
        f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr notice; events {{}}\n"
        f"http {{ access_log off; {temporary} {server} }}"
    )
    command = [stores.program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]
    return stores.started(Program(command, folder / "nginx.log", (folder / "nginx.pid").exists))


@contextmanager
def pgbouncer(postgres, mode):
    """With default settings but for its pool mode. Its `through` turns a database's address into its own."""
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="evalsite-pooler-") as name:
        folder = Path(name)
        (folder / "users").write_text(f'"evalsite" "{postgres.password}"\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_file = {folder / 'users'}\npool_mode = {mode}\n"
        )
        command = [stores.program("pgbouncer"), folder / "pgbouncer.ini"]
        if os.geteuid() == 0:
            # PgBouncer refuses to run as root.
            folder.chmod(0o755)
            command += ["--user", "nobody"]
        with stores.started(Program(command, folder / "log", "process up", signal.SIGKILL)) as pooler:
            pooler.through = lambda url: url.replace(f":{postgres.port}/", f":{port}/")
            yield pooler
