"""Matches a system's labels to those of a task, and reports the unknown ones, which are scored as wrong."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from evalsite.common.arrays import Ints
from evalsite.common.errors import counted, quote
from evalsite.common.user_values import plain_number
from evalsite.scoring.counts import Counts, Tally

MAX_REPORTED = 5
_NUMERAL = re.compile(r"[-+\d]")


def plain_label(label: str) -> str:
    """One spelling for a label that tools write in several ways: `1.0` is `1`, and `TRUE` is `true`."""
    label = unicodedata.normalize("NFC", label.strip()).replace("\N{NO-BREAK SPACE}", " ")
    if label in ("True", "TRUE", "False", "FALSE"):
        return label.lower()
    return plain_number(label)


def plain_labels(code: Ints, spellings: Sequence[str]) -> tuple[Ints, tuple[str, ...]]:
    """The codes and the labels once each label has one spelling."""
    return merged(code, [plain_label(label) for label in spellings])


def merged(code: Ints, names: Sequence[str]) -> tuple[Ints, tuple[str, ...]]:
    """Codes for names of which some have turned out to be the same."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    if len(numbers) < len(names):
        code = np.array([numbers[name] for name in names], np.int32)[code]
    return code, tuple(numbers)


def is_sorted_by_label(labels: Ints) -> bool:
    """Whether neighbours change label less than half as often as shuffled rows would."""
    if len(labels) < 2:
        return False
    shares = np.bincount(labels) / len(labels)
    return bool(np.mean(labels[1:] != labels[:-1]) < (1 - shares @ shares) / 2)


def match_labels(given: Sequence[str], known: Sequence[str]) -> tuple[Ints, tuple[str, ...]]:
    """The position of each given label among the known labels followed by the unknown, and that list.

    A label in another letter case is the known one, unless either side uses two spellings of it.
    """
    position = {label: index for index, label in enumerate(known)}
    known_spellings = Counter(label.casefold() for label in known)
    given_spellings = Counter(label.casefold() for label in given)
    folded = {label.casefold(): index for label, index in position.items()}
    codes = []
    for label in given:
        key = label.casefold()
        if known_spellings[key] == given_spellings[key] == 1:
            codes.append(folded[key])
        else:
            codes.append(position.setdefault(label, len(position)))
    return np.array(codes, np.int32), tuple(position)


def stray_label_warnings(answers: Tally) -> list[str]:
    """For a gold's owner: labels that occur once, and are a slip of the hand away from one that recurs."""
    times = answers.totals_by_label()
    singles = [label for label in times if times[label] == 1]
    # Where many labels are rare, a near one is no sign of a slip.
    if not singles or len(singles) > max(MAX_REPORTED, len(answers.labels) / 10):
        return []
    from rapidfuzz.distance import OSA

    def is_near(stray: str, label: str) -> bool:
        if stray.casefold() == label.casefold() or _NUMERAL.findall(stray) != _NUMERAL.findall(label):
            return False
        return stray.strip(".,;:!'\"") == label or (len(label) > 3 and OSA.distance(stray, label) == 1)

    warnings = []
    for stray in singles[:100]:
        near = [label for label in times if times[label] > 1 and is_near(stray, label)]
        if near:
            warnings.append(f"The label {quote(stray)} occurs once, and may be a slip for {quote(near[0])}.")
    return warnings[:MAX_REPORTED]


def unknown_label_warnings(counts: Counts, known: Sequence[str]) -> list[str]:
    """Warnings of unknown labels. On a hosted task `known` is what it declares: the gold's are a secret."""
    are_tags = all(label == "O" or label[1:2] == "-" for label in known)
    if are_tags and not counts.predicted_labels.keys() & known:
        # The task declares tags, such as B-PER, and the counts are by type.
        known = [label[2:] for label in known if label != "O"]
    known = [label if label in counts.predicted_labels else plain_label(label) for label in known]
    known = list(dict.fromkeys(known))
    _, labels = match_labels(list(counts.predicted_labels), known)
    unknown = {label: counts.predicted_labels[label] for label in labels[len(known) :]}
    if not known or not unknown:
        return []
    from rapidfuzz import fuzz, process

    warnings = []
    for label in sorted(unknown, key=lambda label: -unknown[label])[:MAX_REPORTED]:
        nearest = process.extract(label, known, scorer=fuzz.ratio, processor=str.casefold, limit=1)[0][0]
        warnings.append(
            f"The label {quote(label)} ({counted(unknown[label], 'time')}) is not one of this task's, "
            f"and is scored as wrong. The nearest is {quote(nearest)}."
        )
    if len(unknown) > MAX_REPORTED:
        warnings.append(f"There are {counted(len(unknown) - MAX_REPORTED, 'more unknown label')}.")
    return warnings
