"""Reads the XML that WMT has used since 2021, and the SGML and XML of the years before."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from xml.parsers import expat

from evalsite.common.errors import quote
from evalsite.scoring.files.sources import Source

SOURCE = "source"
REFERENCE = "reference"
OUTPUT = "output"
_ROLES = {
    **dict.fromkeys(["src", "srcset"], SOURCE),
    **dict.fromkeys(["ref", "refset"], REFERENCE),
    **dict.fromkeys(["hyp", "tstset"], OUTPUT),
    "supplemental": "supplement",
}
_NAMES = ("translator", "system", "refid", "sysid")
_COMMENTS = r"(?s:\s*<!--.*?-->)*+\s*"
_START = re.compile(
    rb"(?i)(?:\xef\xbb\xbf)?"
    + _COMMENTS.encode()
    + rb"<(\?xml|!doctype|(dataset|mteval|(src|ref|tst)set|doc|seg)[\s>])"
)
_SGML_TAG = re.compile(r"(?i)<(/?)((?:src|ref|tst)set|doc|seg)((?:\s[^<>]*)?)>")
_SGML_ATTRIBUTE = re.compile(r"""(?<!\w)(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_ENTITY = re.compile(r"&(amp|lt|gt|quot|apos|#\d{2,7}|#x[\da-fA-F]{2,6});")


@dataclass(frozen=True)
class Segment:
    document: str
    domain: str
    line: int
    text: str


@dataclass
class Version:
    """The source, one translator's references or one system's output. Segments are by document and number."""

    role: str
    name: str
    segments: dict[str, Segment] = field(default_factory=dict)


def is_markup(source: Source) -> bool:
    return bool(_START.match(source.data))


def read_versions(source: Source, *, is_system: bool = False) -> list[Version]:
    collector = _Collector(source)
    text = source.text()
    if _is_xml(text):
        _read_xml(text, collector)
    else:
        _read_sgml(text, collector)
    if not collector.versions:
        raise source.error("The markup has no segments.", "Put each in <seg id=…> and </seg>.", 1)
    versions = list(collector.versions.values())
    if is_system and collector.output_line and all(version.role != OUTPUT for version in versions):
        # The references beside it would be scored in its place.
        fix = "Put each translation in <seg id=…> and </seg>."
        raise source.error("The system's output has no segments.", fix, collector.output_line)
    return versions


def joined_markup(first: Source, second: Source) -> Source:
    texts = [source.text() for source in (first, second)]
    if _is_xml(texts[0]) != _is_xml(texts[1]):
        raise second.error("One gold file is XML and the other SGML.", "Save both in one format.")
    text = "\n".join(re.sub(r"<(\?xml|!DOCTYPE)[^<>]*>", "", each) for each in texts)
    return Source(second.name, (f"<dataset>{text}</dataset>" if _is_xml(texts[0]) else text).encode())


def _is_xml(text: str) -> bool:
    return bool(re.match(rf"{_COMMENTS}<(\?xml|dataset|mteval)", text))


class _Collector:
    """Gathers segments from the tags and the text of either markup."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.versions: dict[tuple[str, str], Version] = {}
        self.role = ""
        self.of_role: Mapping[str, str] = {}
        self.of_document: Mapping[str, str] = {}
        self.documents = 0
        self.output_line = 0
        self.segments_in_part = 0
        # The open segment's attributes, line and text.
        self.open_segment: tuple[Mapping[str, str], int, list[str]] | None = None

    def start(self, tag: str, attributes: Mapping[str, str], line: int) -> None:
        if tag in ("seg", "doc", *_ROLES):
            self.refuse_open_segment()
        if tag == "seg":
            self.segments_in_part += 1
            self.open_segment = (attributes, line, [])
        elif tag == "doc":
            self.documents += 1
            self.of_document = attributes
            self.segments_in_part = 0
        elif tag in _ROLES:
            self.role = _ROLES[tag]
            self.of_role = attributes
            if self.role == OUTPUT:
                self.output_line = self.output_line or line
            self.segments_in_part = 0

    def add_text(self, text: str) -> None:
        if self.open_segment:
            self.open_segment[2].append(text)

    def end(self, tag: str) -> None:
        if tag != "seg" or not self.open_segment:
            return
        attributes, line, pieces = self.open_segment
        self.open_segment = None
        around = {**self.of_document, **self.of_role}
        name = next((around[key] for key in _NAMES if key in around), "")
        version = self.versions.setdefault((self.role, name), Version(self.role, name))
        document = self.of_document.get("docid") or self.of_document.get("id") or str(self.documents or "")
        key = f"{document}#{attributes.get('id', self.segments_in_part)}"
        if key in version.segments:
            raise self.source.error(f"The segment {quote(key)} is repeated.", "Give each once.", line)
        domain = self.of_document.get("domain") or self.of_document.get("genre", "")
        version.segments[key] = Segment(document, domain, line, "".join(pieces))

    def refuse_open_segment(self) -> None:
        if self.open_segment:
            raise self.source.error(
                "The segment does not end.", "Close it with </seg>.", self.open_segment[1]
            )


def _read_xml(text: str, collector: _Collector) -> None:
    parser = expat.ParserCreate()

    def refuse_declarations(_name: str, _system: str | None, _public: str | None, has_own: bool) -> None:
        if has_own:
            fix = "Remove the DOCTYPE, and write the text out."
            raise collector.source.error(
                "The XML has declarations of its own.", fix, parser.CurrentLineNumber
            )

    parser.StartElementHandler = lambda tag, attributes: collector.start(
        tag.lower(), attributes, parser.CurrentLineNumber
    )
    parser.EndElementHandler = lambda tag: collector.end(tag.lower())
    parser.CharacterDataHandler = collector.add_text
    parser.StartDoctypeDeclHandler = refuse_declarations
    # A declaration must come first, and blank lines above it keep their count below it.
    blank = text[: len(text) - len(text.lstrip())]
    try:
        parser.Parse(text.lstrip().replace(">", f">{blank}", 1), True)
    except expat.ExpatError as error:
        cause = f"The XML is damaged: {expat.ErrorString(error.code)}."
        raise collector.source.error(
            cause, "Close every tag, and write & as &amp; and < as &lt;.", error.lineno
        ) from None


def _read_sgml(text: str, collector: _Collector) -> None:
    """These files leave & and < bare in their text, so only their own tags count as markup."""
    position = 0
    line = 1
    for tag in _SGML_TAG.finditer(text):
        between = text[position : tag.start()]
        collector.add_text(_ENTITY.sub(lambda entity: html.unescape(entity[0]), between))
        line += between.count("\n")
        if tag[1]:
            collector.end(tag[2].lower())
        else:
            attributes = {key.lower(): "".join(value) for key, *value in _SGML_ATTRIBUTE.findall(tag[3])}
            collector.start(tag[2].lower(), attributes, line)
        line += tag[0].count("\n")
        position = tag.end()
    collector.refuse_open_segment()
