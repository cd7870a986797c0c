from pydantic import Field

from shoptrace.settings.section import BaseUrl, Section


class LookupSettings(Section):
    """DNS and registration look-ups."""

    enabled: bool = True
    """Whether DNS, RDAP and WHOIS are asked about each shop. `--no-lookups` turns it off."""

    rdap_bootstrap_url: BaseUrl = "https://data.iana.org/rdap"
    """Where dns.json, ipv4.json and ipv6.json say which RDAP server to ask."""

    whois_root: str = "whois.iana.org"
    """The server that knows each top-level domain's WHOIS server."""

    dns_over_https_url: BaseUrl = "https://cloudflare-dns.com/dns-query"
    """The resolver that is asked through the proxy, if there is one."""

    cache_days: float = Field(default=7, ge=0)
    """How long a registry's answer about a live shop or a network is reused."""

    seconds_per_shop: float = Field(default=60, gt=0)
    """The most time that one shop's look-ups may take, waiting in queues included."""

    pause_seconds: float = Field(default=1.0, ge=0)
    """The least time between two queries to one RDAP or WHOIS server."""
