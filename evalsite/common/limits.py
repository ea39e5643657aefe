"""Limits on input. They lie above what users bring, and `docs/formats.md` states them."""

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 1_024 * MEGABYTE
MAX_UNPACKED_BYTES = 512 * MEGABYTE
MAX_ARCHIVE_MEMBERS = 1_000
# Those that a task file names.
MAX_TASK_FILES = 20_000
# Loose files in one request. Each may hold a file descriptor.
MAX_REQUEST_FILES = 500
MAX_ARCHIVE_NESTING = 3
MAX_LINES = 30_000_000
MAX_LINE_BYTES = 1 * MEGABYTE
MAX_ACCENTS = 100
MAX_NESTING = 32
MAX_LABELS = 10_000
MAX_JSON_BYTES = 16 * MEGABYTE
