"""A seeded web of fake and honest shops, reached through the same code as the real one."""

from collections.abc import Iterable, Mapping
from typing import Self

from shoptrace.basics.errors import ShoptraceError
from shoptrace.demo.cast import Cast
from shoptrace.demo.hosting import handler
from shoptrace.demo.server import Handler, WebServer, Zone
from shoptrace.demo.services import BOOTSTRAP_URL, WHOIS_ROOT, Services, zone
from shoptrace.demo.site import GOODS, DemoSite
from shoptrace.records import Brand, State
from shoptrace.settings import Settings
from shoptrace.settings.lookups import LookupSettings
from shoptrace.settings.search import SearchSettings


class DemoWeb:
    """Serves on loopback inside a `with`. Only `settings` needs it to be serving."""

    def __init__(self, seed: int = 0) -> None:
        self.brands: list[Brand] = list(GOODS)
        self.night = 1
        self._cast = Cast(seed)
        self._services = Services(self.sites)
        self._handlers: dict[str, Handler] = dict(self._services.handlers)
        self._zones: dict[str, Zone] = dict(self._services.zones)
        self.server = WebServer(
            self._handlers,
            records=self._zones,
            whois=self._services.whois,
            without_tls={site.host for site in self.sites.values() if not site.https},
        )
        self._publish(self.sites.values())

    def __enter__(self) -> Self:
        self.server.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self.server.__exit__()

    @property
    def settings(self) -> Settings:
        """Settings under which a night reaches this web and nothing else."""
        return Settings(
            network=self.server.network,
            search=SearchSettings(
                engines=("searxng",), searxng_url=self.server.url, pause_seconds=0
            ),
            lookups=LookupSettings(
                rdap_bootstrap_url=BOOTSTRAP_URL, whois_root=WHOIS_ROOT, pause_seconds=0
            ),
        )

    @property
    def sites(self) -> Mapping[str, DemoSite]:
        """Every host, with the `role`, `state`, `honest` and `program` that it has tonight."""
        return self._cast.sites

    @property
    def truth(self) -> dict[str, str]:
        """The program of each shop that has been live; empty for a shop on its own."""
        return {s.host: s.program for s in self.sites.values() if s.sells and s.role == "shop"}

    def new_domains(self) -> list[str]:
        """Put a day's new sites on the web, and give the feed of their names."""
        sites = self._cast.new_domains()
        self._publish(sites)
        return [site.host for site in sites]

    def next_night(self) -> None:
        """Shops join programs, a program appears, and one shop each dies, is seized and moves."""
        if self.night == 2:
            raise ShoptraceError("The demo web has only two nights.")
        self.night = 2
        self._cast.second_night()
        self._publish(self.sites.values())

    def _publish(self, sites: Iterable[DemoSite]) -> None:
        for site in sites:
            if site.state is State.DOWN:
                self._handlers.pop(site.host, None)
                self._zones.pop(site.host, None)
            else:
                self._handlers[site.host], self._zones[site.host] = handler(site), zone(site)
