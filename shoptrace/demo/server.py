"""A small internet on loopback: HTTP, HTTPS, DNS and WHOIS."""

import ipaddress
import selectors
import socket
import ssl
import threading
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from typing import Self
from urllib.parse import parse_qsl, urlsplit

import dns.exception
import dns.flags
import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset

from shoptrace.basics.certificates import self_signed_context
from shoptrace.records import Headers
from shoptrace.settings.network import NetworkSettings

LOOPBACK = "127.0.0.1"
DOCUMENTATION_RANGES = ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32")
FOREVER = threading.TIMEOUT_MAX  # as a delay: until the server stops
_TLS_HANDSHAKE = b"\x16"


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)  # names in lower case
    body: bytes = b""

    @property
    def scheme(self) -> str:
        return urlsplit(self.url).scheme

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def path(self) -> str:
        return urlsplit(self.url).path or "/"

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.url).query))


@dataclass(frozen=True, slots=True)
class Reply:
    """A body that is an iterable is streamed in chunks; a number in it is a pause in seconds."""

    body: str | bytes | Iterable[bytes | float] = b""
    status: int = 200
    headers: Headers | Mapping[str, str] = ()
    content_type: str = "text/html; charset=utf-8"  # unless `headers` has one; empty for none
    delay: float = 0
    raw: bool = False  # the body is all that is sent, and then the connection closes

    @classmethod
    def redirect(cls, location: str, status: int = 302) -> Self:
        return cls(status=status, headers=(("Location", location),))

    @property
    def all_headers(self) -> Headers:
        given = tuple(self.headers.items()) if isinstance(self.headers, Mapping) else self.headers
        if not self.content_type or any(name.lower() == "content-type" for name, _ in given):
            return given
        return (("Content-Type", self.content_type), *given)

    def chunks(self) -> Iterable[bytes | float]:
        body = self.body.encode() if isinstance(self.body, str) else self.body
        return [body] if isinstance(body, bytes) else body


Handler = Callable[[Request], Reply]
Zone = Mapping[str, Sequence[str]]  # one name's DNS records by type, as in a zone file


class WebServer:
    """Serves `sites` by host name. All the mappings may change while it runs.

    A site also answers for its `www.` name, and has an address in a documentation range unless
    `records` gives it one. Hosts in `without_tls` refuse HTTPS. `whois` answers a query.
    """

    def __init__(
        self,
        sites: Mapping[str, Handler],
        *,
        records: Mapping[str, Zone] | None = None,
        whois: Callable[[str], Reply] = lambda query: Reply(f'No match for "{query}".\r\n'),
        without_tls: Collection[str] = (),
        extra_ports: Collection[int] = (),
    ) -> None:
        self.sites = sites
        self.records = {} if records is None else records
        self.whois = whois
        self.requests: list[Request] = []
        self.dns_queries: list[tuple[str, str]] = []
        self.whois_queries: list[str] = []
        self._web_ports = (80, 443, *extra_ports)
        self._tls = self_signed_context()
        self._tls.sni_callback = lambda _, name, __: (
            ssl.ALERT_DESCRIPTION_HANDSHAKE_FAILURE if name in without_tls else None
        )
        self._stopping = threading.Event()
        self._connections: set[socket.socket] = set()

    def __enter__(self) -> Self:
        self._web, self._whois = (
            socket.create_server((LOOPBACK, 0), backlog=1024) for _ in range(2)
        )
        self._dns = socket.socket(type=socket.SOCK_DGRAM)
        self._dns.bind((LOOPBACK, 0))
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._dns.sendto(b"", self._dns.getsockname())  # wakes the acceptor
        self._acceptor.join()
        for listener in (self._web, self._whois, self._dns):
            listener.close()
        for connection in list(self._connections):
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)

    @property
    def url(self) -> str:
        """Reaches the site named "127.0.0.1" without DNS or a proxy."""
        return f"http://{_endpoint(self._web)}"

    @property
    def network(self) -> NetworkSettings:
        """The settings that lead here, and nowhere else."""
        return NetworkSettings(
            name_servers=(_endpoint(self._dns),),
            allowed_networks=tuple(map(ipaddress.ip_network, DOCUMENTATION_RANGES)),
            connect_to=dict.fromkeys(self._web_ports, _endpoint(self._web))
            | {43: _endpoint(self._whois)},
        )

    def site(self, host: str) -> Handler | None:
        return self.sites.get(host) or self.sites.get(host.removeprefix("www."))

    def zone(self, name: str) -> Zone | None:
        """The DNS records of a name, or None if it does not exist."""
        bare = name.removeprefix("www.")
        records = self.records.get(name, self.records.get(bare))
        if self.site(name) is None:
            return records
        return {"A": [f"203.0.113.{1 + zlib.crc32(bare.encode()) % 254}"], **(records or {})}

    def pause(self, seconds: float) -> None:
        if seconds and self._stopping.wait(seconds):
            raise ConnectionAbortedError

    def _accept(self) -> None:
        with selectors.DefaultSelector() as selector:
            for listener in (self._web, self._whois, self._dns):
                selector.register(listener, selectors.EVENT_READ)
            while not self._stopping.is_set():
                for key, _ in selector.select():
                    with suppress(OSError, dns.exception.DNSException):
                        if key.fileobj is self._dns:
                            self._answer_dns()
                        elif key.fileobj is self._web:
                            self._start(self._web, self._serve_web)
                        else:
                            self._start(self._whois, self._serve_whois)

    def _start(self, listener: socket.socket, serve: Callable[[socket.socket], None]) -> None:
        connection, _ = listener.accept()
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        threading.Thread(target=self._hold, args=(connection, serve), daemon=True).start()

    def _hold(self, connection: socket.socket, serve: Callable[[socket.socket], None]) -> None:
        """Serve a connection, keeping it where `__exit__` can cut it."""
        self._connections.add(connection)
        with connection, suppress(OSError):
            if not self._stopping.is_set():
                serve(connection)
        self._connections.discard(connection)

    def _serve_web(self, connection: socket.socket) -> None:
        if connection.recv(1, socket.MSG_PEEK) == _TLS_HANDSHAKE:
            secure = self._tls.wrap_socket(
                connection, server_side=True, do_handshake_on_connect=False
            )
            self._hold(secure, self._serve_http)
        else:
            self._serve_http(connection)

    def _serve_http(self, connection: socket.socket) -> None:
        _RequestHandler(connection, self)

    def _serve_whois(self, connection: socket.socket) -> None:
        with connection.makefile("rb") as lines:
            query = lines.readline(1024).decode(errors="replace").strip()
        self.whois_queries.append(query)
        response = self.whois(query)
        self.pause(response.delay)
        self.send(connection, response.chunks())

    def send(self, connection: socket.socket, chunks: Iterable[bytes | float]) -> None:
        for chunk in chunks:
            if isinstance(chunk, bytes):
                connection.sendall(chunk)
            else:
                self.pause(chunk)

    def _answer_dns(self) -> None:
        wire, client = self._dns.recvfrom(4096)
        query = dns.message.from_wire(wire)
        reply = dns.message.make_response(query, recursion_available=True)
        reply.flags |= dns.flags.AA
        for question in query.question:
            name = question.name.to_text(omit_final_dot=True).lower()
            kind = dns.rdatatype.to_text(question.rdtype)
            self.dns_queries.append((name, kind))
            if (zone := self.zone(name)) is None:
                reply.set_rcode(dns.rcode.NXDOMAIN)
            elif values := zone.get(kind):
                reply.answer.append(dns.rrset.from_text(question.name, 300, "IN", kind, *values))
        self._dns.sendto(reply.to_wire(max_size=4096), client)


