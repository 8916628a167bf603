"""Fitting any strategy, and then its confidence, to references."""

import random
from collections.abc import Sequence
from dataclasses import replace

from combiner.combiner import Combiner, documents, prepare, require_options
from combiner.confidence import Calibration, Outcome
from combiner.strategy import Setup, Strategy
from combiner.weights import Weights
from mtcore.cores import map_on_cores
from mtcore.errors import InputError
from mtcore.progress import Progress, silent
from mtcore.types import Example, Pool

_CALIBRATION_SEGMENTS = 1000
"""Enough for the curve's few coefficients; more would only cost time."""


def tune(
    strategy: type[Strategy],
    setup: Setup,
    examples: Sequence[Example],
    progress: Progress = silent,
    *,
    screening: bool = True,
) -> Weights:
    """Screen the examples, fit the strategy and calibrate it. The same input gives the same weights."""
    require_options(strategy, setup)
    ready = [Example(prepare(pool, setup.engines, strategy.depth, screening), ref) for pool, ref in examples]
    usable = [example for example in ready if example.pool.lists and example.reference.strip()]
    if not usable:
        raise InputError("nothing to tune on: no segment has both a reference and a usable translation")
    language = usable[0].pool.segment.pair.target
    weights = Weights.of(strategy, setup, language, strategy.fit(setup, usable, progress))
    progress("Calibrating the confidence", 0, 0)
    calibration = calibrate(Combiner(strategy, setup, weights, screening=False), usable)
    return weights.model_copy(update={"calibration": calibration})


def calibrate(combiner: Combiner, examples: Sequence[Example]) -> Calibration:
    """Fit the confidence to what the combiner makes of screened pools, whole and with engines left out."""
    chance = random.Random(0)
    sample = sorted(chance.sample(range(len(examples)), min(len(examples), _CALIBRATION_SEGMENTS)))
    whole = [examples[at].pool for at in sample]
    thinned = [_some_engines(pool, chance) for pool in whole]
    batches = [*documents(whole), *documents(thinned)]
    answers = [answer for batch in map_on_cores(combiner.combine, batches) for answer in batch]
    outcomes = [
        Outcome(answer.hypotheses[0].text, pool, examples[at].reference)
        for answer, pool, at in zip(answers, whole + thinned, sample * 2, strict=True)
    ]
    return Calibration.fit([examples[at] for at in sample], outcomes)


def _some_engines(pool: Pool, chance: random.Random) -> Pool:
    """Mostly few are kept, since that is where each engine matters."""
    kept = chance.sample(list(pool.lists), int(len(pool.lists) ** chance.random()))
    return replace(pool, lists={engine: own for engine, own in pool.lists.items() if engine in kept})
