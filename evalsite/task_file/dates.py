"""Time zones and moments, as people write them."""

import re
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser, tz

from evalsite.common.errors import InputError, quote

AOE = timezone(timedelta(hours=-12), "AoE")
_AOE = r"AoE|Anywhere on Earth"
_OFFSET = r"(?:UTC|GMT)\s*([+−–-])\s*(\d{1,2})(?::?([0-5]\d))?(?![.:]?\d)"
_REGION = r"[a-z]{2,}(?:/[a-z][\w+-]*)+"
# dateutil reads "UTC-12" as twelve hours ahead, so named zones are taken out before it sees the text.
_NAMED_ZONE = re.compile(rf"(?<![a-z])(?:{_AOE}|{_OFFSET}|{_REGION})", re.IGNORECASE)
# It turns the sign round after any other name too, as in "CET+1". The month of "15-MAR-2027" is no such name.
_OFFSET_AFTER_NAME = re.compile(r"(?<![A-Za-z-])(?![AP]M)[A-Z]{1,5}\s*[+-]\d")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})([./ -]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
_FIX = "Write it as 2027-03-15 or 2027-03-15 23:59."
_ZONE_FIX = "Use AoE, UTC, an offset such as UTC+2, or a name such as Europe/Berlin."
_YEARS = range(1970, 3000)


def read_zone(name: str) -> tzinfo:
    """`str` of the result is the zone's usual name."""
    name = name.strip()
    if re.fullmatch(_AOE, name, re.IGNORECASE):
        return AOE
    if name.upper() == "UTC":
        return UTC
    if (offset := re.fullmatch(_OFFSET, name, re.IGNORECASE)) and int(offset[2]) <= 14:
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(ahead if offset[1] == "+" else -ahead)
    if key := _zone_keys().get(name.lower().replace(" ", "_")):
        return ZoneInfo(key)
    raise InputError(f"There is no time zone {quote(name)}.", _ZONE_FIX)


def read_moment(value: str | datetime, zone: tzinfo, *, deadline: bool) -> datetime:
    """A moment in `zone`, unless it names its own. A deadline takes in all of a bare day, and of 23:59."""
    moment = value if isinstance(value, datetime) else _parse(value.strip(), deadline)
    if moment.year not in _YEARS:
        raise InputError(f"The year {moment.year} is out of range.", _FIX)
    if moment.tzinfo is None:
        # Where the clocks go back, a deadline is the later of the two moments.
        moment = moment.replace(tzinfo=zone, fold=deadline)
    if not tz.datetime_exists(moment):
        cause = f"The clocks skip {moment:%Y-%m-%d %H:%M} in {moment.tzinfo}."
        raise InputError(cause, "Choose another time.")
    if deadline and (moment.hour, moment.minute) == (23, 59):
        moment = moment.replace(second=59, microsecond=999_999)
    return moment.astimezone(UTC)


def show_moment(moment: datetime, zone: tzinfo) -> str:
    """The moment in a form that `read_moment` reads back."""
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M} {zone}"


def _parse(written: str, deadline: bool) -> datetime:
    if len(written) > 100:
        raise InputError(f"{quote(written)} is not a date.", _FIX)
    zones = [read_zone(match[0]) for match in _NAMED_ZONE.finditer(written)]
    text = written
    if zones:
        text = re.sub(r"[()\[\]]", " ", _NAMED_ZONE.sub(" ", written))
    numbers = _DAY_AND_MONTH.search(text)
    if numbers and int(numbers[1]) != int(numbers[3]) and max(int(numbers[1]), int(numbers[3])) <= 12:
        raise InputError(f"In {quote(written)} the day and the month could be swapped.", _FIX)
    text, ends_day = re.subn(r"\b24:00(:00)?\b", "23:59", text)

    def stated_zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None and _OFFSET_AFTER_NAME.search(text):
            raise InputError(f"The time zone in {quote(written)} is not clear.", _ZONE_FIX)
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        # CST or IST means different things in different countries, so it may only explain another zone.
        return read_zone(name) if name and not zones else None

    try:
        # What the text leaves out comes from the default, so two defaults show what is missing.
        first = parser.parse(text, default=datetime(2000, 1, 1, 0), tzinfos=stated_zone)
        second = parser.parse(text, default=datetime(2004, 3, 3, 1), tzinfos=stated_zone)
        year_first = parser.parse(text, default=datetime(2000, 1, 1, 0), tzinfos=stated_zone, yearfirst=True)
    except InputError:
        raise
    except (ValueError, ArithmeticError):
        raise InputError(f"{quote(written)} is not a date.", _FIX) from None
    if first.date() != second.date():
        raise InputError(f"{quote(written)} lacks its day, month or year.", _FIX)
    if first.date() != year_first.date():
        raise InputError(f"In {quote(written)} the day and the year could be swapped.", _FIX)
    if deadline and first.hour != second.hour:
        first = datetime.combine(first, time.max, first.tzinfo)
    if ends_day and not deadline:
        first += timedelta(minutes=1)
    if first.tzinfo:
        zones.append(first.tzinfo)
    if len({first.replace(tzinfo=zone).utcoffset() for zone in zones}) > 1:
        raise InputError(f"{quote(written)} names time zones that differ.", "Name only one.")
    return first.replace(tzinfo=zones[0]) if zones else first


@cache
def _zone_keys() -> dict[str, str]:
    return {key.lower(): key for key in available_timezones() - {"localtime"}}
