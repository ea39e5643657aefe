"""A user's own scorer, for timing: the share of rows whose labels agree."""

import json
import sys
from pathlib import Path

if __name__ == "__main__":
    gold, system = (Path(path).read_text().splitlines()[1:] for path in sys.argv[1:])
    print(json.dumps({"accuracy": len(set(gold) & set(system)) / len(gold)}))
