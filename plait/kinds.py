"""The only tables from a name in the configuration to a class. Classes are imported on use."""

from collections.abc import Collection
from difflib import get_close_matches
from importlib.metadata import entry_points
from pkgutil import resolve_name

from combiner.strategy import Strategy
from mtcore.errors import ConfigError
from mtcore.settings import EngineSettings

ENGINE_KINDS = {
    "grpc": "engines.remote:RemoteSettings",
    "replay": "engines.replay:ReplaySettings",
    "command": "engines.command:CommandSettings",
    "apertium": "engines.apertium:ApertiumSettings",
    "phrase": "engines.phrase.engine:PhraseSettings",
    "memory": "engines.memory.engine:MemorySettings",
    "rules": "engines.rules.engine:RulesSettings",
    "treelet": "engines.treelet.engine:TreeletSettings",
    "pivot": "engines.treelet.pivot.engine:PivotSettings",
    "postedit": "engines.postedit.engine:PosteditSettings",
    "neural": "engines.neural.engine:NeuralSettings",
    "llm": "engines.external.llm:LlmSettings",
    "deepl": "engines.external.deepl:DeeplSettings",
    "google": "engines.external.google:GoogleSettings",
    "azure": "engines.external.azure:AzureSettings",
    "libretranslate": "engines.external.libretranslate:LibreTranslateSettings",
    "apy": "engines.external.apy:ApySettings",
    "moses": "engines.external.moses:MosesSettings",
}

STRATEGIES = {
    "consensus": "combiner.strategies.consensus.strategy:Consensus",
    "sentence": "combiner.strategies.sentence:SentenceLevel",
    "mbr": "combiner.strategies.mbr:MinimumBayesRisk",
    "word": "combiner.strategies.word:WordLevel",
    "phrase": "combiner.strategies.phrase:PhraseLevel",
    "merge": "combiner.strategies.merge:TableMerging",
}

DEFAULT_STRATEGY = "consensus"


def engine_settings(kind: str) -> type[EngineSettings]:
    """The settings class of a built-in kind, or of one in the `plait.engines` entry point group."""
    kinds = ENGINE_KINDS
    if kind not in kinds:
        kinds = {point.name: point.value for point in entry_points(group="plait.engines")} | kinds
    place = _look_up("engine kind", kind, kinds)
    try:
        settings = resolve_name(place)
    except (ImportError, AttributeError) as error:
        raise ConfigError(f"the kind {kind!r} cannot be loaded from {place}: {error}") from None
    if not (isinstance(settings, type) and issubclass(settings, EngineSettings)):
        raise ConfigError(f"the kind {kind!r} names {place}, which is no subclass of EngineSettings")
    return settings


def strategy_class(name: str) -> type[Strategy]:
    strategy: type[Strategy] = resolve_name(_look_up("strategy", name, STRATEGIES))
    return strategy


def nearest(name: str, known: Collection[str]) -> str:
    """Advice on a name that is not among the known ones."""
    near = get_close_matches(name, known, n=1)
    return f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(known)}"


def _look_up(what: str, name: str, table: dict[str, str]) -> str:
    if name in table:
        return table[name]
    raise ConfigError(f"unknown {what} {name!r}; {nearest(name, table)}")
