from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tasks.management.base import ServiceCommand
from tasks.operations.backups.writing import write_backup
from tasks.operations.stores import schema


class Command(ServiceCommand):
    help = "Save the whole instance to one file, also while it serves."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        schema.connect()
        for name in write_backup(file):
            self.stderr.write(f"Warning: the stored file {name} is missing, so the backup lacks it.")
        self.say(f"Saved to {file}. It holds the gold and the password hashes, so keep it private.")
