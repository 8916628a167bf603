"""The keys that every service's table has."""

from typing import Annotated

import httpx
from pydantic import AfterValidator, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from engines.secrets import read_secret
from mtcore.errors import InputError
from mtcore.settings import EngineSettings
from mtcore.text.languages import normalize


def _web_address(text: str) -> str:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("it must start with http:// or https:// and a host")
    return text


def _language(code: str) -> str:
    try:
        return normalize(code)
    except InputError as error:
        raise ValueError(str(error)) from None


Url = Annotated[str, AfterValidator(_web_address)]


class ServiceSettings(EngineSettings):
    url: Url
    api_key_env: str | None = None
    codes: dict[Annotated[str, AfterValidator(_language)], str] = {}  # noqa: RUF012 - pydantic copies it
    """The service's code for a language, where Plait's own choice is wrong."""
    batch_size: PositiveInt | None = None
    concurrency: PositiveInt = 8
    retries: NonNegativeInt = 2
    cooldown: NonNegativeFloat = 10.0
    requests_per_second: PositiveFloat | None = None
    characters_per_day: PositiveInt | None = None

    def api_key(self) -> str:
        return read_secret(self.api_key_env) if self.api_key_env else ""
