"""evalsite beside each peer on the same files, with a check that the values agree."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.corpora import DATA
from benchmarks.speed import ours, parsing, peers
from benchmarks.speed.every_technology import in_han_characters
from benchmarks.speed.inputs import Files, write_files
from benchmarks.speed.timing import BIN, Timing, print_table, seconds, time_command, time_function

HEADER = ("Work", "Peer", "Peer, s", "evalsite, s", "Ratio", "Target")
TRANSLATION_SYSTEMS = 8


def run(folder: Path) -> None:
    print_table(HEADER, _rows(folder))


def _rows(folder: Path) -> Iterator[tuple[str, ...]]:
    numbers = count()

    def files(technology, size, systems, corpus=""):
        return write_files(folder / str(next(numbers)), technology, size, systems, corpus)

    def in_process(our_call, peer_calls, technology, size, systems, corpus=""):
        """Ours, and the fastest of the peers."""
        timed, warm_up = files(technology, size, systems, corpus), files(technology, 1_500, systems, corpus)
        theirs = min(
            (time_function(call, timed, warm_up) for call in peer_calls), key=lambda run: run.seconds
        )
        return theirs, time_function(our_call, timed, warm_up)

    rich = [DATA / "ner-uner-en/systems/crf-rich.conll"]
    both = in_process(ours.score, [peers.seqeval_f1, peers.conlleval_f1], "ner", 1_000_000, rich)
    yield _row("NER, 1M tokens, bare score, in process", "faster of seqeval and conlleval", *both, 8)

    ner = files("ner", 50_000, rich)
    script = time_command([sys.executable, peers.__file__, ner.gold, *ner.systems])
    script = replace(script, result=json.loads(script.result))
    yield _row("NER, 50k tokens, bare score, command", "a seqeval script", script, _command(ner, "f1"), 3)

    both = in_process(ours.interval, [peers.seqeval_bootstrap], "ner", 50_000, rich)
    yield _row(
        "NER, 50k tokens, 4 metrics with intervals, in process", "seqeval F1, 1,000 resamples", *both, 100
    )
    peer = "seqeval's spans, F1 by `scipy.stats.bootstrap`"
    for call, what in (
        (ours.f1_interval, "F1 with its interval"),
        (ours.interval, "4 metrics with intervals"),
    ):
        both = in_process(call, [peers.seqeval_spans_scipy_bootstrap], "ner", 50_000, 16)
        yield _row(f"NER, 16 systems, {what}", peer, *both, 2)

    crf = [DATA / "pos-en-ewt/systems/crf.conllu"]
    both = in_process(ours.score, [peers.conllu_accuracy], "pos", 229_790, crf, "pos-en-ewt")
    yield _row("Tagging, 230k tokens of CoNLL-U", "conllu with scikit-learn", *both, 10)
    both = in_process(ours.score, [peers.pandas_macro_f1], "classification", 1_000_000, 1)
    yield _row("Classification, 1M rows", "pandas with scikit-learn", *both, 2)

    grammar = DATA / "gec-conll14"
    both = in_process(ours.score, [peers.errant_f05], "grammar", 30_144, [grammar / "systems-m2/CAMB.m2"])
    yield _row("Grammar from M2, in process", "`errant_compare`", *both, 3)
    yield from _plain_text_grammar(grammar, files("grammar", 1_500, [grammar / "systems/UFC.txt"]))
    yield from _translation_rows(folder / "translation")
    for comparison in parsing.comparisons(folder / "parsing", _command):
        yield _row(*comparison)


def _plain_text_grammar(corpus: Path, warm_up: Files) -> Iterator[tuple[str, ...]]:
    runs = {}
    for name, recorded in json.loads((corpus / "expected.json").read_text())["systems"].items():
        files = Files("grammar", str(corpus / "gold.m2"), [str(corpus / f"systems/{name}.txt")], None)
        peer = Timing(recorded["wall_seconds"], 0, [recorded["f05"]])
        runs[name] = peer, time_function(ours.score, files, warm_up), _command(files, "f05")
    peer = "m2scorer's recorded time"
    nthu = runs.pop("NTHU")
    for column, way in ((1, "in process"), (2, "command")):
        name = min(runs, key=lambda name: runs[name][0].seconds / runs[name][column].seconds)
        yield _row(
            f"Grammar from text, worst of 12 ({name}), {way}", peer, runs[name][0], runs[name][column], 10
        )
    yield _row(f"Grammar from text, NTHU, command ({nthu[2].megabytes:.0f} MB)", peer, nthu[0], nthu[2], 50)


def run_translation(folder: Path) -> None:
    print_table(HEADER, _translation_rows(folder))


def _translation_rows(folder: Path) -> Iterator[tuple[str, ...]]:
    corpus = DATA / "mt-wmt22-de-en"
    systems = sorted(map(str, (corpus / "systems").iterdir()))[:TRANSLATION_SYSTEMS]
    english = Files("translation", str(corpus / "gold.txt"), systems, str(corpus / "docs.tsv"))
    yield from _translation("English", english, "13a")
    yield from _translation("synthetic Han text", in_han_characters(english, folder / "han"), "zh")


def _translation(language: str, files: Files, tokenizer: str) -> Iterator[tuple[str, ...]]:
    systems = files.systems
    sacrebleu = [BIN / "sacrebleu", files.gold, "--width", "8", "--tokenize", tokenizer, "--metrics"]
    for metric, title in (("chrf", "chrF"), ("bleu", "BLEU")):
        # sacrebleu cannot write its paired test as JSON, so the scores come from its table.
        peer = time_command([*sacrebleu, metric, "--paired-bs", "--format", "text", "--input", *systems], 3)
        scores = [float(score) / 100 for score in re.findall(r"([\d.]+) \([\d.]+ ±", peer.result)]
        peer = replace(peer, result=[scores[0] - other for other in scores[1:]])
        paired = time_command(ours.command("compare", files, "--metric", metric, "--json"), 3)
        pairs = [pair for pair in json.loads(paired.result)["pairs"] if pair["a"] == Path(systems[0]).stem]
        paired = replace(paired, result=[pair["difference"] for pair in pairs])
        work = f"Translation, {language}, {len(systems)} systems, paired {title}, command"
        yield _row(work, "`sacrebleu --paired-bs`", peer, paired, 5)

    peer = time_command([*sacrebleu, "chrf", "bleu", "--format", "json", "--input", systems[0]])
    scores = {row["name"]: row["score"] / 100 for row in json.loads(peer.result)}
    peer = replace(peer, result=[scores["chrF2"], scores["BLEU"]])
    bare = _command(replace(files, systems=systems[:1]), "chrf", "bleu")
    yield _row(f"Translation, {language}, bare chrF and BLEU, command", "`sacrebleu`", peer, bare, 2)


def _command(files: Files, *metrics: str) -> Timing:
    timing = time_command(ours.command("score", files, "--no-interval", "--json"))
    values = []
    for system in json.loads(timing.result)["systems"]:
        values += [system["metrics"][metric]["value"] for metric in metrics]
    return replace(timing, result=values)


def _row(work: str, peer: str, theirs: Timing, mine: Timing, target: float) -> tuple[str, ...]:
    np.testing.assert_allclose(mine.result, theirs.result, atol=1e-6, err_msg=work)
    ratio = theirs.seconds / mine.seconds
    verdict = f"{target}x" if ratio >= target else f"{target}x, **missed**"
    return work, peer, seconds(theirs.seconds), seconds(mine.seconds), f"{ratio:.1f}x", verdict
