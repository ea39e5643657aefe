"""Writes a LaTeX document whose one table can be copied into a paper. Text in it stays text."""

import re
from collections.abc import Sequence

WRAPPED = r">{\raggedright\arraybackslash}p{26mm}"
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


class Italic(str):
    """A cell that is set in italics."""


def escape(text: str) -> str:
    escaped = "".join(_SPECIAL.get(sign, sign) for sign in " ".join(text.split()) if sign.isprintable())
    # Doubled, these would merge into one other sign.
    escaped = re.sub(r"([',])(?=\1)|[-–](?=[-–])", r"\g<0>{}", escaped).replace("–", "--")
    return rf"\textit{{{escaped}}}" if isinstance(text, Italic) else escaped


def to_latex(
    caption: str, header: Sequence[str], alignment: str, groups: Sequence[Sequence[Sequence[str]]]
) -> bytes:
    """A rule parts each group of rows from the next."""
    titles = " & ".join(map(escape, header))
    lines = [
        r"{\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\begin{{longtable}}{{{alignment}}}",
        rf"\caption{{{escape(caption)}}}\\",
        rf"\toprule {titles}\\ \midrule\endfirsthead",
        rf"\toprule {titles}\\ \midrule\endhead",
        r"\bottomrule\endfoot",
    ]
    for number, rows in enumerate(groups):
        if number and rows:
            lines.append(r"\midrule")
        lines += [" & ".join(map(escape, row)) + r" \\" for row in rows]
    lines.append(r"\end{longtable}}")
    table = "\n".join(lines)
    document = _PREAMBLE
    for sign in sorted(set(table)):
        if not sign.isascii():
            document += f"  \\orcode{{{sign}}}{{{ord(sign):04X}}}\n"
    return f"{document}\\fi\n\\begin{{document}}\n{table}\n\\end{{document}}\n".encode()
