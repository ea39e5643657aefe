"""A paragraph that says how one leaderboard's figures were made, with its citations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import evalsite
from evalsite.reports.latex import escape
from tasks.services.leaderboards.standings import Standings

_CITATION = re.compile(r"\0(\w+)\0")


@dataclass(frozen=True)
class Work:
    # As the text cites it.
    cited: str
    # BibTeX's type and fields. The author, the year and the title come first.
    kind: str
    fields: dict[str, str]


_WORKS = {
    "eiselen2013": Work(
        "Eiselen, 2013",
        "phdthesis",
        {
            "author": "Eiselen, E. R.",
            "year": "2013",
            "title": "Establishing the reliability of natural language processing evaluation through linear "
            "regression modelling",
            "school": "North-West University",
        },
    ),
    "efron1982": Work(
        "Efron, 1982",
        "book",
        {
            "author": "Efron, B.",
            "year": "1982",
            "title": "The jackknife, the bootstrap and other resampling plans",
            "publisher": "SIAM",
        },
    ),
    "zou2008": Work(
        "Zou and Donner, 2008",
        "article",
        {
            "author": "Zou, G. Y. and Donner, A.",
            "year": "2008",
            "title": "Construction of confidence limits about effect measures: a general approach",
            "journal": "Statistics in Medicine",
            "volume": "27",
            "pages": "1693--1702",
        },
    ),
    "holm1979": Work(
        "Holm, 1979",
        "article",
        {
            "author": "Holm, S.",
            "year": "1979",
            "title": "A simple sequentially rejective multiple test procedure",
            "journal": "Scandinavian Journal of Statistics",
            "volume": "6",
            "pages": "65--70",
        },
    ),
    "mogstad2024": Work(
        "Mogstad et al., 2024",
        "article",
        {
            "author": "Mogstad, M. and Romano, J. P. and Shaikh, A. M. and Wilhelm, D.",
            "year": "2024",
            "title": "Inference for ranks with applications to mobility across neighbourhoods and academic "
            "achievement across countries",
            "journal": "The Review of Economic Studies",
            "volume": "91",
            "pages": "476--518",
        },
    ),
}


def describe_method(standings: Standings, file_format: str, *, jointly: bool = False) -> bytes:
    """The paragraph as `txt` with its references or as `tex` for natbib, or the cited works as `bib`."""
    # Words and the keys of works take turns.
    pieces = _CITATION.split(" ".join(_sentences(standings, jointly)))
    keys = sorted(set(pieces[1::2]))
    if file_format == "bib":
        return "\n".join(_bibtex(key) for key in keys).encode()
    if file_format == "tex":
        # Escaping strips the space that follows a citation.
        pieces[::2] = [
            f" {escape(words)}" if words.startswith(" ") else escape(words) for words in pieces[::2]
        ]
        pieces[1::2] = [rf"~\citep{{{key}}}" for key in pieces[1::2]]
        return f"{''.join(pieces)}\n".encode()
    pieces[1::2] = [f" ({_WORKS[key].cited})" for key in pieces[1::2]]
    references = "\n".join(_reference(_WORKS[key]) for key in keys)
    return f"{''.join(pieces)}\n\n{references}\n".encode()


def _sentences(standings: Standings, jointly: bool) -> Iterator[str]:
    ranking = standings.ranking
    yield f"Systems were scored with evalsite {evalsite.__version__}."
    yield standings.rule or f"They are ranked by {ranking.title} ({ranking.signature})."
    if standings.part != "whole":
        yield f"The scores are from the {standings.part} part of the test set."
    keys = [ranking.key] if standings.track else [column.key for column in standings.columns[1:]]
    methods = {row.metrics[key]["method"] for row in standings.rows for key in keys}
    sources = {
        "model": f"a regression model of how scores vary between parts of the test set{_cite('eiselen2013')}",
        "jackknife": f"the jackknife over documents{_cite('efron1982')}",
        "counts": "the counts themselves, where there are too few for more",
    }
    if used := [source for method, source in sources.items() if method in methods]:
        whose = "Each score's" if standings.track else "In each track, a score's"
        yield f"{whose} 95% interval comes from {', or else from '.join(used)}."
    if not standings.track:
        yield (
            f"The overall interval combines those of the tracks{_cite('zou2008')}, "
            "and allows for tracks that share their text."
        )
    yield f"A score is called reliable if it is known to within ±{ranking.shown_tolerance}."
    if standings.paired:
        yield "Differences between systems are paired over the documents of the test set."
    else:
        yield "The test set was still in use, so some differences are judged with extra caution."
    if jointly:
        yield f"The ranges of ranks hold all together at 95%, by Holm's correction{_cite('holm1979')}."
    else:
        yield (
            f"Each system's range holds its true rank with 95% confidence{_cite('mogstad2024')}, by Holm's "
            f"correction over its comparisons with all others{_cite('holm1979')}."
        )


def _cite(key: str) -> str:
    """No stored text holds this sign, so none can pass for a citation."""
    return f"\0{key}\0"


def _reference(work: Work) -> str:
    author, year, title, *place = work.fields.values()
    author = author.replace(" and ", ", ", author.count(" and ") - 1)
    return f"{author} ({year}). {title}. {', '.join(place).replace('--', '–')}."


def _bibtex(key: str) -> str:
    work = _WORKS[key]
    fields = "".join(f"  {name} = {{{value}}},\n" for name, value in work.fields.items())
    return f"@{work.kind}{{{key},\n{fields}}}\n"
