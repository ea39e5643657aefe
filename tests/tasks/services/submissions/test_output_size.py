import bz2
import gzip

import pytest

from evalsite.common.limits import MEGABYTE
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.ner.technology import Ner
from tasks.disclosure import Viewer
from tasks.services.golds import inputs
from tasks.services.golds.parsing import load_gold
from tasks.services.submissions import accepting
from tasks.services.submissions.limits.output_size import largest_output
from tests.tasks.builders import gold_file, make_task, make_user, report, system_file

SWOLLEN = b"a\tO\n" * (4 * MEGABYTE + 1)


def gold_of(task):
    return load_gold(task.phases.get().leaderboards.get().gold)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: bz2.compress(gzip.compress(data))])
def test_a_file_far_larger_than_the_input_is_never_parsed(task, run_jobs, monkeypatch, pack):
    monkeypatch.delattr(Ner, "count")
    upload = Source("run", pack(SWOLLEN))
    (problem,) = inputs.check_format(Viewer.of(make_user("team-a"), task), upload).problems
    assert "far larger than the input" in problem.cause and "16 MB" in problem.cause
    sent = accepting.submit(Viewer.of(make_user("team-a"), task), upload).submission
    run_jobs("score")
    assert (report(sent).status, report(sent).problems) == ("invalid", [problem])


def test_a_technology_states_its_own_bound(task, monkeypatch):
    monkeypatch.setattr(Ner, "largest_output", lambda self, gold, input_bytes: 20 * MEGABYTE)
    wide = system_file().data.replace(b"\t", b"\t" + b"x" * 15_000 + b"\t")
    assert len(wide) > 16 * MEGABYTE
    assert inputs.check_format(Viewer.of(make_user("team-a"), task), Source("run", wide)).valid


def test_the_bound_grows_with_the_input_and_not_with_the_answers(db):
    gold = gold_file(documents=1_000)
    wordy = Source(gold.name, gold.data.replace(b"B-PER", b"B-PER" + b"SON" * 50))
    plain_limit = largest_output(gold_of(make_task("plain", files={gold.name: gold})))
    wordy_limit = largest_output(gold_of(make_task("wordy", files={gold.name: wordy})))
    # 40,000 tokens. A CoNLL-U line with every column filled has under 200 bytes.
    assert plain_limit == wordy_limit > max(16 * MEGABYTE, 40_000 * 200)
