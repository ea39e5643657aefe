"""Numbers and settings as people type them, in an option, a form or a cell."""

import re
import unicodedata

from evalsite.common.errors import InputError, quote

_DECIMAL = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.'’])\d{3}(\1\d{3})*(?:(?!\1)[.,]0+)?")
_MULTIPLES = {"k": 1e3, "m": 1e6}


def read_decimal(text: str, what: str) -> float:
    """With a decimal point or a decimal comma."""
    plain = unicodedata.normalize("NFKC", text).strip().lower().replace("−", "-")
    if not _DECIMAL.fullmatch(plain):
        raise InputError(f"The {what} {quote(text)} is not a number.", "Write the number alone.")
    return float(plain.replace(",", "."))


def read_fraction(text: str, what: str) -> float:
    """A decimal, or a percentage that has its sign."""
    number, percent = text.strip().removesuffix("%"), text.strip().endswith("%")
    return read_decimal(number, what) / (100 if percent else 1)


def read_count(text: str, noun: str, *, whole: bool = True) -> float:
    """With separators between its thousands, or as in 20k and 1.5M. Pages, for one, need not be `whole`."""
    plain, what = "".join(text.lower().split()), f"number of {noun}"
    if plain[-1:] in _MULTIPLES:
        return read_decimal(plain[:-1], what) * _MULTIPLES[plain[-1]]
    if not whole and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", plain):
        cause = f"{quote(text)} {noun} may have a decimal point or a thousands separator."
        raise InputError(cause, f"Round it to whole {noun}, without a separator.")
    grouped = _THOUSANDS.fullmatch(plain)
    return read_decimal(plain.replace(grouped[1], "") if grouped else plain, what)


def split_pairs(text: str) -> dict[str, str]:
    """`name=value` pairs with semicolons or commas between them."""
    pairs: dict[str, str] = {}
    for part in filter(str.strip, re.split(r"[;,](?=\s*[\w-]+\s*=)|;", text)):
        name, equals, value = part.partition("=")
        if not equals:
            raise InputError(f"{quote(part.strip())} has no value.", "Write it as name=value.")
        if plain_name(name) in pairs:
            raise InputError(f"{quote(name.strip())} is given twice.", "Give it once.")
        pairs[plain_name(name)] = value.strip()
    return pairs


def split_settings(text: str) -> dict[str, str]:
    """Pairs within one field, where spaces may part them too."""
    return split_pairs(re.sub(r"\s+(?=[\w-]+\s*=)", ";", text).replace(",;", ";"))


def read_variables(text: str) -> dict[str, float]:
    """As in `tags=4 ttr=0.35`."""
    return {name: read_fraction(value, f"variable {name}") for name, value in split_settings(text).items()}


def plain_name(name: str) -> str:
    """`Error recall` and `error-recall` as `error_recall`."""
    return re.sub(r"[\s-]+", "_", name.strip().lower())
