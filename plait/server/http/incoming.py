"""Reading a request: its key, and its fields from JSON, a form or the query."""

from typing import Any, Literal

from fastapi import HTTPException, Request
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from starlette.types import Message

from mtcore.errors import InputError
from plait.errors import AccessError
from plait.server.gateway import Gateway
from plait.server.service import key_in

ESCAPING = 3
"""How many times larger than its text a body may be: a form spends three bytes on one."""
MAX_FIELDS = 32

_OBJECT = TypeAdapter(dict[str, Any])


class Texts(BaseModel):
    q: str | list[str]

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q


class Query(Texts):
    """LibreTranslate's fields, and Plait's `model`, `domain` and `timeout`."""

    source: str
    target: str
    format: Literal["text", "html"] = "text"
    alternatives: int = Field(0, ge=0)
    model: str = ""
    domain: str = ""
    timeout: float = Field(18.0, gt=0)  # Weblate waits 20 seconds


def authorize(request: Request, gateway: Gateway, key: object = None) -> None:
    # Without a key, any web page that the operator visits could have the browser spend paid engines.
    if not gateway.needs_key and request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        raise AccessError("a server without an API key takes no requests from other sites")
    gateway.authorize(str(key) if key else key_in(request.headers))


async def read_fields(request: Request, gateway: Gateway) -> dict[str, Any]:
    """The fields of an authorised request. The body comes first, since LibreTranslate's key is in it."""
    most = ESCAPING * gateway.limits.request_bytes + 1024
    request = _bounded(request, most)
    if "json" in request.headers.get("content-type", ""):
        try:
            body = _OBJECT.validate_json(await request.body())
        except ValidationError:
            raise InputError("the body is not a JSON object in UTF-8") from None
    else:
        form = await request.form(max_files=0, max_fields=MAX_FIELDS, max_part_size=most)
        body = dict(form) | ({"q": form.getlist("q")} if len(form.getlist("q")) > 1 else {})
    fields = {
        name: value for name, value in {**request.query_params, **body}.items() if value not in (None, "")
    }
    authorize(request, gateway, fields.get("api_key"))
    return fields


def describe(error: ValidationError) -> str:
    first = error.errors()[0]
    name = first["loc"][0]
    if first["type"] == "missing":
        return f"missing {name} parameter"
    return "q must be a string or an array of strings" if name == "q" else f"{name}: {first['msg']}"


def _bounded(request: Request, most: int) -> Request:
    refusal = HTTPException(413, f"the body is over {most} bytes: raise limits.request_bytes to take it")
    if int(request.headers.get("content-length", 0)) > most:
        raise refusal
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > most:
            raise refusal
        return message

    return Request(request.scope, receive)
