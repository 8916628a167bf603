"""A comparison's findings in plain sentences."""

from plait.evaluation.results import SIGNIFICANT, Comparison
from plait.evaluation.savings import NEGLIGIBLE_BLEU

UNRELATED_BLEU = 2
"""Text scores less than this against the references of other lines."""


def verdict(comparison: Comparison) -> list[str]:
    sentences = [*_on_combining(comparison), *_on_dropping(comparison), *_on_cascade(comparison)]
    if all(engine.bleu < UNRELATED_BLEU for engine in comparison.of_kind("engine")):
        sentences.append(
            f"No engine reaches {UNRELATED_BLEU} BLEU: check that the references match the outputs line for "
            "line, and that --to is their language."
        )
    return sentences


def helps(comparison: Comparison) -> bool:
    """The best of many strategies wins by luck more often, so it must clear a higher bar (Bonferroni)."""
    best, tried = comparison.best_strategy, len(comparison.of_kind("strategy"))
    return best.bleu > comparison.baseline_system.bleu and best.p_values["BLEU"] * tried < SIGNIFICANT


def _on_combining(comparison: Comparison) -> list[str]:
    best, baseline = comparison.best_strategy, comparison.baseline_system
    gain = best.bleu - baseline.bleu
    finding = f"{best.name} scores {gain:+z.2f} BLEU against {baseline.name}, the best engine on the tune set"
    chance = f"p = {best.p_values['BLEU']:.3f}"
    if (tried := len(comparison.of_kind("strategy"))) > 1:
        chance += f", the best of {tried} tried"
    if helps(comparison):
        sentences = [f"Combining helps: {finding} ({chance})."]
    elif gain > 0:
        sentences = [f"Combining does not help measurably: {finding}, which may be chance ({chance})."]
    else:
        sentences = [f"Combining does not help: at best, {finding} ({chance}). Use {baseline.name} alone."]
    if gain > 0 and best.differs("chrF") and (loss := baseline.scores["chrF"] - best.scores["chrF"]) > 0:
        sentences.append(f"It loses {loss:.2f} chrF, though: read some of its output before you choose.")
    rival = max(comparison.of_kind("engine"), key=lambda system: system.bleu)
    if rival.bleu > baseline.bleu:
        sentences.append(
            f"On the test set the best engine is {rival.name}, against which {best.name} scores "
            f"{best.bleu - rival.bleu:+z.2f} BLEU."
        )
    return sentences


def _on_dropping(comparison: Comparison) -> list[str]:
    if (dropping := comparison.dropping) is None:
        return []
    if not dropping.engines:
        return [f"No engine could be dropped: each is worth over {NEGLIGIBLE_BLEU} BLEU on the tune set."]
    full = next(system for system in comparison.of_kind("strategy") if system.name == dropping.strategy)
    change, names = dropping.bleu - full.bleu, ", ".join(dropping.engines)
    finding = f"{dropping.strategy} changes by {change:+z.2f} BLEU (p = {dropping.p_value:.3f})"
    if change < -NEGLIGIBLE_BLEU:
        has = "has" if dropping.p_value < SIGNIFICANT else "may have"
        return [f"Least needed: {names}. Dropping them {has} a cost, though: {finding}."]
    return [f"Could be dropped: {names}. Tuned again on the rest, {finding}."]


def _on_cascade(comparison: Comparison) -> list[str]:
    if (cascade := comparison.cascade) is None:
        return []
    if len(comparison.of_kind("engine")) - len(cascade.dear) < 2:
        return ["A cascade needs two cheap engines or more, since confidence comes from their agreement."]
    point = min(cascade.points, key=lambda point: abs(point.saved - 0.5))
    return [
        f"A cascade with threshold {point.threshold:.3f} saves {point.saved:.0%} of the calls to "
        f"{', '.join(cascade.dear)}, and changes BLEU by {point.bleu - cascade.points[0].bleu:+z.2f}."
    ]
