"""`plait tune`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from combiner.tune import tune
from mtcore.errors import InputError
from mtcore.files import scratch_beside
from plait.cli import stored
from plait.cli.options import ConfigFile, Encoding, ModelName
from plait.cli.terminal import remark, show_progress
from plait.kinds import DEFAULT_STRATEGY, strategy_class
from plait.outputs.folder import Outputs
from plait.outputs.resources import Resources, language_pair, parse_assignments


def run(
    outputs: stored.OutputPaths = None,
    to: Annotated[str | None, Option(metavar="LANGUAGE", help="The target language, such as de.")] = None,
    from_: stored.MaybeFrom = None,
    reference: stored.Reference = None,
    source: stored.Source = None,
    docs: stored.Docs = None,
    strategy: stored.StrategyName = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Where to write the weights.")
    ] = None,
    config: ConfigFile = None,
    model: ModelName = "",
    option: stored.StrategyOptions = None,
    language_model: stored.LanguageModel = None,
    aligner: stored.Aligner = None,
    base: stored.Base = None,
    screening: stored.Screening = True,
    encoding: Encoding = "utf-8",
) -> None:
    """Fit a strategy to references: on stored OUTPUTS, or on the live engines of a --config."""
    resources = Resources(language_model, aligner, base, parse_assignments(option))
    if model or config:
        raise InputError("not yet")
    if to is None or output is None:
        raise InputError("tuning on stored outputs needs --to LANGUAGE and -o FILE")
    scratch_beside(output)  # a missing folder should not wait until the work is done
    pair = language_pair(from_, to)
    files = Outputs.find(outputs or (), source, reference, docs, encoding, output)
    chosen = strategy_class(strategy or DEFAULT_STRATEGY)
    examples = files.examples(pair)
    with show_progress() as progress:
        weights = tune(
            chosen, resources.setup(list(files.engines), pair), examples, progress, screening=screening
        )
    weights.save(output)
    remark(
        f"Tuned {weights.strategy} for {len(weights.engines)} engines on {len(examples)} segments: {output}"
    )
