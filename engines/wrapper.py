"""The base of engines that add something to another engine."""

from mtcore.engine import Engine
from mtcore.text.languages import LanguagePair


class Wrapper(Engine):
    """Stands for the inner engine in everything but `translate`."""

    def __init__(self, inner: Engine) -> None:
        self.inner = inner
        self.needs_masks = inner.needs_masks

    # Properties, because an engine can learn its languages, or change its weights, after it is wrapped.
    @property
    def pairs(self) -> tuple[LanguagePair, ...]:  # type: ignore[override]
        return self.inner.pairs

    @property
    def signature(self) -> str:  # type: ignore[override]
        return self.inner.signature

    def serves(self, pair: LanguagePair) -> bool:
        return self.inner.serves(pair)

    async def start(self) -> None:
        await self.inner.start()

    async def close(self) -> None:
        await self.inner.close()
