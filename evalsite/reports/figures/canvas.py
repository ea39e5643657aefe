"""A figure as shapes and text, measured in points from its top left corner."""

import textwrap
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

from evalsite.reports import templating

FORMATS = ("svg", "pdf")
FONT_SIZE = 9
LINE_HEIGHT = 13
MARGIN = 6
INK = "#1b1f2e"
MUTED = "#575e73"
RULE = "#dfe2eb"
ACCENT = "#3546c8"
# The figure comes in as data, so no name in it can be read as Typst's markup.
_PAGE = b"""#set page(width: auto, height: auto, margin: 0pt)
#set document(title: sys.inputs.title, date: none)
#image(bytes(sys.inputs.svg), format: "svg")
"""
Anchor = Literal["start", "middle", "end"]


@dataclass(frozen=True)
class Text:
    """`y` is the middle of its line."""

    x: float
    y: float
    text: str
    anchor: Anchor = "start"
    colour: str = INK
    italic: bool = False


@dataclass(frozen=True)
class Line:
    x1: float
    y1: float
    x2: float
    y2: float
    colour: str = RULE
    width: float = 0.6


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    filled: bool = True


@dataclass(frozen=True)
class Square:
    x: float
    y: float
    side: float
    colour: str


@dataclass
class Figure:
    """Squares lie lowest, then lines, dots and text."""

    title: str
    width: float
    height: float
    squares: list[Square] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    dots: list[Dot] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)

    def add_note(self, note: str) -> None:
        """Below all else, in as many lines as it needs."""
        signs = int((self.width - 2 * MARGIN) / (0.58 * FONT_SIZE))
        for line in textwrap.wrap(note, signs):
            self.texts.append(Text(MARGIN, self.height + LINE_HEIGHT / 2, line, colour=MUTED))
            self.height += LINE_HEIGHT

    def to_svg(self) -> bytes:
        return templating.render(
            "reports/figure.svg", figure=self, font_size=FONT_SIZE, margin=MARGIN, accent=ACCENT
        ).encode()

    def to_pdf(self) -> bytes:
        """One page of the figure's size. Text stays text, in the fonts of this machine, which it embeds."""
        import typst

        return typst.compile(_PAGE, sys_inputs={"svg": self.to_svg().decode(), "title": self.title})

    def to_bytes(self, file_format: str) -> bytes:
        """As one of `FORMATS`."""
        return self.to_pdf() if file_format == "pdf" else self.to_svg()


def text_width(text: str) -> float:
    """A generous guess, since the font is the reader's."""
    ems = 0.0
    for sign in text:
        if unicodedata.east_asian_width(sign) in "WF" or sign in "MWmw@%":
            ems += 1.0
        elif sign.isupper() or not sign.isascii():
            ems += 0.0 if unicodedata.combining(sign) else 0.78
        else:
            ems += 0.38 if sign in " fijlrt.,:;()[]" else 0.64
    return ems * FONT_SIZE
