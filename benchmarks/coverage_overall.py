"""How often the overall interval and each row's range of ranks hold, on the outputs of real shared tasks.

Each draw is a new test set for every track, of whole documents with replacement. The truth is the mean of the
scores on all the data. Run as `python -m benchmarks.coverage_overall`.
"""

import argparse
from dataclasses import dataclass

import numpy as np

from benchmarks import corpora
from evalsite.local.inputs import read_inputs
from evalsite.reliability.comparison.across_tracks import Texts, TrackScores, influence
from evalsite.reliability.comparison.paired import PairedComparison
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.metrics import Metric
from tests.shared_data import shared

# The steps of `tasks.disclosure`, which cannot be imported without Django.
NARROWINGS = (0.3, 0.5, 0.7, 1.0)
TREEBANKS = ("en_ewt", "pt_bosque", "vi_vtb")
# Five that lie close together, and a weak one.
PARSERS = ("TurkuNLP-18", "UDPipe-Future", "ICS-PAS", "LATTICE-18", "CEA-LIST", "conll18-baseline")


@dataclass(frozen=True)
class Text:
    """Each of its tracks names one system for each team."""

    data: corpora.Dataset
    metric: Metric
    tokens: int
    tracks: list[list[str]]


@dataclass(frozen=True)
class Held:
    intervals: float
    # Of the row whose range held least often, with paired figures and with those of a live gold.
    ranges: float
    live_ranges: float
    # The mean number of ranks in a range, likewise.
    width: float
    live_width: float


def measure(texts: list[Text], draws: int, weights=None, seed: int = 0) -> Held:
    random = np.random.default_rng(seed)
    by_track = []
    for text in texts:
        scores = dict(zip(text.data.counts, text.data.scores(text.metric), strict=True))
        by_track += [[scores[name] for name in track] for track in text.tracks]
    weights = np.ones(len(by_track)) if weights is None else np.array(weights, float)
    weights /= weights.sum()
    truth = (weights @ np.array(by_track)).round(12)
    # A range must take in every rank that tied systems share.
    best = 1 + (truth > truth[:, None]).sum(axis=1)
    worst = (truth >= truth[:, None]).sum(axis=1)
    intervals, ranges = [], []
    for _ in range(draws):
        drawn = draw_tracks(texts, weights, random)
        lows, highs = drawn.intervals()
        intervals.append((lows <= truth) & (truth <= highs))
        ranges.append([_ranges(texts[0].metric, drawn, *errors) for errors in _errors(drawn)])
    found = np.array(ranges)
    held = ((found[:, :, 0] <= best) & (found[:, :, 1] >= worst)).mean(axis=0).min(axis=1)
    widths = (found[:, :, 1] - found[:, :, 0] + 1).mean(axis=(0, 2))
    return Held(float(np.mean(intervals)), *held.tolist(), *widths.tolist())


def draw_tracks(texts: list[Text], weights, random) -> TrackScores:
    bounds, influences, members = [], [], []
    for text in texts:
        sample = text.data.draw(random, text.tokens)
        design = Design.cut(sample.corpus)
        scored = {}
        for name in {name for track in text.tracks for name in track}:
            sums = design.sum_documents(sample.counts[name], text.metric.columns)
            score = estimate(design, text.metric, sums)
            scored[name] = (score.value, score.low, score.high), influence(design, text.metric, sums)
        members.append(list(range(len(bounds), len(bounds) + len(text.tracks))))
        for track in text.tracks:
            bounds.append([scored[name][0] for name in track])
            influences.append(np.array([scored[name][1] for name in track]))
    values, lows, highs = np.moveaxis(np.array(bounds), 2, 0)
    return TrackScores(weights, Texts(members, np.eye(len(texts))), values, lows, highs, influences)


def _errors(drawn: TrackScores):
    correlations = []
    for track in range(len(drawn.weights)):
        exact = np.sqrt(np.clip(1 - drawn.correlations(track), 0, 1))
        correlations.append(1 - np.take(NARROWINGS, np.searchsorted(NARROWINGS, exact)) ** 2)
    live = drawn.cautious_errors(correlations)
    return drawn.paired_errors(), (live, np.full(live.shape, np.inf))


def _ranges(metric, drawn, error, df):
    standings = PairedComparison(metric, 0.01, drawn.means, error, df).standings
    return [each.best_rank for each in standings], [each.worst_rank for each in standings]


def _text(task, track, suffix, systems, technology, metric, share) -> Text:
    folder = shared(f"tasks/{task}")
    files = {name: next((folder / "systems" / name).glob(f"*{track}.*")) for name in systems}
    inputs = read_inputs(folder / "gold" / f"{track}{suffix}", files, technology)
    data = corpora.Dataset(track, inputs.test_set.technology, inputs.test_set.gold.corpus, inputs.counts)
    return Text(data, inputs.test_set.metric(metric), round(share * data.tokens), [list(systems)])


def cases():
    languages = ("dz", "ma", "pcm", "sw", "ts", "twi")
    systems = ("charsvm", "wordsvm", "nb")
    tweets = [
        _text("classification-afrisenti", each, ".tsv", systems, "classification", "weighted_f1", 0.5)
        for each in languages
    ]
    yield "AfriSenti, 6 tracks, weighted 1 to 6", tweets, range(1, 7)
    trees = [_text("parsing-conll18", each, ".conllu.gz", PARSERS, "parsing", "las", 1) for each in TREEBANKS]
    yield "CoNLL 2018, 3 tracks", trees, None
    english = trees[0]
    turns = [list(np.roll(PARSERS[:3], turn)) for turn in range(3)]
    tied = [Text(english.data, english.metric, english.tokens, [turn]) for turn in turns]
    yield "Three exactly tied teams, 3 tracks", tied, None
    one_text = Text(english.data, english.metric, english.tokens, [list(PARSERS[:3]), list(PARSERS[3:])])
    yield "Two tracks on one text", [one_text], None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=500)
    draws = parser.parse_args().draws
    print("| Task | Intervals held | The worst row's range held | The same while live | Ranks in a range |")
    print("|---|--:|--:|--:|--:|")
    for name, texts, weights in cases():
        held = measure(texts, draws, weights)
        shares = f"{held.intervals:.1%} | {held.ranges:.1%} | {held.live_ranges:.1%}"
        print(f"| {name} | {shares} | {held.width:.1f}, or {held.live_width:.1f} live |", flush=True)


if __name__ == "__main__":
    main()
