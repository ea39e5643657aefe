"""nginx, as the docs set it up."""

import re

from tests.processes import stores
from tests.processes.running import Program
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