def _endpoint(listener: socket.socket) -> str:
    return f"{LOOPBACK}:{listener.getsockname()[1]}"


class _RequestHandler(BaseHTTPRequestHandler):
    """The requests and responses of one connection."""

    protocol_version = "HTTP/1.1"

    def __init__(self, connection: socket.socket, web: WebServer) -> None:
        self.web = web
        super().__init__(connection, (LOOPBACK, 0), web)  # type: ignore[arg-type]

    def answer(self) -> None:
        scheme = "https" if isinstance(self.connection, ssl.SSLSocket) else "http"
        origin = "" if self.path.startswith("http://") else f"{scheme}://{self.headers['Host']}"
        request = Request(
            origin + self.path,
            self.command,
            {name.lower(): value for name, value in self.headers.items()},
            self.rfile.read(int(self.headers.get("Content-Length", 0))),
        )
        self.web.requests.append(request)
        site = self.web.site(request.host)
        response = site(request) if site else Reply("No such site", 404)
        self.web.pause(response.delay)
        self.close_connection |= response.raw
        self.web.send(self.connection, response.chunks() if response.raw else self._wire(response))

    do_GET = do_HEAD = do_POST = do_OPTIONS = answer  # noqa: N815

    def _wire(self, response: Reply) -> Iterable[bytes | float]:
        """A response as HTTP/1.1 frames it."""
        headers, chunks = response.all_headers, response.chunks()
        whole = isinstance(response.body, str | bytes)
        body = b"".join(chunk for chunk in chunks if isinstance(chunk, bytes)) if whole else b""
        framed = any(name.lower() == "content-length" for name, _ in headers)
        self.close_connection |= framed  # the length may be a lie
        if not framed:
            framing = ("Content-Length", len(body)) if whole else ("Transfer-Encoding", "chunked")
            headers += ((framing[0], str(framing[1])),)
        reason = self.responses.get(response.status, ("Unknown",))[0]
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers)
        head = f"HTTP/1.1 {response.status} {reason}\r\n{lines}\r\n".encode()
        if self.command == "HEAD" or response.status in (204, 304):
            yield head
            return
        yield head + body
        if whole:
            return
        for chunk in filter(None, chunks):
            if isinstance(chunk, bytes) and not framed:
                chunk = b"%x\r\n%b\r\n" % (len(chunk), chunk)
            yield chunk
        if not framed:
            yield b"0\r\n\r\n"

    def log_message(self, *_: object) -> None:
        """`WebServer.requests` is the log."""
