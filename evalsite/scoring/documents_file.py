"""The side file that says which document and domain each sentence belongs to."""

import numpy as np
import pyarrow.compute as pc

from evalsite.common import limits
from evalsite.common.arrays import bools, encode, ints, take
from evalsite.common.errors import counted
from evalsite.scoring.corpus import Marks
from evalsite.scoring.files.sources import Source

_FIX = "Give one line for each sentence: `id` or `domain<TAB>id`."


def read_marks(source: Source | None, sentences: int, default: Marks = Marks()) -> Marks:  # noqa: B008
    """The marks in a `documents` file. Without the file, or without domains in it, those of `default`."""
    if source is None:
        return default
    lines = pc.utf8_normalize(pc.ascii_trim_whitespace(source.lines()), "NFC")
    numbers = np.flatnonzero(ints(pc.binary_length(lines))) + 1
    lines = take(lines, numbers - 1)
    if len(lines) != sentences:
        cause = f"It has {counted(len(lines), 'line')}, but the gold has {counted(sentences, 'sentence')}."
        raise source.error(cause, _FIX, numbers[min(sentences, len(lines) - 1)])
    has_domain = bools(pc.match_substring(lines, "\t"))
    if has_domain.any() != has_domain.all():
        line = numbers[np.argmax(has_domain != has_domain[0])]
        raise source.error("Some lines name a domain and some do not.", _FIX, line)
    lines = pc.replace_substring_regex(lines, r" *\t\s*", "\t")
    # Numbered by the whole line, since ids often start again in each domain.
    document, _ = encode(lines)
    if not has_domain[0]:
        return Marks(document, default.domain, default.domains)
    domain, domains = encode(pc.replace_substring_regex(lines, r"\t.*", ""))
    if len(domains) > limits.MAX_LABELS:
        raise source.error(f"It names more than {limits.MAX_LABELS:,} domains.", _FIX)
    return Marks(document, domain, tuple(domains))
