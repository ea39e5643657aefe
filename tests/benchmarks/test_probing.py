import numpy as np

from benchmarks import probing
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.services.comparisons.head_to_head import head_to_head
from tasks.services.submissions import accepting
from tests.shared_data import shared
from tests.tasks.builders import make_task, make_user, report

ROWS = 300
SUBMISSIONS = 35


def test_paired_bounds_give_the_gold_away_and_a_participants_pairs_add_nothing(run_jobs):
    corpus = shared(probing.CORPUS)
    gold = probing.read_labels(corpus / "gold.csv")[:ROWS]
    guess = probing.read_labels(corpus / "systems/tfidf-logreg.csv")[:ROWS]
    task = make_task(text=probing.TASK, files={"gold.csv": Source("gold.csv", probing.as_gold(gold))})
    team = make_user("team")
    files = probing.design_files(guess, SUBMISSIONS, seed=0)
    sent = [
        accepting.submit(Viewer.of(team, task), Source("a.csv", probing.as_csv(each))).submission
        for each in files
    ]
    run_jobs()
    decoder = probing.Decoder(files, [report(each).metrics["accuracy"]["value"] for each in sent])

    def block_counts(user):
        def ask(a, b):
            pair = head_to_head(Viewer.of(user, task), sent[a].pk, sent[b].pk)
            return (pair.high - pair.low) / 2

        return decoder.block_counts(ask)

    # An organiser gets the bounds that release 0.1.0 gave to everyone.
    assert np.mean(decoder.labels(block_counts(make_user("organiser"))) == gold) > 0.95
    assert block_counts(team) == {}
    assert np.mean(decoder.labels({}) == gold) < 0.75
