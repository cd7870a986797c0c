"""Loopback stand-ins for a private host and for the user's proxy."""

import select
import socket
import socketserver
import threading
from base64 import b64encode
from contextlib import contextmanager, suppress

import dns.message
import dns.rcode

from shoptrace.crawler.proxy.egress import EgressProxy

PRIVATE = "127.0.0.2"
USER, PASSWORD = "analyst", "s3cret-word"


@contextmanager
def serving(handle, address="127.0.0.1"):
    """Call `handle` with each connection, and give the port."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                handle(self.request)

    class Server(socketserver.ThreadingTCPServer):
        daemon_threads = True
        request_queue_size = 128

    with Server((address, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


@contextmanager
def private_host():
    """Give a port on `PRIVATE`, and the list of what connections to it said first."""
    heard = []

    def handle(connection):
        heard.append(connection.recv(4096))
        connection.sendall(
            b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\nConnection: close\r\n\r\nsecret"
        )

    with serving(handle, PRIVATE) as port:
        yield port, heard


@contextmanager
def closed_port(kind=socket.SOCK_STREAM):
    """A port of ours on which nothing answers."""
    with socket.socket(type=kind) as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@contextmanager
def failing_name_server():
    """Give the port of one that answers SERVFAIL, so that no time-out has to be awaited."""

    def handle(request, client, _):
        wire, connection = request
        reply = dns.message.make_response(dns.message.from_wire(wire))
        reply.set_rcode(dns.rcode.SERVFAIL)
        connection.sendto(reply.to_wire(), client)

    with socketserver.UDPServer(("127.0.0.1", 0), handle) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


@contextmanager
def upstream_proxy(web, scheme="http"):
    """A proxy that wants a password and leads to `web`. Give its URL."""
    token = b64encode(f"{USER}:{PASSWORD}".encode())

    def http(client):
        if token not in (head := client.recv(65536)):
            return client.sendall(b"HTTP/1.1 407 Who are you\r\nContent-Length: 0\r\n\r\n")
        with socket.create_connection(onward) as remote:
            remote.sendall(head)
            return _splice(client, remote)

    def socks5(client):
        client.recv(64)
        client.sendall(b"\x05\x02")
        if PASSWORD.encode() not in client.recv(512):
            return client.sendall(b"\x01\x01")
        client.sendall(b"\x01\x00")
        request = client.recv(512)
        with socket.create_connection(onward) as remote:
            authority = b"%b:%d" % (request[5:-2], int.from_bytes(request[-2:]))
            remote.sendall(b"CONNECT %b HTTP/1.1\r\n\r\n" % authority)
            reply = 0 if b" 200 " in remote.recv(4096) else 4
            client.sendall(bytes([5, reply, 0, 1, 0, 0, 0, 0, 0, 0]))
            return _splice(client, remote)

    with EgressProxy(web.network) as inner, serving(http if scheme == "http" else socks5) as port:
        onward = ("127.0.0.1", int(inner.url.rpartition(":")[2]))
        yield f"{scheme}://{USER}:{PASSWORD}@127.0.0.1:{port}"


def _splice(one, other):
    while True:
        for ready in select.select([one, other], [], [])[0]:
            if not (data := ready.recv(65536)):
                return
            (other if ready is one else one).sendall(data)
