"""How long a service asks us to wait."""

from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx

from shoptrace.basics.clock import in_utc, now


def retry_after(response: httpx.Response) -> float:
    """The seconds in `Retry-After`, which is a number or a date; 0 if there is neither."""
    value = response.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError, OverflowError):
        return max(0.0, (in_utc(parsedate_to_datetime(value)) - now()).total_seconds())
    return 0.0
