"""Reads `task.yaml`. The client uses it too, so it needs no Django and reads no other file."""

from evalsite.task_file.reader import TaskFile, read_task_file

__all__ = ["TaskFile", "read_task_file"]
