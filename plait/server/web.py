"""Running the HTTP front on the server's own loop."""

import asyncio
import math
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from plait.server.gateway import Gateway
from plait.server.http.app import create_app


class HttpFront(uvicorn.Server):
    def __init__(self, gateway: Gateway, bound: socket.socket, tls: ssl.SSLContext | None) -> None:
        # An access log would hold query strings, and with them texts and keys.
        config = uvicorn.Config(
            create_app(gateway),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
        )
        config.load()
        config.ssl = tls
        super().__init__(config)
        self._bound = bound

    async def start(self) -> None:
        self._bound.listen(self.config.backlog)
        self._serving = asyncio.create_task(self.serve([self._bound]))
        while not (self.started or self._serving.done()):
            await asyncio.sleep(0)

    async def stop(self, drain: float) -> None:
        self.config.timeout_graceful_shutdown = math.ceil(drain)
        self.should_exit = True
        await self._serving

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are for the whole server, not for this front."""
        yield
