"""Puts the workbench together, and serves it."""

import gc
import secrets
import socket
import ssl
from contextlib import closing
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from shoptrace.basics.certificates import fingerprint, write_self_signed
from shoptrace.basics.errors import InputError, ShoptraceError
from shoptrace.basics.hosts import is_loopback, owner_domain
from shoptrace.basics.reference_lists import load_lists
from shoptrace.grouping.compare import compare
from shoptrace.records import Capture, Page, PageKind
from shoptrace.web import (
    access,
    attachments,
    captures,
    downloads,
    gallery,
    labels,
    packs,
    pivots,
    programs,
    review,
    search,
    shops,
    takedowns,
)
from shoptrace.web.refusals import FAULTS, refuse
from shoptrace.web.rendering import compile_templates
from shoptrace.workspace.database import lock_in_place
from shoptrace.workspace.folder import Workspace

SHORTEST_TOKEN = 16
_MODULES = (programs, shops, search, review, gallery, captures, downloads, pivots)
ROUTERS = [one.router for one in (*_MODULES, attachments, labels, packs, takedowns)]


def create_app(workspace: Path, credentials: access.Credentials) -> FastAPI:
    Workspace(workspace).close()
    app = FastAPI(openapi_url=None)
    app.state.workspace, app.state.credentials = workspace, credentials
    app.add_middleware(access.AccessMiddleware, credentials=credentials)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    app.include_router(access.router)
    for prefix in ("", "/api"):
        for router in ROUTERS:
            app.include_router(router, prefix=prefix)
    for fault in FAULTS:
        app.add_exception_handler(fault, refuse)
    return app


def _warm_up() -> None:
    """Load what the first views would otherwise wait for."""
    compile_templates()
    page = Page("https://shop.example/", b"<p>A shop.</p>")
    compare(*[Capture(page.url, pages={PageKind.HOME: page})] * 2)
    load_lists()
    owner_domain("shop.example")
    gc.freeze()  # or a large page sets off a collection that walks through every library


def _tls_files(workspace: Path, host: str) -> tuple[Path, Path]:
    """The user's own certificate and key, or else a pair that is made once."""
    certificate, key = workspace / "workbench.crt", workspace / "workbench.key"
    if not (certificate.exists() or key.exists()):
        hosts = {"localhost", "127.0.0.1", socket.gethostname(), host}
        write_self_signed(certificate, key, filter(None, hosts))
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key)
    except OSError as error:
        raise InputError(
            f"{certificate} and {key.name} are not a certificate and its key in PEM ({error}). "
            "Delete both to get new ones."
        ) from None
    return certificate, key


def name_in_urls(host: str) -> str:
    """No browser can open the address that stands for all of the machine's."""
    if host in ("", "0.0.0.0", "::"):
        return socket.gethostname()
    return f"[{host}]" if ":" in host else host


class Server:
    """Listens from the moment that it is made, so that `url` can be opened at once.

    Without a token it makes one up, and answers only requests that name a loopback host.
    At any address but loopback it speaks HTTPS.
    """

    def __init__(self, workspace: Path, host: str, port: int, token: str = "") -> None:
        token = token.strip()
        if not (token or is_loopback(host)):
            raise InputError(
                f"others could reach {host or 'every address'}, so it needs a token: set "
                f"SHOPTRACE_TOKEN to a secret of {SHORTEST_TOKEN} or more characters"
            )
        if 0 < len(token) < SHORTEST_TOKEN:
            raise InputError(f"the token is too easy to guess: use {SHORTEST_TOKEN} characters")
        self.token = token or secrets.token_hex(24)
        app = create_app(workspace, access.Credentials(self.token, any_host=bool(token)))
        tls, key = (None, None) if is_loopback(host) else _tls_files(workspace, host)
        self.fingerprint = fingerprint(tls) if tls else ""
        family, name = socket.AF_INET6 if ":" in host else socket.AF_INET, name_in_urls(host)
        try:
            self._socket = socket.create_server((host, port), family=family)
        except OSError as error:
            raise ShoptraceError(
                f"cannot listen on {name}:{port} ({error.strerror}); try another --port"
            ) from None
        # Otherwise each answer on a kept connection waits 40 ms for an acknowledgement.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http{'s' if tls else ''}://{name}:{self._socket.getsockname()[1]}/"
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            ws="none",
            ssl_certfile=tls,
            ssl_keyfile=key,
        )
        self._server, self._workspace = uvicorn.Server(config), workspace

    def run(self) -> None:
        _warm_up()
        with closing(lock_in_place(self._workspace)):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
