"""Text and ranking beside jiwer, rouge-score and pytrec_eval."""

import gzip
import random
import statistics
from collections import defaultdict
from itertools import chain
from pathlib import Path

import evalsite
from benchmarks.corpora import DATA
from benchmarks.speed.against_peers import HEADER, _row
from benchmarks.speed.inputs import Files, write_files
from benchmarks.speed.timing import print_table, time_function

RUNS = DATA.parent / "tasks/ranking-robust03"
TOKENS = 50_000
DEPTH = 1_000


def run(folder: Path) -> None:
    print_table(HEADER, _rows(folder))


def _rows(folder):
    small = write_files(folder / "small", "text", 1_500, 1, "mt-wmt22-de-en")
    for size in (TOKENS, 10 * TOKENS):
        files = write_files(folder / str(size), "text", size, 1, "mt-wmt22-de-en")
        for work, peer, theirs, ours, target in (
            ("WER and CER", "jiwer", jiwer_rates, our_rates, 2),
            ("ROUGE-1, -2 and -L", "rouge-score", rouge_scores, our_rouge, 10),
        ):
            timings = (time_function(call, files, small) for call in (theirs, ours))
            yield _row(f"{work}, {size // 1000}k words, in process", peer, *timings, target)
    gold, runs = _unpacked_runs(folder)
    for work, chosen in (
        ("1 run of 100 queries", runs[:1]),
        ("10 runs of 100 queries", runs),
        ("1 synthetic run of 1,000 documents a query", [_deep_run(folder, gold)]),
    ):
        files = Files("ranking", gold, chosen, None)
        warm_up = Files("ranking", gold, runs[2:3], None)
        timings = (time_function(call, files, warm_up) for call in (trec_eval_means, our_means))
        yield _row(f"Ranking, {work}, from files, in process", "pytrec_eval", *timings, 2)


def _deep_run(folder, gold):
    """For each query, 1,000 of all the judged documents, of which up to half are judged for that query."""
    judged = defaultdict(list)
    for line in Path(gold).read_text().splitlines():
        query, _, document, _ = line.split()
        judged[query].append(document)
    every_document = list(chain.from_iterable(judged.values()))
    chance = random.Random(0)
    lines = []
    for query, own in judged.items():
        drawn = chance.sample(own, min(len(own), DEPTH // 2)) + chance.sample(every_document, 2 * DEPTH)
        for rank, document in enumerate(list(dict.fromkeys(drawn))[:DEPTH], 1):
            lines.append(f"{query} Q0 {document} {rank} {20 / rank**0.5:.5f} deep\n")
    path = folder / "deep.run"
    path.write_text("".join(lines))
    return str(path)


def _unpacked_runs(folder):
    paths = []
    for packed in (RUNS / "gold.qrels.gz", *sorted((RUNS / "systems").iterdir())):
        (folder / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
        paths.append(str(folder / packed.stem))
    return paths[0], paths[1:]


def _values(files, keys, **options):
    result = evalsite.score(
        files.gold, files.systems, technology=files.technology, metrics=keys, interval=False, options=options
    )
    return [score["value"] for scores in result.values.values() for score in scores.values()]


def our_rates(files):
    return _values(files, ["wer", "cer"])


def our_rouge(files):
    return _values(files, ["rouge1", "rouge2", "rouge_l"], rouge_characters="ascii")


def our_means(files):
    return _values(files, None)


def _gold_and_system(files):
    paths = (files.gold, files.systems[0])
    return [Path(path).read_text(encoding="utf-8").removesuffix("\n").split("\n") for path in paths]


def jiwer_rates(files):
    import jiwer

    lines = _gold_and_system(files)
    return [jiwer.wer(*lines), jiwer.cer(*lines)]


def rouge_scores(files):
    from rouge_score.rouge_scorer import RougeScorer

    names = ["rouge1", "rouge2", "rougeL"]
    rows = list(map(RougeScorer(names).score, *_gold_and_system(files)))
    return [statistics.fmean(row[name].fmeasure for row in rows) for name in names]


def trec_eval_means(files):
    import pytrec_eval

    names = ["ndcg_cut_10", "map", "recip_rank", "P_10", "recall_10", "success_10"]
    with Path(files.gold).open() as qrels:
        evaluator = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(qrels), set(names))
    means = []
    for path in files.systems:
        with Path(path).open() as run:
            rows = evaluator.evaluate(pytrec_eval.parse_run(run)).values()
        means += [statistics.fmean(row[name] for row in rows) for name in names]
    return means
