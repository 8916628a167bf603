"""A comparison as text, and as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from plait.evaluation import significance
from plait.evaluation.results import SIGNIFICANT, Comparison, System
from plait.evaluation.verdict import helps, verdict


def as_json(comparison: Comparison) -> str:
    findings = {"helps": helps(comparison), "verdict": verdict(comparison), **asdict(comparison)}
    return json.dumps(findings, ensure_ascii=False, indent=1) + "\n"


def as_text(comparison: Comparison) -> str:
    rows = [["", *headings(comparison)]]
    rows += [[system.name, *cells(system, comparison)] for system in comparison.systems]
    lines = _aligned(rows)
    engines = 1 + len(comparison.of_kind("engine"))
    parts = [lines[:engines], lines[engines:], notes(comparison)]
    if cascade := comparison.cascade:
        rows = [["cascade threshold", *(f"{point.threshold:.3f}" for point in cascade.points)]]
        rows += [["dear calls saved", *(f"{point.saved:.0%}" for point in cascade.points)]]
        parts.append(_aligned([*rows, ["BLEU", *(f"{point.bleu:.2f}" for point in cascade.points)]]))
    return "\n\n".join("\n".join(part) for part in [*parts, verdict(comparison)]) + "\n"


def headings(comparison: Comparison) -> list[str]:
    return [*(f"{metric} " for metric in comparison.signatures), "BLEU gain", "p", "tuning s", "ms/segment"]


def cells(system: System, comparison: Comparison) -> list[str]:
    baseline = comparison.baseline_system
    return [
        *(f"{score:.2f}{'*' if system.differs(metric) else ' '}" for metric, score in system.scores.items()),
        "baseline" if system is baseline else f"{system.bleu - baseline.bleu:+z.2f}",
        f"{system.p_values['BLEU']:.3f}" if system.p_values else "",
        "" if system.tuning_seconds is None else f"{system.tuning_seconds:.1f}",
        "" if system.milliseconds is None else f"{system.milliseconds:.2f}",
    ]


def notes(comparison: Comparison) -> list[str]:
    return [
        f"Tuned on {comparison.tune_segments:,} segments, tested on {comparison.test_segments:,}. "
        "Times are CPU time.",
        f"* differs from the baseline at p < {SIGNIFICANT} ({significance.SIGNATURE}).",
        "The oracle picks one engine's candidate for each segment, knowing the reference.",
        *(f"{metric}: {signature}" for metric, signature in comparison.signatures.items()),
        *(f"Skipped {strategy}: {cause}" for strategy, cause in comparison.skipped.items()),
    ]


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, rest, widths)]).rstrip() for name, *rest in rows]
