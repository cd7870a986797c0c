"""Recognises the hosts and platforms that no list names, and what they give to every customer."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence, Set

from shoptrace.basics.hosts import host_of, is_tenant, owner_domain
from shoptrace.basics.known_hosts import known_hosts
from shoptrace.basics.reference_lists import ReferenceLists
from shoptrace.constraints.mining.evidence import Site
from shoptrace.features.identifiers.accounts import ACCOUNT_KINDS, ACCOUNTS
from shoptrace.features.identifiers.references import is_throwaway
from shoptrace.pages.platforms import is_hosted

_VISITOR_COUNTERS = {account.kind for account in ACCOUNTS if account.counts_visitors}
_NEARLY_ALL = 0.8
# How many tenants must hold an ID. Campaigns favour the platforms that we know, so a few shops
# there with one ID are more likely one operator's.
_FEWEST_TENANTS, _FEWEST_ON_A_KNOWN_PLATFORM = 3, 10


def may_be_customer(name: str, platform: str, lists: ReferenceLists) -> bool:
    """If not, and it credits no provider, `Tenancy` asks nothing of a site's values."""
    is_unsurveyed = platform and platform not in lists.surveyed_platforms and is_hosted(platform)
    return bool(is_unsurveyed) or name.count(".") != 1 or ":" in name


class Tenancy:
    def __init__(self, at_domain: Mapping[str, Sequence[Site]], lists: ReferenceLists) -> None:
        self._lists = lists
        self._at_domain = at_domain
        self.shared_domains: dict[str, str] = {}  # why their subdomains have different owners
        self._providers: dict[str, set[str]] = defaultdict(set)  # by site
        for domain, sites in at_domain.items():
            below = [site for site in sites if not _is_section(site, domain)]
            if below and (reason := self._why_shared(domain, below)):
                self.shared_domains[domain] = reason
            for site in sites:
                if providers := self._providers_of(site, domain):
                    self._providers[site.name] = providers
        self._customers = Counter(name for names in self._providers.values() for name in names)

    def is_customer(self, site: Site, domain: str) -> bool:
        """Is the site only a customer of the domain's owner?"""
        return domain in self.shared_domains and not _is_section(site, domain)

    def host_behind(self, email: str, holders: Set[str]) -> str:
        """The address's domain, if some of the holders are its customers."""
        domain = owner_domain(email.partition("@")[2])
        customers = (s for s in self._at_domain.get(domain, ()) if self.is_customer(s, domain))
        return domain if any(site.name in holders for site in customers) else ""

    def platform_behind(self, kind: str, holders: Collection[Site]) -> str:
        """The provider whose own account this seems to be: nearly all its customers hold it."""
        if kind not in ACCOUNT_KINDS or not self._providers:
            return ""
        tenants: dict[str, list[Site]] = defaultdict(list)
        for site in holders:
            for provider in self._providers.get(site.name, ()):
                tenants[provider].append(site)
        for provider, sites in sorted(tenants.items()):
            if len(sites) < max(2, _NEARLY_ALL * self._customers[provider], len(holders) / 2):
                continue
            is_known = any(is_hosted(site.platform) for site in sites)
            fewest = _FEWEST_ON_A_KNOWN_PLATFORM if is_known else _FEWEST_TENANTS
            is_crowd = kind in _VISITOR_COUNTERS and len(sites) >= fewest
            if is_crowd or _each_has_its_own(kind, sites):
                return provider
        return ""

    def _why_shared(self, domain: str, sites: Sequence[Site]) -> str:
        if domain in self._lists.tenant_domains:
            return "a platform whose subdomains have different owners"
        if domain in self._lists.established_domains:
            return "a much-visited domain, whose subdomains may have different owners"
        if any(domain in _values(site, "provider") for site in sites):
            return "the sites credit it as their platform"
        if not is_throwaway(domain) and _each_has_its_own("email", sites, alone=True):
            is_at_it = (e.endswith(f"@{domain}") for site in sites for e in _values(site, "email"))
            return "" if any(is_at_it) else "its subdomains present themselves as different firms"
        return ""

    def _providers_of(self, site: Site, domain: str) -> set[str]:
        if site.platform in self._lists.surveyed_platforms and is_hosted(site.platform):
            return set()
        providers = _values(site, "provider")
        if is_hosted(site.platform):
            providers.add(site.platform)
        if self.is_customer(site, domain):
            providers.add(domain)
        elif is_tenant(domain):
            providers.add(domain.partition(".")[2])
        return providers


def _is_section(site: Site, domain: str) -> bool:
    """Is it the domain's own site, or a part of that such as its store?"""
    label = host_of(site.name).removesuffix(domain).removesuffix(".")
    return not label or label in known_hosts().section_labels


def _values(site: Site, kind: str) -> set[str]:
    return {one.value for one in site.identifiers if one.kind == kind}


def _each_has_its_own(kind: str, sites: Sequence[Site], alone: bool = False) -> bool:
    """Do most of the sites, and two at least, hold a value of this kind that no other does?

    With `alone`, none of their values may be shared.
    """
    values = [_values(site, kind) for site in sites]
    holders = Counter(value for own in values for value in own)
    with_own = sum(any(holders[value] == 1 for value in own) for own in values)
    is_any_shared = any(count > 1 for count in holders.values())
    return with_own >= max(2, len(sites) / 2) and not (alone and is_any_shared)
