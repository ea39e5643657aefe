"""A leaderboard as a LaTeX document whose one table can be copied into a paper."""

import re

from tasks.services.leaderboards.standings import Column, Row, Standings

# Beside the ranking metric. More would not fit a page; the CSV has them all.
OTHER_COLUMNS = 3
_RANGES = "A system may truly have any rank in its range, and those of one group cannot be told apart."
_SPECIAL = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=15mm]{geometry}
\usepackage{array,booktabs,iftex,longtable}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  % pdfLaTeX stops at a character that its fonts lack, so such a one prints as its code.
  \newcommand{\orcode}[2]{\ifcsname u8:\detokenize{#1}\endcsname\else\DeclareUnicodeCharacter{#2}{[U+#2]}\fi}
"""


def escape(text: str) -> str:
    escaped = "".join(_SPECIAL.get(sign, sign) for sign in " ".join(text.split()) if sign.isprintable())
    # Doubled, these would merge into one other sign.
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)


def to_latex(standings: Standings, title: str) -> bytes:
    table = _table(standings, title)
    fallbacks = [
        f"  \\orcode{{{sign}}}{{{ord(sign):04X}}}\n" for sign in sorted(set(table)) if not sign.isascii()
    ]
    return "".join([_PREAMBLE, *fallbacks, "\\fi\n\\begin{document}\n", table, "\\end{document}\n"]).encode()


def _table(standings: Standings, title: str) -> str:
    ranking = standings.column(standings.ranking_metric)
    others = [column for column in standings.columns if column != ranking][:OTHER_COLUMNS]
    # The overall ranking has no ranges of ranks.
    places = ["Rank", "Range", "Group"] if standings.track else ["Rank"]
    titles = [escape(column.title) for column in (ranking, *others)]
    heads = [*places, "Team", "System", titles[0], r"95\% interval", "Reliable", *titles[1:]]
    caption = [
        f"{title}: {standings.track_title}, {standings.phase_title}.",
        f"A score is reliable where half of its interval is at most {ranking.shown_tolerance}.",
        *([_RANGES] if standings.track else []),
        *standings.notes,
    ]

    def line(row: Row) -> str:
        return " & ".join([*_places(row)[: len(places)], *_cells(row, ranking, others)]) + r" \\"

    names = r">{\raggedright\arraybackslash}p{26mm}" * 2
    lines = [
        r"{\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\begin{{longtable}}{{{'c' * len(places)}{names}rcc{'r' * len(others)}}}",
        rf"\caption{{{escape(' '.join(caption))}}}\\",
        *(rf"\toprule {' & '.join(heads)}\\ \midrule\{end}" for end in ("endfirsthead", "endhead")),
        r"\bottomrule\endfoot",
        *map(line, standings.rows),
        *([r"\midrule"] if standings.contrastive else []),
        *map(line, standings.contrastive),
        r"\end{longtable}}",
    ]
    return "\n".join(lines) + "\n"


def _places(row: Row) -> list[str]:
    ranks = dict.fromkeys(str(rank) for rank in (row.best_rank, row.worst_rank) if rank)
    return [str(row.rank or "--"), "--".join(ranks), str(row.group or "")]


def _cells(row: Row, ranking: Column, others: list[Column]) -> list[str]:
    score = row.metrics[ranking.key]
    return [
        # In italics, so that a team of that name cannot pass for one.
        r"\textit{Baseline}" if row.baseline else escape(row.team),
        escape(row.name + ("" if row.rank else " (contrastive)")),
        ranking.display(score["value"]),
        f"[{ranking.display(score['low'])}, {ranking.display(score['high'])}]",
        "yes" if score["reliable"] else "no",
        *(column.display(row.metrics[column.key]["value"]) for column in others),
    ]
