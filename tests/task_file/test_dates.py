from datetime import UTC, datetime

import pytest

from evalsite.common.errors import InputError
from evalsite.task_file.dates import AOE, read_moment, read_zone, show_moment

END_OF_15_MARCH = datetime(2027, 3, 15, 23, 59, 59, 999_999, UTC)


@pytest.mark.parametrize(
    "written",
    [
        "2027-03-15",
        "2027/03/15",
        "2027.3.15",
        "20270315",
        "15.03.2027",
        "15/03/2027",
        "03/15/2027",
        "15-Mar-2027",
        "15 March 2027",
        "March 15th, 2027",
        "Monday, 15 March 2027",
        "2027-03-15 23:59",
        "2027-03-15T23:59:59Z",
        "2027-03-15 24:00",
        "March 15, 2027 11:59 PM UTC",
    ],
)
def test_usual_spellings_of_a_deadline_mean_the_end_of_that_day(written):
    assert read_moment(written, UTC, deadline=True) == END_OF_15_MARCH


def test_an_opening_day_starts_at_midnight():
    assert read_moment("2027-03-15", UTC, deadline=False) == datetime(2027, 3, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "hour"),
    [
        ("2027-03-15 10:00 AoE", 22),
        ("2027-03-15 10:00 (Anywhere on Earth)", 22),
        ("2027-03-15 10:00 UTC-12", 22),
        ("2027-03-15 10:00 GMT+2", 8),
        ("2027-03-15T10:00+02:00", 8),
        ("2027-03-15 10:00 America/New_York", 14),
        ("2027-03-15 10:00", 1),
        ("10:00 AM UTC-12, March 15, 2027", 22),
        ("10:00 AoE on March 15, 2027", 22),
        ("2027-03-15 10:00UTC-12", 22),
        ("2027-03-15 10:00 UTC–12:00", 22),
        ("2027-03-15 10:00 AoE (UTC-12)", 22),
        ("2027-03-15 10:00 UTC+2 (CEST)", 8),
        ("2027-03-15 10:00 CEST (GMT +2)", 8),
        ("2027-03-15 10:00 +0200 (CEST)", 8),
        ("15-MAR-2027 10:00 +02:00", 8),
        ("2027-03-15 10:00 AM -05:00", 15),
        ("10:00 [Europe/Berlin], 15 March 2027", 9),
    ],
)
def test_a_moment_may_name_its_own_zone(written, hour):
    assert read_moment(written, read_zone("asia/tokyo"), deadline=True) == datetime(
        2027, 3, 15, hour, tzinfo=UTC
    )


def test_a_day_ends_anywhere_on_earth_at_noon_utc():
    assert read_moment("2027-03-15", AOE, deadline=True) == datetime(2027, 3, 16, 11, 59, 59, 999_999, UTC)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("03/04/2027", "day and the month"),
        ("3.4.2027 12:00", "day and the month"),
        ("03-04-27", "day and the month"),
        ("15/03/27", "day and the year"),
        ("15 March", "lacks"),
        ("March 2027", "lacks"),
        ("2027-02-30", "not a date"),
        ("soon", "not a date"),
        ("2027-03-15 10:00 CST", "no time zone"),
        ("2027-03-15T10:00+99:00", "not a date"),
        ("2027-03-15 10:00 CET+1", "not clear"),
        ("2027-03-15 10:00 UTC+5.5", "not clear|not a date"),
        ("2027-03-15 10:00 UTC (AoE)", "zones that differ"),
        ("2027-03-15T10:00+02:00 UTC-12", "zones that differ"),
        ("2027-03-15 10:00 UTC+2 Europe/Berlin", "zones that differ"),
        ("9999-12-31", "out of range"),
        ("2027-03-28 02:30 Europe/Berlin", "clocks skip"),
    ],
)
def test_a_doubtful_moment_is_refused(written, cause):
    with pytest.raises(InputError, match=cause):
        read_moment(written, UTC, deadline=True)


@pytest.mark.parametrize(
    "name", ["AoE", "UTC", "UTC+5:30", "gmt-3", "Europe/Berlin", "Etc/GMT+12", "US/Pacific"]
)
def test_what_is_shown_reads_back(name):
    zone = read_zone(str(read_zone(name)))
    moment = datetime(2027, 7, 1, 10, 30, tzinfo=UTC)
    assert read_moment(show_moment(moment, zone), UTC, deadline=True) == moment


@pytest.mark.parametrize("name", ["", "Mars/Olympus", "../../etc/passwd", "UTC+25"])
def test_unknown_zones(name):
    with pytest.raises(InputError, match="no time zone"):
        read_zone(name)
