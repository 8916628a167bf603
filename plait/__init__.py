"""Plait asks several translation engines at once and returns one better translation.

`Plait` translates in this process, `Client` and `AsyncClient` call a server, and `combine` takes
translations that you already have.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mtcore.engine import Report
    from mtcore.errors import (
        ConfigError,
        CycleError,
        DeadlineError,
        EngineError,
        InputError,
        LimitError,
        ModelError,
        PlaitError,
        UnknownModelError,
    )
    from mtcore.rpc.channel import ClientTls
    from mtcore.types import Hypothesis
    from plait.client import AsyncClient, Client
    from plait.errors import AccessError, OverloadError
    from plait.local import Plait, combine
    from plait.messages import (
        Constraint,
        Document,
        ModelInfo,
        Request,
        Response,
        TranslatedSegment,
        Translation,
    )

__all__ = [
    "AccessError", "AsyncClient", "Client", "ClientTls", "ConfigError", "Constraint", "CycleError",
    "DeadlineError", "Document", "EngineError", "Hypothesis", "InputError", "LimitError", "ModelError",
    "ModelInfo", "OverloadError", "Plait", "PlaitError", "Report", "Request", "Response", "TranslatedSegment",
    "Translation", "UnknownModelError", "combine",
]  # fmt: skip

_HOMES = "mtcore.errors", "plait.errors", "plait.messages", "mtcore.types", "plait.client", "plait.local"
"""Lightest first. Nothing is imported until it is used, which keeps `plait --help` instant."""

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'plait' has no attribute {name!r}")
        return next(getattr(home, name) for home in map(import_module, _HOMES) if hasattr(home, name))
