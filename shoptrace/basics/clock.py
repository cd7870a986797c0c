"""Times as the workspace and the exports spell them: UTC text, which sorts as time does."""

from datetime import UTC, datetime, timedelta

_FIRST_DOMAINS = datetime(1985, 1, 1, tzinfo=UTC)
_CLOCK_ERROR = timedelta(days=1)  # local time may have been written down as UTC


def now() -> datetime:
    return datetime.now(UTC)


def is_past(deadline: datetime | None) -> bool:
    return deadline is not None and now() >= deadline


def part_way_to(deadline: datetime | None, share: float) -> datetime | None:
    """When that share of the time that is left will have passed."""
    return deadline and now() + (deadline - now()) * share


def in_utc(moment: datetime) -> datetime:
    """A time without a zone is in UTC."""
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)


def stamp(moment: datetime) -> str:
    return in_utc(moment).isoformat(timespec="seconds").replace("+00:00", "Z")


def days_ago(days: float) -> str:
    return stamp(now() - timedelta(days=days))


def past_time(moment: datetime) -> datetime | None:
    """The time in UTC, if a site can have been registered or captured then."""
    moment = moment.replace(tzinfo=moment.tzinfo or UTC)
    return moment.astimezone(UTC) if _FIRST_DOMAINS <= moment <= now() + _CLOCK_ERROR else None
