import gzip

import pytest

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.services.common.errors import Forbidden
from tasks.services.golds.inputs import sample_submission
from tasks.services.setup.notices import task_notices
from tasks.services.submissions import accepting
from tasks.services.submissions.same_outputs import same_outputs
from tests.tasks import builders

GOLD = "id\tlabel\n" + "".join(f"r{row}\t{'ab'[row % 2]}\n" for row in range(40))


def answers(wrong):
    return [(f"r{row}", "ab"[(row + (row in wrong)) % 2]) for row in range(40)]


def table(rows, separator="\t", end="\n"):
    return "".join(separator.join(row) + end for row in [("id", "label"), *rows]).encode()


def test_the_same_answers_are_found_in_any_form_but_not_the_sample_a_baseline_or_a_tie(organiser, run_jobs):
    text = builders.SMALLEST.replace("ner", "classification")
    task = builders.make_task(text=text, files={"gold.conll": Source("gold.tsv", GOLD.encode())})
    viewer = Viewer.of(organiser, task)
    sample = sample_submission(viewer).data
    baseline = table(answers({1, 2, 3}))
    accepting.add_baseline(viewer, Source("baseline.tsv", baseline))
    sent = {
        "first": table(answers({0, 1})),
        "copier": gzip.compress(table(answers({0, 1})[::-1], ",", "\r\n")),
        "same-score": table(answers({2, 3})),
        **dict.fromkeys(("sample-1", "sample-2"), sample),
        **dict.fromkeys(("baseline-1", "baseline-2"), baseline),
    }
    for name, data in sent.items():
        accepting.submit(Viewer.of(builders.make_user(name), task), Source("output", data))
    run_jobs("score")
    assert [same.teams for same in same_outputs(viewer)] == [["first", "copier"]]
    assert any("The teams copier and first sent the same output" in each for each in task_notices(viewer))
    with pytest.raises(Forbidden):
        same_outputs(Viewer.of(builders.make_user("first"), task))
