from pydantic import Field, IPvAnyNetwork

from shoptrace.settings.section import Country, Section


class NetworkSettings(Section):
    """How shops and registries are reached."""

    proxy: str = Field(default="", repr=False)
    """An upstream proxy that also resolves names: "http://user:password@host:port" or socks5."""

    country_proxies: dict[Country, str] = Field(default={}, repr=False)
    """The proxy for the sites that were found in a country, such as de = "http://host:port"."""

    name_servers: tuple[str, ...] = ()
    """DNS servers as "address" or "address:port". Empty means the system's."""

    allowed_networks: tuple[IPvAnyNetwork, ...] = ()
    """Networks that may be visited although they are not public."""

    connect_to: dict[int, str] = {}  # noqa: RUF012
    """For a test web: connections to a port go to this "address:port"; other ports are refused."""
