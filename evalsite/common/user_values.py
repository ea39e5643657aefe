"""Numbers and settings as people type them, in an option, a form or a cell."""

import re
import unicodedata
from decimal import Decimal

from evalsite.common.errors import InputError, quote
from evalsite.common.scales import Scale

# A number, or text that is read once it is known what it measures.
Typed = float | str

# These two patterns also run in Arrow, on whole columns.
DECIMAL = r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE](-\d{1,3}|\+?\d{1,2}))?"
WHOLE_NUMBER = r"^(-?(?:0|[1-9][0-9]*))(?:\.0+|,00?)$"
# As spreadsheets, numpy.savetxt and SVM tools write numbers. `007` and `2e5` are names.
_WRITTEN_BY_A_TOOL = re.compile(r"[-+]?(0|[1-9][0-9]{0,20})([.,][0-9]{1,30})?([eE][-+][01]?[0-9])?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.'’])\d{3}(\1\d{3})*(?:(?!\1)[.,]0+)?")
# With this many and the largest exponent, a number is still finite.
_MAX_DIGITS = 200
_SPACED_THOUSANDS = re.compile(r"[1-9]\d{0,2}( \d{3})+([.,]\d+)?")
# `1,500k` and `1.500k` are a million and a half to some, and 1,500 to others. `500.000` is 500 to a
# program that writes three decimals.
_UNCLEAR_COUNT = re.compile(r"[1-9]\d{0,2}([.,]\d{3} ?[km]|\.000)")
_UNCLEAR_COMMA = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
# Unclear only in a count that need not be whole.
_UNCLEAR_PART = re.compile(r"[1-9]\d{0,2}[.,](?!000)\d{3}")
_MULTIPLES = {"k": 1e3, "m": 1e6}


def read_decimal(text: str, what: str) -> float:
    """A number with a decimal point or a decimal comma."""
    plain = unicodedata.normalize("NFKC", text).strip().lower().replace("−", "-")
    if not re.fullmatch(DECIMAL, plain) or len(plain) > _MAX_DIGITS:
        raise InputError(f"The {what} {quote(text)} is not a number.", "Write the number alone.")
    return float(plain.replace(",", "."))


def read_fraction(text: str, what: str) -> float:
    """A decimal of any size, or a percentage that has its sign."""
    text = text.strip()
    if _UNCLEAR_COMMA.fullmatch(text.rstrip("% ")):
        fix = "Write it without a thousands separator, and with a point before any decimals."
        raise _unclear_separator(text, what, fix)
    if text.endswith("%"):
        return read_decimal(text[:-1], what) / 100
    return read_decimal(text, what)


def read_on_scale(text: str, what: str, scale: Scale) -> float:
    """A figure in a metric's units. Only some metrics are ever written as percentages."""
    text = text.strip()
    number = text.removesuffix("%")
    if number == text:
        return read_decimal(text, what) if scale.is_bounded else read_fraction(text, what)
    if _holds_fractions(scale):
        return read_decimal(number, what) / 100
    if scale.bounds == (0, 100):
        return read_decimal(number, what)
    cause = f"The {what} {quote(text)} is a percentage, and this metric is not one."
    raise InputError(cause, "Write it in the metric's own units.")


def _holds_fractions(scale: Scale) -> bool:
    return scale.percent or scale.bounds[1] == 1


def read_score(text: str, title: str, scale: Scale) -> float:
    """A score of the metric with this title. A proportion or a correlation above 1 is a percentage."""
    value = read_on_scale(text, "score", scale)
    if "%" in text or not _holds_fractions(scale):
        return value
    if scale.percent and not scale.is_bounded and value > 1:
        cause = f"{title} can exceed 100%, so {quote(text)} may be a fraction or a percentage."
        raise InputError(cause, "Write it with %, as in 8.3% or 120%.")
    lowest, highest = scale.bounds
    if abs(value) > max(-lowest, highest):
        value /= 100
        if not lowest <= value <= highest:
            raise InputError(f"{title} cannot be {quote(text)}.", "Write it as in 0.912, 91.2 or 91.2%.")
    return value


def read_count(text: str, noun: str, *, whole: bool = True) -> float:
    """A count such as 20,000, 20k or 1.5M. One of pages, for instance, need not be `whole`."""
    plain = " ".join(text.lower().split())
    what = f"number of {noun}"
    if _UNCLEAR_COUNT.fullmatch(plain):
        raise _unclear_separator(text, what, "Write it in digits alone, as in 20000.")
    if plain[-1:] in _MULTIPLES:
        # Rounded, or 1.1k would not be whole.
        return round(read_decimal(plain[:-1], what) * _MULTIPLES[plain[-1]], 6)
    if _SPACED_THOUSANDS.fullmatch(plain):
        return read_decimal(plain.replace(" ", ""), what)
    if not whole and _UNCLEAR_PART.fullmatch(plain):
        cause = f"{quote(text)} {noun} may have a decimal point or a thousands separator."
        raise InputError(cause, f"Round it to whole {noun}, without a separator.")
    grouped = _THOUSANDS.fullmatch(plain)
    return read_decimal(plain.replace(grouped[1], "") if grouped else plain, what)


def read_whole_count(text: str, noun: str) -> int:
    count = read_count(text, noun)
    if not count.is_integer():
        raise InputError(f"The number of {noun} {quote(text)} is not whole.", "Write one such as 500 or 20k.")
    return int(count)


def _unclear_separator(text: str, what: str, fix: str) -> InputError:
    cause = f"The {what} {quote(text)} may have a decimal mark or a thousands separator."
    return InputError(cause, fix)


def plain_number(name: str) -> str:
    """A name that is a whole number in one spelling, so that `1.0` and `+1` are `1`. Others stay."""
    if _WRITTEN_BY_A_TOOL.fullmatch(name) and not name.endswith(",000"):
        number = Decimal(name.replace(",", "."))
        if number == int(number):
            return str(int(number))
    return name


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
    """Named numbers, as in `tags=4 ttr=0.35`."""
    return {name: read_fraction(value, f"variable {name}") for name, value in split_settings(text).items()}


def plain_name(name: str) -> str:
    """`Error recall` and `error-recall` as `error_recall`."""
    return re.sub(r"[\s-]+", "_", name.strip().lower())
