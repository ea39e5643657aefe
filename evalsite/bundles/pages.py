"""A bundle's pages as Markdown, with the images that they show as downloads."""

import base64
import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdownify import markdownify

from evalsite.bundles.contents import Bundle
from evalsite.common.errors import InputError, quote

_MARKDOWN = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])
# The address of an image, in its place or in a reference.
_IMAGE = re.compile(r"(?P<start>!\[[^\]\n]*\]\()(?P<address><[^>\n]+>|[^)\n]+?(?= \"|\)))")
_REFERENCE = re.compile(r"(?im)(?P<start>^\[[^\]\n]+\]: *)(?P<address>\S+\.(png|jpe?g|gif|webp))(?!\S)")
_EMBEDDED = re.compile(r"data:image/(?P<kind>png|jpeg|gif|webp);base64,(?P<data>.*)", re.DOTALL)
# Takes a file's name and bytes, and gives the name of its download.
AddImage = Callable[[str, bytes], str]


def read_page(bundle: Bundle, path: str, add_image: AddImage, left_out: list[str]) -> str | None:
    """The page as Markdown, or None if its file is missing."""
    data = bundle.file(path)
    if data is None:
        return None
    text = data.decode("utf-8-sig", errors="replace")
    if "\ufffd" in text:
        left_out.append(f"Characters of {quote(path)} that are not UTF-8.")
    if re.search(r"(?i)<(script|iframe|form|video)\b", text):
        left_out.append(f"Scripts, frames, forms and videos in {quote(path)}.")
    try:
        text = _as_markdown(text, is_html=path.lower().endswith((".html", ".htm")))
    except RecursionError:
        raise InputError("Its HTML nests too deeply.", "Flatten it.", f"{bundle.name}/{path}") from None

    def relink(image: re.Match[str]) -> str:
        address = image["address"].strip("<> ")
        if found := _find_image(bundle, posixpath.dirname(path), unquote(address)):
            return image["start"] + add_image(*found)
        left_out.append(
            f"The image {quote(address)} of {quote(path)}, "
            "which is no PNG, JPEG, GIF or WebP file of the bundle."
        )
        return image[0]

    return _REFERENCE.sub(relink, _IMAGE.sub(relink, text)).strip() + "\n"


def _as_markdown(text: str, *, is_html: bool) -> str:
    """Pages here show no HTML, so Markdown that holds some goes by way of HTML."""
    if not is_html:
        tokens = _MARKDOWN.parse(text)
        inline = chain.from_iterable(token.children or () for token in tokens)
        if not any(token.type.startswith("html_") for token in chain(tokens, inline)):
            return text
        text = _MARKDOWN.render(text)
    text = re.sub(r"(?is)<title>.{0,1000}?</title>", "", text)
    keeping_images = ["td", "th", "a", "p", "h1", "h2", "h3", "h4"]
    return markdownify(
        text, heading_style="ATX", table_infer_header=True, keep_inline_images_in=keeping_images
    )


def _find_image(bundle: Bundle, folder: str, address: str) -> tuple[str, bytes] | None:
    if embedded := _EMBEDDED.fullmatch(address):
        with suppress(ValueError):
            return f"image.{embedded['kind']}", base64.b64decode(embedded["data"])
    # A page must not publish just any file of the bundle, such as the reference data.
    if not re.search(r"(?i)\.(png|jpe?g|gif|webp)$", address):
        return None
    for path in (posixpath.join(folder, address), address.lstrip("/")):
        if (data := bundle.file(path)) is not None:
            return posixpath.basename(path), data
    return None
