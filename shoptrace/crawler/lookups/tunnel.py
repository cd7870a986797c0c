"""A TCP connection through the egress proxy, for the protocols that are not HTTP."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from shoptrace.crawler.loads import authority, host_and_port
from shoptrace.crawler.lookups.queues import NoAnswerError
from shoptrace.crawler.proxy.dialers import Connection


@asynccontextmanager
async def tunnel(proxy: str, host: str, port: int) -> AsyncIterator[Connection]:
    place = authority(host, port)
    try:
        reader, writer = await asyncio.open_connection(*host_and_port(proxy))
        with closing(writer):
            writer.write(f"CONNECT {place} HTTP/1.1\r\nHost: {place}\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            _, status, reason = head.decode(errors="replace").splitlines()[0].split(" ", 2)
            if status != "200":
                raise NoAnswerError(reason)
            yield reader, writer
    except (OSError, EOFError):
        raise NoAnswerError("the connection broke") from None
