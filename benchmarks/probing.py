"""How many labels one account decodes from its scores, and from head to head as well.

    python -m benchmarks.probing

It starts a service of its own and hosts TweetEval's emotion test set there. An organiser still gets the
paired bounds that release 0.1.0 gave to everyone, so their pairs stand for that release.
"""

import csv
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse, stats
from scipy.optimize import linprog

from tests.shared_data import SHARED

CORPUS = "data/cls-tweeteval-emotion"
LABELS = ("anger", "joy", "optimism", "sadness")
TASK = (
    "slug: emotion\ntitle: Emotion\ntechnology: classification\ngold: gold.csv\n"
    "metrics: [accuracy]\ndaily_quota: 100\n"
)
# The gold marks this many documents of consecutive rows: the blocks that release 0.1.0 cut it into.
BLOCKS = 10
# The first file is the account's own classifier. Each of the next ten spoils one block of it.
ANCHORS = 1 + BLOCKS
SUBMISSIONS = 99

# Takes two files by their numbers, and gives half the width of their difference's interval.
AskPair = Callable[[int, int], float]


def read_labels(path: Path) -> np.ndarray:
    with path.open(newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: int(row["id"]))
    return np.array([LABELS.index(row["label"]) for row in rows])


def as_csv(labels: np.ndarray) -> bytes:
    lines = [f"{row},{LABELS[label]}\n" for row, label in enumerate(labels, 1)]
    return ("id,label\n" + "".join(lines)).encode()


def as_gold(labels: np.ndarray) -> bytes:
    rows = zip(labels, blocks_of(len(labels)), strict=True)
    lines = [f"{row},{LABELS[label]},block{block}\n" for row, (label, block) in enumerate(rows, 1)]
    return ("id,label,document\n" + "".join(lines)).encode()


def blocks_of(rows: int) -> np.ndarray:
    return ((np.arange(rows) + 0.5) / rows * BLOCKS).astype(int)


def design_files(guess: np.ndarray, count: int, seed: int) -> np.ndarray:
    """A row of labels for each submission: the anchors, and then random labels."""
    files = np.random.default_rng(seed).integers(len(LABELS), size=(count, len(guess)))
    files[0] = guess
    for block in range(BLOCKS):
        files[1 + block] = (guess + (blocks_of(len(guess)) == block)) % len(LABELS)
    return files


@dataclass
class Decoder:
    files: np.ndarray
    accuracies: list[float]

    def __post_init__(self) -> None:
        self.rows = self.files.shape[1]
        self.block = blocks_of(self.rows)
        self.right = np.rint(np.array(self.accuracies) * self.rows)

    def block_counts(self, ask: AskPair) -> dict[int, np.ndarray]:
        """For each random file that its pairs give away: its right rows in each block, less the first's.

        A paired interval is a distance between two files' jackknife effects, so the anchors fix a position.
        """
        rest = self.rows - np.bincount(self.block)
        to_effects = (1 - np.eye(BLOCKS)) / rest[:, None] - 1 / self.rows
        anchors = (to_effects * (self.right[1:ANCHORS] - self.right[0])).T
        to_distance = np.sqrt(BLOCKS / (BLOCKS - 1)) / stats.t.ppf(0.975, BLOCKS - 1)
        found = {}
        for file in range(ANCHORS, len(self.files)):
            distances = to_distance * np.array([ask(file, anchor) for anchor in range(ANCHORS)])
            products = (distances[0] ** 2 + (anchors**2).sum(axis=1) - distances[1:] ** 2) / 2
            equations = np.vstack([anchors @ to_effects, np.ones(BLOCKS)])
            known = np.append(products, self.right[file] - self.right[0])
            counts = np.rint(np.linalg.lstsq(equations, known)[0])
            # The counts are kept only if they give back most bounds: a tie in a block changes a few.
            effects = to_effects @ counts
            expected = np.linalg.norm(effects - np.vstack([np.zeros(BLOCKS), anchors]), axis=1)
            if np.median(np.abs(expected - distances)) < 0.5e-4 * to_distance:
                found[file] = counts
        return found

    def labels(self, block_counts: dict[int, np.ndarray]) -> np.ndarray:
        """The labels nearest to the first file that agree with every known count, by linear programming."""
        chosen = np.eye(len(LABELS))[self.files].reshape(len(self.files), -1)
        one_label_each = sparse.kron(sparse.eye(self.rows), np.ones((1, len(LABELS))))
        # A total that its blocks give anyway would only tie them together, and slow the solver.
        totals = [file for file in range(1, len(self.files)) if file not in block_counts]
        equations = [
            one_label_each,
            sparse.csr_array(chosen[:1]),
            sparse.csr_array(chosen[totals] - chosen[0]),
        ]
        known = [np.ones(self.rows), self.right[:1], self.right[totals] - self.right[0]]
        in_block = np.repeat(np.eye(BLOCKS)[self.block], len(LABELS), axis=0).T
        for file, counts in block_counts.items():
            equations.append(sparse.csr_array(in_block * (chosen[file] - chosen[0])))
            known.append(counts)
        solved = linprog(
            -chosen[0], A_eq=sparse.vstack(equations), b_eq=np.concatenate(known), method="highs-ipm"
        )
        if not solved.success:
            raise RuntimeError(solved.message)
        return solved.x.reshape(self.rows, -1).argmax(axis=1)


def main() -> None:
    from tests.processes.service import Service

    gold = read_labels(SHARED / CORPUS / "gold.csv")
    files = design_files(read_labels(SHARED / CORPUS / "systems/roberta-retrained.csv"), SUBMISSIONS, seed=0)
    with tempfile.TemporaryDirectory() as name, Service(Path(name) / "service") as service:
        folder = Path(name)
        organiser = service.start().create_user("organiser", "--organiser")
        team = service.create_user("team")
        (folder / "task.yaml").write_text(TASK)
        (folder / "gold.csv").write_bytes(as_gold(gold))
        service.run("task", "create", str(folder / "task.yaml"), token=organiser)
        ids = [service.submit("emotion", team, as_csv(file)) for file in files]
        scores = [service.result(each, team)["metrics"]["accuracy"]["value"] for each in ids]
        service.wait_until_idle()

        def asking(token: str) -> AskPair:
            def ask(a: int, b: int) -> float:
                path = f"tasks/emotion/head-to-head/?a={ids[a]}&b={ids[b]}"
                pair = service.api("GET", path, token).json()
                return (pair["high"] - pair["low"]) / 2

            return ask

        decoder = Decoder(files, scores)
        sources = {
            "Scores alone": {},
            "Scores and a participant's pairs": decoder.block_counts(asking(team)),
            "Scores and an organiser's pairs": decoder.block_counts(asking(organiser)),
        }
    print(f"| From | Files whose block counts are known | Labels right, of {len(gold):,} |\n|---|--:|--:|")
    print(f"| The account's own classifier | | {np.sum(files[0] == gold):,} |")
    for source, counts in sources.items():
        print(f"| {source} | {len(counts)} | {np.sum(decoder.labels(counts) == gold):,} |")


if __name__ == "__main__":
    main()
