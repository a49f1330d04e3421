"""Serving viser's page to this computer's own browser, and to no other site's scripts.

viser lets any page connect to its socket. So it listens on a port of its own, and takes only the
connections that know a secret. The front has that secret, and relays its own page to it.
"""

import asyncio
import io
import json
import logging
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from http import HTTPStatus
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

import viser
from websockets.asyncio.client import connect
from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from surefoot.core.errors import InputError

USUAL_PORT = 8080
_LOOPBACK = "127.0.0.1"
_OWN_NAMES = _LOOPBACK, "localhost", "::1"  # a name of another site's may lead here too
_STICKS = "/sticks"
_PING = 2.0  # [s] a page that answers none for so long counts as closed
_LARGEST = 65_536  # [bytes] of a message from the page
_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; "
    "connect-src ws://{host} blob: data:; frame-ancestors 'none'"
)
_QUIET = logging.Logger(__name__, logging.CRITICAL)  # of each refused or broken connection


@contextmanager
def viser_server(label: str) -> Iterator[tuple[viser.ViserServer, str]]:
    """Yield it with the one address at which it takes a connection."""
    with redirect_stdout(io.StringIO()):
        server = viser.ViserServer(_LOOPBACK, 0, label, verbose=False)
    try:
        path, sockets = f"/{secrets.token_urlsafe()}", server._websock_server

        async def admit(client: Any) -> None:
            """viser has no public hook that runs before it reads from a connection."""
            asked = sockets._live_connections[client.client_id].request
            if not (asked and secrets.compare_digest(asked.path.encode(), path.encode())):
                raise ConnectionRefusedError

        sockets._client_connect_cb.insert(0, admit)
        sockets.disconnect_all_clients()
        logging.getLogger("websockets.server").setLevel(logging.CRITICAL)
        yield server, f"ws://{_LOOPBACK}:{server.get_port()}{path}"
    finally:
        with redirect_stdout(io.StringIO()):
            server.stop()


class Front:
    """`on_sticks` gets each position of a page's sticks, and None once that page is gone."""

    def __init__(
        self, relayed: str, on_sticks: Callable[[list[float] | None], None] | None
    ) -> None:
        self._relayed, self._on_sticks = relayed, on_sticks
        page = (files(viser) / "client/build/index.html").read_text(encoding="utf-8")
        script = (files(__package__) / "sticks.js").read_text(encoding="utf-8") * bool(on_sticks)
        self._page = page.replace("<body>", f"<body><script>{script}</script>")

    @contextmanager
    def listening(self, loop: asyncio.AbstractEventLoop, port: int | None) -> Iterator[str]:
        """Yield the page's address. With no `port`, it takes the usual one or else any."""
        server = asyncio.run_coroutine_threadsafe(self._start(port), loop).result()
        try:
            yield f"http://{_LOOPBACK}:{next(iter(server.sockets)).getsockname()[1]}"
        finally:
            with suppress(TimeoutError, asyncio.TimeoutError):
                asyncio.run_coroutine_threadsafe(_close(server), loop).result()

    async def _start(self, port: int | None) -> Server:
        try:
            return await serve(
                self._talk,
                _LOOPBACK,
                USUAL_PORT if port is None else port,
                process_request=self._answer,
                select_subprotocol=lambda _, offered: next(iter(offered), None),
                compression=None,
                max_size=_LARGEST,
                close_timeout=0.5,
                ping_interval=_PING,
                ping_timeout=_PING,
                logger=_QUIET,
            )
        except OSError:
            if port is None:
                return await self._start(0)
            raise InputError(f"--port: {port} is in use, or not allowed; name another") from None

    def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        """Return None to let a WebSocket open."""
        host = request.headers.get("Host", "")
        if urlsplit(f"//{host}").hostname not in _OWN_NAMES:
            return connection.respond(HTTPStatus.FORBIDDEN, "Open it as 127.0.0.1 or localhost.\n")
        if "Upgrade" in request.headers:
            if request.headers.get("Origin") == f"http://{host}":
                return None
            return connection.respond(HTTPStatus.FORBIDDEN, "Only its own page may connect.\n")
        if urlsplit(request.path).path != "/":
            return connection.respond(HTTPStatus.NOT_FOUND, "Not found.\n")
        response = connection.respond(HTTPStatus.OK, self._page)
        del response.headers["Content-Type"]
        response.headers["Content-Type"] = "text/html; charset=utf-8"
        response.headers["Content-Security-Policy"] = _POLICY.format(host=host)
        return response

    async def _talk(self, page: ServerConnection) -> None:
        with suppress(ConnectionClosed):
            if page.request and page.request.path == _STICKS:
                await self._hear_sticks(page)
            else:
                await self._relay(page)

    async def _hear_sticks(self, page: ServerConnection) -> None:
        if not self._on_sticks:
            return
        try:
            async for message in page:
                forward, leftward, turn = map(float, json.loads(message))
                self._on_sticks([forward, leftward, turn])
        finally:
            self._on_sticks(None)

    async def _relay(self, page: ServerConnection) -> None:
        protocols = [page.subprotocol] if page.subprotocol else None
        options: Any = {"compression": None, "max_size": None, "proxy": None, "logger": _QUIET}
        async with connect(self._relayed, subprotocols=protocols, **options) as inner:
            await asyncio.gather(_pass_on(page, inner), _pass_on(inner, page))


async def _pass_on(source: Any, sink: Any) -> None:
    with suppress(ConnectionClosed):
        async for message in source:
            await sink.send(message)
    await sink.close()


async def _close(server: Server) -> None:
    server.close()
    await asyncio.wait_for(server.wait_closed(), 1.0)
