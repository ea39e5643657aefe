import json
import random

import pandas as pd
import pytest
import pytrec_eval

import evalsite
from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles
from tests.scoring.mutations import mutated
from tests.scoring.technologies.bare_scores import bare_scores, check_shared_task, refusal

QRELS = "q1 0 a 2\nq1 0 b 0\nq1 0 c 1\nq2 0 a 1\n"
RUN = "q1 Q0 b 1 2.5 x\nq1 Q0 a 2 1.5 x\nq2 Q0 z 1 9.5 x\nq2 Q0 y 2 8.5 x\nq2 Q0 a 3 7.5 x\n"
# Query 1 finds one of its two at rank 2, and query 2 its one at rank 3.
MAP = (1 / 2 / 2 + 1 / 3) / 2


def scores(gold, system, **options):
    return bare_scores("ranking", gold, system, **options)


def test_real_runs_equal_trec_eval():
    check_shared_task("ranking-robust03")


@pytest.mark.parametrize("seed", range(20))
def test_random_runs_with_ties_equal_pytrec_eval(seed):
    rng = random.Random(seed)
    documents = [f"d{number}" for number in range(25)]
    k, level = rng.choice([1, 5, 10]), rng.choice([1, 2])

    def some(values):
        return {name: rng.choice(values) for name in rng.sample(documents, rng.randint(1, 20))}

    qrels = {f"q{number}": some([-1, 0, 0, 1, 2, 3]) for number in range(8)} | {"none": {"d1": 0}}
    run = {query: some([-1.0, 0.5, 0.5 + 1e-10, 2.0, 3.0]) for query in qrels}
    names = {"ndcg": f"ndcg_cut_{k}", "map": "map", "mrr": "recip_rank", "precision": f"P_{k}"}
    names |= {"recall": f"recall_{k}", "success": f"success_{k}"}
    peer = pytrec_eval.RelevanceEvaluator(qrels, set(names.values()), relevance_level=level).evaluate(run)
    expected = {key: sum(row[name] for row in peer.values()) / len(peer) for key, name in names.items()}
    assert scores(qrels, run, k=k, relevant_from=level) == pytest.approx(expected)


@pytest.mark.parametrize(
    "gold",
    [
        QRELS.replace(" ", "\t").replace("\n", "\r\n\r\n") + "q1 0 a 2\n",
        "query-id\tcorpus-id\tscore\nq1\ta\t2\nq1\tc\t1\nq2\ta\t1\n",
        "Judgements\n\nDocNo;Topic;Relevance\na;q1;2\nc;q1;1,0\na;q2;1\n",
        '{"qid": "q1", "documents": {"a": 2, "c": 1}}\n{"qid": "q2", "documents": ["a"]}\n',
        {"q1": {"a", "c"}, "q2": ["a"]},
        pd.DataFrame({"query_id": ["q1", "q1", "q2"], "doc_id": ["a", "c", "a"], "relevance": [2, 1, 1]}),
    ],
)
@pytest.mark.parametrize(
    "system",
    [
        "".join(reversed(RUN.splitlines(keepends=True))),
        "q1\tb\t1\nq1\ta\t2\nq2\tz\t1\nq2\ty\t2\nq2\ta\t3\n",
        "qid,docid,rank\nq2,a,3\nq1,b,1\nq1,a,2\nq2,z,1\nq2,y,2\n",
        '{"id": "q2", "ranking": ["z", "y", "a"]}\n{"id": "q1", "ranking": ["b", "a"]}\n',
        {"q1": ["b", "a"], "q2": ["z", "y", "a"]},
    ],
)
def test_every_layout_gives_the_same_score(gold, system):
    assert scores(gold, system)["map"] == pytest.approx(MAP)


def test_python_tells_one_system_from_several():
    gold = [["a"], ["b"]]
    assert scores(gold, [["a", "b"], ["a", "b"]])["mrr"] == 0.75
    systems = {"x": {"1": ["a"], "2": []}, "y": [["a"], ["b"]]}
    values = evalsite.score(gold, systems, technology="ranking", interval=False).values
    assert [values[name]["mrr"]["value"] for name in "xy"] == [0.5, 1]


def test_depth_cuts_the_run():
    assert scores(QRELS, RUN, depth=2)["mrr"] == 0.25


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (RUN + "q1 Q0 b 3 0.5 x\n", "line 6: The document 'b' is repeated for query 'q1', first in line 1"),
        (RUN.replace("1.5", "NaN"), "line 2: 'NaN' is not a number"),
        (RUN.replace("8.5 x", "8.5"), "line 4: The line has 5 fields, but the first has 6"),
        (RUN.replace("q2", "q3"), "It is missing 1 query: 'q2'"),
        (QRELS, "line 1: The line has 4 fields"),
        ("q1 a 5\nq1 b 3\nq2 a 1\n", "may be a rank or a score"),
        ("qid,docid,score,prediction\nq1,a,2,0.1\nq2,a,1,0.3\n", "system_column"),
        ("qid,docid,score,bm25\nq1,a,2,0.1\nq2,a,1,0.3\n", "system_column"),
        ('{"id": "q1", "documents": ["a"], "mine": ["b"]}\n', "system_column"),
        ('{"id": "q1", "documents": "a"}\n', "line 1: This is not a list of documents"),
    ],
)
def test_bad_runs_get_their_line_and_cause(system, message):
    assert message in refusal("ranking", QRELS, system)


def test_a_judgement_cannot_have_two_grades():
    assert "line 5: The document 'a' has two grades" in refusal("ranking", QRELS + "q1 0 a 1\n", RUN)


def test_a_missing_query_may_score_zero_and_other_queries_do_not_count():
    assert scores(QRELS, RUN.replace("q2", "q3"), missing_queries="zero")["mrr"] == 0.25


def test_two_golds_join():
    technology = load_technology("ranking")
    first, second = (Source("gold", part.encode()) for part in (QRELS[:-9], QRELS[-9:]))
    assert scores(technology.join_golds(first, second), RUN) == scores(QRELS, RUN)
    with pytest.raises(InputError, match="in both gold files"):
        technology.join_golds(first, first)


def test_nothing_that_participants_see_tells_which_documents_are_judged():
    technology = load_technology("ranking")
    rng = random.Random(0)
    lists = "".join(json.dumps({"id": query, "documents": ["a", "k"]}) + "\n" for query in ("q1", "q2"))
    runs = [mutated(rng, run.encode()) for run in (RUN, lists) for _ in range(200)]

    def seen(qrels):
        gold = technology.read_gold(Source("gold", qrels.encode()), SideFiles())
        found = [technology.input_file(gold).data, technology.sample_submission(gold, ()).data]
        for run in runs:
            try:
                found.append(technology.count(gold, Source("run", run)).warnings)
            except InputError as error:
                found.append(str(error))
        return [*found, technology.largest_output(gold, 0), gold.corpus.notes]

    assert seen(QRELS) == seen("q2 0 k 0\nq1 0 l 3\n")


def test_the_breakdown_is_by_the_number_of_relevant_documents():
    files = (Source("file", text.encode()) for text in (QRELS, RUN))
    (diagnosis,) = evalsite.score(*files, technology="ranking", interval=False).diagnoses.values()
    (breakdown,) = diagnosis.breakdowns
    assert [part.scores["mrr"].value for part in breakdown.parts] == pytest.approx([1 / 3, 1 / 2])
