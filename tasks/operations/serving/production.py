"""gunicorn, with a process for each core."""

import socket
from collections.abc import Callable
from typing import Any

from django.conf import settings

from tasks.operations.serving.process import MAX_CONNECTIONS, THREADS, loaded_application
from tasks.operations.stores import loose_files


def serve_gunicorn(listener: socket.socket, processes: int, when_ready: Callable[[], None]) -> None:
    from gunicorn.app.base import BaseApplication

    application = loaded_application()
    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": processes,
        "worker_class": "gthread",
        "threads": THREADS,
        "worker_connections": MAX_CONNECTIONS,
        "keepalive": 75,
        "graceful_timeout": 8,
        "secure_scheme_headers": {},
        "control_socket_disable": True,
        "logconfig_dict": settings.LOGGING,
        "when_ready": lambda arbiter: when_ready(),
        # The notes of loose files are on this host, which may run no worker.
        "post_worker_init": lambda worker: loose_files.keep_sweeping(),
    }

    # Not gunicorn's own command, which puts the current folder first on sys.path.
    class Server(BaseApplication):
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            return application

    Server().run()
