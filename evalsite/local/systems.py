"""Tells one system's values from a collection of systems, and gives each system its name."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from evalsite.common.errors import InputError, quote
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.files.memory import is_list, is_table
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technology import Technology

_FOLDER_OR_EXTENSION = re.compile(r"\S[/\\]\S|\.[A-Za-z]\w*$")
_DATA_FILE = re.compile(r"(?i)\.(txt|[ct]sv|jsonl?|conllu?|m2|xlsx|xml|sgm|zip|gz|bz2|xz|tar|tgz)$")


def name_systems(systems: Any, gold: Any, corpus: Corpus, technology: Technology[Any]) -> dict[str, Any]:
    is_one = _is_one_system(systems, gold, corpus, technology)
    if isinstance(systems, Mapping) and not is_one:
        named = {str(name): as_reusable(data) for name, data in systems.items()}
    else:
        listed = [systems] if is_one else list(map(as_reusable, systems))
        named = dict(zip(_names(listed), listed, strict=True))
    if not named:
        raise InputError("There is no system to score.", "Give at least one system file.")
    return named


def as_reusable(data: Any) -> Any:
    """An iterator can be read only once."""
    return list(data) if isinstance(data, Iterator) else data


def is_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike | Source)


def _depth(data: Any, *, cells: bool) -> int:
    """How deeply values nest. With `cells`, a tuple is one token's line."""
    if not is_list(data):
        return 0
    if is_table(data):
        return 1
    first = next((item for item in data if not is_list(item) or len(item)), None)
    if cells and isinstance(first, tuple):
        return 1
    return 1 + _depth(first, cells=cells)


def _is_one_system(systems: Any, gold: Any, corpus: Corpus, technology: Technology[Any]) -> bool:
    """Whether this is one system's values, and no collection of systems."""
    if not is_list(systems) or hasattr(systems, "columns"):
        return True
    items = list(systems.values() if isinstance(systems, Mapping) else systems)
    if not items or (is_file(items[0]) and not isinstance(items[0], str)):
        return False
    if isinstance(items[0], str):
        return not _are_paths(items, gold, corpus)
    filled = next((item for item in items if is_list(item) and len(item)), None)
    if filled is not None and not hasattr(filled, "columns"):
        is_one_record = technology.is_one_record(filled)
        if is_one_record is not None:
            return is_one_record
    usual_depth = technology.memory_depth
    if usual_depth == 1 and _is_a_list_for_each_row(items, corpus):
        return True
    if isinstance(systems, Mapping):
        return not is_list(items[0])
    cells = usual_depth > 1
    depth_of_one = usual_depth if is_file(gold) else _depth(gold, cells=cells)
    return _depth(items, cells=cells) <= depth_of_one


def _is_a_list_for_each_row(items: Sequence[Any], corpus: Corpus) -> bool:
    """Such as a row's labels or probabilities. Systems would each have a value for every row."""
    if len(items) != corpus.sentences:
        return False
    return any(is_list(item) and len(item) != corpus.sentences for item in items)


def _are_paths(items: Sequence[Any], gold: Any, corpus: Corpus) -> bool:
    """Whether texts name files, and are no labels or segments. What is on the disk plays no part."""
    if any("\t" in str(item) for item in items[:100]):
        return False
    texts = set(map(str, items))
    has_labels = not texts.isdisjoint(corpus.labels)
    if len(items) in (corpus.sentences, corpus.tokens.sum()):
        return not has_labels and len(texts) == len(items) and _name_files(texts, corpus)
    if len(texts) < len(items) / 2:
        # Labels recur, and a wrong number of them has its own message.
        return False
    if is_file(gold):
        return True
    if has_labels:
        return False
    return any(map(os.path.isabs, texts)) or all(map(_FOLDER_OR_EXTENSION.search, texts))


def _name_files(texts: set[str], corpus: Corpus) -> bool:
    """For distinct texts that are as many as the gold's answers, and so could be either."""
    # Segments are free text, which may start with a slash. So may labels, as `/person/artist` does.
    has_plain_labels = bool(corpus.labels) and not any(map(os.path.isabs, corpus.labels))
    if has_plain_labels and any(map(os.path.isabs, texts)):
        return True
    for text in texts:
        may_be_a_segment = " " in text and not Path(text).is_absolute()
        if may_be_a_segment or not _FOLDER_OR_EXTENSION.search(text):
            return False
    if all(map(_DATA_FILE.search, texts)):
        return True
    if any(map(_FOLDER_OR_EXTENSION.search, corpus.labels)):
        return False
    if len(texts) == 1 or all(map(os.path.isabs, texts)):
        return True
    cause = f"Texts such as {quote(min(texts))} may be the names of files, or the answers of one system."
    raise InputError(cause, 'Give files as pathlib.Path, or answers under a name, as in {"mine": [...]}.')


def _names(systems: Sequence[Any]) -> list[str]:
    """File stems. Where two are the same, the folder or else a number tells them apart."""
    files = []
    for number, data in enumerate(systems, 1):
        if isinstance(data, Source):
            files.append(data)
        elif is_file(data):
            files.append(Source(os.fspath(data), b""))
        else:
            files.append(Source(f"system{number}", b""))
    stems = Counter(file.stem for file in files)
    names: list[str] = []
    for file in files:
        name = file.stem
        if stems[name] > 1:
            # A folder's name may be any bytes, and this one goes into JSON.
            folder = os.fsencode(Path(file.name).parent.name).decode(errors="replace")
            name = Path(folder, name).as_posix()
        if name in names:
            name += f" ({len(names) + 1})"
        names.append(name)
    return names
