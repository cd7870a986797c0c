"""The one way out to the web: a proxy on loopback that refuses private addresses and caps bytes."""

import asyncio
import re
import threading
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

from shoptrace.basics.errors import ShoptraceError
from shoptrace.crawler.proxy.dialers import (
    Connection,
    DirectDialer,
    HostCheck,
    UnreachableError,
    UpstreamDialer,
    UpstreamError,
    make_dialer,
)
from shoptrace.records import Page
from shoptrace.settings.network import NetworkSettings

T = TypeVar("T")

# Marks a reply as the proxy's own, and says why the host was not reached.
FAILURE_HEADER = "x-shoptrace-failure"
_CHUNK = 1 << 18
_LOOKUPS_AT_ONCE = 256  # a name whose servers are dead holds a thread for seconds
_WANTS_CREDENTIALS = re.compile(rb"HTTP/1\.[01] 407 ")
_HOST = re.compile(r"[a-z0-9_.:-]{1,254}")


@dataclass(frozen=True, slots=True)
class _ProxyRequest:
    method: str
    host: str
    port: int
    url: str
    path: str
    version: str
    header_lines: list[bytes]
    body_length: int

    @classmethod
    def parse(cls, head: bytes) -> Self:
        first, *lines = head.removesuffix(b"\r\n\r\n").split(b"\r\n")
        method, url, version = first.decode("latin-1").split(" ")
        parts = urlsplit(f"http://{url}" if method == "CONNECT" else url)
        if parts.scheme != "http" or not _HOST.fullmatch(host := parts.hostname or ""):
            raise ValueError(url)
        path = url[len("http://") + len(parts.netloc) :]
        fields = dict(line.lower().split(b":", 1) for line in lines)
        return cls(
            method,
            host,
            parts.port or 80,
            url,
            path if path.startswith("/") else f"/{path}",
            version,
            [line for line in lines if not line.lower().startswith(b"proxy-")],
            int(fields.get(b"content-length", 0)),
        )

    def head(self, target: str, more_lines: list[bytes]) -> bytes:
        first = f"{self.method} {target} {self.version}".encode("latin-1")
        return b"\r\n".join([first, *self.header_lines, *more_lines, b"", b""])


