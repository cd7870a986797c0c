"""The search results that are not worth a visit."""

from collections.abc import Iterable
from itertools import product

from shoptrace.basics.errors import InputError
from shoptrace.basics.hosts import domain_and_parents, host_of, shop_name
from shoptrace.basics.known_hosts import known_hosts


class SkippedSites:
    """The built-in sites and `more`, each with its subdomains."""

    def __init__(self, more: Iterable[str]) -> None:
        known = known_hosts()
        self._domains = {
            *known.marketplaces,
            *map(".".join, product(known.country_marketplaces, known.marketplace_endings)),
            *(host_of(shop_name(site)) for site in more),
        }

    def __contains__(self, url: str) -> bool:
        try:
            return not self._domains.isdisjoint(domain_and_parents(host_of(shop_name(url))))
        except InputError:
            return True  # not a web page
