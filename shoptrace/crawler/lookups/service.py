"""All the look-ups for one shop, within a limit of time."""

import asyncio
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from itertools import starmap
from pathlib import Path
from typing import Self

from shoptrace.basics.clock import now
from shoptrace.basics.hosts import host_of, is_address, is_tenant, owner_domain
from shoptrace.crawler.lookups.cache import Cache
from shoptrace.crawler.lookups.inquiry import Inquiry, LookupTally, Service
from shoptrace.crawler.lookups.names import DirectNames, ProxiedNames, questions
from shoptrace.crawler.lookups.queues import ServerQueues
from shoptrace.crawler.lookups.rdap import Rdap
from shoptrace.crawler.lookups.whois import Whois
from shoptrace.crawler.proxy.addresses import is_allowed, is_local_name, literal_address
from shoptrace.crawler.proxy.egress import EgressProxy
from shoptrace.records import Lookups
from shoptrace.settings import Settings


class LookupService:
    """Inside a `with`, any number of threads may call `look_up`. `cache` is a folder."""

    def __init__(
        self,
        settings: Settings,
        cache: Path,
        deadline: datetime | None = None,
        tally: LookupTally | None = None,
    ) -> None:
        self._settings = settings
        self._cache = Cache(cache, settings.lookups.cache_days)
        self._deadline = deadline
        self._tally = tally or LookupTally()
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        lookups, network = self._settings.lookups, self._settings.network
        with ExitStack() as stack:
            proxy = stack.enter_context(EgressProxy(network)).url
            queues = ServerQueues(lookups)
            self._rdap = Rdap(proxy, lookups.rdap_bootstrap_url, queues, self._cache)
            self._whois = Whois(proxy, lookups.whois_root, queues, self._cache)
            self._names = (
                ProxiedNames(self._settings, proxy, self._rdap.client)
                if network.proxy
                else DirectNames(network)
            )
            self._loop, self._closing = asyncio.new_event_loop(), asyncio.Event()
            thread = threading.Thread(target=self._run, name="lookups", daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(self._loop.call_soon_threadsafe, self._closing.set)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def look_up(
        self, shop: str, ips: Sequence[str] = (), *, fresh: bool = False, is_up: bool = True
    ) -> Lookups:
        """Ask about a shop and the first of its addresses. What fails is named in `failures`.

        `fresh` asks the registry even if its record is in the cache. Unless the shop `is_up`, it is
        no fault of ours that DNS knows nothing of it.
        """
        work = self._look_up(host_of(shop), ips, fresh, is_up)
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closing.wait())
            runner.run(self._rdap.client.aclose())
        self._cache.drop_expired()

    async def _look_up(self, host: str, ips: Sequence[str], fresh: bool, is_up: bool) -> Lookups:
        inquiry, seconds = Inquiry(), self._settings.lookups.seconds_per_shop
        if self._deadline:
            seconds = min(seconds, (self._deadline - now()).total_seconds())
        if seconds <= 0:
            return Lookups(failures=("not looked up: the night's time was over",))
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds), asyncio.TaskGroup() as tasks:
                if is_address(host):
                    tasks.create_task(self._ask_hoster([host], inquiry))
                elif not is_local_name(host):
                    tasks.create_task(self._ask_dns_and_hoster(host, ips, inquiry))
                    if not is_tenant(host):
                        tasks.create_task(self._ask_registry(owner_domain(host), fresh, inquiry))
        self._tally.add(inquiry, is_up)
        return inquiry.lookups()

    async def _ask_dns_and_hoster(self, host: str, ips: Sequence[str], inquiry: Inquiry) -> None:
        async def ask(kind: str, name: str) -> str | None:
            with inquiry.asking(Service.DNS):
                if records := await self._names.records(name, kind):
                    inquiry.dns[kind] = records
                return kind
            return None

        if "A" not in await asyncio.gather(*starmap(ask, questions(host).items())):
            inquiry.dns.pop("AAAA", None)  # alone, it would look like a move
        resolved = (ip for kind in ("A", "AAAA") for ip in inquiry.dns.get(kind, ()))
        await self._ask_hoster([*ips, *resolved], inquiry)

    async def _ask_hoster(self, ips: Sequence[str], inquiry: Inquiry) -> None:
        addresses = filter(None, map(literal_address, ips))
        allowed = self._settings.network.allowed_networks
        if address := next((one for one in addresses if is_allowed(one, allowed)), None):
            with inquiry.asking(Service.NETWORK):
                inquiry.records["host_rdap"] = await self._rdap.network(address)

    async def _ask_registry(self, domain: str, fresh: bool, inquiry: Inquiry) -> None:
        records = inquiry.records
        with inquiry.asking(Service.RDAP), inquiry.expecting_domain():
            records["rdap"] = await self._rdap.domain(domain, fresh)
        if registry := records.get("rdap"):
            with inquiry.asking(Service.REGISTRAR):
                records["registrar_rdap"] = await self._rdap.referral(registry.body, fresh)
        elif not inquiry.is_unknown_to_registry:  # WHOIS would say the same
            with inquiry.asking(Service.WHOIS):
                with inquiry.expecting_domain():
                    records["whois"] = await self._whois.domain(domain, fresh)
                if registry := records["whois"]:
                    records["whois"] = await self._whois.with_referral(domain, registry, fresh)
