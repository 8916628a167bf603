"""What `consensus` stores in a weights file."""

from typing import Annotated

from pydantic import BaseModel, Field

from combiner.strategies.consensus.quotes import QuoteStyle

Number = Annotated[float, Field(ge=-1e4, le=1e4)]
Share = Annotated[float, Field(gt=0, le=1)]


class Learned(BaseModel, extra="forbid", frozen=True):
    """Lists by engine follow the weights file's engines. Each regression's bias comes last."""

    agreement: list[list[Annotated[float, Field(ge=0, le=1)]]]
    """By engine and engine."""
    trust: list[Share]
    first_stage: list[list[Number]]
    """By order."""
    second_stage: list[list[Number]]
    """By order."""
    domains: dict[str, list[Number]]
    """A last regression for each domain with enough tune segments."""
    habits: dict[str, Annotated[float, Field(ge=-1, le=1)]]
    precision: tuple[Share, Share, Share, Share]
    """The best engine's, by order."""
    length_bonus: Number
    quotes: QuoteStyle
