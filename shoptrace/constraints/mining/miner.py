"""Finds the values that sites share (section 4.2.5 of the paper), and guards against false links.

Nothing here compares two sites: each value is judged once, with all its holders.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from functools import cache
from operator import attrgetter

from shoptrace.basics.hosts import domain_of, host_of, is_address, is_tenant
from shoptrace.basics.reference_lists import ReferenceLists, load_lists
from shoptrace.constraints.mining import guards
from shoptrace.constraints.mining.evidence import (
    NO_SUSPECT_TARGET,
    Link,
    SharedValues,
    Site,
    Strength,
)
from shoptrace.constraints.mining.tenancy import Tenancy, may_be_customer
from shoptrace.features.identifiers.kinds import KINDS
from shoptrace.features.identifiers.references import is_throwaway
from shoptrace.records import LOOKUP_SOURCES
from shoptrace.settings.evidence import EvidenceSettings

# A value is a platform's when this many sites that triage cleared hold it, and they are most.
_CLEARED_HOLDERS = 10
_CLEARED_SHARE = 0.75

Key = tuple[str, str]  # a kind and a value


def find_links(
    sites: Sequence[Site],
    settings: EvidenceSettings,
    *,
    lists: ReferenceLists | None = None,
    shared: SharedValues = (),
) -> tuple[Link, ...]:
    """Every value that ties two or more sites, ignored ones too, in a fixed order.

    A value gives several links when its holders fall apart: by time, or by a guard on some of them.
    A site may come without its values, if `shared` has those that another site has or had, and
    those that name a domain. But one that `may_be_customer`, credits a provider or has a
    registrant's contact must bring them all.
    """
    miner = _Miner(sites, settings, lists or load_lists(settings.lists))
    return tuple(sorted(miner.links(shared), key=link_order))


def link_order(link: Link) -> tuple[str, str, tuple[str, ...], str, str]:
    return link.kind, link.value, link.shops, link.strength, link.reason


class _Miner:
    def __init__(
        self, sites: Sequence[Site], settings: EvidenceSettings, lists: ReferenceLists
    ) -> None:
        self._settings = settings
        self._lists = lists
        self._sites = {site.name: site for site in sites}
        self._cleared = {site.name for site in sites if not site.suspect}
        self._holders: dict[Key, list[str]] = defaultdict(list)
        self._tainted: dict[Key, str] = {}  # values that one holder shows to be no shop's own
        # The sites that have dropped a value, as they were when they last showed it.
        self._last_shown: dict[Key, dict[str, Site]] = defaultdict(dict)
        self._is_privacy_service = cache(
            lambda contact: guards.is_privacy_service(contact, self._lists)
        )
        self._at_domain = self._by_domain(sites)
        self._tenancy = Tenancy(self._at_domain, lists)
        for owner, neighbours in self._at_domain.items():
            for site in neighbours:
                self._index(site, owner)
                for earlier in site.earlier:
                    self._index(earlier, owner)
                    for one in earlier.identifiers:
                        self._last_shown[one.kind, one.value][site.name] = earlier

    def _by_domain(self, sites: Iterable[Site]) -> dict[str, list[Site]]:
        """It leaves out a site that brings nothing, and is alone at the domain of its name."""
        domains = {
            site.name: domain_of(site.name)
            for site in sites
            if site.identifiers
            or site.earlier
            or site.redirects_to
            or may_be_customer(site.name, site.platform, self._lists)
        }
        at_domain = defaultdict(list)
        for name in sorted(domains.keys() | filter(self._sites.__contains__, domains.values())):
            at_domain[domains.get(name, name)].append(self._sites[name])
        return at_domain

    def _index(self, site: Site, owner: str) -> None:
        host = host_of(site.name)
        if not (site.planted or is_address(host)):
            self._holders["domain", owner].append(site.name)
        if site.redirects_to:
            self._holders["redirect", site.redirects_to].append(site.name)
        for identifier in site.identifiers:
            self._holders[identifier.kind, identifier.value].append(site.name)
        contact = tuple(field for field in site.identifiers if field.source == "registration")
        if self._tenancy.is_customer(site, owner):
            looked_up = (f for f in site.identifiers if f.source in LOOKUP_SOURCES)
            reason = f"set by the owner of {owner}, not by its customers"
            self._tainted |= {(f.kind, f.value): reason for f in looked_up if f.kind != "ip"}
        elif contact and self._is_privacy_service(contact):
            self._tainted |= {(f.kind, f.value): "a privacy service's contact" for f in contact}

    def links(self, shared: SharedValues) -> Iterator[Link]:
        for kind, value, names in shared:
            yield from self._links_of(kind, value, {*names, *self._holders.pop((kind, value), ())})
        for (kind, value), names in self._holders.items():
            if names[1:] or KINDS[kind].names_shop:
                yield from self._links_of(kind, value, set(names))

    def _links_of(self, kind: str, value: str, holders: set[str]) -> Iterator[Link]:
        targets = self._targets(kind, value)
        if not (holders and KINDS[kind].links) or (len(holders) < 2 and holders >= set(targets)):
            return
        if not targets and kind in ("link", "shop_link", "mail_domain"):
            return  # two shops that mention one stranger share nothing of their own
        if reason := self._objection(kind, value, holders, targets):
            yield _link(kind, value, holders.union(targets), Strength.IGNORED, reason)
        elif targets:
            yield self._pointing(kind, value, holders.union(targets))
        else:
            yield from self._shared(kind, value, holders)

    def _targets(self, kind: str, value: str) -> list[str]:
        """The sites that a value points at."""
        if not KINDS[kind].names_shop:
            return []
        named = self._sites.get(value)
        if kind == "redirect":
            return [value] if named else []
        sites = self._at_domain.get(value, [named] if named and domain_of(value) == value else [])
        owned = (site for site in sites if not site.planted)
        return [site.name for site in owned if not self._tenancy.is_customer(site, value)]

    def _pointing(self, kind: str, value: str, shops: set[str]) -> Link:
        if kind == "link":  # anyone may link to a shop's front door, and honest partners do
            return _link(kind, value, shops, Strength.SOFT)
        if kind == "backend" and self._lists.is_vendor(value):
            reason = "many unrelated sites load code from it"
            return _link(kind, value, shops, Strength.IGNORED, reason)
        return _link(kind, value, shops, Strength.HARD)

    def _objection(self, kind: str, value: str, holders: set[str], targets: list[str]) -> str:
        if reason := self._tainted.get((kind, value)) or guards.objection(kind, value, self._lists):
            return reason
        if kind == "domain" and value in self._tenancy.shared_domains:
            return self._tenancy.shared_domains[value]
        if kind == "email" and (host := self._tenancy.host_behind(value, holders)):
            return f"an address of {host}, whose customers the sites are"
        if (targets or kind == "redirect") and not any(self._sites[t].suspect for t in targets):
            return NO_SUSPECT_TARGET
        if targets and value in self._lists.tenant_domains and not is_tenant(value):
            return "points at a platform, not at one shop"
        cleared = len(holders & self._cleared)
        if kind != "domain" and cleared >= max(_CLEARED_HOLDERS, _CLEARED_SHARE * len(holders)):
            return "mostly on sites that are not suspects"
        return ""

    def _shared(self, kind: str, value: str, holders: set[str]) -> Iterator[Link]:
        sites = list(map(self._sites.__getitem__, holders))
        if dropped := self._last_shown.get((kind, value)):
            sites = [dropped.get(site.name, site) for site in sites]
        # One tenant is enough to show whose it is: the platform of the others may be undetected.
        platforms = set(map(attrgetter("platform"), sites))
        hosted = [name for name in platforms if guards.is_set_by_platform(kind, name)]
        if platform := min(hosted, default="") or self._tenancy.platform_behind(kind, sites):
            yield _link(kind, value, holders, Strength.IGNORED, f"set by the platform {platform}")
        elif kind == "ip":
            yield from self._close_in_time(value, sites)
        elif kind == "registrant" and guards.is_common_name(value, self._lists):
            yield _link(kind, value, holders, Strength.SOFT, "a very common name")
        elif kind == "backend" and self._is_private_backend(value, sites):
            yield _link(kind, value, holders, Strength.HARD, "a throwaway host of many suspects")
        else:
            yield _link(
                kind, value, holders, Strength.HARD if KINDS[kind].strong else Strength.SOFT
            )

    def _is_private_backend(self, domain: str, sites: list[Site]) -> bool:
        suspects = sum(site.suspect for site in sites)
        return suspects >= self._settings.backend_shops and is_throwaway(domain)

    def _close_in_time(self, ip: str, sites: list[Site]) -> Iterator[Link]:
        """Split an address's holders wherever it went unseen for too long."""
        gap = timedelta(days=self._settings.ip_days)
        periods = [[site.name for site in sites if site.seen is None]]
        last = None
        for seen, name in sorted((site.seen, site.name) for site in sites if site.seen):
            if last is None or seen - last > gap:
                periods.append([])
            periods[-1].append(name)
            last = seen
        yield from (_link("ip", ip, names, Strength.SOFT) for names in periods if len(names) > 1)
        if sum(map(bool, periods)) > 1:
            reason = f"not seen within {gap.days} days of each other"
            yield _link("ip", ip, (site.name for site in sites), Strength.IGNORED, reason)


def _link(
    kind: str, value: str, shops: Iterable[str], strength: Strength, reason: str = ""
) -> Link:
    return Link(kind, value, tuple(sorted(shops)), strength, KINDS[kind].weight, reason)
