"""What a comparison found. As a dict, this is the JSON that `plait compare` prints."""

from dataclasses import dataclass, field
from typing import Literal

SIGNIFICANT = 0.05


@dataclass(frozen=True, slots=True)
class System:
    name: str
    kind: Literal["engine", "strategy", "oracle"]
    scores: dict[str, float]
    p_values: dict[str, float]
    """Of its difference from the baseline, by metric. Empty for the baseline and the oracle."""
    tuning_seconds: float | None = None
    milliseconds: float | None = None
    """For one segment, from pool to answer. Both times are CPU time."""

    @property
    def bleu(self) -> float:
        return self.scores["BLEU"]

    def differs(self, metric: str = "BLEU") -> bool:
        return self.p_values.get(metric, 1) < SIGNIFICANT


@dataclass(frozen=True, slots=True)
class Dropping:
    """Engines that the tune set says a strategy can do without, and how that turns out on the test set."""

    strategy: str
    engines: list[str]
    bleu: float
    """Tuned again without them."""
    p_value: float
    """Of the difference from the strategy with every engine."""


@dataclass(frozen=True, slots=True)
class CascadePoint:
    threshold: float
    saved: float
    """The share of segments, from 0 to 1, for which the dear engines are not asked."""
    bleu: float


@dataclass(frozen=True, slots=True)
class Cascade:
    strategy: str
    dear: list[str]
    points: list[CascadePoint]


@dataclass(frozen=True, slots=True)
class Comparison:
    language: str
    tune_segments: int
    test_segments: int
    signatures: dict[str, str]
    """By metric, in the order of the columns."""
    baseline: str
    """The engine with the highest BLEU on the tune set."""
    systems: list[System]
    dropping: Dropping | None = None
    cascade: Cascade | None = None
    skipped: dict[str, str] = field(default_factory=dict)
    """Why a strategy could not run."""

    def of_kind(self, kind: str) -> list[System]:
        return [system for system in self.systems if system.kind == kind]

    @property
    def baseline_system(self) -> System:
        return next(system for system in self.of_kind("engine") if system.name == self.baseline)

    @property
    def best_strategy(self) -> System:
        return max(self.of_kind("strategy"), key=lambda system: system.bleu)
