"""Documents and domains from the comments of a column file."""

import numpy as np
import pyarrow.compute as pc

from evalsite.common.arrays import Ints, Strings, are_empty, distinct, encode, matches, take
from evalsite.scoring.corpus import Marks

DOCUMENT_START = "-DOCSTART-"
NO_DOMAIN = "(none)"
_DOCUMENT = r"(?i)^# *(newdoc([ _]id)?|doc(ument)?[ _]?id) *(=\s*|$)"
_DOMAIN = r"(?i)^# *(domain|(meta::)?genre) *=\s*"


def marks_from_comments(comments: Strings, code: Ints, positions: Ints, first_tokens: Ints) -> Marks:
    """Each sentence's document and domain. A mark holds until the next one.

    `code` gives each comment's text, and `positions` the token that follows it.
    """

    def in_force(pattern: str) -> tuple[Ints, Strings]:
        """For each sentence, how many such marks came before it; and what each mark says."""
        chosen = matches(comments, pattern)[code] & (positions <= first_tokens[-1])
        values = pc.replace_substring_regex(take(comments, code[chosen]), pattern, "")
        return np.searchsorted(positions[chosen], first_tokens, "right"), pc.utf8_normalize(values, "NFC")

    document = None
    domain = None
    domains: list[str] = []
    mark, names = in_force(_DOMAIN)
    if len(names):
        name, domains = encode(names)
        domains.append(NO_DOMAIN)
        used, domain = np.unique(np.append([len(domains) - 1], name)[mark], return_inverse=True)
        domains = [domains[index] for index in used]
    mark, ids = in_force(f"{_DOCUMENT}|^{DOCUMENT_START}.*")
    if len(ids):
        # Marks with one id are one document; each mark without an id is its own.
        id_code, _ = distinct(ids)
        has_id = ~are_empty(ids)
        identity = np.where(has_id, id_code, len(ids) + np.arange(len(ids)))
        _, document = np.unique(np.append([-1], identity)[mark], return_inverse=True)
    return Marks(document, domain, tuple(domains))
