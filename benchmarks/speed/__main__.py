"""Runs the speed benchmark."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.speed import (
    against_peers,
    features,
    hosted,
    hosted_tracks,
    long_leaderboard,
    numeric_families,
    scaling,
    string_families,
    uploads,
)

PARTS = {
    "peers": against_peers.run,
    "strings": string_families.run,
    "numbers": numeric_families.run,
    "tables": numeric_families.run_tables,
    "scaling": scaling.run,
    "translation": against_peers.run_translation,
    "intervals": features.run_intervals,
    "limits": features.run_limits,
    "features": features.run,
    "hosted": hosted.run,
    "pages": hosted.run_pages,
    "uploads": uploads.run,
    "long": long_leaderboard.run,
    "tracks": hosted_tracks.run,
}

parser = argparse.ArgumentParser(description="Print the tables of benchmarks/results/speed.md.")
parser.add_argument("--part", action="append", choices=PARTS, help="Only this table. Repeatable.")
for part in parser.parse_args().part or PARTS:
    with tempfile.TemporaryDirectory() as folder:
        PARTS[part](Path(folder))
