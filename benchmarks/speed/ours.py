"""evalsite's features, as a Python call and as a command."""

import tempfile
from dataclasses import replace

import evalsite
from benchmarks.speed.inputs import Files
from benchmarks.speed.timing import BIN


def score(files: Files) -> list[float]:
    return _ranking_values(_call(evalsite.score, files, interval=False))


def interval(files: Files) -> list[float]:
    return _ranking_values(_call(evalsite.score, files))


def f1_interval(files: Files) -> list[float]:
    return _ranking_values(_call(evalsite.score, files, metrics=["f1"]))


def study(files: Files) -> None:
    with tempfile.TemporaryDirectory() as folder:
        _call(evalsite.study, files, out=folder)


def plan(files: Files) -> None:
    _call(evalsite.plan, files, tolerance=0.01).to_dict()


def compare(files: Files) -> None:
    _call(evalsite.compare, files).to_dict()


def card(files: Files) -> None:
    _call(evalsite.card, replace(files, systems=files.systems[:1])).to_dict()


def rank(table: str) -> None:
    evalsite.rank(table, technology="parsing").to_dict()


def command(name: str, files: Files, *options: str) -> list[object]:
    documents = ["--documents", files.documents] if files.documents else []
    return [
        BIN / "evalsite",
        name,
        "--technology",
        files.technology,
        files.gold,
        *files.systems,
        *documents,
        *options,
    ]


def _call(function, files: Files, **options):
    return function(
        files.gold, files.systems, technology=files.technology, documents=files.documents, **options
    )


def _ranking_values(result) -> list[float]:
    return [next(iter(system["metrics"].values()))["value"] for system in result.to_dict()["systems"]]
