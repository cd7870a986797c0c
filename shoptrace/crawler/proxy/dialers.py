"""How the egress proxy reaches a host: by its checked address, or through the user's proxy."""

import asyncio
import os
import socket
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

import dns.exception
import dns.resolver
from python_socks import ProxyConnectionError, ProxyError, ProxyTimeoutError, ProxyType
from python_socks.async_.asyncio import Proxy

from shoptrace.basics.errors import InputError, ShoptraceError
from shoptrace.crawler.proxy.addresses import (
    Address,
    endpoint,
    is_allowed,
    is_local_name,
    literal_address,
)
from shoptrace.crawler.resolver import make_resolver
from shoptrace.settings.network import NetworkSettings

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]
HostCheck = Callable[[str], Awaitable[None]]  # it raises `RefusedError`

_CONNECT_SECONDS = 10
_ADDRESSES_TRIED = 3
_NAMES_KEPT = 10_000
_SOCKS_FORBIDS = 2  # RFC 1928: not allowed by its rules
_PROXY_TYPES = {"http": ProxyType.HTTP, "socks5": ProxyType.SOCKS5, "socks5h": ProxyType.SOCKS5}


class UnreachableError(Exception):
    """A host cannot be reached, through no fault of ours. The message says why in plain words."""

    status = 502


class RefusedError(UnreachableError):
    """A host is not ours to visit."""

    status = 403


def private_address_error(host: str, address: Address) -> RefusedError:
    return RefusedError(f"{host} was not visited: {address} is a private address")


class UpstreamError(UnreachableError):
    """The user's proxy answered in a host's place. Whose failure that is remains to be seen."""

    def __init__(self, reason: str, upstream_status: int) -> None:
        super().__init__(reason)
        self.upstream_status = upstream_status


class DirectDialer:
    """Resolves a name once, checks its addresses, and connects only to those."""

    def __init__(self, settings: NetworkSettings) -> None:
        self._settings = settings
        self._detours = {port: endpoint(to, port) for port, to in settings.connect_to.items()}
        self._resolver = make_resolver(settings) if settings.name_servers else None
        self._addresses: dict[str, asyncio.Task[list[str]]] = {}
        self.peers: dict[str, str] = {}

    async def address(self, host: str) -> str:
        """The first at which a host would be reached; empty if it has none that we may visit."""
        with suppress(UnreachableError):
            return (await self._addresses_of(host))[0]
        return ""

    async def _addresses_of(self, host: str) -> list[str]:
        if host not in self._addresses:
            if len(self._addresses) >= _NAMES_KEPT:
                self._addresses.clear()
            self._addresses[host] = asyncio.create_task(self._allowed_addresses(host))
        return await asyncio.shield(self._addresses[host])

    async def connect(self, host: str, port: int) -> Connection:
        addresses = await self._addresses_of(host)
        if self._detours and port not in self._detours:
            raise UnreachableError(f"{host} refused the connection to port {port}")
        for address in addresses[:_ADDRESSES_TRIED]:
            try:
                async with asyncio.timeout(_CONNECT_SECONDS):
                    destination = self._detours.get(port, (address, port))
                    connection = await asyncio.open_connection(*destination)
            except ConnectionRefusedError:
                reason = f"{host} refused the connection to port {port}"
            except TimeoutError:
                reason = f"{host} did not answer on port {port} within {_CONNECT_SECONDS} s"
            except OSError as error:
                reason = f"{host} cannot be reached: {os.strerror(error.errno or 0).lower()}"
            else:
                self.peers[host] = address
                return connection
        raise UnreachableError(reason)

    async def _allowed_addresses(self, host: str) -> list[str]:
        literal = literal_address(host)
        found = [literal] if literal else map(ip_address, await asyncio.to_thread(self._ask, host))
        addresses = sorted(found, key=lambda address: (address.version, address))
        allowed = [
            str(one) for one in addresses if is_allowed(one, self._settings.allowed_networks)
        ]
        if not allowed:
            raise private_address_error(host, addresses[0])
        return allowed

    def _ask(self, host: str) -> set[str]:
        try:
            if self._resolver is None:
                return {str(info[4][0]) for info in socket.getaddrinfo(host, None)}
            try:
                return {record.address for record in self._resolver.resolve(host, "A")}
            except dns.resolver.NoAnswer:
                return {record.address for record in self._resolver.resolve(host, "AAAA")}
        except (dns.exception.DNSException, OSError, UnicodeError) as error:
            unanswered = isinstance(error, dns.exception.Timeout | dns.resolver.NoNameservers)
            if unanswered or getattr(error, "errno", None) == socket.EAI_AGAIN:
                self._require_name_server()
                raise UnreachableError(f"the name servers of {host} do not answer") from None
            raise UnreachableError(f"the name {host} does not resolve") from None

    def _require_name_server(self) -> None:
        """Tell an outage of our resolver from a shop's, by names that are known to exist."""
        for name in [".", *list(self.peers)[-1:]]:
            with suppress(dns.exception.Timeout, dns.resolver.NoNameservers):
                with suppress(dns.resolver.NXDOMAIN, dns.resolver.NoAnswer):
                    make_resolver(self._settings).resolve(name, "NS")
                return
        raise ShoptraceError(
            "The DNS server does not answer, so no host can be found. "
            "Check the network, or name_servers under [network]."
        )


