"""A worker's name, which tells its process and its host."""

import socket
import zlib
from contextlib import suppress
from pathlib import Path


def _host() -> str:
    """Machines and containers can share a name. Those that share this one also share process ids."""
    place = b""
    # Only Linux has these.
    with suppress(OSError):
        place += bytes(Path("/proc/self/ns/pid").readlink())
        place += Path("/proc/sys/kernel/random/boot_id").read_bytes()
    return f"{socket.gethostname()}-{zlib.crc32(place):08x}"


HOST = _host()


def worker_name(pid: int) -> str:
    return f"{pid}@{HOST}"
