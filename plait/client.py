"""Calling a Plait server."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Self, Unpack

import grpc

from mtcore.errors import DeadlineError, EngineError, LimitError, PlaitError
from mtcore.rpc import translation_pb2 as pb
from mtcore.rpc.channel import ClientTls, error_kind, key_metadata, open_blocking_channel, open_channel
from mtcore.rpc.translation_pb2_grpc import TranslationServiceStub
from plait.api import Options, Translatable, Translating, make_request
from plait.messages import ModelInfo, Request, Response
from plait.wire import error_of, feedback_to_proto, models_from_proto, request_to_proto, response_from_proto

ANY_SIZE = -1
LISTING_TIMEOUT = 30.0


class Client(Translating):
    """A connection to the server at `HOST:PORT`, made on first use and remade as needed."""

    def __init__(self, address: str, *, api_key: str | None = None, tls: ClientTls | None = None) -> None:
        self._address = address
        self._metadata = key_metadata(api_key)
        self._channel = open_blocking_channel(address, tls.credentials() if tls else None, ANY_SIZE)
        self._stub = TranslationServiceStub(self._channel)

    def send(self, request: Request, timeout: float | None = None) -> Response:
        with plain_errors(self._address):
            reply = self._stub.Translate(request_to_proto(request), timeout=timeout, metadata=self._metadata)
        return response_from_proto(reply, request)

    def models(self) -> list[ModelInfo]:
        with plain_errors(self._address):
            reply = self._stub.ListModels(pb.ListModelsRequest(), LISTING_TIMEOUT, self._metadata)
        return models_from_proto(reply.models)

    def feedback(
        self,
        pairs: Iterable[tuple[str, str]],
        *,
        source: str,
        target: str,
        model: str = "",
        domain: str = "",
        timeout: float | None = None,
    ) -> str:
        """Store sources with their corrected translations. Returns the combination that learns from them."""
        message = feedback_to_proto(pairs, source, target, model, domain)
        with plain_errors(self._address):
            return self._stub.Feedback(message, timeout, self._metadata).model

    def close(self) -> None:
        self._channel.close()


class AsyncClient:
    """`Client` for asyncio. Make it on the loop that will use it."""

    def __init__(self, address: str, *, api_key: str | None = None, tls: ClientTls | None = None) -> None:
        self._address = address
        self._metadata = key_metadata(api_key)
        self._channel = open_channel(address, tls.credentials() if tls else None, ANY_SIZE)
        self._stub = TranslationServiceStub(self._channel)

    async def translate(
        self,
        what: Translatable,
        *,
        source: str,
        target: str,
        timeout: float | None = None,
        **options: Unpack[Options],
    ) -> Response:
        return await self.send(make_request(what, source, target, options), timeout)

    async def send(self, request: Request, timeout: float | None = None) -> Response:
        message = request_to_proto(request)
        with plain_errors(self._address):
            reply = await self._stub.Translate(message, timeout=timeout, metadata=self._metadata)
        return response_from_proto(reply, request)

    async def models(self) -> list[ModelInfo]:
        message = pb.ListModelsRequest()
        with plain_errors(self._address):
            reply = await self._stub.ListModels(message, timeout=LISTING_TIMEOUT, metadata=self._metadata)
        return models_from_proto(reply.models)

    async def feedback(
        self,
        pairs: Iterable[tuple[str, str]],
        *,
        source: str,
        target: str,
        model: str = "",
        domain: str = "",
        timeout: float | None = None,
    ) -> str:
        message = feedback_to_proto(pairs, source, target, model, domain)
        with plain_errors(self._address):
            reply = await self._stub.Feedback(message, timeout=timeout, metadata=self._metadata)
        return reply.model

    async def close(self) -> None:
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


@contextmanager
def plain_errors(address: str) -> Iterator[None]:
    """Turn a failed call into the error that the server raised, or one that says why it was not reached."""
    try:
        yield
    except grpc.RpcError as error:
        raise _explained(error, address) from None


def _explained(error: grpc.RpcError, address: str) -> PlaitError:
    code, details = error.code(), error.details() or ""
    if kind := error_kind(error):
        return error_of(code.value[0], details, kind)
    if code is grpc.StatusCode.DEADLINE_EXCEEDED:
        return DeadlineError(f"{address} gave no answer in time")
    if code is grpc.StatusCode.RESOURCE_EXHAUSTED and "larger than max" in details:
        return LimitError(f"the request is larger than limits.request_bytes at {address}")
    if code is grpc.StatusCode.UNAVAILABLE:
        return EngineError(f"cannot reach {address}: {details.rpartition('last error: ')[2]}")
    return error_of(code.value[0], f"{address} answered {code.name}: {details}")
