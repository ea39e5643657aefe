"""Lets an organiser's Markdown show or link a download by its name, as in `![](logo.png)`."""

from collections.abc import Sequence
from urllib.parse import unquote

from django.urls import reverse
from markdown_it.token import Token

from tasks.models import Task

_ADDRESS = {"image": "src", "link_open": "href"}


def link_downloads(tokens: Sequence[Token], task: Task) -> None:
    """The download's own address decides who gets the file."""
    linking = [child for token in tokens for child in token.children or () if child.type in _ADDRESS]
    if not linking:
        return
    ids = dict(task.downloads.values_list("file__name", "id"))
    for token in linking:
        attribute = _ADDRESS[token.type]
        name = unquote(str(token.attrs[attribute]))
        if name in ids:
            token.attrs[attribute] = reverse("download", args=[task.slug, ids[name]])