class UpstreamDialer:
    """Leaves names to the user's proxy, and so can refuse only what is private on its face."""

    def __init__(self, settings: NetworkSettings) -> None:
        self._allowed_networks = settings.allowed_networks
        try:
            url = urlsplit(
                settings.proxy if "://" in settings.proxy else f"http://{settings.proxy}"
            )
            self._type = _PROXY_TYPES[url.scheme]
            self.speaks_http = self._type == ProxyType.HTTP
            self._host, self._port = (
                url.hostname or "",
                url.port or (80 if self.speaks_http else 1080),
            )
            if not self._host or url.path.strip("/") or url.query or url.fragment:
                raise ValueError
        except (KeyError, ValueError):
            # The value is not repeated, because it may hold a password.
            raise InputError(
                "The proxy must have the form http://host:port or socks5://host:port, "
                "with an optional, percent-encoded user:password@ before the host."
            ) from None
        self._user, self._password = unquote(url.username or ""), unquote(url.password or "")
        self._name = f"The proxy at {self._host}:{self._port}"

    async def address(self, host: str) -> str:
        return ""  # only the proxy knows

    def check(self, host: str) -> None:
        address = literal_address(host)
        if address and not is_allowed(address, self._allowed_networks):
            raise private_address_error(host, address)
        if not address and is_local_name(host):
            raise RefusedError(f"{host} was not visited: it is a local name")

    @property
    def authorization(self) -> list[bytes]:
        """The header lines to add to a plain request."""
        credentials = b64encode(f"{self._user}:{self._password}".encode())
        return [b"Proxy-Authorization: Basic " + credentials] if self._user else []

    async def connect_to_proxy(self) -> Connection:
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                return await asyncio.open_connection(self._host, self._port)
        except OSError:
            raise ShoptraceError(f"{self._name} cannot be reached.") from None

    async def connect(self, host: str, port: int) -> Connection:
        self.check(host)
        proxy = Proxy(self._type, self._host, self._port, self._user, self._password, rdns=True)
        try:
            tunnel = await proxy.connect(host, port, timeout=2 * _CONNECT_SECONDS)
        except ProxyConnectionError:
            raise ShoptraceError(f"{self._name} cannot be reached.") from None
        except ProxyTimeoutError:
            (await self.connect_to_proxy())[1].close()
            raise UpstreamError(f"{host} did not answer the proxy in time", 504) from None
        except (ProxyError, OSError) as error:
            code = getattr(error, "error_code", None)
            if code == 407 or (not self.speaks_http and "authentication" in str(error).lower()):
                raise ShoptraceError(f"{self._name} wants another user or password.") from None
            answer = f" (it answered {code})" if code else ""
            status = code if self.speaks_http else 403 if code == _SOCKS_FORBIDS else None
            raise UpstreamError(
                f"the proxy could not reach {host}{answer}", status or 502
            ) from None
        return await asyncio.open_connection(sock=tunnel)


def make_dialer(settings: NetworkSettings) -> DirectDialer | UpstreamDialer:
    return UpstreamDialer(settings) if settings.proxy else DirectDialer(settings)
