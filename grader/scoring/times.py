"""Read a time, wherever it was typed. Times are kept as nbgrader keeps them: naive, in UTC."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

LENGTH = re.compile(r"(\d{1,4}(?:\.\d+)?)\s*(minute|hour|day|week)s?", re.IGNORECASE)
UNCLEAR = (
    "is not one clear date and time. Write it as 2027-03-01 17:00, or with an offset, "
    "as 2027-03-01 17:00 +01:00"
)


def read_time(text: str, zone: tzinfo | None) -> datetime:
    """Raises ValueError, with words that complete a sentence about the text."""
    moment, zone_name = _parse(text)
    if moment.tzinfo is None:
        if zone is None and not zone_name:
            raise ValueError(
                'has no time zone. Add timezone = "Europe/Paris" or the like to gplab.toml'
            )
        readings = [moment.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]
        if zone_name:  # CST and the like mean several things, unless they are the course's own
            readings = [reading for reading in readings if reading.tzname() == zone_name]
        if not readings:
            raise ValueError(UNCLEAR)
        if readings[0].utcoffset() != readings[-1].utcoffset():
            raise ValueError("falls in a change of the clocks. Add its offset, such as +01:00")
        moment = readings[0]
    return moment.astimezone(UTC).replace(tzinfo=None)


def _parse(text: str) -> tuple[datetime, str | None]:
    names: list[str | None] = [None]

    def offset_only(name: str | None, offset: int | None) -> tzinfo | None:
        names.append(name)
        return None if offset is None else timezone(timedelta(seconds=offset))

    text = re.sub(r"(?:UTC|GMT)(?=[+-])", "", text)  # dateutil reads UTC+1 as -01:00
    year_first = bool(re.match(r"\s*\d{4}", text))
    try:
        # Whatever is missing or could be read two ways makes these two differ.
        moment, other = (
            parser.parse(text, default=default, dayfirst=day_first, tzinfos=offset_only)
            for default, day_first in (
                (datetime(2000, 1, 1, 0, 0), False),
                (datetime(2004, 3, 2, 1, 1), not year_first),
            )
        )
    except (ValueError, OverflowError):
        raise ValueError(UNCLEAR) from None
    if moment != other or str(moment.year) not in text or not 1970 <= moment.year < 3000:
        raise ValueError(UNCLEAR)
    return moment, names[-1]


@dataclass(frozen=True)
class Extension:
    length: timedelta
    by_calendar: bool  # days and weeks end at the same time of day, even if the clocks change

    @classmethod
    def read(cls, text: object) -> "Extension":
        if not isinstance(text, str) or not (found := LENGTH.fullmatch(text.strip())):
            raise ValueError(
                'must be a length of time such as "2 days" or "36 hours" (and an id with a dot '
                "needs quotes)"
            )
        unit = found[2].lower()
        return cls(timedelta(**{f"{unit}s": float(found[1])}), unit in ("day", "week"))

    def after(self, deadline: datetime, zone: tzinfo | None) -> timedelta:
        """The time that really passes between the deadline and the end of the extension."""
        start = deadline.replace(tzinfo=UTC)
        local = start.astimezone(zone if zone and self.by_calendar else UTC)
        return (local + self.length).astimezone(UTC) - start
