from pydantic import Field

from shoptrace.settings.section import BaseUrl, Section


class PivotSettings(Section):
    """Searching for more shops of a known program. urlscan needs URLSCAN_API_KEY."""

    nightly: bool = True
    """A night pivots on the programs that are being watched, investigated or are with counsel."""

    budget: int = Field(default=100, ge=1)
    """The most requests that one engine, or urlscan, gets for pivots in a night or a command."""

    results_per_query: int = Field(default=50, ge=1, le=1000)
    """Paging stops once a search engine has given this many results."""

    scans_per_query: int = Field(default=500, ge=1, le=10_000)
    """Paging stops once urlscan has given this many scans, the newest first."""

    scan_days: int = Field(default=90, ge=1)
    """urlscan is searched for the scans of this many days."""

    urlscan_url: BaseUrl = "https://urlscan.io"
    """Where urlscan's API is."""
