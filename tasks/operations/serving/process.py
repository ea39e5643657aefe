"""What a long-running command needs: its port, its size, its application and its signal to stop."""

import errno
import os
import signal
import socket
import threading
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from evalsite.common.errors import InputError
from tasks.operations.stores.connections import connect_as_web_server

# Most of them only wait: for a slow sender, or for an upload's turn.
THREADS = 96
MAX_CONNECTIONS = 1000


def default_processes() -> int:
    """One for each core, within what PostgreSQL's default of 100 connections has room for."""
    return min(os.cpu_count() or 1, 4)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            fix = "Stop the program that has it, or choose another with --port."
            raise InputError(f"Port {port} is already in use.", fix) from error
        raise InputError(f"Cannot listen on {host}: {error.strerror}.", "Check --host and --port.") from error


def stop_signal() -> threading.Event:
    """Set by Ctrl-C or SIGTERM."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


def loaded_application() -> Any:
    connect_as_web_server()
    application = get_wsgi_application()
    # Loads every view now, and not during the first request.
    get_resolver().reverse_dict  # noqa: B018
    return application
