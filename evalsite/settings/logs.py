"""Logs go to standard error: a JSON object on each line, or plain text at a terminal."""

import logging
import os

from evalsite.common.errors import InputError, quote
from evalsite.settings.environment import variable

_level = variable("EVALSITE_LOG_LEVEL").strip().upper() or "WARNING"
if _level not in logging.getLevelNamesMapping():
    raise InputError(f"EVALSITE_LOG_LEVEL is {quote(_level)}.", "Set it to DEBUG, INFO, WARNING or ERROR.")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": "%(levelname)s %(name)s %(process)d %(message)s",
            "rename_fields": {"levelname": "level", "name": "logger"},
            "timestamp": True,
        },
        "text": {"format": "%(asctime)s %(levelname)s %(message)s"},
    },
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "text" if os.isatty(2) else "json"}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "tasks": {"level": _level},
        "django": {"level": "WARNING"},
        # The request log has every status, and a queue of requests is no fault in a rush.
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        "gunicorn.error": {"level": "WARNING", "propagate": True},
        "gunicorn.access": {"level": "WARNING"},
    },
}