class EgressProxy:
    """Serves plain requests and CONNECT at `url`, from a thread of its own, inside a `with`.

    A host that is refused gets 403 and one that cannot be reached 502, with the cause as the
    reason phrase. A fault on our side gets 503 and is raised by `raise_fault`.
    """

    def __init__(self, settings: NetworkSettings, *, max_bytes: int = 64 << 20) -> None:
        self._dialer = make_dialer(settings)
        self._max_bytes = max_bytes
        self._failures: dict[tuple[str, int], UnreachableError] = {}
        self._clients: set[asyncio.Task[None]] = set()
        self._fault: ShoptraceError | None = None
        self.url = ""
        self.check_host: HostCheck | None = None  # beside the dialer's own

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(ThreadPoolExecutor(_LOOKUPS_AT_ONCE))
        self._thread = threading.Thread(target=self._loop.run_forever, name="egress", daemon=True)
        self._thread.start()
        self._server = self._wait_for(asyncio.start_server(self._accept, "127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    def __exit__(self, *_: object) -> None:
        self._wait_for(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def peer(self, host: str) -> str:
        """The address at which a host was reached; unknown behind an upstream proxy."""
        return self._dialer.peers.get(host, "") if isinstance(self._dialer, DirectDialer) else ""

    def failure(self, host: str, port: int) -> UnreachableError | None:
        """Why the latest connection to a host failed, if it did."""
        return self._failures.get((host, port))

    def is_own_reply(self, page: Page) -> bool:
        """Is this page a proxy's word that it did not reach the host?"""
        if page.header(FAILURE_HEADER) and page.status in (400, 403, 502, 503):
            return True
        if not isinstance(self._dialer, UpstreamDialer) or not page.url.startswith("http:"):
            return False
        marked = page.header("x-squid-error") or "error=" in page.header("proxy-status")
        return page.status in (429, 502, 504, 511) or bool(marked)

    def note_own_reply(self, page: Page, host: str, port: int) -> None:
        """Plain requests pass through unread, so their sender tells what the user's proxy said."""
        if page.status and not page.header(FAILURE_HEADER):
            reason = f"the proxy could not reach {host} (it answered {page.status})"
            self._failures[host, port] = UpstreamError(reason, page.status)

    def upstream_status(self, host: str, port: int) -> int | None:
        """What the user's proxy last answered in a host's place; a refusal before a failure."""
        errors = (self._failures.get((host, one)) for one in (port, 80, 443))
        statuses = (one.upstream_status for one in errors if isinstance(one, UpstreamError))
        return min(statuses, default=None)

    def raise_fault(self) -> None:
        """Raise if our own DNS server or upstream proxy failed: no host is to blame then."""
        if self._fault:
            raise self._fault

    async def address(self, host: str) -> str:
        """The address at which a host would be reached, if known. Any event loop may ask."""
        asked = asyncio.run_coroutine_threadsafe(self._dialer.address(host), self._loop)
        return await asyncio.wrap_future(asked)

    def _wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _stop(self) -> None:
        self._server.close()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer))
        self._clients.add(task)
        task.add_done_callback(self._clients.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Pass on a client's requests; a plain one may name another host than the one before."""
        destination = None
        replies: asyncio.Task[None] | None = None
        try:
            while True:
                request = _ProxyRequest.parse(await reader.readuntil(b"\r\n\r\n"))
                if destination != (request.host, request.port) or request.method == "CONNECT":
                    if replies:
                        replies.cancel()
                    destination = (request.host, request.port)
                    remote = await self._connect(request)
                    replies = asyncio.create_task(self._relay_replies(request, remote, writer))
                if request.method == "CONNECT":
                    writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
                    await _copy(reader, remote[1], self._max_bytes)
                    return
                if upstream := self._plain_upstream(request):
                    remote[1].write(request.head(request.url, upstream.authorization))
                else:
                    remote[1].write(request.head(request.path, []))
                await _copy(reader, remote[1], request.body_length)
        except UnreachableError as error:
            writer.write(_refusal(error.status, str(error)))
        except ShoptraceError as error:
            writer.write(_refusal(503, str(error)))
        except (ValueError, asyncio.LimitOverrunError):
            writer.write(_refusal(400, "the request is malformed"))
        except (OSError, EOFError):
            pass  # one side hung up
        finally:
            if replies:
                replies.cancel()
            writer.close()

    def _plain_upstream(self, request: _ProxyRequest) -> UpstreamDialer | None:
        """The proxy to hand a request to as it is: most allow tunnels only to port 443."""
        dialer = self._dialer
        plain = request.method != "CONNECT"
        return (
            dialer if plain and isinstance(dialer, UpstreamDialer) and dialer.speaks_http else None
        )

    async def _connect(self, request: _ProxyRequest, *, tunnel: bool = False) -> Connection:
        try:
            if self.check_host:
                await self.check_host(request.host)
            if not tunnel and (upstream := self._plain_upstream(request)):
                upstream.check(request.host)
                return await upstream.connect_to_proxy()
            connection = await self._dialer.connect(request.host, request.port)
        except UnreachableError as error:
            self._failures[request.host, request.port] = error
            raise
        except ShoptraceError as error:
            self._fault = error
            raise
        self._failures.pop((request.host, request.port), None)
        return connection

    async def _relay_replies(
        self, request: _ProxyRequest, remote: Connection, client: asyncio.StreamWriter
    ) -> None:
        try:
            start = await remote[0].read(min(_CHUNK, self._max_bytes))
            if self._plain_upstream(request) and _WANTS_CREDENTIALS.match(start):
                # A shop can send 407 too. Only the proxy itself can refuse a tunnel with it.
                with suppress(UnreachableError):
                    (await self._connect(request, tunnel=True))[1].close()
            client.write(start)
            if await _copy(remote[0], client, self._max_bytes - len(start)):
                reason = f"{request.host} sent over {self._max_bytes / (1 << 20):g} MB"
                self._failures[request.host, request.port] = UnreachableError(reason)
        except ShoptraceError as error:
            client.write(_refusal(503, str(error)))
        except OSError:
            pass  # one side hung up
        finally:
            remote[1].close()
        client.close()


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter, limit: int) -> bool:
    """Copy until the source ends or `limit` bytes have passed. Was it the limit?"""
    while limit > 0 and (chunk := await source.read(min(_CHUNK, limit))):
        sink.write(chunk)
        await sink.drain()
        limit -= len(chunk)
    return limit <= 0


def _refusal(status: int, reason: str) -> bytes:
    lines = [f"HTTP/1.1 {status} {reason}", f"{FAILURE_HEADER}: {reason}", "Connection: close"]
    return "\r\n".join([*lines, f"Content-Length: {len(reason.encode())}", "", reason]).encode()
