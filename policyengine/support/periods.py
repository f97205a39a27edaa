"""Periods of time and dates, as people type them."""

import re
from datetime import UTC, date, datetime

DAYS_IN = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 365}

_PERIOD = re.compile(rf"(\d{{1,9}}(?:\.\d{{1,9}})?)\s*({'|'.join(DAYS_IN)})s?", re.IGNORECASE)
_DATE_FORMS = ("%Y %m %d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


def days_in(text: str) -> float | None:
    """The days in a period such as `30 days` or `1.5 years`; None if the text is not one."""
    found = _PERIOD.fullmatch(text.strip())
    return float(found[1]) * DAYS_IN[found[2].lower()] if found else None


def spell_days(days: float) -> str:
    """A period that `days_in` reads back."""
    hours = days * 24
    count, unit = (hours, "hour") if days % 1 and not round(hours, 6) % 1 else (days, "day")
    number = f"{count:.9f}".rstrip("0").rstrip(".")
    return f"{number} {unit}" if count == 1 else f"{number} {unit}s"


def about_days(days: float) -> str:
    """For people: what was given in seconds is rounded, and is said to be."""
    for count, unit in ((days, "day"), (days * 24, "hour"), (days * 24 * 60, "minute")):
        if count >= 2 or round(count, 3) == 1:
            whole = round(count)
            return f"{'' if round(count, 3) == whole else 'about '}{whole} {unit}{'' if whole == 1 else 's'}"
    return "under 2 minutes" if days else "0 days"


def told_apart(first: float, second: float) -> tuple[str, str]:
    """Both as `about_days` has them, unless that would hide their difference."""
    one, other = about_days(first), about_days(second)
    if one.removeprefix("about ") == other.removeprefix("about "):
        return spell_days(first), spell_days(second)
    return one, other


def date_in(text: str) -> date | None:
    """A date with the year first, or with its month in English. Others are None, since 3/4 can be read two ways."""
    words = " ".join(re.split(r"[-/.,\s]+", text.strip()))
    for form in _DATE_FORMS:
        try:
            return datetime.strptime(words, form).date()
        except ValueError:
            continue
    return None


def is_past(day: date) -> bool:
    """In UTC, so that a laptop and a build server agree."""
    return day < datetime.now(UTC).date()
