"""A web for the sweep benchmarks: any number of names by DNS and HTTPS, in its own process."""

import asyncio
import ipaddress
import multiprocessing
import os
import socket
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from html import escape
from multiprocessing.connection import Connection
from typing import NoReturn

from shoptrace.basics.budget import allow_most_open_files
from shoptrace.basics.certificates import self_signed_context
from shoptrace.demo.server import LOOPBACK
from shoptrace.records import Capture
from shoptrace.settings.network import NetworkSettings

_ADDRESSES = ipaddress.IPv4Network("198.18.0.0/15")  # for benchmarks: RFC 2544
_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\n"


class Trouble(Enum):
    NO_NAME = auto()
    SILENT = auto()  # it takes the request, and never answers


Pages = Callable[[str], bytes | Trouble]  # each host's home page, gzipped


def page_of_urls(capture: Capture) -> bytes:
    """A page that loads, links to and asks what a capture without pages records."""

    def loading(url: str) -> str:
        ending = url.partition("?")[0].rpartition(".")[2].lower()
        if ending in ("css", "woff", "woff2", "ttf"):
            return f'<link rel="stylesheet" href="{escape(url)}">'
        if ending in ("jpg", "jpeg", "png", "gif", "webp", "svg", "avif", "ico"):
            return f'<img src="{escape(url)}">'
        return f'<script src="{escape(url)}"></script>'

    prices = (
        "<p><{0}>{1:.2f} {2}</{0}></p>".format("del" if x.struck else "b", x.amount, x.currency)
        for x in capture.prices
    )
    links = (f'<a href="{escape(url)}">More</a>' for url in capture.links)
    body = "\n".join([*map(loading, capture.resources), *prices, *links])
    return f"<!doctype html><title>{capture.url.split('/')[2]}</title><body>{body}".encode()


@contextmanager
def serving(pages: Pages) -> Iterator[NetworkSettings]:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(
        target=lambda: asyncio.run(_serve(pages, theirs)), daemon=True
    )
    process.start()
    try:
        yield ours.recv()
    finally:
        process.kill()
        process.join()


async def _serve(pages: Pages, pipe: Connection) -> NoReturn:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError):
            head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
            page = pages(head.partition("\nhost: ")[2].partition("\r")[0].removeprefix("www."))
            if page is Trouble.SILENT:
                await reader.read()
            elif isinstance(page, bytes) and head.startswith("get / "):
                writer.write(b"%bContent-Length: %d\r\n\r\n%b" % (_HEAD, len(page), page))
            else:
                writer.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    os.setsid()  # Linux shares the CPU by session, and each worker of a sweep has its own
    allow_most_open_files()
    servers = {
        port: await asyncio.start_server(answer, LOOPBACK, 0, ssl=context, backlog=4096)
        for port, context in ((80, None), (443, self_signed_context()))
    }
    loop = asyncio.get_running_loop()
    with socket.socket(type=socket.SOCK_DGRAM) as dns:
        dns.bind((LOOPBACK, 0))
        dns.setblocking(False)
        ports = {port: f"{LOOPBACK}:{x.sockets[0].getsockname()[1]}" for port, x in servers.items()}
        name_servers = (f"{LOOPBACK}:{dns.getsockname()[1]}",)
        pipe.send(
            NetworkSettings(
                name_servers=name_servers, allowed_networks=(_ADDRESSES,), connect_to=ports
            )
        )
        while True:
            query, client = await loop.sock_recvfrom(dns, 512)
            dns.sendto(_dns_reply(query, pages), client)


def _dns_reply(query: bytes, pages: Pages) -> bytes:
    """An address for any question (RFC 1035, section 4.1)."""
    labels, at = [], 12
    while length := query[at]:
        labels.append(query[at + 1 : at + 1 + length])
        at += 1 + length
    name, question = b".".join(labels).lower().removeprefix(b"www."), query[12 : at + 5]
    if pages(name.decode()) is Trouble.NO_NAME:
        return query[:2] + bytes.fromhex("8183 0001 0000 0000 0000") + question
    address = _ADDRESSES[zlib.crc32(name) % _ADDRESSES.num_addresses].packed
    record = bytes.fromhex("c00c 0001 0001 0000012c 0004") + address
    return query[:2] + bytes.fromhex("8180 0001 0001 0000 0000") + question + record
