"""Tells from a file's name which track it is for."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from evalsite.scoring.files.archives import SUFFIX
from evalsite.task_file.patterns import TRACK


def tracks_named(path: str, slugs: Sequence[str], pattern: str = "") -> list[str]:
    """More than one is an ambiguous name."""
    if pattern:
        return [slug for slug in slugs if _fits(path, pattern.replace(TRACK, slug))]
    *folders, name = path.split("/")
    name = SUFFIX.sub("", name)
    in_name = _slugs_in([name], slugs)
    if not in_name:
        return _slugs_in(folders, slugs)
    # A folder that is named for another track contradicts the file. `en/en_ewt.txt` does not.
    folder_words = [_words(folder) for folder in folders]
    others = [slug for slug in slugs if _words(slug) in folder_words and not _slugs_in([name], [slug])]
    return [slug for slug in slugs if slug in in_name or slug in others]


def _slugs_in(names: Sequence[str], slugs: Sequence[str]) -> list[str]:
    """A slug that stands only within a longer one does not count, as `en` in `en_ewt`."""
    found = set()
    for words in map(_words, names):
        spans = {}
        for slug in slugs:
            own = _words(slug)
            for start in range(len(words)):
                if own and words[start : start + len(own)] == own:
                    spans[slug, start] = set(range(start, start + len(own)))
        for (slug, _), span in spans.items():
            if not any(span < other for other in spans.values()):
                found.add(slug)
    return [slug for slug in slugs if slug in found]


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def _fits(path: str, pattern: str) -> bool:
    """The pattern is for the end of the path, and a file may be packed."""
    parts = _plain(pattern).split("/")
    for form in (path, SUFFIX.sub("", path)):
        own = _plain(form).split("/")[-len(parts) :]
        if len(own) == len(parts) and all(map(fnmatchcase, own, parts)):
            return True
    return False


def _plain(name: str) -> str:
    return name.casefold().replace("_", "-")
