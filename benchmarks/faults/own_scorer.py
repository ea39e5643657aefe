"""A second task, which `evalsite scorer` serves as if from another machine."""

import json

from tests.processes.running import Program
from tests.processes.service import EVALSITE

OWN_SLUG = "own-scorer"
ITEMS = 200
# It runs for as long as the file `hold` exists.
_SCRIPT = """
import json, os, sys, time
while os.path.exists("hold"):
    open("holding", "w").close()
    time.sleep(0.05)
gold, system = (open(path).read().split() for path in sys.argv[1:])
print(json.dumps({"accuracy": [float(one == other) for one, other in zip(gold, system)]}))
"""


class OwnScorer:
    def __init__(self, service, organiser):
        self.folder = service.folder / "machine"
        self.folder.mkdir()
        (self.folder / "scorer.py").write_text(_SCRIPT)
        (self.folder / "gold.txt").write_bytes(output(ITEMS))
        task = {"slug": OWN_SLUG, "title": OWN_SLUG, "scorer": "python scorer.py {gold} {system}"}
        task |= {"gold": "gold.txt", "daily_quota": "unlimited", "total_quota": 100_000}
        task_file = self.folder / "task.yaml"
        task_file.write_text(json.dumps(task))
        service.run("task", "create", task_file, token=organiser)
        token = service.run("task", "scorer-token", OWN_SLUG, token=organiser).stdout.strip()
        environment = service.environment | {"EVALSITE_TOKEN": token}
        command = [EVALSITE, "scorer", task_file]
        self.program = Program(command, self.folder / "scorer.log", "Connected", env=environment)
        service.callback(self.program.stop)
        service.callback(self.release)
        self.program.start()

    def hold(self):
        (self.folder / "holding").unlink(missing_ok=True)
        (self.folder / "hold").touch()

    def is_holding(self):
        return (self.folder / "holding").exists()

    def release(self):
        (self.folder / "hold").unlink(missing_ok=True)


def output(right):
    """It has this many of the items right."""
    return "".join(f"answer{at}\n" if at < right else "wrong\n" for at in range(ITEMS)).encode()
