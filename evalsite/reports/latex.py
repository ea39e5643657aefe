"""Writes a LaTeX document whose tables can be copied into a paper. Text in it stays text."""

import re
from collections.abc import Sequence
from itertools import chain

from evalsite.reports.figures.canvas import text_width

WRAPPED = r">{\raggedright\arraybackslash}p{26mm}"
# What fits into that column, as `text_width` measures it.
_WIDEST_WORD = 80
_BOLDER = 1.15
_BREAK = r"\allowbreak{}"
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
  \newcommand{\orcode}[2]{%
    \ifcsname u8:\detokenize{#1}\endcsname\else\DeclareUnicodeCharacter{#2}{[U+#2]\allowbreak}\fi}
"""


class Italic(str):
    """A cell that is set in italics."""


class Bold(str):
    """A cell that is set in bold."""


def escape(text: str) -> str:
    """A word that is too wide for a `WRAPPED` column gets places where it may break."""
    printable = "".join(sign for sign in " ".join(text.split()) if sign.isprintable())
    escaped = " ".join(_BREAK.join(map(_escape_piece, _pieces(word))) for word in printable.split(" "))
    if isinstance(text, Bold):
        return rf"\textbf{{{escaped}}}"
    return rf"\textit{{{escaped}}}" if isinstance(text, Italic) else escaped


def _escape_piece(piece: str) -> str:
    escaped = "".join(_SPECIAL.get(sign, sign) for sign in piece)
    # Doubled, these would merge into one other sign.
    return re.sub(r"([',])(?=\1)|[-–](?=[-–])", r"\g<0>{}", escaped).replace("–", "--")


def _pieces(word: str) -> list[str]:
    """It parts after punctuation, and a stretch that is still too wide every few signs."""
    if text_width(word) <= _WIDEST_WORD:
        return [word]
    pieces = []
    for stretch in re.findall(r"[^_/.:+|-]*[_/.:+|-]|.+", word):
        pieces += [stretch] if text_width(stretch) <= _WIDEST_WORD else re.findall(".{1,4}", stretch)
    return pieces


def table(
    caption: str, header: Sequence[str], alignment: Sequence[str], groups: Sequence[Sequence[Sequence[str]]]
) -> str:
    """A rule parts each group of rows from the next."""
    titles = " & ".join(map(escape, header))
    lines = [
        r"{\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\begin{{longtable}}{{{''.join(alignment)}}}",
        _sizing_row(alignment, [header, *chain.from_iterable(groups)]),
        rf"\caption{{{escape(caption)}}}\\",
        rf"\toprule {titles}\\ \midrule\endfirsthead",
        rf"\toprule {titles}\\ \midrule\endhead",
        r"\bottomrule\endfoot",
    ]
    for number, rows in enumerate(groups):
        if number and rows:
            lines.append(r"\midrule")
        lines += map(_row, rows)
    lines.append(r"\end{longtable}}")
    return "\n".join(lines)


def _row(cells: Sequence[str]) -> str:
    row = " & ".join(map(escape, cells)) + r" \\"
    # The line break or the rule before it would take either sign for its own option.
    return "{}" + row if row.startswith(("[", "*")) else row


def _sizing_row(alignment: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """It is not printed. Without it, the headings would line up with the columns only in a second run."""
    cells = []
    for kind, column in zip(alignment, zip(*rows, strict=True), strict=True):
        widest = max(column, key=lambda cell: text_width(cell) * (_BOLDER if isinstance(cell, Bold) else 1))
        cells.append("" if kind == WRAPPED else escape(widest))
    return " & ".join(cells) + r"\kill"


def document(*tables: str) -> bytes:
    body = "\n\n".join(tables)
    preamble = _PREAMBLE
    for sign in sorted(set(body)):
        if not sign.isascii():
            preamble += f"  \\orcode{{{sign}}}{{{ord(sign):04X}}}\n"
    return f"{preamble}\\fi\n\\begin{{document}}\n{body}\n\\end{{document}}\n".encode()
