"""The `[cache]` table."""

from pydantic import Field, PositiveFloat

from engines.cache.stores import MemoryStore, Store, ValkeyStore
from engines.secrets import read_secret
from mtcore.errors import ConfigError
from mtcore.settings import Settings


class CacheSettings(Settings):
    megabytes: PositiveFloat = Field(default=64, allow_inf_nan=False)
    ttl: PositiveFloat = Field(default=7 * 24 * 3600, allow_inf_nan=False)
    url: str | None = Field(None, pattern=r"^(valkeys?|rediss?|unix)://")
    password_env: str | None = None
    timeout: PositiveFloat = 0.25

    def open(self) -> Store:
        """One store serves all the engines. Nothing connects until it is used."""
        if self.url is None:
            return MemoryStore(round(self.megabytes * 2**20), self.ttl)
        password = read_secret(self.password_env) if self.password_env else None
        try:
            return ValkeyStore(self.url, password, self.ttl, self.timeout)
        except (ValueError, TypeError):
            raise ConfigError("the cache's url is not like valkey://HOST:PORT/0") from None
