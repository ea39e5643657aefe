"""A plug-in technology that scores as `ner` does, but misbehaves on files with certain names."""

import os
import signal
import time
from pathlib import Path

from evalsite.scoring.technologies.ner.technology import Ner

ROOT = Path(__file__).parents[2]
SLOW_SECONDS = int(os.environ.get("HAZARD_SECONDS", 2))


class Hazards(Ner):
    key = "hazards"

    def count(self, gold, system):
        if system.name.startswith("crash"):
            os.kill(os.getpid(), signal.SIGKILL)
        if system.name.startswith("slow"):
            time.sleep(SLOW_SECONDS)
        if system.name.startswith("hang"):
            Path(f"hanging-{os.getpid()}").touch()
            time.sleep(3600)
        if system.name.startswith("hog") and not Path("mended").exists():
            self.ballast = b"x" * 800 * 2**20
            time.sleep(3600)
        return super().count(gold, system)


def install_hazards(folder):
    """Returns the variables under which a service finds the plug-in."""
    package = folder / "plug-ins" / "hazards-1.dist-info"
    package.mkdir(parents=True, exist_ok=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: hazards\nVersion: 1\n")
    (package / "entry_points.txt").write_text(f"[evalsite.technologies]\nhazards = {__name__}:Hazards\n")
    return {"PYTHONPATH": os.pathsep.join([str(package.parent), str(ROOT)])}
