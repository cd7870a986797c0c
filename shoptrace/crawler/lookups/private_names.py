"""Refuses names that lead to private addresses where the user's proxy would resolve them.

It asks as look-ups do, through that proxy, so no query leaves by another way.
"""

import asyncio
from contextlib import suppress
from functools import lru_cache

import httpx

from shoptrace.crawler.loads import host_and_port
from shoptrace.crawler.lookups.names import ProxiedNames
from shoptrace.crawler.lookups.queues import NoAnswerError
from shoptrace.crawler.proxy.addresses import is_allowed, is_local_name, literal_address
from shoptrace.crawler.proxy.dialers import HostCheck, private_address_error
from shoptrace.settings import Settings

_SECONDS = 3
_NAMES_KEPT = 10_000
_TRIES = 20  # of a resolver that has never answered


def private_name_check(settings: Settings, egress_url: str) -> HostCheck | None:
    """None without a proxy, and where the user wants no look-ups."""
    is_asked = settings.network.proxy and settings.lookups.enabled
    return _PrivateNames(settings, egress_url).check if is_asked else None


class _PrivateNames:
    def __init__(self, settings: Settings, egress_url: str) -> None:
        client = httpx.AsyncClient(proxy=egress_url, timeout=None)
        self._names = ProxiedNames(settings, egress_url, client)
        self._resolver = host_and_port(settings.lookups.dns_over_https_url)[0]
        self._allowed_networks = settings.network.allowed_networks
        self._tries, self._has_answered = 0, False
        self._asked = lru_cache(_NAMES_KEPT)(lambda host: asyncio.create_task(self._ask(host)))

    async def check(self, host: str) -> None:
        """A name without an answer passes: an outage of the resolver must not end the night."""
        if host == self._resolver or literal_address(host) or is_local_name(host):
            return  # the dialer judges these by their face
        for address in filter(None, map(literal_address, await asyncio.shield(self._asked(host)))):
            if not is_allowed(address, self._allowed_networks):
                raise private_address_error(host, address)

    async def _ask(self, host: str) -> list[str]:
        found: list[str] = []

        async def ask(kind: str) -> None:
            with suppress(NoAnswerError, TimeoutError):
                found.extend(await asyncio.wait_for(self._names.records(host, kind), _SECONDS))
                self._has_answered = True

        if self._has_answered or self._tries < _TRIES:
            await asyncio.gather(ask("A"), ask("AAAA"))
            self._tries += 1
        return found
