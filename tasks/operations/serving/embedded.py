"""waitress in a thread, and the workers' supervisor in the main one."""

import socket
import threading
from collections.abc import Callable
from typing import Any

import waitress
from django.conf import settings
from waitress.channel import HTTPChannel
from waitress.task import ErrorTask, WSGITask
from waitress.utilities import RequestEntityTooLarge

from tasks.jobs.processes.supervisor import Supervisor, worker_kinds
from tasks.jobs.queue import unfinished
from tasks.operations.serving.process import MAX_CONNECTIONS, THREADS, loaded_application, stop_signal


def serve_embedded(
    listener: socket.socket, scorers: int, when_ready: Callable[[], None], *, drained: bool = False
) -> None:
    """Requests wait at the socket until the workers are warm and, with `drained`, the queue is empty."""
    application = loaded_application()
    supervisor = Supervisor(worker_kinds(scorers))
    stop = stop_signal()
    if drained:
        supervisor.watch(stop, until=lambda: not unfinished().exists())
    server = waitress.create_server(
        application,
        sockets=[listener],
        threads=THREADS,
        connection_limit=MAX_CONNECTIONS,
        asyncore_use_poll=True,
        max_request_body_size=settings.MAX_UPLOAD_BYTES,
        recv_bytes=256 * 1024,
        # The settings decide whether a proxy is believed.
        clear_untrusted_proxy_headers=False,
        ident="evalsite",
    )
    server.channel_class = _Channel
    threading.Thread(target=server.run, daemon=True).start()
    when_ready()
    supervisor.run(stop)
    server.task_dispatcher.shutdown(cancel_pending=False)


class _Channel(HTTPChannel):
    @staticmethod
    def error_task_class(channel: HTTPChannel, request: Any) -> Any:
        """waitress stops reading a request that is too large, and the application words the refusal."""
        if not isinstance(request.error, RequestEntityTooLarge):
            return ErrorTask(channel, request)
        request.headers["CONTENT_LENGTH"] = str(settings.MAX_UPLOAD_BYTES + 1)
        task = WSGITask(channel, request)
        task.set_close_on_finish()
        return task
